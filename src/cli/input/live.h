/* A command's connection to a cluster. Each call waits for its answer. */
#pragma once

#include "kube/client.h"
#include "policy/policy.h"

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

/* A copy of such an object, or of a reply's body, with its text in `arena` too. */
struct slice *live_keep(struct arena *arena, const struct slice *object);

/* Reads a page at a time. With no namespace, it lists them all. */
bool live_list(struct live *live, enum resource resource, struct text namespace,
               live_visitor *visit, void *context, struct error **error);

/* False only if the server refuses. With no namespace, it asks about them all. */
bool live_may_list(struct live *live, enum resource resource, struct text namespace);

/* Adds the API server's verdict to the policy, by dry runs in `namespace`. */
bool live_check_policy(struct live *live, const char *namespace, struct policy *policy,
                       struct error **error);

/*
 * The same by a dry run of a tenant's policy itself, which has the operator make those dry runs
 * with its own rights. It adds nothing if the operator's webhook is down.
 */
bool live_try_policy(struct live *live, const struct slice *spec, struct policy *policy,
                     struct error **error);
