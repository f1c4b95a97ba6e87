/* A command's connection to a cluster. Each call waits for its answer. */
#pragma once

#include "kube/client.h"
#include "policy/ruleset.h"

/* Start from `AUTO(live) live = {0}`. */
struct live {
    struct event_base *loop;
    struct kube_client *client;
    int status; /* of the last reply */
};

bool live_open(struct live *live, const struct kube_client_options *options, struct error **error);
void live_cleanup(struct live *live);

/* The object, in `arena`. */
struct slice *live_get(struct live *live, enum resource resource, struct text namespace,
                       struct text name, struct arena *arena, struct error **error);

/* The server's minor release, or 0 if it doesn't say. */
int live_kubernetes(struct live *live);

/* The object is valid during the call, which may make requests of its own. */
typedef void live_visitor(void *context, enum resource resource, struct slice *object);

/* Reads a page at a time. With no namespace, it lists them all. */
bool live_list(struct live *live, enum resource resource, struct text namespace,
               live_visitor *visit, void *context, struct error **error);

/* Adds the API server's verdict to the policy, by dry runs in `namespace`. */
bool live_check_policy(struct live *live, const char *namespace, struct policy *policy,
                       struct error **error);

/* Start from `AUTO(live_policies) policies = {0}`. */
struct live_policies {
    VECTOR_FIELDS(struct policy *); /* all of them, by name */
    struct ruleset rules;           /* those that have no problem */
};

/*
 * The installed policies; none if the CRD isn't installed. A reader can't ask for the server's
 * verdict, so a policy that the operator has reported as invalid gets that report as its problem.
 */
bool live_policies_read(struct live *live, struct live_policies *policies, struct error **error);
void live_policies_cleanup(struct live_policies *policies);
