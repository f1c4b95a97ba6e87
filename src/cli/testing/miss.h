/* The ways in which a pod isn't what a case expects. */
#pragma once

#include "base/vector.h"
#include "json/slice.h"

struct miss {
    struct text field;    /* of the test, where the expectation is written */
    struct text subject;  /* mostly a path in the pod */
    struct text expected; /* JSON, or words in brackets */
    struct text found;    /* the same */
    struct texts details; /* further lines */
};

/* Start from `struct misses misses = {.arena = arena}`. */
struct misses {
    VECTOR_FIELDS(struct miss);
    struct arena *arena;
};

/* Copies the texts, and returns the miss so that it can be given details. */
struct miss *miss_add(struct misses *misses, struct text field, struct text subject,
                      struct text expected, struct text found);

/* A value as a miss shows it. It may be NULL. */
struct text miss_value(struct misses *misses, const struct slice *value);
