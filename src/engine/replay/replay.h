/*
 * What a new pod would get, worked out from a running one. The rules' footprints are taken out of a
 * copy of its spec, and the rules run on that as they would at admission. An edit that puts back
 * what the running pod has is no difference. A trace that no edit puts back may be a leftover.
 */
#pragma once

#include "engine/replay/places.h"

/* A place in the running pod that a footprint names, and what the rules now make of it. */
struct spot {
    const struct footprint *giver;
    const struct trace *trace;
    struct slice *running; /* NULL if the pod, or the cache's copy of it, has no value there */
    const struct slice *as_added; /* a copy without what other rules have changed in it */
    const struct rule *heir;      /* the enforced rule that gives the place a value now */
    struct spot *next;            /* of the same path: see enum trace_kind */
    bool is_shared;               /* another footprint names it too, from a second admission */
    bool is_same;                 /* and it is the value that the pod has */
    bool is_outranked;            /* an earlier rule wants it empty, or keeps the author's value */
    bool is_audited;              /* the giver's own policy would give it one, were it enforced */
};

/* What the footprint's rule has there. */
static inline const struct slice *spot_value(const struct spot *spot)
{
    return spot->as_added ?: spot->running;
}

struct replay {
    struct footprints footprints;
    struct places spots;
    struct slice *running_spec;
    bool differs; /* an enforced rule has given something that the running pod lacks */
};

/* What has become of the policy that a footprint is of. */
enum giver_state {
    GIVER_MATCHES,
    GIVER_PASSES_BY, /* it is in force, and doesn't match the pod */
    GIVER_DELETED,
    /* It is invalid, or can't be tested. What it gave stays where it is, like the pod's own. */
    GIVER_UNKNOWN,
};

enum giver_state giver_state(struct run *run, const struct record_entry *entry);

/* Sets `run->replay`, unless the record lists no rule. True if it took out a rule with a hash. */
bool replay_begin(struct run *run);

/* Whether its changes stay in the copy because these very rules made the pod what it is. */
bool footprint_is_settled(struct run *run, const struct footprint *footprint);

/* Call it once the run has been rolled back to where it was before replay_begin(). */
void replay_end(struct run *run);

/* The spot of this trace, or of its like. NULL if its footprint stayed in the spec. */
struct spot *replay_spot(const struct run *run, const struct trace *trace);

/* That of a value which a rule gave to this place. NULL too if there is no replay. */
struct spot *replay_spot_at(struct run *run, const struct slice *place);

/* NULL unless the running pod's record lists the rule. */
const struct footprint *replay_footprint(struct run *run, const struct rule *rule);
