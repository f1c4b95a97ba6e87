/* The workload of a pod: its highest controller of a built-in kind. */
#pragma once

#include "engine/facts.h"

struct workload_name {
    /* A bare pod is its own: a "Pod", with its generateName if it has one, and no uid. */
    struct text kind, name, uid;
    unsigned template_kind; /* its enum workload_kind; 0 for any other, or a namesake of one */
    bool is_built_in;       /* so it can be looked up, as a fact of this kind: */
    enum fact_kind fact;
    /* Why a controller on the way couldn't be read. The rest then names that controller. */
    struct text problem;
};

/* What an owner reference names. */
struct workload_name workload_named_by(const struct slice *reference);

/* Whether it is a ReplicaSet or a Job, which may only be making pods for a higher controller. */
static inline bool may_be_go_between(const struct workload_name *controller)
{
    return controller->is_built_in &&
           (controller->fact == FACT_REPLICA_SET || controller->fact == FACT_JOB);
}

/* Asks `facts` for the pod's ReplicaSet or Job, if it has one. */
struct workload_name find_workload(const struct slice *pod, struct text namespace,
                                   const struct facts *facts, struct arena *arena);
