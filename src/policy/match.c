#include "policy/match.h"

#include "base/names.h"

/* The facts on the way from a pod to a workload of each kind. */
static const struct {
    const char *kind;
    unsigned facts;
} WAYS_UP[] = {
    {"Deployment", 1U << FACT_REPLICA_SET | 1U << FACT_DEPLOYMENT},
    {"ReplicaSet", 1U << FACT_REPLICA_SET},
    {"ReplicationController", 1U << FACT_REPLICATION_CONTROLLER},
    {"StatefulSet", 1U << FACT_STATEFUL_SET},
    {"DaemonSet", 1U << FACT_DAEMON_SET},
    {"CronJob", 1U << FACT_JOB | 1U << FACT_CRON_JOB},
    {"Job", 1U << FACT_JOB},
};

struct test_names match_test_names(const struct match *match)
{
    const struct {
        const char *name;
        size_t size;
    } tests[MATCH_TEST_COUNT] = {
        {"namespaces", match->namespaces.count},
        {"excludeNamespaces", match->exclude_namespaces.count},
        {"namespaceSelector", match->namespace_selector.count},
        {"podSelector", match->pod_selector.count},
        {"annotationSelector", match->annotation_selector.count},
        {"podNames", match->pod_names.count},
        {"ownerKinds", match->owner_kinds.count},
        {"workloadKinds", match->workload_kinds.count},
        {"workloadSelector", match->workload_selector.count},
        {"serviceAccounts", match->service_accounts.count},
        {"images", match->images.count},
        {"volumeTypes", match->volume_types.count},
        {"when", match->when != NULL},
    };
    struct test_names names = {0};

    for (size_t i = 0; i < COUNT_OF(tests); i++)
        if (tests[i].size)
            names.items[names.count++] = tests[i].name;
    return names;
}

bool match_admits_namespace(const struct match *match, struct text name)
{
    return (!match->namespaces.count || texts_match_glob(&match->namespaces, name)) &&
           !texts_match_glob(&match->exclude_namespaces, name);
}

bool kinds_look_above(const struct texts *workload_kinds, enum fact_kind controller)
{
    if (controller == FACT_JOB)
        return texts_contain(workload_kinds, text_of("Job")) !=
               texts_contain(workload_kinds, text_of("CronJob"));
    /* Any kind but these may be one that makes ReplicaSets. */
    VECTOR_EACH(kind, workload_kinds)
        if (name_index(
                NAMES("Pod", "ReplicationController", "StatefulSet", "DaemonSet", "Job", "CronJob"),
                *kind) < 0)
            return controller == FACT_REPLICA_SET;
    return false;
}

void add_workload_needs(const struct texts *workload_kinds, struct needs *needs)
{
    for (size_t i = 0; i < COUNT_OF(WAYS_UP); i++)
        if (!workload_kinds->count || texts_contain(workload_kinds, text_of(WAYS_UP[i].kind)))
            needs->facts |= WAYS_UP[i].facts;
}

/* Only the pods of `outer_kinds` get as far as these tests. */
static void add_tests_needs(const struct match *tests, const struct texts *outer_kinds,
                            struct needs *needs)
{
    const struct texts *kinds = &tests->workload_kinds;

    needs->service_account |= tests->service_accounts.count > 0;
    if (tests->namespace_selector.count)
        needs->facts |= 1U << FACT_NAMESPACE;
    if (kinds_look_above(kinds, FACT_REPLICA_SET))
        needs->facts |= 1U << FACT_REPLICA_SET;
    if (kinds_look_above(kinds, FACT_JOB))
        needs->facts |= 1U << FACT_JOB;
    if (tests->workload_selector.count) {
        needs->workload_labels = true;
        add_workload_needs(kinds->count ? kinds : outer_kinds, needs);
    }
}

void match_add_needs(const struct match *match, struct needs *needs)
{
    add_tests_needs(match, &match->workload_kinds, needs);
    VECTOR_EACH(entry, &match->any_of)
        add_tests_needs(entry, &match->workload_kinds, needs);
    VECTOR_EACH(entry, &match->exclude)
        add_tests_needs(entry, &match->workload_kinds, needs);
    if (match->percent > 0 && match->percent < 100)
        needs->facts |= 1U << FACT_REPLICA_SET | 1U << FACT_JOB;
}
