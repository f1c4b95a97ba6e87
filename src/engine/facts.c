#include "engine/facts.h"

bool fact_queries_equal(const struct fact_query *a, const struct fact_query *b)
{
    return a->kind == b->kind && text_equal(a->name, b->name) &&
           text_equal(a->namespace, b->namespace);
}

bool fact_query_accepts(const struct fact_query *query, const struct slice *object)
{
    return object &&
           (!query->uid.length || text_equal(query->uid, slice_string_at(object, "metadata.uid")));
}

bool fact_is_optional(enum fact_kind kind)
{
    return kind == FACT_LIMIT_RANGES || kind == FACT_RUNTIME_CLASS;
}

const char *fact_kind_name(enum fact_kind kind)
{
    static const char *const names[FACT_KIND_COUNT] = {
        [FACT_NAMESPACE] = "Namespace",
        [FACT_NODE] = "Node",
        [FACT_CLAIM] = "PersistentVolumeClaim",
        [FACT_VOLUME] = "PersistentVolume",
        [FACT_STORAGE_CLASS] = "StorageClass",
        [FACT_DEFAULT_CLASS] = "the default StorageClass",
        [FACT_REPLICA_SET] = "ReplicaSet",
        [FACT_REPLICATION_CONTROLLER] = "ReplicationController",
        [FACT_STATEFUL_SET] = "StatefulSet",
        [FACT_DAEMON_SET] = "DaemonSet",
        [FACT_JOB] = "Job",
        [FACT_DEPLOYMENT] = "Deployment",
        [FACT_CRON_JOB] = "CronJob",
        [FACT_LIMIT_RANGES] = "LimitRange",
        [FACT_RUNTIME_CLASS] = "RuntimeClass",
        [FACT_POLICY] = POLICY_KIND,
    };

    return names[kind];
}

struct text fact_problem(struct arena *arena, const struct fact *fact)
{
    const char *kind = fact_kind_name(fact->query.kind);
    struct text subject =
        fact->query.kind == FACT_DEFAULT_CLASS || fact->query.kind == FACT_LIMIT_RANGES
            ? text_of(kind)
            : arena_printf(arena, "%s \"%.*s\"", kind, NAME_ARGS(fact->query.name));

    if (fact->state == FACT_ABSENT)
        return arena_printf(arena, "%s was not found", subject.data);
    if (fact->state == FACT_PENDING)
        return arena_printf(arena, "%s is not known yet", subject.data);
    return arena_printf(arena, "%s could not be read: %.*s", subject.data,
                        TEXT_ARGS(fact->failure));
}

const char *const storage_annotations[] = {
    [STORAGE_DEFAULT_CLASS] = "storageclass.kubernetes.io/is-default-class",
    [STORAGE_BETA_DEFAULT_CLASS] = "storageclass.beta.kubernetes.io/is-default-class",
    [STORAGE_BETA_CLASS] = "volume.beta.kubernetes.io/storage-class",
    [STORAGE_PROVISIONER] = "volume.kubernetes.io/storage-provisioner",
    [STORAGE_BETA_PROVISIONER] = "volume.beta.kubernetes.io/storage-provisioner",
    [STORAGE_MIGRATED_TO] = "pv.kubernetes.io/migrated-to",
    [STORAGE_PROVISIONED_BY] = "pv.kubernetes.io/provisioned-by",
    NULL,
};

struct text storage_annotation_of(const struct slice *object, enum storage_annotation annotation)
{
    return slice_get_string(slice_at(object, "metadata.annotations"),
                            storage_annotations[annotation]);
}

static bool is_marked_default(const struct slice *class)
{
    return text_is(storage_annotation_of(class, STORAGE_DEFAULT_CLASS), "true") ||
           text_is(storage_annotation_of(class, STORAGE_BETA_DEFAULT_CLASS), "true");
}

const struct slice *better_default_class(const struct slice *best, const struct slice *candidate)
{
    if (!is_marked_default(candidate))
        return best;
    if (!best)
        return candidate;
    /* The newest wins, then the first by name. The server's timestamps sort as text. */
    int newer = text_compare(slice_string_at(candidate, "metadata.creationTimestamp"),
                             slice_string_at(best, "metadata.creationTimestamp"));
    if (newer == 0)
        newer = text_compare(slice_string_at(best, "metadata.name"),
                             slice_string_at(candidate, "metadata.name"));
    return newer > 0 ? candidate : best;
}
