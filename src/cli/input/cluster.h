/* What plan, status and explain start from: a connection, the operator's settings and policies. */
#pragma once

#include "cli/input/live_policies.h"
#include "cli/input/policy_name.h"
#include "cli/options/settings.h"

/* Start from `AUTO(cluster) cluster = {.settings = ...}`. */
struct cluster {
    /* The flags, and then what the cluster tells in place of others. `namespace` is all we read. */
    struct settings settings;
    bool needs_clusters_policies; /* the command is about one, so a tenant's rights won't do */
    struct live live;
    struct live_policies policies;
    bool has_met_a_tenant; /* such a policy is installed, planned, or named in a pod's record */
    struct arena arena;
};

/* Contacts nothing yet. */
bool cluster_open(struct cluster *cluster, struct error **error);

/* That of -n, or else the context's. */
const char *cluster_namespace(const struct cluster *cluster);

/*
 * Reads the settings and the policies. A user who may not list the cluster's is taken for a tenant,
 * and kept to one namespace. Notes on standard error say what that leaves out.
 */
bool cluster_read(struct cluster *cluster, struct error **error);

/*
 * Fails if the namespace doesn't exist, or if the operator leaves it alone and it has no policy of
 * its own to say that of.
 */
bool cluster_check_namespace(struct cluster *cluster, struct error **error);

/* The namespace of the tenant's policy that the name must mean; otherwise absent. */
struct text cluster_scope_of(const struct cluster *cluster, struct policy_name name);

/* What the policy is called. A bare name is a tenant's only if the cluster has no such policy. */
struct text cluster_resolve(struct cluster *cluster, struct policy_name name);

/* Fails if the policy's scope can't be read, so that nothing can be said of it. */
bool cluster_check_sight(const struct cluster *cluster, struct text policy, struct error **error);

/* Says so, and is true, if tenants' policies couldn't be read and there is a sign of any. */
bool cluster_note_hidden_tenants(const struct cluster *cluster);

void cluster_cleanup(struct cluster *cluster);
