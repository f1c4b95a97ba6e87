/* The stored revisions of all policies, watched. We can do without the permission to read them. */
#pragma once

#include "base/map.h"
#include "cache/policies/revision.h"
#include "kube/owner.h"

struct revisions;

/*
 * `changed` gets the name and uid of a policy that has gained or lost a revision. Both are absent
 * after a list, and when revisions_access() has a new answer. `namespace` is borrowed.
 */
struct revisions *
revisions_watch(struct kube_client *client, const char *namespace, struct owner *owner,
                void (*changed)(void *context, struct text policy, struct text uid), void *context);
void revisions_free(struct revisions *revisions);

enum revisions_access {
    REVISIONS_AWAITED, /* they are being listed, and are worth waiting for */
    REVISIONS_OVERDUE,
    REVISIONS_DENIED,
    REVISIONS_KNOWN,
};

enum revisions_access revisions_access(const struct revisions *revisions);

/* Lists them again at once, unless that is under way or denied. They are awaited afresh. */
void revisions_relist(struct revisions *revisions);

/* Revisions are freed when they change: hold none across a turn of the loop. */
struct revision *revisions_of(const struct revisions *revisions, struct text policy_uid);
struct revision *revisions_find(const struct revisions *revisions, struct text name);

/* From policies' uids to the first `struct revision` of each. */
const struct map *revisions_by_policy(const struct revisions *revisions);
