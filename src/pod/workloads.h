/* The kinds of object that make pods from a template. */
#pragma once

#include "json/slice.h"

/* An Indexed Job's controller gives it to each container. */
#define JOB_INDEX_VARIABLE "JOB_COMPLETION_INDEX"

/* Bits of a set. Each function below takes exactly one. */
enum workload_kind {
    WORKLOAD_DEPLOYMENT = 1 << 0,
    WORKLOAD_STATEFUL_SET = 1 << 1,
    WORKLOAD_DAEMON_SET = 1 << 2,
    WORKLOAD_CRON_JOB = 1 << 3,
    WORKLOAD_JOB = 1 << 4,
};

enum {
    /* A Job's template can't be changed, and a CronJob's is only for the Jobs to come. */
    RESTARTABLE_KINDS = WORKLOAD_DEPLOYMENT | WORKLOAD_STATEFUL_SET | WORKLOAD_DAEMON_SET,
};

/* In the order of the bits, then NULL. */
extern const char *const workload_kind_names[];

/* The kind's bit, or 0 for a kind whose template we never touch. */
unsigned workload_kind_named(struct text kind);

/* The pod template, wherever this kind keeps it. NULL if the workload has none. */
struct slice *workload_template(const struct slice *workload, enum workload_kind kind);

/* The kind that its pods name as their controller: "ReplicaSet" for a Deployment. */
const char *workload_pods_controller(enum workload_kind kind);
