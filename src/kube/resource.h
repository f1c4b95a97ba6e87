/* The kinds of object that we read or write, and where the API server keeps them. */
#pragma once

#include "base/text.h"

#define POLICY_CRD "podmutationpolicies.podmutator.dev"
#define TENANT_POLICY_CRD "namespaced" POLICY_CRD

enum resource {
    RESOURCE_POLICY,
    RESOURCE_TENANT_POLICY,
    RESOURCE_POD,
    RESOURCE_NAMESPACE,
    RESOURCE_NODE,
    RESOURCE_CLAIM,
    RESOURCE_VOLUME,
    RESOURCE_STORAGE_CLASS,
    RESOURCE_LIMIT_RANGE,
    RESOURCE_RUNTIME_CLASS,
    RESOURCE_REPLICA_SET,
    RESOURCE_REPLICATION_CONTROLLER,
    RESOURCE_STATEFUL_SET,
    RESOURCE_DAEMON_SET,
    RESOURCE_JOB,
    RESOURCE_DEPLOYMENT,
    RESOURCE_CRON_JOB,
    RESOURCE_POD_TEMPLATE,
    RESOURCE_EVENT,
    RESOURCE_SECRET,
    RESOURCE_LEASE,
    RESOURCE_REVISION,
    RESOURCE_ROLE,
    RESOURCE_CLUSTER_ROLE,
    RESOURCE_CRD,
    RESOURCE_WEBHOOK_CONFIGURATION,
    RESOURCE_VALIDATING_CONFIGURATION,
    RESOURCE_VERSION, /* no object, but /version: see kube/version.h */
    RESOURCE_COUNT,
};

struct resource_info {
    const char *api_version; /* "apps/v1" */
    const char *kind;        /* "ReplicaSet" */
    const char *plural;      /* "replicasets" */
    bool namespaced;
};

extern const struct resource_info resources[RESOURCE_COUNT];
