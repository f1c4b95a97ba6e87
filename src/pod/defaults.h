/*
 * The API server adds defaults, drops zero values and respells quantities. The result is a value's
 * normal form. The operator learns it from dry runs; whatever is offline, or may only read, has to
 * work it out from what is here.
 */
#pragma once

#include "pod/schema.h"
#include "json/draft.h"

#define POD_DEFAULT_GRACE_SECONDS 30
#define POD_DEFAULT_SCHEDULER "default-scheduler"
/* Where the server mounts the service account's token. */
#define TOKEN_PATH "/var/run/secrets/kubernetes.io/serviceaccount"

/* The name of the token's volume, ahead of five random characters. */
#define TOKEN_VOLUME_PREFIX "kube-api-access-"
/* Its name in a pod that no server has seen. */
#define TOKEN_VOLUME TOKEN_VOLUME_PREFIX "xxxxx"

/* Whether this is the volume that the server adds for that token, or its mount of that volume. */
bool is_token_volume(const struct slice *volume);
bool is_token_mount(const struct slice *mount);

/* Edits a pod's spec into the form that it would have in a stored template. */
void normalise_spec(struct draft *draft, struct slice *spec);

/* The same for any value in it. The second leaves out the defaults of the collection itself. */
void normalise(struct draft *draft, const struct schema *field, struct slice *value);
void normalise_items(struct draft *draft, const struct schema *field, struct slice *collection);

/* Gives a container, or a pod's spec, each of its limits as a request that it lacks. */
void default_requests(struct draft *draft, struct slice *owner);

/* Adds what the server derives in a pod's container, but not in a template's. */
void default_container(struct draft *draft, const struct slice *spec, struct slice *container);

/*
 * A copy of the pod as a webhook would see it: in normal form, and with what the built-in admission
 * plugins add in any cluster, where a policy can tell the difference. What a cluster would choose
 * is a placeholder, such as a DaemonSet pod's node. A list's own entries keep their places, and
 * any new ones follow. For what depends on the cluster, see pod/arrival.h.
 */
struct slice *defaulted_pod(struct arena *arena, const struct slice *pod);

/* What a DaemonSet's controller does to its template. */
void add_daemon_tolerations(struct draft *draft, struct slice *spec);

/* Its affinity for one node replaces the template's. Any other pod, or a pinned one, stays. */
void pin_daemon_pod(struct draft *draft, struct slice *pod, struct text node);

/* Whether this field has a single value by then, whether or not the pod's author gave one. */
bool is_always_defaulted(const struct schema *field);

/* Whether the value is the empty object that the server gives this field if it is absent. */
bool is_empty_by_default(const struct schema *field, const struct slice *value);

/* Whether every pod has a toleration of this one's key, value and effect by then. */
bool is_always_tolerated(const struct slice *toleration);

/* Whether a DaemonSet's controller gives its pods one of this key and effect. */
bool is_daemon_toleration(const struct slice *toleration);

/* Whether the normal form leaves this member out, as a zero value. `field` may be NULL. */
bool is_dropped(const struct schema *field, const struct slice *value);

/* Whether a server may leave the value out because absence means the same. `field` may be NULL. */
bool is_same_as_absent(const struct schema *field, const struct slice *value);
