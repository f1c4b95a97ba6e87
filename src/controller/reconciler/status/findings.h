/* The lines of status.findings. docs/status.md explains every reason. */
#pragma once

#include "controller/reconciler/status/finding_groups.h"
#include "engine/outcome.h"

/* Continues enum reason with what only the reconciler can find. */
enum finding {
    FINDING_WRITE_FAILED = REASON_COUNT,
    FINDING_FIGHT,
    FINDING_ROLLOUT_STALLED,
    FINDING_PODS_REFUSED,
    FINDING_NOT_SCHEDULED,
    FINDING_ROLLING,
    FINDING_ROLLOUT_WAITING,
    FINDING_ALREADY_ROLLED,
    FINDING_PAUSED,
    FINDING_ON_DELETE,
    FINDING_OWNED,
    FINDING_COUNT,
};

/* One policy's, by enum reason or enum finding. Zeroed is empty: few ever get a set. */
struct findings {
    struct group_set *sets[FINDING_COUNT]; /* see controller/reconciler/status/finding_groups.h */
};

/* The number of its groups. */
size_t findings_count(const struct findings *findings, unsigned finding);

/* The sets must be empty. */
void findings_cleanup(struct findings *findings);

/* Takes an enum reason or an enum finding. */
const char *finding_name(unsigned finding);

/* One printable line of bounded length, whatever `text` holds. */
struct text finding_printable(struct arena *arena, struct text text);

/* The most pressing of the findings with which the reconciler can't go on by itself, or NULL. */
const char *findings_obstacle(const struct findings *findings);

/*
 * Chooses at most SHORTLIST_LENGTH lines, most pressing first. Every reason gets a line before any
 * gets another. If some are left out, the last says how to see those of `policy`.
 */
struct texts findings_choose(const struct findings *findings, const char *policy,
                             struct arena *arena);
