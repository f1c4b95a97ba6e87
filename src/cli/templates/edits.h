/* Makes in a template the changes that admission has made in one of its pods. */
#pragma once

#include "cli/preview/admission.h"

/* Where a workload keeps its pods' metadata and spec. A pod is its own template. */
struct slice *template_of(const struct slice *object);

/*
 * A copy of the pod or workload, with those changes as its edits. `pod` comes from
 * admit_for_template(). What its controller gave it isn't written, unless a rule has changed that.
 */
struct slice *with_changes_of(const struct admitted_pod *pod, const struct slice *object,
                              struct arena *arena);
