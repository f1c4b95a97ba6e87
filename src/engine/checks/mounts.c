/* Mounts that the server refuses, or that keep a container from starting. */
#include "engine/checks/volumes.h"

#include "pod/containers.h"
#include "pod/mount_path.h"

struct slice *find_mount(struct run *run, const struct slice *container, struct text path)
{
    struct slices mounts = list_find(run->arena, &run->budget, slice_get(container, "volumeMounts"),
                                     &schemas[SCHEMA_Container_volumeMounts], path);

    VECTOR_EACH(mount, &mounts)
        if (text_equal(slice_get_string(*mount, "mountPath"), path))
            return *mount;
    return mounts.count ? mounts.items[0] : NULL;
}

static enum path_relation relate(struct run *run, struct text first, struct text second)
{
    return budget_spend(&run->budget, (first.length + second.length) / 8)
               ? relate_paths(first, second)
               : PATHS_APART;
}

static const struct note *block_device_conflict(struct run *run, const struct slice *container,
                                                const struct slice *mount)
{
    CHARGED_EACH(device, slice_get(container, "volumeDevices"), &run->budget, 6) {
        struct text path = slice_get_string(device, "devicePath");
        if (relate(run, path, slice_get_string(mount, "mountPath")) == PATHS_SAME ||
            text_equal(slice_get_string(device, "name"), slice_get_string(mount, "name")))
            return run_conflict(run, REASON_PATH_TAKEN,
                                "container \"%.*s\" has a block device at %.*s",
                                NAME_ARGS(container_name(container)), NAME_ARGS(path));
    }
    return NULL;
}

/* The runtime can't make a mount point inside a read-only mount, and the container never starts. */
static const struct note *nesting_conflict(const struct turn *turn, const struct slice *mount)
{
    struct run *run = turn->run;
    struct text path = slice_get_string(mount, "mountPath");
    struct slices others = list_find_nested(run->arena, &run->budget, mount->parent, path);

    VECTOR_EACH(other, &others) {
        if (journal_is_rules_own(&run->journal, turn->rule, *other))
            continue;
        enum path_relation relation = relate(run, slice_get_string(*other, "mountPath"), path);
        const struct slice *outer = relation == FIRST_HOLDS_SECOND ? *other : mount;
        const struct slice *inner = relation == FIRST_HOLDS_SECOND ? mount : *other;
        if ((relation == FIRST_HOLDS_SECOND || relation == SECOND_HOLDS_FIRST) &&
            slice_is_true(slice_get(outer, "readOnly")))
            return run_conflict(
                run, REASON_READ_ONLY_PARENT,
                "in container \"%.*s\", %.*s would be under the read-only mount %.*s",
                NAME_ARGS(container_name(mount->parent->parent)),
                NAME_ARGS(slice_get_string(inner, "mountPath")),
                NAME_ARGS(slice_get_string(outer, "mountPath")));
    }
    return NULL;
}

const struct note *new_mount_conflict(const struct turn *turn, const struct slice *mount)
{
    const struct slice *container = mount->parent->parent;

    if (text_is(slice_get_string(mount, "mountPropagation"), "Bidirectional") &&
        !slice_is_true(slice_at(container, "securityContext.privileged")))
        return run_conflict(turn->run, REASON_PRIVILEGE_CONFLICT,
                            "Bidirectional propagation needs container \"%.*s\" to be privileged",
                            NAME_ARGS(container_name(container)));
    return block_device_conflict(turn->run, container, mount) ?: nesting_conflict(turn, mount);
}
