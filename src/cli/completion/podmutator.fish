# Completion of podmutator for fish. The program itself knows what may come next.

function __podmutator_ask
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l current (commandline --current-token --cut-at-cursor)
    set -l program (string replace --regex -- '^~/' $HOME/ $words[1])
    set -e words[1]
    command -q $program; and $program __complete $words "$current" 2>/dev/null
end

function __podmutator_offers
    set -l flag (commandline --current-token --cut-at-cursor | string match --regex -- '^-[^=]*=')
    for offer in (__podmutator_ask | string match --invert -- ':*')
        printf '%s%s\n' "$flag" $offer
    end
end

complete --command podmutator --no-files --arguments '(__podmutator_offers)'
complete --command podmutator --force-files --condition 'contains -- :0 (__podmutator_ask)'
