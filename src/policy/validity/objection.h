/* What is found against a policy or a part of a pod, without a server. */
#pragma once

#include "base/vector.h"

#define NO_EFFECT "has no effect: "

enum objection_kind {
    OBJECTION_UNREADABLE, /* no server can decode it */
    OBJECTION_INVALID,    /* each release that we know, and that has the field, refuses it */
    OBJECTION_UNKNOWN,    /* the schema lacks the field, but a newer server may have it */
    OBJECTION_POINTLESS,  /* it is accepted, but can't do what its author meant */
    OBJECTION_GATED,      /* releases before `since` lack it by default */
    OBJECTION_KIND_COUNT,
};

struct objection {
    enum objection_kind kind;
    struct text path, cause; /* terminated */
    int since;           /* the first minor release that has the field by default; 0 if all do */
    struct text related; /* if it is about an object's fields together, the path to that object */
};

/* Start from `struct objections found = {.arena = arena}`. */
struct objections {
    VECTOR_FIELDS(struct objection);
    struct arena *arena;
    size_t counts[OBJECTION_KIND_COUNT];
    int since;         /* for those that are added next */
    bool is_unjudged;  /* the value is in an overlay's part, and no server will judge it */
    bool hides_values; /* then a cause quotes none, but the name of an unknown field */
};

/* Copies the path. Past a few hundred of one kind, it adds no more of that kind. */
void objection_add(struct objections *found, enum objection_kind kind, struct text path,
                   const char *format, ...) PRINTF_LIKE(4, 5);

/* The same for one that lives in the same arena already. */
void objection_keep(struct objections *found, const struct objection *objection);
