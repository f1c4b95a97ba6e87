/* A pod's containers. Each `container` is an entry of one of a spec's lists of them. */
#pragma once

#include "json/slice.h"

#define INIT_CONTAINERS "initContainers"
#define DEBUG_CONTAINERS "ephemeralContainers"

/* The lists that a new pod can have, in the order in which they start, then NULL. */
extern const char *const container_lists[];

/* The fields whose values may be secret, so that no report shows them; then NULL. */
extern const char *const secret_fields[];

static inline struct text container_name(const struct slice *container)
{
    return slice_get_string(container, "name");
}

/* True of sidecars too. */
static inline bool container_is_init(const struct slice *container)
{
    return text_is(container->parent->key, INIT_CONTAINERS);
}

static inline bool container_is_debug(const struct slice *container)
{
    return text_is(container->parent->key, DEBUG_CONTAINERS);
}

/* False for the fields of a container that the server refuses in an ephemeral one. */
bool debug_container_may_have(struct text field);

/* An init container that isn't a sidecar: it runs to its end before the next one starts. */
bool runs_to_completion(const struct slice *container);

/* The container's own member of `securityContext`, or else the pod's, or NULL. */
const struct slice *security_setting(const struct slice *spec, const struct slice *container,
                                     const char *name);
