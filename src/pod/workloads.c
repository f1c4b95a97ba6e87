#include "pod/workloads.h"

#include "base/names.h"

#include <assert.h>
#include <strings.h>

/* In the order of the bits: the kind, its template's path, and its pods' controller. */
#define WORKLOADS(ROW)                                      \
    ROW("Deployment", "spec.template", "ReplicaSet")        \
    ROW("StatefulSet", "spec.template", "StatefulSet")      \
    ROW("DaemonSet", "spec.template", "DaemonSet")          \
    ROW("CronJob", "spec.jobTemplate.spec.template", "Job") \
    ROW("Job", "spec.template", "Job")

#define NAME(name, ...) name,
#define DETAILS(name, ...) {__VA_ARGS__},

const char *const workload_kind_names[] = {WORKLOADS(NAME) NULL};

static const struct workload {
    const char *template_path, *pods_controller;
} workloads[] = {WORKLOADS(DETAILS)};

static const struct workload *workload_of(enum workload_kind kind)
{
    assert(kind);
    return &workloads[ffs((int)kind) - 1];
}

unsigned workload_kind_named(struct text kind)
{
    int index = name_index(workload_kind_names, kind);

    return index < 0 ? 0 : 1U << index;
}

struct slice *workload_template(const struct slice *workload, enum workload_kind kind)
{
    return slice_at(workload, workload_of(kind)->template_path);
}

const char *workload_pods_controller(enum workload_kind kind)
{
    return workload_of(kind)->pods_controller;
}
