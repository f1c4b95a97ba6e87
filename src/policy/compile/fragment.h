/* The pieces of a pod that rules supply: checking, copying and hashing them. */
#pragma once

#include "policy/field.h"
#include "json/draft.h"

enum {
    FRAGMENT_MOST_BYTES = 64 * 1024
};

/*
 * Checks what can be checked without the API server, and copies the value into the policy with
 * sorted members and with no nulls or empty lists. If that leaves nothing, `written` is NULL.
 */
struct fragment fragment_compile(struct field field, const struct schema *schema);

/* The copy alone. */
const struct slice *fragment_copy(struct arena *arena, const struct slice *value);

/* Those that are members, at any depth. The server keeps none. */
void drop_empty_lists(struct draft *draft, struct slice *collection);
