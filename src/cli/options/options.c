#include "cli/options/options.h"

#include "base/spelling.h"
#include "cli/options/file.h"

#include <ctype.h>

#define VARIABLE_PREFIX "PODMUTATOR_"

struct flags {
    VECTOR_FIELDS(struct flag);
};

static const struct option *find_by_name(const struct option *table, struct text name)
{
    for (; table->name; table++)
        if (text_is(name, table->name))
            return table;
    return NULL;
}

static const struct option *find_by_letter(const struct option *table, char letter)
{
    for (; table->name; table++)
        if (table->letter == letter)
            return table;
    return NULL;
}

struct flag options_split_flag(const struct option *table, const char *word)
{
    const char *rest = word + 2;

    if (word[1] != '-')
        return (struct flag){find_by_letter(table, word[1]),
                             *rest ? text_of(rest + (*rest == '=')) : NO_TEXT};
    size_t length = strcspn(rest, "=");
    return (struct flag){find_by_name(table, (struct text){rest, length}),
                         rest[length] ? text_of(rest + length + 1) : NO_TEXT};
}

static bool refuse_flag(const struct option *table, struct text flag, struct error **error)
{
    struct text name = text_from(flag, strspn(flag.data, "-"));

    for (; table->name; table++)
        if (name_mistyped(NAMES(table->name), name))
            return error_set(error, "unknown flag %.*s; did you mean --%s?", TEXT_ARGS(flag),
                             table->name);
    return error_set(error, "unknown flag %.*s; see --help", TEXT_ARGS(flag));
}

/* Leaves `*word` at the last word that the flag takes. */
static bool read_flag(const struct option *table, char *const **word, struct flag *flag,
                      struct error **error)
{
    *flag = options_split_flag(table, **word);
    if (!flag->option)
        return refuse_flag(table, (struct text){**word, strcspn(**word, "=")}, error);
    if (!flag->value.data)
        flag->value = text_of(flag->option->type == OPTION_BOOLEAN ? "true" : *++*word);
    return flag->value.data || error_set(error, "--%s needs a value", flag->option->name);
}

static bool read_words(const struct option *table, char *const *word, struct flags *flags,
                       struct invocation *invocation, struct error **error)
{
    for (bool flags_ended = false; *word && !invocation->wants_help; word++) {
        struct text text = text_of(*word);
        struct flag flag;
        if (flags_ended || text.length < 2 || text.data[0] != '-')
            VECTOR_PUSH(&invocation->arena, &invocation->arguments, text);
        else if (text_is(text, "--"))
            flags_ended = true;
        else if (text_is(text, "--help") || text_is(text, "-h"))
            invocation->wants_help = true;
        else if (read_flag(table, &word, &flag, error))
            VECTOR_PUSH(&invocation->arena, flags, flag);
        else
            return false;
    }
    return true;
}

static char *variable_of(const struct option *option)
{
    char *name = xasprintf(VARIABLE_PREFIX "%s", option->name);

    for (char *letter = name; *letter; letter++)
        *letter = (char)(*letter == '-' ? '_' : toupper(*letter));
    return name;
}

/* Other variables with our prefix are no error: Kubernetes sets some for a Service of our name. */
static bool apply_variables(const struct option *table, struct invocation *invocation,
                            struct error **error)
{
    for (const struct option *option = table; option->name; option++) {
        AUTO_FREE char *name = variable_of(option);
        const char *value = getenv(name);
        if (!value)
            continue;
        option_reset(option, invocation);
        if (!option_assign(option, text_of(value), invocation, error))
            return error_wrap(error, "%s", name);
    }
    return true;
}

static bool apply_file(const struct option *table, const struct option *config,
                       const struct flags *flags, struct invocation *invocation,
                       struct error **error)
{
    AUTO_FREE char *variable = variable_of(config);
    const char *path = getenv(variable);

    VECTOR_EACH(flag, flags)
        if (flag->option == config)
            path = flag->value.data;
    return !path || !*path || options_read_file(table, path, invocation, error);
}

static bool apply_flags(const struct flags *flags, struct invocation *invocation,
                        struct error **error)
{
    VECTOR_EACH(flag, flags) {
        option_reset(flag->option, invocation);
        if (flag->option->given_offset)
            *(bool *)((char *)invocation->settings + flag->option->given_offset) = true;
    }
    VECTOR_EACH(flag, flags)
        if (!option_assign(flag->option, flag->value, invocation, error))
            return error_wrap(error, "--%s", flag->option->name);
    return true;
}

static bool apply_fallbacks(const struct option *table, struct invocation *invocation,
                            struct error **error)
{
    for (const struct option *option = table; option->name; option++)
        if (option->fallback &&
            !option_assign(option, text_of(option->fallback), invocation, error))
            return error_wrap(error, "the default of --%s", option->name);
    return true;
}

bool options_parse(const struct option *table, char *const *words, struct invocation *invocation,
                   struct error **error)
{
    const struct option *config = find_by_name(table, text_of(CONFIG_OPTION));
    struct flags flags = {0};

    if (!read_words(table, words, &flags, invocation, error))
        return false;
    if (invocation->wants_help)
        return true;
    if (!apply_fallbacks(table, invocation, error))
        return false;
    if (config && (!apply_file(table, config, &flags, invocation, error) ||
                   !apply_variables(table, invocation, error)))
        return false;
    return apply_flags(&flags, invocation, error);
}

static void describe_option(struct buffer *out, const struct option *option)
{
    if (option->letter)
        buffer_printf(out, "  -%c, --%s", option->letter, option->name);
    else
        buffer_printf(out, "      --%s", option->name);
    if (option->type != OPTION_BOOLEAN)
        buffer_add(out, " ");
    if (option->choices)
        option_join(out, option->choices, "|");
    else if (option->type != OPTION_BOOLEAN)
        buffer_add(out, option->placeholder ? option->placeholder : "VALUE");
    if (option->fallback)
        buffer_printf(out, "  (default %s)", option->fallback);
    buffer_printf(out, "\n          %s\n", option->help);
}

void options_describe(struct buffer *out, const struct option *table)
{
    for (const struct option *option = table; option->name; option++)
        describe_option(out, option);
    describe_option(
        out, &(struct option){
                 .name = "help", .letter = 'h', .type = OPTION_BOOLEAN, .help = "Show this help."});
}
