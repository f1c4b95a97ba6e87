/*
 * What may come next on a command line. The answer is in the form that kubectl expects of a plugin,
 * and the scripts in cli/completion read it too: a line for each offer, with any description after
 * a tab, and then ":0" if the shell should offer paths, or else ":4".
 */
#pragma once

#include "cli/options/command.h"

/* `words` follow the program's name and end with NULL. The last is the one that is being typed. */
void offers_write(struct buffer *out, const struct command *const *commands, char *const *words);
