/* A policy's CEL, compiled: its conditions, its computed values and its variables. */
#pragma once

#include "json/subset.h"

/* The variables that we give to expressions. A set of them has the bits `1 << input`. */
enum input {
    INPUT_OBJECT,
    INPUT_NAMESPACE,
    INPUT_WORKLOAD,
    INPUT_CONTAINER,
    INPUT_VOLUME,
    INPUT_NODE,
    INPUT_REQUEST,
    INPUT_COUNT,
};

enum {
    INPUTS_OF_MATCH = 1 << INPUT_OBJECT | 1 << INPUT_NAMESPACE | 1 << INPUT_WORKLOAD,
    INPUTS_OF_A_RULE = INPUTS_OF_MATCH | 1 << INPUT_REQUEST,
    /* These two differ within one pod, and show what earlier rules have done. */
    INPUTS_BEING_CHANGED = 1 << INPUT_CONTAINER | 1 << INPUT_VOLUME,
    ALL_INPUTS = (1 << INPUT_COUNT) - 1,
};

/* What is read of each input; NULL for one that isn't used. */
struct reads {
    struct subset *of[INPUT_COUNT];
};

static inline void reads_merge(struct arena *arena, struct reads *reads, const struct reads *other)
{
    for (enum input input = 0; input < INPUT_COUNT; input++)
        subset_merge(arena, &reads->of[input], other->of[input]);
}

/* Its texts are terminated. The last three members take in the variables that it uses. */
struct expression {
    const struct cel_program *program; /* its variables are the inputs, and then the policy's */
    size_t number;                     /* in the policy */
    struct text source;
    struct text field; /* its path from the rule, as "container.env[0].value"; or from the spec */
    struct reads reads;
    unsigned inputs;
    uint64_t variables; /* bits, by their positions */
};

struct expressions {
    VECTOR_FIELDS(const struct expression *);
};

struct variable {
    struct text name;                    /* as expressions write it: "variables.zone" */
    const struct expression *expression; /* NULL in an invalid policy, if it has a problem */
};

/* All of a policy's. */
struct cel_of_policy {
    VECTOR(struct variable) variables;
    struct expressions expressions;
    size_t tried, bytes, steps; /* for the limits: also of those that had a problem */
    const struct cel_type *const *input_types; /* NULL if there is no expression */
};

static inline bool has_input(unsigned inputs, enum input input)
{
    return inputs & 1U << input;
}
