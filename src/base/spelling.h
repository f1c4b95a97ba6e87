/* "Did you mean". Lists of names end with NULL. */
#pragma once

#include "base/arena.h"
#include "base/names.h"

/* The name that `word` is but for case and a typo or two, or NULL. */
const char *name_mistyped(const char *const *names, struct text word);

/* The same, or failing that a name that starts or ends with `word`, or that `word` starts with. */
const char *name_resembling(const char *const *names, struct text word);

/* Ends a message about a word that isn't among `names`: what was meant, or else all of them. */
const char *spelling_advice(struct arena *arena, const char *const *names, struct text word);

/* Users' text as a message shows it: quoted, escaped and cut short. */
const char *quoted(struct arena *arena, struct text text);
