/*
 * What a program can read of its variables, so that a cache need keep no more. On JSON that is cut
 * down to those subsets, it gives the value that it gives on the whole.
 */
#pragma once

#include "cel/cel.h"
#include "cel/syntax.h"

/* One for each variable of the context: NULL if it isn't used. They borrow names from the tree. */
struct subset **cel_reads(struct arena *arena, const struct cel_context *context,
                          const struct cel_node *root);
