/* Leader election on a Lease. */
#pragma once

#include "kube/owner.h"

struct election;

struct election_options {
    const char *namespace, *name;
    double lease_duration, renew_deadline, retry_period;
    struct owner *owner; /* borrowed; may be NULL */
};

/*
 * `changed` is called whenever we gain or lose the lead. After a loss we stand again. From now on
 * the client sends `leader_only` calls only within `renew_deadline` of a renewal.
 */
struct election *election_start(struct kube_client *client, const struct election_options *options,
                                void (*changed)(void *context, bool leading), void *context);

/* Whether our last look at the Lease succeeded, and showed that another replica holds it. */
bool election_has_other_leader(const struct election *election);

/* `polled` gets `changed`'s context whenever that may have a new answer. */
void election_observe(struct election *election, void (*polled)(void *context));

/*
 * Stops standing, and frees the Lease if it is ours. Stop the leader's work first: `changed` isn't
 * called again. `done` comes from the loop within two seconds, and may free the election.
 */
void election_resign(struct election *election, void (*done)(void *context), void *context);

void election_free(struct election *election);
