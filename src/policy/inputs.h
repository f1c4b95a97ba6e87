/* What each of the variables that we give to expressions is, and what reading it takes. */
#pragma once

#include "cel/cel.h"
#include "policy/policy.h"

struct input_info {
    const char *name;
    const char *where; /* it can be used, as in `"node" can be used only WHERE` */
};

extern const struct input_info inputs[INPUT_COUNT];

/* By enum input. */
const struct cel_type *const *input_types(struct arena *arena);

/* The labels or annotations that are read of the pod's namespace, workload or node. */
const struct subset *metadata_reads(const struct reads *reads, enum input input,
                                    enum key_type type);

/* Whether either is, so that the object must be looked up. */
static inline bool reads_metadata_of(const struct reads *reads, enum input input)
{
    return metadata_reads(reads, input, KEY_LABEL) || metadata_reads(reads, input, KEY_ANNOTATION);
}

/* Adds what the policy's `needs.reads` call for. */
void add_input_needs(struct policy *policy);
