/* What the reconciler makes of the engine's results. No I/O and no state, so `plan` asks it too. */
#pragma once

#include "controller/reconciler/status/findings.h"
#include "engine/engine.h"
#include "kube/resource.h"

enum action {
    ACTION_PATCH,  /* running pods' labels and annotations, or a template with no pods to replace */
    ACTION_REVERT, /* labels and annotations of ours are taken back */
    ACTION_ROLL,   /* the operator starts a rollout */
    ACTION_RECREATE, /* only new pods can get the change, or be rid of it */
    ACTION_REPORT,   /* something is lacking, and `reconcile` says to leave it so */
    ACTION_SKIP,     /* a rule is skipped */
    ACTION_COUNT,
};

/* What a note calls for, were its policy enforced; ACTION_COUNT if nothing. */
enum action action_for(const struct verdict *verdict, const struct note *note);
bool verdict_calls_for(const struct verdict *verdict, enum action action);

/* Whether only an upgrade calls for the note's rollout, and the policy is unedited since. */
bool awaits_edit(const struct verdict *verdict, const struct note *note);

/* Whether the verdict has a note that calls for recreation, and doesn't await an edit. */
bool verdict_replaces_pod(const struct verdict *verdict);

/* The note, which also says so if it awaits an edit. */
struct note note_as_reported(const struct verdict *verdict, const struct note *note,
                             struct arena *arena);

enum {
    /* A Job's template can't be changed. */
    FOLLOWED_KINDS = RESTARTABLE_KINDS | WORKLOAD_CRON_JOB,
};

/* 0 for a resource that isn't of the FOLLOWED_KINDS. */
enum workload_kind followed_kind_of(enum resource resource);

/* Whether the policy needs the workloads of this resource to be followed. */
bool policy_follows(const struct policy *policy, enum resource resource);

/* Whether the policy has a workload of this kind rolled when its pods need recreation. */
bool policy_restarts(const struct policy *policy, enum workload_kind kind);

struct rollout_obstacle {
    enum finding finding;
    const char *message; /* the finding's */
    const char *cause;   /* the same, in brief */
};

/* Why the workload isn't rolled, whatever it needs; or NULL. */
const struct rollout_obstacle *rollout_obstacle(const struct slice *workload,
                                                enum workload_kind kind);

/* What a request to change a workload's template comes to. `obstacle` may be NULL. */
enum action rollout_action(enum workload_kind kind, const struct rollout_obstacle *obstacle);
