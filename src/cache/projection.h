/*
 * What we keep of each kind of object. All have their name, namespace and uid.
 *
 *   Pod          labels, annotations, controller, and the spec that the rules read; with
 *                DETAIL_FULL, for overlays, the whole spec. Finished and mirror pods aren't kept.
 *   Workloads    controller and selector; with DETAIL_FULL also generation, our record, deletion,
 *                replicas, pausing, strategy, status and what `match` reads of the template.
 *   Others       what facts are drawn from.
 */
#pragma once

#include "base/buffer.h"
#include "base/rope.h"
#include "base/vector.h"
#include "kube/resource.h"
#include "json/slice.h"

enum detail {
    DETAIL_NONE,
    DETAIL_BRIEF,
    DETAIL_FULL,
};

enum {
    PROJECTION_MOST_PARTS = 5
};

/*
 * One JSON text: the object's identity, and then parts. Replicas of a workload have most parts in
 * common. Parts are cut into pieces, of which unrelated objects have many in common.
 */
struct projection {
    struct buffer json;
    VECTOR(size_t) cuts; /* offsets in `json`; the first is the end of the identity */
    size_t part_bounds[PROJECTION_MOST_PARTS + 1]; /* indexes of `cuts` */
    size_t part_count;                             /* the same for all objects of a resource */
};

/* The text that comes before the first part. */
void project_identity(struct buffer *json, struct text namespace, struct text name,
                      struct text uid);

/* False for an object that isn't kept. */
bool project(struct projection *out, enum resource resource, enum detail detail,
             const struct slice *object);

/* A reference to one of its parts. */
struct rope *projection_intern(const struct projection *projection, size_t part,
                               struct rope_pool *pool);

static inline void projection_cleanup(struct projection *projection)
{
    buffer_cleanup(&projection->json);
    free(projection->cuts.items);
}
