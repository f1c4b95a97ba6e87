/* What a pod is, as read from its JSON. */
#pragma once

#include "json/slice.h"

/* Succeeded, failed or being deleted: neither counted nor patched. */
bool pod_is_finished(const struct slice *pod);

/* The kubelet runs such a pod from its own file, so changing it would do nothing. */
bool pod_is_mirror(const struct slice *pod);

/* Whether a stored pod was created with its `nodeName`, and didn't get it from a scheduler. */
bool pod_named_its_node(const struct slice *pod);

/* The entry of any object's ownerReferences that names its controller, or NULL. */
const struct slice *controller_of(const struct slice *object);

/* The name of a volume's source, such as "hostPath". With none it is "emptyDir", the default. */
struct text volume_type(const struct slice *volume);

/* All such names that the schema has, then NULL. The list is in `arena`; the names are static. */
const char *const *volume_types(struct arena *arena);
