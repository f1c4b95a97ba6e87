/* How a cluster's pods and workloads stand under the policies that are in force. */
#pragma once

#include "cli/reports/survey.h"

/* The sorts of row. The first four are about pods, which count once under each that they have. */
enum state {
    STATE_NEEDS_RECREATION,
    STATE_PENDING,
    STATE_SKIPPED,
    STATE_LEFTOVER,
    STATE_TEMPLATE_OUTDATED,
    STATE_ROLLOUT,
    STATE_TROUBLE, /* pods are refused, or aren't scheduled */
    STATE_COUNT,   /* nothing to list */
};

/* Takes an enum reason or an enum finding. */
enum state state_of(unsigned finding);

/* A policy that is installed, or a deleted one of which something is left. */
struct policy_overview {
    struct tally tally;
    const struct live_policy *installed; /* NULL if it is deleted */
    struct texts reported; /* what its status says that the user couldn't otherwise know */
    bool is_counted;
};

/* Start from `AUTO(overview) overview = {0}`. */
struct overview {
    struct survey survey; /* its rows are sorted, and their topics are reasons and findings */
    VECTOR(struct policy_overview) policies;
    size_t pods_by_state[STATE_COUNT];
    bool lacks_policies; /* the user may not list some */
};

/* For the policies of these names, or for all if there are none. */
bool overview_make(struct overview *overview, struct cluster *cluster, const struct texts *names,
                   struct error **error);

/* Whether there is nothing to list, and each policy's newest generation is in force and ready. */
bool overview_is_well(const struct overview *overview);

static inline void overview_cleanup(struct overview *overview)
{
    survey_cleanup(&overview->survey);
}
