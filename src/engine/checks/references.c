/* Names that must lead to a volume, a claim or a container of the pod. */
#include "engine/checks/volumes.h"

#include "pod/containers.h"

static const struct note *conflict(struct run *run, const struct slice *container, const char *what,
                                   struct text name)
{
    return run_conflict(run, REASON_SETTING_CONFLICT, "container %.*s: %s \"%.*s\"",
                        NAME_ARGS(container_name(container)), what, NAME_ARGS(name));
}

static const struct note *device_conflict(struct run *run, const struct slice *container,
                                          const struct slice *device)
{
    struct text name = slice_get_string(device, "name");
    struct text path = slice_get_string(device, "devicePath");
    const struct slice *volume = run_find(run, SCHEMA_PodSpec_volumes, name);

    if (!slice_get(volume, "persistentVolumeClaim") && !slice_get(volume, "ephemeral"))
        return conflict(run, container, "no claim would stand behind the device", name);
    if (is_false(slice_get(run->spec, "hostUsers")))
        return conflict(run, container, "hostUsers: false excludes the device", name);
    /* A new mount beside the pod's own device is for new_mount_conflict(). */
    if (!draft_changed(device))
        return NULL;
    if (charged_find(&run->budget, slice_get(container, "volumeMounts"), "name", name))
        return conflict(run, container, "a mount and a device can't share the volume", name);
    if (path.length && find_mount(run, container, path))
        return run_conflict(run, REASON_PATH_TAKEN,
                            "container %.*s would have a mount and a device at %.*s",
                            NAME_ARGS(container_name(container)), NAME_ARGS(path));
    return NULL;
}

const struct note *container_references_conflict(struct run *run, const struct slice *container)
{
    SLICE_EACH(device, slice_get(container, "volumeDevices"))
        RETURN_CONFLICT(device_conflict(run, container, device));
    SLICE_EACH(claim, slice_at(container, "resources.claims")) {
        struct text name = slice_get_string(claim, "name");
        if (!charged_find(&run->budget, slice_get(run->spec, "resourceClaims"), "name", name))
            return conflict(run, container, "the pod has no resource claim", name);
    }
    return NULL;
}

const struct note *references_conflict(struct run *run, struct scope scope)
{
    VECTOR_EACH(container, &scope.containers)
        if ((*container)->state != SLICE_ADDED)
            RETURN_CONFLICT(container_references_conflict(run, *container));
    return NULL;
}
