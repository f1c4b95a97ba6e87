/*
 * What the API server would say against a pod or a part of one, as far as that is known without a
 * server. Only the commands ask: the operator has a server, and leaves the verdict to it.
 */
#pragma once

#include "base/vector.h"
#include "pod/schema.h"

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

/*
 * Adds those to `value`, which is at `path` and may be NULL. It needn't have the members that its
 * own type requires, since it may be an overlay's part. For JSON types, see pod/mismatch.h.
 */
void find_objections(struct objections *found, const struct schema *field,
                     const struct slice *value, struct text path);
