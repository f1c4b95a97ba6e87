/* `expect`: whether a pod has all of a part that a case gives. */
#pragma once

#include "cli/testing/miss.h"
#include "pod/schema.h"

/* `expected` is at `field` of a test that has no problem. */
void check_likeness(struct misses *misses, struct text field, const struct slice *expected,
                    const struct slice *pod);

/* Whether the API server would leave out this member of an object, such as readOnly: false. */
bool is_left_out(const struct schema *holder, const struct slice *member);

/* Says which entries a list has, as a miss does for one that it lacks. `list` may be NULL. */
struct text describe_entries(struct arena *arena, const struct schema *schema,
                             const struct slice *list);
