/* Finding the storage driver that serves a pod's volume. */
#pragma once

#include "engine/run.h"

struct volume_driver {
    struct text volume;
    struct text name;    /* its CSI name; absent for a volume that no driver serves */
    struct text problem; /* present if the driver couldn't be found */
    struct text path;    /* how it was found, when explaining */
};

struct volume_driver find_volume_driver(struct run *run, const struct slice *volume);

/* The CSI driver that has replaced an in-tree plugin. Any other name is returned as it is. */
struct text migrated_driver_name(struct text name);

/* False for a source that never has one, such as hostPath. */
bool may_have_driver(const struct slice *volume);
