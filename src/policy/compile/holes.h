/* The places in a fragment that stand for a computed value: {$cel: EXPRESSION}. */
#pragma once

#include "policy/field.h"

/* A copy with null in place of each, for the checks of what is constant. Takes NULL. */
const struct slice *without_holes(struct arena *arena, const struct slice *value);

/* Notes each whose expression is null or [], which a fragment's copy would turn into a plain {}. */
void refuse_empty_holes(struct field field, const struct schema *schema);

/* `part` has the path at which the policy's author wrote `value`, which is part of a fragment. */
struct holes compile_holes(struct field part, const struct slice *value,
                           const struct schema *schema, unsigned available);

/* How far an objection to a rule without its holes may be only for the want of them. */
enum nearness {
    FAR_FROM_HOLES,
    BESIDE_A_HOLE, /* if it is about several fields together */
    IN_A_HOLE,
};

/* `path` starts at the policy. */
enum nearness nearness_to_holes(const struct overlay *overlay, struct text path);
bool has_hole_within(const struct overlay *overlay, struct text path);
