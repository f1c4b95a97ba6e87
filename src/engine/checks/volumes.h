/* The checks of volumes, of mounts, and of whatever else refers to a part of the pod by name. */
#pragma once

#include "engine/checks/checks.h"

/* Devices and resource claims that lead nowhere, or clash with a mount. */
const struct note *container_references_conflict(struct run *run, const struct slice *container);

/* The same for all but added containers, which may still be waiting for their rule's volumes. */
const struct note *references_conflict(struct run *run, struct scope scope);

/* Pod Security and Windows. */
const struct note *new_volumes_conflict(struct run *run, struct slices volumes);

/* Devices, another's read-only mount above or below, and propagation that needs `privileged`. */
const struct note *new_mount_conflict(const struct turn *turn, const struct slice *mount);

/*
 * The container's mount at this path, however either spells it: "/a/" is "/a". The server allows
 * both, but not one spelling twice, so one that is spelled the same goes first.
 */
struct slice *find_mount(struct run *run, const struct slice *container, struct text path);
