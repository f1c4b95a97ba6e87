/* Finds the cluster and the credentials where kubectl would. */
#pragma once

#include "kube/settings.h"

/*
 * Takes the first of these that exists: the file `kubeconfig`; the files in $KUBECONFIG, or if that
 * is empty ~/.kube/config; the pod's service account. `kubeconfig` and `context` may be NULL.
 */
bool settings_find(struct arena *arena, const char *kubeconfig, const char *context,
                   struct kube_settings *settings, struct error **error);
