/* Reports the trouble that a policy causes but can't foresee: PodsRefused and NotScheduled. */
#pragma once

#include "controller/reconciler/assessment.h"
#include "controller/reconciler/troubles/scheduling.h"

/* Follows a ReplicaSet or a ReplicationController from when its pods are first refused. */
void replica_set_changed(struct reconciler *reconciler, enum resource resource,
                         struct stored_object *object);

/* Frees what replica_set_changed() made. */
void replica_set_free(struct tracked *tracked);

void replica_set_assess(struct assessment *assessment);

/* Takes a wait that has a policy. `*ungated_at` is kept with the pod, and starts as 0. */
void troubles_note_pod(struct assessment *assessment, const struct scheduler_wait *wait,
                       double *ungated_at);
