/*
 * What a removal names. It wants all of that absent, whether or not the pod has it and whether or
 * not the rule is skipped: otherwise a second admission would remove what a later rule had given.
 */
#pragma once

#include "engine/run.h"

/* A place that a path of the removal leads to. */
struct victim {
    struct slice *place;
    const struct pattern *pattern;
};

struct victims {
    VECTOR_FIELDS(struct victim);
};

/* Of its containerFields and podFields. One may hold another. */
struct victims find_victims(struct run *run, const struct removal *removal);

/* An earlier policy's removal that names the place, what holds it or a part of it; or NULL. */
const struct rule *wants_it_absent(struct run *run, const struct rule *giver,
                                   const struct slice *place);

/* Whether the removal names this exact path, or what holds it. `value` is there, or is NULL. */
bool removal_covers(struct run *run, const struct removal *removal, struct text path,
                    const struct slice *value);
