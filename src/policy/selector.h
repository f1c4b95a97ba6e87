/* metav1.LabelSelector, over labels or annotations. */
#pragma once

#include "base/vector.h"
#include "json/slice.h"

enum selector_operator {
    SELECTOR_IN, /* also each entry of matchLabels */
    SELECTOR_NOT_IN,
    SELECTOR_EXISTS,
    SELECTOR_DOES_NOT_EXIST,
};

/* "In", "NotIn", "Exists", "DoesNotExist", then NULL. */
extern const char *const selector_operator_names[];

struct requirement {
    struct text key;
    enum selector_operator comparison;
    struct texts values;
};

/* All must hold, so an empty selector matches everything. */
struct selector {
    VECTOR_FIELDS(struct requirement);
};

/* `value` is what the object has for the requirement's key: absent if it lacks the key. */
bool requirement_holds(const struct requirement *requirement, struct text value);

/* Holds just where the other doesn't. */
struct requirement requirement_negated(struct requirement requirement);

/* Whether it has this very requirement, with its values in the same order. */
bool selector_has(const struct selector *selector, const struct requirement *wanted);
