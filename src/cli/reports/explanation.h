/* What the policies in force make of one live pod, or of a workload and its pods. */
#pragma once

#include "cli/input/inventory.h"
#include "cli/reports/rollout_report.h"

/* Running pods with the same results. */
struct pod_group {
    struct texts names;
    struct outcome outcome; /* the first one's */
    struct arena arena;     /* which holds that */
};

struct policy_rollout {
    struct text policy;
    struct rollout_report state;
};

struct policy_report {
    struct text policy;
    struct texts lines;
};

/* Start from `AUTO(explanation) explanation = {.cluster = ...}`. */
struct explanation {
    struct cluster *cluster;

    struct subject subject;
    bool is_pod;
    const char *remark; /* why the operator doesn't act on it, if it doesn't */
    bool is_evaluated;
    struct outcome outcome; /* the pod's, or that of a pod that the workload made now */

    /* Where the user may not read all that it takes. */
    bool is_partial;
    struct texts hidden;                  /* the policies that its pods' records name */
    VECTOR(struct policy_report) reports; /* the operator's own, from tenants' statuses */

    /* For a workload. */
    struct outcome template;
    VECTOR(struct policy_rollout) rollouts;
    VECTOR(struct pod_group) groups;

    /* A new pod's made-up controller and claims must not stand in for the running pods' own. */
    struct inventory real, made_up;
    struct arena arena;
};

/* `resource` is a pod or a workload, in the settings' namespace. */
bool explanation_make(struct explanation *explanation, enum resource resource, struct text name,
                      struct error **error);

void explanation_cleanup(struct explanation *explanation);
