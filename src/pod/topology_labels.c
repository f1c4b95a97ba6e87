#include "pod/topology_labels.h"

const char *const topology_labels[TOPOLOGY_LABEL_COUNT] = {"topology.kubernetes.io/zone",
                                                           "topology.kubernetes.io/region"};

bool label_has_no_manager(const struct slice *pod, const char *key)
{
    const struct slice *metadata = slice_get(pod, "metadata");
    const struct slice *managers = slice_get(metadata, "managedFields");

    if (!slice_first(managers) || !slice_get(slice_get(metadata, "labels"), key))
        return false;
    /* A review's field sets are left as text. An annotation of that name errs on the safe side. */
    AUTO_FREE char *field = xasprintf("\"f:%s\"", key);
    return !memmem(managers->raw.data, managers->raw.length, field, strlen(field));
}
