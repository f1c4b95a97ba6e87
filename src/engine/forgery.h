/*
 * A removal, a rewrite or a value from `request` is applied at every creation, whatever the record
 * says. But `match` asks the record what the author's pod was, and a forged one could say that a
 * host path is ours. So for a policy with such rules, it is believed only as far as the rules that
 * it names bear it out. A tenant's rule bears nothing out for the cluster's policies. Expressions
 * share one proven pod, which is the cluster's, so a tenant's go by the record.
 */
#pragma once

#include "engine/authors_pod.h"
#include "engine/replay/footprint.h"

/* Whether the image is under the `to` of one of these rules. */
bool is_rewritten(struct run *run, struct rules rules, struct text reference);

/* Whether they make this image of `before`, which may be absent. Tags and digests don't count. */
bool is_rewritten_from(struct run *run, struct rules rules, struct text before,
                       struct text reference);

/* Whether the value, which may be NULL, has all of the part in either of its forms. */
bool has_part(struct run *run, const struct slice *value, struct fragment part);

/* Whether the place has what the entry's rule, as it is now, would have left there. */
bool trace_is_borne_out(struct run *run, const struct record_entry *entry,
                        const struct trace *trace, const struct slice *place);

/* Whether the entry's rule, as it is now, makes the image at the place of `before`. */
bool rewrite_is_borne_out(struct run *run, const struct record_entry *entry, struct text before,
                          const struct slice *place);

/* Whether the overlay has this value for the place, or a computed one. */
bool overlay_may_give(struct run *run, const struct overlay *overlay, const struct slice *place);

/* Whether the pod came with a record, and what we make of that is written into the pod. */
static inline bool record_may_be_forged(const struct run *run)
{
    return run->record.stored.data && (run->moment == MOMENT_CREATE || run->moment == MOMENT_DEBUG);
}
