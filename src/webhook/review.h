/* The AdmissionReview format: a request's bytes in, a reply's bytes out. No I/O. */
#pragma once

#include "engine/engine.h"

/* The API server drops warnings past 4096 bytes in all. */
enum {
    REVIEW_MOST_WARNINGS = 16
};

enum review_kind {
    REVIEW_POD,
    REVIEW_DEBUG, /* a pod is given ephemeral containers */
    REVIEW_BINDING,
    REVIEW_WORKLOAD,
    REVIEW_POLICY,
    REVIEW_OTHER, /* nothing that we register for: it is allowed as it is */
};

/* Points into the request's body, and into the arena. */
struct review {
    enum review_kind kind;
    struct text uid, namespace;
    bool dry_run;
    struct slice *object;
    const struct slice *user_info;
    const struct slice *old_object;   /* with an UPDATE */
    enum workload_kind workload_kind; /* with REVIEW_WORKLOAD */
};

/*
 * The namespace, without the cost of reading the body, or absent. The API server writes it ahead of
 * anything that a user could make look like it. From another sender it may be wrong.
 */
struct text review_peek_namespace(struct text body);

/* The same if it is about a tenant's policy, and otherwise absent. */
struct text review_peek_tenant(struct text body);

bool review_read(struct arena *arena, struct text body, struct review *review,
                 struct error **error);

/* For a review of a pod, its debug containers or a workload. */
enum moment review_moment(const struct review *review);

/* Runs the engine on such a review. */
struct outcome review_evaluate(const struct review *review, const struct engine *engine,
                               struct arena *arena);

/* Appends the reply that allows the object, with the edits made to it. `warnings` may be NULL. */
void review_write_reply(struct buffer *out, const struct review *review,
                        const struct texts *warnings);

/* Appends the reply that refuses a policy for its problems, as the API server's own checks would.
 */
void review_write_denial(struct buffer *out, const struct review *review,
                         const struct policy *policy, const struct texts *warnings);
