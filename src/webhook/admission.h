/* One review, from its arrival to its reply. Webhook only. */
#pragma once

#include "cache/lookup.h"
#include "net/server.h"
#include "policy/critique/installation.h"
#include "webhook/review.h"
#include "webhook/trials.h"
#include "webhook/turns.h"

/* What the review of a Binding keeps while it waits. Zeroed for any other. */
struct binding {
    struct kube_call *call;
    int patches;
    struct buffer pod; /* as it was read, until its turn to be evaluated */

    /* Of the last evaluation. They are copies, as the policies may be gone by the next reply. */
    struct texts changing_policies, forced_keys[2];
    struct arena arena;
};

struct admission {
    LIST_ENTRY(admission) link;
    struct cache *cache;
    struct exchange *exchange;
    double arrived;
    struct turns *turns;
    struct namespace_turn turn; /* its `namespace` and `extra_rest` are set on arrival */
    struct arena arena;
    struct review review;
    struct lookup lookup; /* its deadline is for all of the review's requests */
    struct binding binding;
    /* Only for the review of a policy. */
    char *name_of_turn;
    const struct installation *installation;
    struct trial trial;
};

enum admission_result {
    ADMISSION_UNCHANGED,
    ADMISSION_PATCHED,
    ADMISSION_FAILED,  /* allowed, though the pod couldn't be patched for its binding */
    ADMISSION_REFUSED, /* not a review that we can read */
    ADMISSION_UNAVAILABLE,
    ADMISSION_INVALID,   /* a policy that we denied */
    ADMISSION_UNCHECKED, /* a policy that we allowed without the API server's verdict */
};

/*
 * Many reviews can wait at once, and slices take far more room than their text. So a review drops
 * them, with any edits, before it waits, and slices the request again when it goes on.
 */
void admission_suspend(struct admission *admission);
void admission_resume(struct admission *admission);

/*
 * Calls `work` with the admission in its namespace's turn, or else refuses it. It must be new or
 * suspended. `kept_bytes` is what it holds besides the request.
 */
void admission_take_turn(struct admission *admission, void (*work)(void *admission),
                         size_t kept_bytes);

/*
 * Each of these replies, and frees the admission. To deny is to reject the trial's policy, and to
 * refuse is to give no answer, which the API server takes as a failed call.
 */
void admission_allow(struct admission *admission, enum admission_result result,
                     const struct texts *warnings);
void admission_deny(struct admission *admission, const struct texts *warnings);
void admission_refuse(struct admission *admission, int status, const char *reason);
