/* The values of the variables that we give to expressions, as JSON. See policy/inputs.h. */
#pragma once

#include "engine/run.h"

/* What an expression is about, beside the pod. */
struct subject {
    const struct slice *container, *volume;
    struct text node_name;
};

struct input_value {
    const struct slice *json; /* NULL if there is none */
    enum reason reason;       /* why not: REASON_LOOKUP_FAILED, or REASON_COMPUTED */
    struct text problem;
};

/* It has at least what `reads` has of it, and stays as it is until the subject is edited. */
struct input_value input_value(struct run *run, enum input input, const struct reads *reads,
                               const struct subject *subject, enum trust trust);
