/* A policy's `match`, compiled. */
#pragma once

#include "base/vector.h"
#include "policy/selector.h"

/* An empty list or selector tests nothing. */
struct match {
    struct texts namespaces, exclude_namespaces;
    struct selector namespace_selector, pod_selector, annotation_selector;
    struct texts pod_names, owner_kinds, images, volume_types;
    bool allow_opt_out;
    int percent; /* of workloads */
};
