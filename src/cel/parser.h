/* An expression's text as a tree, with no regard to what its names mean. */
#pragma once

#include "cel/syntax.h"

/* The tree lives in `arena`, and borrows nothing. NULL for a mistake. */
struct cel_node *cel_parse(struct arena *arena, struct text source, struct error **error);
