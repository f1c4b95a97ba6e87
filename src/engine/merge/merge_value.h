/* What becomes of one value that a rule gives: it is added, kept, replaced or lost to another. */
#pragma once

#include "engine/expressions/once.h"

struct merge {
    const struct turn *turn;
    struct run *run;
    struct journal *journal;
    const struct rule *rule;
    enum on_conflict on_conflict;       /* Keep, for Append and Prepend */
    const struct overlay *joiner;       /* the rule, if it has one of those two */
    const struct earlier_work *earlier; /* if values were computed for this target before */
    bool is_into_volume;
    const struct note *conflict;
};

/* An object that is being merged into. */
struct target {
    struct slice *object;
    const struct schema *schema;
    const struct slice *inherited; /* the pod's settings that members of `object` would shadow */
};

/* Pays for the next member or entry. False once the rule is skipped, or the budget is spent. */
bool merge_goes_on(struct merge *merge);

/*
 * Takes back the one edit since `mark`, if an earlier policy's removal wants its value absent,
 * if the rule's values have been computed already, or if a tenant's rule has touched what is the
 * cluster's.
 */
bool merge_gives_way(struct merge *merge, const struct journal *mark);

/*
 * Whether a tenant's rule has come to a container of the cluster's without asking for it by name or
 * image. It is for the team's own, and loses nothing unless it insists on a value that is there.
 */
bool merely_passes_by(const struct turn *turn, const struct slice *container);

/* Adds an entry that the list lacks, unless it has to give way. */
void merge_insert(struct merge *merge, struct slice *list, struct slice *before,
                  struct fragment wanted);

/* For a place of a field that is_joinable(). */
void merge_join(struct merge *merge, const struct schema *field, struct slice *place,
                struct fragment ours);

/* A member that is never blended with the target's. */
void merge_whole(struct merge *merge, struct target target, struct fragment member);

/* The same for a member or an entry that the pod has. */
void merge_present(struct merge *merge, struct slice *place, struct fragment wanted);

/* A rule that wants a zero value, such as `hostNetwork: false`, wants the member to be absent. */
void merge_absence(struct merge *merge, struct slice *object, const struct slice *zero);

/* Why the rule can't do with this volume of the pod, which differs from the rule's own; or NULL. */
const struct note *taken_volume_conflict(const struct turn *turn, const struct slice *volume);

/* Whether the place has the rule's value, or what the API server has made of it. */
bool has_wanted_value(struct run *run, const struct slice *place, struct fragment wanted);
