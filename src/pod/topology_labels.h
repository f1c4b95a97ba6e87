/*
 * The two labels that the API server copies from a node to its pods, once, if its feature gate
 * PodTopologyLabelsAdmission is on.
 */
#pragma once

#include "json/slice.h"

enum {
    TOPOLOGY_LABEL_COUNT = 2,
    FIRST_KUBERNETES_WITH_TOPOLOGY_LABELS = 33,
};

extern const char *const topology_labels[TOPOLOGY_LABEL_COUNT];

/*
 * Whether the pod has this label though no client wrote it: managedFields name all that clients
 * write, but not what admission adds. False for a pod without managedFields, as in a manifest.
 */
bool label_has_no_manager(const struct slice *pod, const char *key);
