/* The parts of a pod that not every release of Kubernetes has by default. */
#pragma once

#include "pod/walk.h"

/* In place of a minor release: it is later than all that we know. */
enum {
    NO_RELEASE_YET = INT16_MAX
};

/* The first minor release that has the field by default, or 0 if all that we support do. */
int first_release_with_field(const struct schema *field);

/* The same for the field that is visited together with all that hold it. */
int first_release_with_place(const struct visit *visit);

/* The same for its value, in a field that is older than some of its values. */
int first_release_with_value(const struct visit *visit);
