/*
 * What the parts of the checker share: check.c, check_names.c, check_calls.c and check_wanted.c. It
 * gives each node a type and resolves each name, in one pass, and stops at the first mistake.
 */
#pragma once

#include "cel/failure.h"
#include "cel/syntax.h"

struct cel_checker {
    struct arena *arena, *scratch; /* the program's, and one that ends with the compilation */
    const struct cel_context *context;
    struct cel_evaluation constants;
    struct cel_field locals[CEL_MOST_LOCALS];
    size_t local_count;
    struct error **error;
};

/* All that follow are false for a mistake, which they report. */
bool cel_check(struct cel_checker *checker, struct cel_node *node);

/* Makes a node whose operands are all constant a constant itself. */
bool cel_fold(struct cel_checker *checker, struct cel_node *node);

/* Reports an error that evaluating a constant gave. Any other value is no mistake. */
bool cel_check_outcome(struct cel_checker *checker, const struct cel_node *node,
                       struct cel_value outcome);

/* For a name, or for fields of one that spell a qualified variable's. */
bool cel_check_name(struct cel_checker *checker, struct cel_node *node);

/* Whether that is for cel_check_name(). It reports nothing. */
bool cel_is_a_name(const struct cel_checker *checker, const struct cel_node *node);

/* Whether the node is a lone name that stands for nothing, as `sets` in sets.contains(a, b). */
bool cel_is_unknown_name(const struct cel_checker *checker, const struct cel_node *node);

bool cel_check_call(struct cel_checker *checker, struct cel_node *node);

/* Whether a checked node can give what cel_context calls `wanted`. */
bool cel_check_wanted(struct cel_checker *checker, const struct cel_node *node,
                      const struct cel_type *wanted);

/* The type of the field that a constant string names. NULL if the object lacks it. */
const struct cel_type *cel_check_field(struct cel_checker *checker, const struct cel_type *object,
                                       const struct cel_node *name);

static inline const char *cel_named(struct cel_checker *checker, const struct cel_type *type)
{
    return cel_type_name(checker->scratch, type).data;
}

/* Ends a message about what follows a checked node. NULL unless that is a map's `.key`. */
const char *cel_key_advice(const struct cel_node *value);

/* Ends a message about a type that doesn't fit. */
static inline const char *cel_optional_advice(const struct cel_type *type)
{
    return type->kind == CEL_OPTIONAL ? "; take the value out of an optional with .orValue(DEFAULT)"
                                      : "";
}
