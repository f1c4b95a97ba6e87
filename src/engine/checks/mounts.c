/* Mounts that the server refuses, or that keep a container from starting. */
#include "engine/checks/volumes.h"

#include "pod/containers.h"
#include "pod/mount_path.h"
#include "pod/references.h"

enum {
    FIRST_WITH_IMAGE_SUB_PATHS = 33,
};

struct slice *find_mount(struct run *run, const struct slice *container, struct text path)
{
    struct slices mounts = list_find(run->arena, &run->budget, slice_get(container, "volumeMounts"),
                                     &schemas[SCHEMA_Container_volumeMounts], path);

    VECTOR_EACH(mount, &mounts)
        if (text_equal(slice_get_string(*mount, "mountPath"), path))
            return *mount;
    return mounts.count ? mounts.items[0] : NULL;
}

struct slices volume_uses(struct run *run, const char *list, struct text name)
{
    struct slices containers = run_containers(run), uses = {0};

    VECTOR_EACH(container, &containers)
        CHARGED_EACH(use, slice_get(*container, list), &run->budget, 3)
            if (text_equal(slice_get_string(use, "name"), name))
                VECTOR_PUSH(run->arena, &uses, use);
    return uses;
}

static const struct note *block_device_conflict(struct run *run, const struct slice *container,
                                                const struct slice *mount)
{
    struct text mount_path = slice_get_string(mount, "mountPath");

    CHARGED_EACH(device, slice_get(container, "volumeDevices"), &run->budget, 6) {
        struct text path = slice_get_string(device, "devicePath");
        if ((budget_spend(&run->budget, (path.length + mount_path.length) / 8) &&
             is_same_path(path, mount_path)) ||
            text_equal(slice_get_string(device, "name"), slice_get_string(mount, "name")))
            return run_conflict(run, REASON_PATH_TAKEN,
                                "container \"%.*s\" has a block device at %.*s",
                                NAME_ARGS(container_name(container)), NAME_ARGS(path));
    }
    return NULL;
}

/* What keeps the volume from being mounted like this, or NULL. */
static const char *volume_fault(struct run *run, const struct slice *mount)
{
    bool has_sub_path = mount_sub_path(mount).length;
    bool has_options = slice_first(slice_get(mount, "bindMountOptions"));
    const struct slice *volume = has_sub_path || has_options ? volume_of(run, mount) : NULL;

    if (has_sub_path && is_host_file(volume))
        return "is a single file, which has no subPath";
    if (!slice_get(volume, "image"))
        return NULL;
    if (has_sub_path && run->engine->kubernetes < FIRST_WITH_IMAGE_SUB_PATHS)
        return "is an image, which has no subPath before Kubernetes 1.33";
    return has_options ? "is an image, which takes no bindMountOptions" : NULL;
}

static bool is_empty_variable(const struct slice *variable)
{
    return !slice_get_string(variable, "value").length && !slice_get(variable, "valueFrom");
}

/* Beside its own, a container has the variables of `envFrom`, and those that tell of Services. */
static bool surely_lacks_value(struct run *run, const struct slice *container, struct text name)
{
    struct slices own = list_find(run->arena, &run->budget, slice_get(container, "env"),
                                  &schemas[SCHEMA_Container_env], name);

    if (own.count)
        return is_empty_variable(own.items[own.count - 1]);
    return !slice_first(slice_get(container, "envFrom")) &&
           !text_ends_with(name, text_of("_SERVICE_HOST")) &&
           !memmem(name.data, name.length, "_PORT", strlen("_PORT"));
}

/* The kubelet refuses to expand a variable that is missing or empty. */
static const struct note *expansion_conflict(struct run *run, const struct slice *mount)
{
    const struct slice *container = mount->parent->parent;
    struct text expression = slice_get_string(mount, "subPathExpr");

    if (!budget_spend(&run->budget, expression.length))
        return NULL;
    REFERENCES_EACH(name, expression)
        if (surely_lacks_value(run, container, name))
            return run_conflict(
                run, REASON_SETTING_CONFLICT,
                "container \"%.*s\" would have no value of %.*s for the subPathExpr at %.*s",
                NAME_ARGS(container_name(container)), NAME_ARGS(name),
                NAME_ARGS(slice_get_string(mount, "mountPath")));
    return NULL;
}

const struct note *mount_conflict(const struct turn *turn, const struct slice *mount,
                                  enum mount_change change)
{
    struct run *run = turn->run;
    const struct slice *container = mount->parent->parent;
    const char *fault = volume_fault(run, mount);

    if (text_is(slice_get_string(mount, "mountPropagation"), "Bidirectional") &&
        !slice_is_true(slice_at(container, "securityContext.privileged")))
        return run_conflict(run, REASON_PRIVILEGE_CONFLICT,
                            "Bidirectional propagation needs container \"%.*s\" to be privileged",
                            NAME_ARGS(container_name(container)));
    RETURN_CONFLICT(block_device_conflict(run, container, mount));
    if (fault)
        return run_conflict(run, REASON_SETTING_CONFLICT,
                            "in container \"%.*s\", volume \"%.*s\" %s",
                            NAME_ARGS(container_name(container)),
                            NAME_ARGS(slice_get_string(mount, "name")), fault);
    return nesting_conflict(turn, mount, change) ?: expansion_conflict(run, mount);
}

const struct note *variable_conflict(struct run *run, const struct slice *variable)
{
    const struct slice *container = variable->parent->parent;
    struct text name = variable_volume(variable);
    const struct slice *volume = name.data ? run_find(run, SCHEMA_PodSpec_volumes, name) : NULL;

    if (name.data && (!volume || !text_is(volume_type(volume), "emptyDir")))
        return run_conflict(run, REASON_SETTING_CONFLICT,
                            "container \"%.*s\" reads %.*s from volume \"%.*s\", which must be an "
                            "emptyDir",
                            NAME_ARGS(container_name(container)),
                            NAME_ARGS(slice_get_string(variable, "name")), NAME_ARGS(name));
    if (is_empty_variable(variable))
        CHARGED_EACH(mount, slice_get(container, "volumeMounts"), &run->budget, 1)
            RETURN_CONFLICT(expansion_conflict(run, mount));
    return resource_reference_conflict(run, slice_get(variable, "valueFrom"));
}
