/* What the parts of the evaluator share: evaluate.c, access.c and loops.c. */
#pragma once

#include "cel/failure.h"
#include "cel/syntax.h"

/* One program that is being evaluated. */
struct cel_frame {
    struct cel_evaluation *evaluation;
    struct cel_value locals[CEL_MOST_LOCALS];
};

struct cel_value cel_evaluate_node(struct cel_frame *frame, const struct cel_node *node);

/* The same for what must be a bool. Anything else gives an error. */
struct cel_value cel_evaluate_condition(struct cel_frame *frame, const struct cel_node *node);

/* For CEL_NODE_ACCESS and CEL_NODE_HAS. */
struct cel_value cel_evaluate_access(struct cel_frame *frame, const struct cel_node *node);

struct cel_value cel_evaluate_macro(struct cel_frame *frame, const struct cel_node *node);

/* Gives an error the position of the node where it arose. One that is passed on keeps its own. */
static inline struct cel_value cel_placed(const struct cel_node *node, struct cel_value value)
{
    if (cel_is_error(value))
        value.position = node->position;
    return value;
}

/* For a value that the checker couldn't know, and that turns out not to be `wanted`. */
static inline struct cel_value cel_fail_kind(struct cel_frame *frame, const struct cel_node *node,
                                             const char *wanted, struct cel_value value)
{
    return cel_placed(node, cel_fail(frame->evaluation, "expected %s, but got %s", wanted,
                                     cel_a_kind(value.kind)));
}
