#include "engine/workload.h"

#include "pod/pod.h"

static const struct {
    const char *group; /* as it starts an apiVersion */
    enum fact_kind fact;
} BUILT_IN[] = {
    {"apps/", FACT_REPLICA_SET},         {"apps/", FACT_DEPLOYMENT}, {"apps/", FACT_STATEFUL_SET},
    {"apps/", FACT_DAEMON_SET},          {"batch/", FACT_JOB},       {"batch/", FACT_CRON_JOB},
    {"v1", FACT_REPLICATION_CONTROLLER},
};

struct workload_name workload_named_by(const struct slice *reference)
{
    struct text api_version = slice_get_string(reference, "apiVersion");
    struct workload_name named = {.kind = slice_get_string(reference, "kind"),
                                  .name = slice_get_string(reference, "name"),
                                  .uid = slice_get_string(reference, "uid")};

    for (size_t i = 0; i < COUNT_OF(BUILT_IN) && !named.is_built_in; i++) {
        named.fact = BUILT_IN[i].fact;
        named.is_built_in = text_is(named.kind, fact_kind_name(named.fact)) &&
                            text_starts_with(api_version, text_of(BUILT_IN[i].group));
    }
    named.template_kind = named.is_built_in ? workload_kind_named(named.kind) : 0;
    return named;
}

static struct workload_name bare_pod(const struct slice *pod)
{
    struct text prefix = slice_string_at(pod, "metadata.generateName");

    return (struct workload_name){.kind = text_of("Pod"),
                                  .name = prefix.length ? prefix
                                                        : slice_string_at(pod, "metadata.name")};
}

struct workload_name find_workload(const struct slice *pod, struct text namespace,
                                   const struct facts *facts, struct arena *arena)
{
    const struct slice *controller = controller_of(pod);

    if (!controller)
        return bare_pod(pod);
    struct workload_name found = workload_named_by(controller);
    if (!may_be_go_between(&found))
        return found;
    struct fact fact = {.query = {found.fact, namespace, found.name, found.uid}};
    facts->find(facts->context, arena, &fact);
    if (fact.state != FACT_FOUND) {
        found.problem = fact_problem(arena, &fact);
        return found;
    }
    if (!controller_of(fact.object))
        return found;
    /* Whatever makes ReplicaSets stands in for a Deployment, but a Job is a workload by itself. */
    struct workload_name higher = workload_named_by(controller_of(fact.object));
    return found.fact == FACT_REPLICA_SET || higher.template_kind == WORKLOAD_CRON_JOB ? higher
                                                                                       : found;
}
