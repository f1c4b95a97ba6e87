/* Deletes the revisions that are outdated, garbled, or of no policy. */
#pragma once

#include "cache/policies/revision_writer.h"

struct revision_sweeper;

/* Gives the newest generation of the revision's policy, or NULL. False if there is no telling. */
typedef bool latest_generation(void *context, const struct revision *revision,
                               const struct policy **latest);

/* Only the leader has one. It borrows everything. */
struct revision_sweeper *revision_sweeper_new(struct kube_client *client, const char *namespace,
                                              struct revisions *revisions,
                                              const struct revision_writer *writer,
                                              latest_generation *find, void *context);
void revision_sweeper_free(struct revision_sweeper *sweeper);

/*
 * Call it when the policy of this uid or its revisions have changed, or storing has failed. An
 * absent uid stands for all. Takes a NULL sweeper.
 */
void revision_sweeper_review(struct revision_sweeper *sweeper, struct text uid);
