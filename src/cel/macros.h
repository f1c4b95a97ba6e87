/* Calls that are syntax: has(), and those that name variables for their other arguments. */
#pragma once

#include "cel/syntax.h"

/* Ended by a NULL name. A name has a row for each number of variables. */
extern const struct cel_macro cel_macros[];

/* Rewrites a call that is a macro, and leaves any other. False if a macro is misused. */
bool cel_expand_macro(struct arena *arena, struct cel_node *call, struct error **error);
