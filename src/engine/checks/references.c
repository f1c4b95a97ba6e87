/* Names that must lead to a volume, a claim or a container of the pod. */
#include "engine/checks/volumes.h"

#include "pod/containers.h"
#include "pod/mount_path.h"

/* Whether an ephemeral volume's claim is for a block device. Other claims' modes aren't known. */
static bool is_block_template(const struct slice *volume)
{
    return text_is(slice_string_at(volume, "ephemeral.volumeClaimTemplate.spec.volumeMode"),
                   "Block");
}

/* A new mount beside the pod's own device is for mount_conflict(). */
static const struct note *written_device_conflict(struct run *run, const struct slice *container,
                                                  const struct slice *device)
{
    struct text name = slice_get_string(device, "name");
    struct text path = slice_get_string(device, "devicePath");

    if (charged_find(&run->budget, slice_get(container, "volumeMounts"), "name", name))
        return container_conflict(run, container, "a mount and a device can't share the volume",
                                  name);
    if (path.length && find_mount(run, container, path))
        return run_conflict(run, REASON_PATH_TAKEN,
                            "container %.*s would have a mount and a device at %.*s",
                            NAME_ARGS(container_name(container)), NAME_ARGS(path));
    CHARGED_EACH(other, device->parent, &run->budget, 4 + path.length / 8) {
        if (other != device && text_equal(slice_get_string(other, "name"), name))
            return container_conflict(run, container, "two devices can't share the volume", name);
        if (other != device && is_same_path(slice_get_string(other, "devicePath"), path))
            return run_conflict(run, REASON_PATH_TAKEN,
                                "container %.*s would have two devices at %.*s",
                                NAME_ARGS(container_name(container)), NAME_ARGS(path));
    }
    return NULL;
}

static const struct note *device_conflict(struct run *run, const struct slice *container,
                                          const struct slice *device)
{
    struct text name = slice_get_string(device, "name");
    const struct slice *volume = volume_of(run, device);

    if (!slice_get(volume, "persistentVolumeClaim") && !slice_get(volume, "ephemeral"))
        return container_conflict(run, container, "no claim would stand behind the device", name);
    if (is_false(slice_get(run->spec, "hostUsers")))
        return container_conflict(run, container, "hostUsers: false excludes the device", name);
    if (draft_changed(device))
        RETURN_CONFLICT(written_device_conflict(run, container, device));
    if (slice_get(volume, "ephemeral") && !is_block_template(volume) &&
        (draft_changed(device) || draft_changed(volume) || container->state == SLICE_ADDED))
        return container_conflict(run, container,
                                  "only a claim with volumeMode: Block gives the device", name);
    return NULL;
}

const struct note *container_references_conflict(struct run *run, const struct slice *container)
{
    SLICE_EACH(device, slice_get(container, "volumeDevices"))
        RETURN_CONFLICT(device_conflict(run, container, device));
    SLICE_EACH(claim, slice_at(container, "resources.claims")) {
        struct text name = slice_get_string(claim, "name");
        if (!charged_find(&run->budget, slice_get(run->spec, "resourceClaims"), "name", name))
            return container_conflict(run, container, "the pod has no resource claim", name);
    }
    return NULL;
}

static bool is_new_in_this_round(const struct run *run, const struct slice *container)
{
    const struct edit *won = journal_winner(&run->journal, container);

    return won && won->kind == EDIT_INSERT;
}

const struct note *references_conflict(struct run *run, struct scope scope)
{
    VECTOR_EACH(container, &scope.containers)
        if (!is_new_in_this_round(run, *container))
            RETURN_CONFLICT(container_references_conflict(run, *container));
    return NULL;
}

const struct note *claim_mode_conflict(struct run *run, const struct slice *volume)
{
    struct text name = slice_get_string(volume, "name");
    bool is_block = is_block_template(volume) || (slice_get(volume, "persistentVolumeClaim") &&
                                                  volume_uses(run, "volumeDevices", name).count);

    if (!is_block || !volume_uses(run, "volumeMounts", name).count)
        return NULL;
    return run_conflict(run, REASON_SETTING_CONFLICT,
                        "volume \"%.*s\" would be both a block device and a mount",
                        NAME_ARGS(name));
}

const struct note *claim_modes_conflict(struct run *run, const struct slice *written)
{
    CHARGED_EACH(mount, slice_get(written, "volumeMounts"), &run->budget, 1)
        RETURN_CONFLICT(claim_mode_conflict(run, volume_of(run, mount)));
    CHARGED_EACH(device, slice_get(written, "volumeDevices"), &run->budget, 1)
        RETURN_CONFLICT(claim_mode_conflict(run, volume_of(run, device)));
    return NULL;
}
