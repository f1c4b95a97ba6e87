#include "cli/options/offers.h"

#include "base/names.h"

struct offers {
    struct buffer *out;
    struct text typed; /* what each must start with */
    bool has_paths;
};

/* What the words before the one in hand have left open. */
struct line {
    const struct option *awaits_value;
    bool flags_ended, has_argument;
};

static void offer(struct offers *offers, const char *word, const char *description)
{
    if (text_starts_with(text_of(word), offers->typed))
        buffer_printf(offers->out, "%s%s%s\n", word, description ? "\t" : "",
                      description ? description : "");
}

static void offer_all(struct offers *offers, const char *const *words)
{
    for (; words && *words; words++)
        offer(offers, *words, NULL);
}

static void offer_values(struct offers *offers, const struct option *option)
{
    offer_all(offers, option->type == OPTION_BOOLEAN ? NAMES("true", "false") : option->choices);
    offers->has_paths = name_index(NAMES("FILE", "PATH"), text_of(option->placeholder)) >= 0;
}

static void offer_flags(struct offers *offers, const struct option *table)
{
    for (const struct option *option = table; option->name; option++) {
        AUTO_FREE char *flag = xasprintf("--%s", option->name);
        offer(offers, flag, option->help);
    }
    offer(offers, "--help", "Show this help.");
}

static void offer_after_dash(struct offers *offers, const struct option *table)
{
    const char *word = offers->typed.data;

    if (!strchr(word, '=')) {
        offer_flags(offers, table);
        return;
    }
    struct flag flag = options_split_flag(table, word);
    offers->typed = flag.value;
    if (flag.option)
        offer_values(offers, flag.option);
}

static void read_word(struct line *line, const struct option *table, const char *word)
{
    if (line->awaits_value) {
        line->awaits_value = NULL;
    } else if (line->flags_ended || word[0] != '-' || !word[1]) {
        line->has_argument = true;
    } else if (strcmp(word, "--") == 0) {
        line->flags_ended = true;
    } else {
        struct flag flag = options_split_flag(table, word);
        if (flag.option && flag.option->type != OPTION_BOOLEAN && !flag.value.data)
            line->awaits_value = flag.option;
    }
}

static void offer_in_command(struct offers *offers, const struct command *command,
                             char *const *words)
{
    struct line line = {0};

    for (; words[1]; words++)
        read_word(&line, command->options, *words);
    bool takes_argument = !line.has_argument || command->argument_repeats;
    if (line.awaits_value)
        offer_values(offers, line.awaits_value);
    else if (!line.flags_ended && words[0][0] == '-')
        offer_after_dash(offers, command->options);
    else if (takes_argument && command->argument_is_path)
        offers->has_paths = true;
    else if (takes_argument && command->argument_choices)
        offer_all(offers, command->argument_choices);
    else if (!line.flags_ended)
        offer_flags(offers, command->options);
}

static void offer_on_line(struct offers *offers, const struct command *const *commands,
                          char *const *words)
{
    bool is_first = !words[1];
    bool follows_help = !is_first && !words[2] && strcmp(words[0], "help") == 0;

    for (; *commands; commands++)
        if (is_first || follows_help)
            offer(offers, (*commands)->name, (*commands)->summary);
        else if (strcmp((*commands)->name, words[0]) == 0)
            offer_in_command(offers, *commands, words + 1);
    if (is_first)
        offer_all(offers,
                  words[0][0] == '-' ? NAMES("--help", "--version") : NAMES("help", "version"));
}

void offers_write(struct buffer *out, const struct command *const *commands, char *const *words)
{
    struct offers offers = {.out = out};

    for (char *const *word = words; *word; word++)
        offers.typed = text_of(*word);
    if (words[0])
        offer_on_line(&offers, commands, words);
    buffer_add(out, offers.has_paths ? ":0\n" : ":4\n");
}
