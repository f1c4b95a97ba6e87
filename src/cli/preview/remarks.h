/* What render says on standard error, beside its output. */
#pragma once

#include "cli/preview/admission.h"

/* Ways in which the output may differ from a cluster's. */
enum caveat {
    CAVEAT_ABSENT_NAMESPACE,
    CAVEAT_ABSENT_CONTROLLER,
    CAVEAT_ABSENT_RUNTIME_CLASS,
    CAVEAT_UNBOUND,
    CAVEAT_NOT_IN_TEMPLATES,
    CAVEAT_UNKNOWN_WORKLOAD,
    CAVEAT_COUNT,
};

/* What a caveat is about: all the names, and a list of the first few. */
struct caveat_names {
    struct map all;
    struct buffer first;
};

/* Start from `AUTO(remarks) remarks = {.admission = ...}`. */
struct remarks {
    const struct admission *admission;

    struct caveat_names caveats[CAVEAT_COUNT];
    size_t pods, changed_pods;
};

/* Prints the warnings that a client would get, and keeps what concerns the whole run. */
void remarks_take(struct remarks *remarks, const struct admitted_pod *pod, struct text title);

/* For an object that passes through. */
void remarks_take_other(struct remarks *remarks, const struct slice *object);

/* Says where the output may differ from a cluster's, and why it is empty if it is. */
void remarks_print(const struct remarks *remarks);

void remarks_cleanup(struct remarks *remarks);
