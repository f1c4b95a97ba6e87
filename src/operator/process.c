#include "operator/process.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/metrics.h"

#include <sys/resource.h>
#include <unistd.h>

enum {
    /* More would only be handed on to credential plugins, some of which walk through them all. */
    ENOUGH_DESCRIPTORS = 4096,
    LARGEST_STATISTICS = 4096,
};

static struct metric build = {.name = "podmutator_build_info",
                              .help = "Always 1; the label is the version.",
                              .type = METRIC_GAUGE,
                              .labels = {"version"}};
static struct metric cpu_time = {.name = "process_cpu_seconds_total",
                                 .help = "CPU time spent, in the process and in the kernel.",
                                 .type = METRIC_COUNTER};
static struct metric resident = {
    .name = "process_resident_memory_bytes", .help = "Resident memory.", .type = METRIC_GAUGE};

size_t process_raise_descriptor_limit(void)
{
    struct rlimit limit = {0};

    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur < ENOUGH_DESCRIPTORS) {
        limit.rlim_cur = limit.rlim_max < ENOUGH_DESCRIPTORS ? limit.rlim_max : ENOUGH_DESCRIPTORS;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    return limit.rlim_cur < SIZE_MAX ? (size_t)limit.rlim_cur : SIZE_MAX;
}

/* A system without /proc, such as macOS, goes without the metric. */
static void update_resident(void)
{
    AUTO(buffer) statistics = {0};

    if (!file_read("/proc/self/statm", LARGEST_STATISTICS, &statistics, NULL))
        return;
    const char *second_field = strchr(buffer_string(&statistics), ' ');
    if (second_field)
        metric_set(&resident, strtod(second_field, NULL) * (double)sysconf(_SC_PAGESIZE), NULL);
}

void process_update_metrics(void)
{
    metric_set(&build, 1, LABELS(PACKAGE_VERSION));
    metric_set(&cpu_time, clock_processor(), NULL);
    update_resident();
}
