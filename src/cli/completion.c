/* podmutator completion: prints a file of cli/completion, for those who have only the program. */
#include "base/names.h"
#include "cli/options/command.h"

#include <stdio.h>

/* cli/local.am makes this of the files, in the order of `shells`. */
extern const char *const completion_scripts[];

static const char *const shells[] = {"bash", "zsh", "fish", "kubectl", NULL};

static enum exit_status print_script(const struct invocation *invocation, struct error **error)
{
    struct text shell = invocation->arguments.items[0];
    int index = name_index(shells, shell);

    if (index < 0) {
        error_format(error, "'%s' is not one of: bash, zsh, fish, kubectl", shell.data);
        return EXIT_STATUS_USAGE;
    }
    fputs(completion_scripts[index], stdout);
    return EXIT_STATUS_OK;
}

const struct command completion_command = {
    .name = "completion",
    .summary = "Print the script that completes these commands in a shell.",
    .synopsis = "bash|zsh|fish|kubectl",
    .details = "In ~/.bashrc:                  eval \"$(podmutator completion bash)\"\n"
               "In ~/.zshrc, after compinit:   eval \"$(podmutator completion zsh)\"\n"
               "In ~/.config/fish/config.fish: podmutator completion fish | source\n"
               "\n"
               "For 'kubectl podmutator', in any shell that completes kubectl, save the output of\n"
               "'kubectl podmutator completion kubectl' on your PATH, as an executable file named\n"
               "kubectl_complete-podmutator.\n",
    .argument = "a shell",
    .argument_choices = shells,
    .options = (const struct option[]){{0}},
    .run = print_script,
};
