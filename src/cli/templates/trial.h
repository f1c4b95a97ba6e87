/*
 * Tries whether a template can stand in for the webhook: it writes the first pod's changes into the
 * template, and compares the pods that this gives with those that the webhook would.
 */
#pragma once

#include "cli/preview/admission.h"

enum misfit {
    MISFIT_NONE,
    MISFIT_READS_REQUEST,
    MISFIT_VARIES,      /* the pods get different changes */
    MISFIT_REFUSED,     /* a pod may have the result, and this kind's template may not */
    MISFIT_OVERRIDDEN,  /* the controller or the server has the last word there */
    MISFIT_NAMES_TOKEN, /* the result has the token's volume, or its random name */
};

/* `object` is a pod or a workload, as for admit(). */
enum misfit try_template(const struct admission *admission, const struct slice *object);
