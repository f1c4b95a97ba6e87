/*
 * `safeToEvict`: tells the cluster autoscaler that a rule's volumes needn't keep a pod on its node.
 */
#pragma once

#include "engine/run.h"

/* Keeps room for the annotation, since a rule must fit whole. Call it as the rule applies. */
void set_room_aside(const struct turn *turn, bool has_changed);

/* The `want` of volume injections and overlays. */
void want_safe_to_evict(const struct turn *turn);
