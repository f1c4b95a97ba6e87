/*
 * Stores each generation that is in force, and again if its revision goes. The leader does so at
 * once. Any other replica gives it a moment and then steps in, since a verdict that only one
 * replica has would leave them at odds.
 */
#pragma once

#include "cache/policies/revisions.h"
#include "kube/owner.h"

struct revision_writer;

enum revision_role {
    ROLE_READER, /* it stores nothing */
    ROLE_FOLLOWER,
    ROLE_LEADER,
};

struct revision_writer_options {
    const char *namespace;
    struct owner *owner;
    /* revision_writer_is_awaited() has a new answer for this policy, or its storing has failed. */
    void (*changed)(void *context, struct text policy);
    void *context;
};

/* Borrows everything. */
struct revision_writer *revision_writer_new(struct kube_client *client,
                                            const struct revisions *revisions,
                                            const struct revision_writer_options *options);
void revision_writer_free(struct revision_writer *writer);

/* `generation` is borrowed until the next call for this policy. NULL ends the policy's storing. */
void revision_writer_keep(struct revision_writer *writer, struct text policy,
                          struct generation *generation);

/* Whether the policy's generation is about to be stored, for all that we know. */
bool revision_writer_is_awaited(const struct revision_writer *writer, struct text policy);

/* The policy's generation if the last attempt to store it has failed; otherwise NULL. */
const struct policy *revision_writer_unstored(const struct revision_writer *writer,
                                              struct text policy);

/* A new writer is a reader. */
void revision_writer_set_role(struct revision_writer *writer, enum revision_role role);

/* Call it when the policy's revisions or edition have changed. An absent name stands for all. */
void revision_writer_review(struct revision_writer *writer, struct text policy);
