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

/* Appends the table, as --help shows it. */
void options_describe(struct buffer *out, const struct option *table);
