/* Selectors that nothing can satisfy. */
#pragma once

#include "policy/selector.h"

/* Whether an object passes all that the selector asks of this key. `value` may be absent. */
bool selector_allows(const struct selector *selector, struct text key, struct text value);

/* The first `In` test of this key, or NULL. */
const struct requirement *selector_choices(const struct selector *selector, struct text key);

/* A key for which no object can pass the tests of both, or an absent text. */
struct text selectors_contradiction(const struct selector *a, const struct selector *b);

/* The same for one selector's own tests. */
static inline struct text own_contradiction(const struct selector *selector)
{
    return selectors_contradiction(selector, &(struct selector){0});
}
