/*
 * What we keep of each kind of object. All have their name, namespace and uid.
 *
 *   Pod          creation time, labels, annotations, controller, and the spec that the rules read;
 *                with DETAIL_FULL, for overlays, the whole spec. Its condition PodScheduled, and
 *                once it is bound, Ready if it is a StatefulSet's. No finished or mirror pod.
 *   ReplicaSet   controller and selector; while it has the condition ReplicaFailure also that, its
 *                template and our record. The same goes for a ReplicationController.
 *   Workloads    controller and selector; with DETAIL_FULL also generation, our record, deletion,
 *                replicas, pausing, strategy, status and what `match` reads of the template.
 *   Others       what facts are drawn from.
 *
 * To that come the extras that policies read. Of an object that facts are drawn from, all that they
 * read and that can change is in the first part.
 */
#pragma once

#include "base/buffer.h"
#include "cache/extras.h"
#include "json/slice.h"

enum detail {
    DETAIL_NONE,
    DETAIL_BRIEF,
    DETAIL_FULL,
};

enum {
    PROJECTION_MOST_PARTS = 3
};

/* One JSON text: the object's identity, and then parts, which replicas mostly have in common. */
struct projection {
    struct buffer json;
    size_t bounds[PROJECTION_MOST_PARTS + 1]; /* offsets in `json` */
    size_t part_count;                        /* the same for all objects of a resource */
};

/* What never changes, and no other object shares. */
struct object_identity {
    struct text namespace, name, uid;
    struct text created; /* only where it is read: of pods and StorageClasses */
};

struct object_identity identity_of(enum resource resource, const struct slice *object);

/* The text that comes before the first part. */
void project_identity(struct buffer *json, struct object_identity identity);

/* False for an object that isn't kept. */
bool project(struct projection *out, enum resource resource, enum detail detail,
             const struct extras *extras, const struct slice *object);

static inline struct text projection_part(const struct projection *projection, size_t part)
{
    const size_t *bounds = &projection->bounds[part];

    return (struct text){projection->json.data + bounds[0], bounds[1] - bounds[0]};
}

static inline void projection_cleanup(struct projection *projection)
{
    buffer_cleanup(&projection->json);
}
