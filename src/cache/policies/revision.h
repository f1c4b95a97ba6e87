/*
 * A valid generation as the cluster stores it: a ControllerRevision in our namespace, which
 * revision.c describes. There is no I/O here.
 */
#pragma once

#include "cache/policies/generation.h"

enum revision_form {
    REVISION_READABLE,
    REVISION_FOREIGN, /* a later release's, by its version or by its spec */
    REVISION_GARBLED,
};

/* Those of one policy are kept in a list, which the functions below take as `all`. */
struct revision {
    char *name, *version; /* its resourceVersion */
    char *policy_name, *policy_uid;
    int64_t generation;
    enum revision_form form;

    /* Only if it is readable. */
    char *data;
    uint64_t fingerprint, spec_digest;
    int hold; /* edition_hold() */

    struct revision *next;
    /* For cache/policies/revision_sweeper.h. */
    int sweeps;
    double next_sweep;
};

/* The uid in the name of one of our revisions. Absent for any other name. */
struct text revision_policy_uid(struct text name);

/* NULL if this ControllerRevision isn't one of ours. */
struct revision *revision_read(const struct slice *object);

/* Frees the rest of its list too. */
void revision_free(struct revision *revision);
DEFINE_AUTO(revision, revision_free)

/* The generation in a readable revision, with its normal forms, edition and history. */
struct generation *revision_load(const struct revision *revision);

/*
 * Appends the ControllerRevision for a valid generation, and sets the latter's fingerprint.
 * Replicas choose the same name, so the first to create it decides for all. False if no name is
 * free. `owners` is the JSON of its `ownerReferences`, or NULL.
 */
bool revision_write(struct generation *generation, const struct revision *all, const char *owners,
                    struct buffer *out);

/* The one that holds the last valid generation of a policy whose newest is `latest`; or NULL. */
const struct revision *revision_choose(const struct revision *all, const struct policy *latest);

/* Whether one has this generation, or a later one that makes storing it needless. */
bool revisions_cover(const struct revision *all, const struct policy *policy);

enum revision_fate {
    REVISION_KEPT,
    REVISION_NEEDLESS,
    REVISION_ORPHANED, /* it is of no generation that the policy has had, if `latest` is current */
};

/* `latest` is the newest generation of the policy with the revision's `policy_name`, or NULL. */
enum revision_fate revision_fate(const struct revision *revision, const struct revision *all,
                                 const struct policy *latest);
