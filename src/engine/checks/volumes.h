/* The checks of volumes, of mounts, and of whatever else refers to a part of the pod by name. */
#pragma once

#include "engine/checks/checks.h"

/* Pod Security, Windows, the names of claims, and what the kubelet couldn't set up. */
const struct note *new_volumes_conflict(struct run *run, struct slices volumes);

/* Those of the rule's `written` volumes that replace the pod's, against what relied on them. */
const struct note *overwritten_volumes_conflict(const struct turn *turn,
                                                const struct slice *written);

/* The same for the volumes that the rule has merged something into. */
const struct note *edited_volumes_conflict(const struct turn *turn, struct slices edited);

/* For a volume that a rule has changed in any way. */
const struct note *claim_template_conflict(struct run *run, const struct slice *volume);

/* The `resourceFieldRef` of a volume's item, or of a variable's `valueFrom`. */
const struct note *resource_reference_conflict(struct run *run, const struct slice *holder);

/* Why a mount is checked. That decides who answers for what the pod doesn't tell. */
enum mount_change {
    MOUNT_FOUND,          /* the rule finds it in place, so the check only has to cost as much */
    MOUNT_WRITTEN,        /* the rule has added or replaced it */
    MOUNT_WITH_CONTAINER, /* it came with a container of the rule's */
    MOUNT_HAS_NEW_VOLUME, /* the rule has overwritten its volume */
};

/* The mount against its volume and its container, including nesting_conflict(). */
const struct note *mount_conflict(const struct turn *turn, const struct slice *mount,
                                  enum mount_change change);

/* The mount against those above and below it. */
const struct note *nesting_conflict(const struct turn *turn, const struct slice *mount,
                                    enum mount_change change);

/* An entry of a container's `env`, against what it reads and the mounts that read it. */
const struct note *variable_conflict(struct run *run, const struct slice *variable);

/* Devices and resource claims that lead nowhere, or clash with each other or with a mount. */
const struct note *container_references_conflict(struct run *run, const struct slice *container);

/* The same for all but this round's new containers, which may still lack their rule's volumes. */
const struct note *references_conflict(struct run *run, struct scope scope);

/* A claim gives a block device or a file system, and the kubelet refuses to use it as the other. */
const struct note *claim_mode_conflict(struct run *run, const struct slice *volume);

/* The same for each volume that a container, as a rule has `written` it, names. */
const struct note *claim_modes_conflict(struct run *run, const struct slice *written);

/*
 * The container's mount at this path, however either spells it: "/a/" is "/a". The server allows
 * both, but not one spelling twice, so one that is spelled the same goes first.
 */
struct slice *find_mount(struct run *run, const struct slice *container, struct text path);

/* The entries of every container's "volumeMounts" or "volumeDevices" that name this volume. */
struct slices volume_uses(struct run *run, const char *list, struct text name);

/* The volume that a mount or a device names, or NULL. */
static inline const struct slice *volume_of(struct run *run, const struct slice *user)
{
    return run_find(run, SCHEMA_PodSpec_volumes, slice_get_string(user, "name"));
}

/* The part of its volume that a mount shows. Empty for all of it. */
static inline struct text mount_sub_path(const struct slice *mount)
{
    struct text path = slice_get_string(mount, "subPath");

    return path.length ? path : slice_get_string(mount, "subPathExpr");
}

/* Whether the volume is one file, socket or device of the node. */
static inline bool is_host_file(const struct slice *volume)
{
    return name_index(NAMES("File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice"),
                      slice_string_at(volume, "hostPath.type")) >= 0;
}

/* The name of the volume that a variable's value is read from. Absent for most. */
static inline struct text variable_volume(const struct slice *variable)
{
    return slice_string_at(variable, "valueFrom.fileKeyRef.volumeName");
}
