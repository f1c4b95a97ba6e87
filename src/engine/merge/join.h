/* Append and Prepend: a rule's value joins the pod's own, once. */
#pragma once

#include "engine/run.h"

/* Whether values of this field are joined. For `env`, that is each entry. Takes NULL. */
bool is_joinable(const struct schema *field);

/* Whether a rule's variable has a text that could join another. */
static inline bool has_text_to_join(const struct slice *variable)
{
    return slice_get_string(variable, "value").length;
}

/* `own` with `ours` joined to it, in normal form. NULL if it has all of that already. */
const struct slice *joined(struct run *run, const struct overlay *rule, const struct schema *field,
                           const struct slice *own, struct fragment ours);

/* A variable whose value is the earlier one of this name. */
const struct slice *reference_to(struct run *run, struct text name);
