/* Table-driven options, written as kubectl's are: --name=value, --name value, -n value, -nvalue. */
#pragma once

#include "cli/options/option.h"

/*
 * Reads `words`, which end with NULL. If the table has an option named "config", every option also
 * has a variable (PODMUTATOR_LOG_LEVEL) and a key in that YAML file (logLevel). Flags override
 * variables, which override the file.
 */
bool options_parse(const struct option *table, char *const *words, struct invocation *invocation,
                   struct error **error);

struct flag {
    const struct option *option; /* NULL if the table has no such flag */
    struct text value;
};

/* For a dash and at least one more character. The value is absent unless it is in the same word. */
struct flag options_split_flag(const struct option *table, const char *word);

/* Appends the table, as --help shows it. */
void options_describe(struct buffer *out, const struct option *table);
