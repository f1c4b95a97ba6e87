/* What has been found for each policy, kept by difference as objects are assessed. */
#pragma once

#include "controller/reconciler/state.h"
#include "controller/reconciler/status/findings.h"

/* Outlives a deleted policy for as long as any object still counts towards it. */
struct report {
    struct reconciler *reconciler;
    const char *name;
    size_t pods[COVERAGE_COUNT];
    size_t changed_pods, pods_that_kept_own;
    struct findings findings;
    struct group_set conflicts; /* by message */
    /* Pods that need recreation, in a group named as their workload's among the `dependents`. */
    struct group_set stale;
    struct group_set rollouts; /* see controller/reconciler/rollouts/rollouts.h */
    /* An earlier leader has reported this generation, so what is first found isn't news. */
    bool inherited;
    struct report_list *list; /* the reconciler's, while the status may be out of date */
    TAILQ_ENTRY(report) link;
    struct status_writer *status; /* status.c makes and frees it */
};

/* Made if need be. */
struct report *report_of(struct reconciler *reconciler, struct text name);

/* Takes an enum reason or an enum finding. Made if need be. */
struct group_set *report_findings(struct report *report, unsigned finding);

/* NULL once the policy has been deleted. */
const struct installed_policy *report_policy(const struct report *report);

/* Where one pod counts for one policy. It has no padding, since equal lists share their bytes. */
struct count {
    struct report *report;
    uint32_t coverage;
    uint16_t changed, kept_own; /* 0 or 1 */
};

struct counts {
    VECTOR_FIELDS(struct count);
};

/* Replaces what the pod adds to the reports' counts. */
void reports_count(struct reconciler *reconciler, struct tracked *pod, struct counts counts);

size_t report_matched_pods(const struct report *report);
size_t report_leftover_pods(const struct report *report);

/* Whether its counts are of the present rules. */
bool report_is_caught_up(const struct report *report);

/*
 * These have a status looked at again on a later turn: a policy's, or all. With
 * all, the tenants' join the backlog, which is taken a little at a time.
 */
void report_review(struct report *report);

void reports_review(struct reconciler *reconciler);

/* Takes the first report off one of the reconciler's lists. NULL if it is empty. */
struct report *reports_next(struct report_list *list);

/* Its policy has been deleted. */
void report_depart(struct report *report);

/*
 * Everything has been assessed in a namespace, or with an absent one in the cluster. Ends
 * `inherited`, and drops the reports of deleted policies.
 */
void reports_catch_up(struct reconciler *reconciler, struct text namespace);

struct event_recorder *report_recorder(const struct report *report);

/* Objects must have been let go of, and status writers freed, first. */
void reports_cleanup(struct reconciler *reconciler);

/* An Event on the policy, if it still exists. */
void report_event(const struct report *report, enum event_type type, const char *reason,
                  struct text message);
