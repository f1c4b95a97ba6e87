/* What the operator must do for a policy: the calls to register, and the objects to cache. */
#pragma once

#include "policy/expression.h"

/* The kinds of object that the engine may ask about: see engine/facts.h. */
enum fact_kind {
    FACT_NAMESPACE,
    FACT_NODE,
    FACT_CLAIM,
    FACT_VOLUME,
    FACT_STORAGE_CLASS,
    FACT_DEFAULT_CLASS, /* has no name: see better_default_class() */
    FACT_REPLICA_SET,
    FACT_REPLICATION_CONTROLLER,
    FACT_STATEFUL_SET,
    FACT_DAEMON_SET,
    FACT_JOB,
    FACT_DEPLOYMENT,
    FACT_CRON_JOB,
    /* The first release couldn't read these two. If they are FACT_FAILED, the checks do without. */
    FACT_LIMIT_RANGES, /* has no name. An array of the namespace's, found even if it is empty. */
    FACT_RUNTIME_CLASS,
    /*
     * Asked of a policy that a record names and the rule set lacks. Only FACT_ABSENT lets its work
     * be reverted; one that is merely invalid is FACT_FOUND, and needs no object.
     */
    FACT_POLICY,
    FACT_KIND_COUNT,
};

struct needs {
    /* Admission calls. */
    bool pods, bindings;
    bool debug_containers; /* pods/ephemeralcontainers */
    unsigned workloads;    /* enum workload_kind */

    unsigned templates; /* those of `workloads` on whose templates it wants an annotation */
    unsigned facts;     /* bits `1 << enum fact_kind` */
    bool whole_spec;    /* the reconciler must keep all of a pod's spec, and not just its outline */

    /* What it reads that the caches would otherwise leave out: see cache/extras.h. */
    bool service_account, workload_labels;
    bool source_annotations; /* its transfers say which */
    bool volume_names;
    struct reads reads; /* by its expressions */
};
