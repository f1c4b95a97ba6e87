/* What the commands find against a part of a pod, without a server. */
#pragma once

#include "base/vector.h"

enum objection_kind {
    OBJECTION_UNREADABLE, /* no server can decode it */
    OBJECTION_INVALID,    /* each release that we know refuses it */
    OBJECTION_UNKNOWN,    /* the schema lacks the field, but a newer server may have it */
    OBJECTION_POINTLESS,  /* it is accepted, but can't do what its author meant */
    OBJECTION_KIND_COUNT,
};

struct objection {
    enum objection_kind kind;
    struct text path, cause; /* terminated */
};

/* Start from `struct objections found = {.arena = arena}`. */
struct objections {
    VECTOR_FIELDS(struct objection);
    struct arena *arena;
    size_t counts[OBJECTION_KIND_COUNT];
};

/* Copies the path. Past a few hundred of one kind, it adds no more of that kind. */
void objection_add(struct objections *found, enum objection_kind kind, struct text path,
                   const char *format, ...) PRINTF_LIKE(4, 5);
