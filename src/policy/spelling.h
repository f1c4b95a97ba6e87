/* "Did you mean". Lists of names end with NULL. */
#pragma once

#include "base/names.h"

/* The name that `word` is but for case and a typo or two, or NULL. */
const char *name_mistyped(const char *const *names, struct text word);

/* The same, or failing that a name that starts or ends with `word`, or that `word` starts with. */
const char *name_resembling(const char *const *names, struct text word);
