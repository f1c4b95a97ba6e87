#include "policy/critique/kinds.h"

#include "base/names.h"

#include <strings.h>

#define BUILT_IN_KINDS                                                                            \
    NAMES("Pod", "Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", \
          "CronJob", "Job")

/* Kinds that people think of as owners, the kind that their pods name, and their workload. */
static const struct owner {
    const char *kind, *controller, *workload;
} owners[] = {
    {"Deployment", "ReplicaSet", "Deployment"},
    {"CronJob", "Job", "CronJob"},
    {"DeploymentConfig", "ReplicationController", "ReplicationController"},
    {"Rollout", "ReplicaSet", "Rollout"},
    {"JobSet", "Job", "Job"},
    {"ScaledJob", "Job", "Job"},
    {"DaemonSet", "DaemonSet", "DaemonSet"},
    {"Job", "Job", "Job"},
    {"ReplicaSet", "ReplicaSet", "ReplicaSet"},
    {"ReplicationController", "ReplicationController", "ReplicationController"},
    {"StatefulSet", "StatefulSet", "StatefulSet"},
};

/* Only case and a plural are forgiven: custom kinds are often a letter or two from these. */
static const struct owner *owner_meant(struct text written)
{
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        size_t length = strlen(owners[i].kind);
        if (strncasecmp(written.data, owners[i].kind, length) == 0 &&
            (written.length == length || text_is(text_from(written, length), "s")))
            return &owners[i];
    }
    return NULL;
}

static struct text path_of(struct field list, const struct texts *items, const struct text *item)
{
    return field_element(list, (size_t)(item - items->items), NULL).path;
}

/* False if it has objected. */
static bool critique_owner_kinds(struct objections *found, struct field list,
                                 const struct texts *kinds)
{
    size_t before = found->count;

    VECTOR_EACH(written, kinds) {
        const struct owner *meant = owner_meant(*written);
        if (!meant || texts_contain(kinds, text_of(meant->controller)))
            continue;
        struct text path = path_of(list, kinds, written);
        const char *quote = field_quote(list, *written);
        if (strcmp(meant->kind, meant->controller) == 0)
            objection_add(found, OBJECTION_POINTLESS, path,
                          "%s matches no pod; did you mean \"%s\"?", quote, meant->kind);
        else
            objection_add(found, OBJECTION_POINTLESS, path,
                          "%s matches no pod: a %s's pods are owned by a %s, so list %s", quote,
                          meant->kind, meant->controller,
                          strcmp(meant->kind, meant->workload) == 0 ? "it in workloadKinds instead"
                                                                    : "that");
    }
    return found->count == before;
}

/* False if it has objected. */
static bool critique_workload_kinds(struct objections *found, struct field list,
                                    const struct texts *kinds)
{
    size_t before = found->count;

    VECTOR_EACH(written, kinds) {
        const struct owner *meant = owner_meant(*written);
        if (!meant || texts_contain(kinds, text_of(meant->workload)))
            continue;
        struct text path = path_of(list, kinds, written);
        const char *quote = field_quote(list, *written);
        if (strcmp(meant->kind, meant->workload) == 0)
            objection_add(found, OBJECTION_POINTLESS, path,
                          "%s matches no pod; did you mean \"%s\"?", quote, meant->kind);
        else
            objection_add(
                found, OBJECTION_POINTLESS, path,
                "%s matches no pod: the workload of a %s's pods is their %s, so list that", quote,
                meant->kind, meant->workload);
    }
    return found->count == before;
}

static bool kinds_go_together(const struct match *match)
{
    const struct texts *workloads = &match->workload_kinds;

    VECTOR_EACH(owner, &match->owner_kinds)
        if (texts_contain(workloads, *owner) ||
            (text_is(*owner, "ReplicaSet") && kinds_look_above(workloads, FACT_REPLICA_SET)) ||
            (text_is(*owner, "Job") && kinds_look_above(workloads, FACT_JOB)))
            return true;
    return !match->owner_kinds.count || !workloads->count;
}

static bool has_only_custom_workloads(const struct match *match)
{
    VECTOR_EACH(kind, &match->workload_kinds)
        if (name_index(BUILT_IN_KINDS, *kind) >= 0)
            return false;
    return match->workload_kinds.count;
}

/* Kubernetes' own controllers give each pod a generateName that ends in a dash. */
static bool has_only_generated_names(const struct match *match)
{
    VECTOR_EACH(written, &match->owner_kinds)
        if (!owner_meant(*written))
            return false;
    return match->owner_kinds.count;
}

static void critique_pod_names(struct objections *found, struct field list,
                               const struct match *match)
{
    if (!has_only_generated_names(match))
        return;
    VECTOR_EACH(glob, &match->pod_names)
        if (!strchr("-*", glob->data[glob->length - 1]))
            objection_add(found, OBJECTION_POINTLESS, path_of(list, &match->pod_names, glob),
                          "%s matches no pod of these ownerKinds: they are matched by their "
                          "generateName, which ends in \"-\"",
                          field_quote(list, *glob));
}

void critique_kinds(struct objections *found, struct field field, const struct match *match,
                    const char *consequence)
{
    struct field workload_kinds = field_member(field, "workloadKinds");

    critique_pod_names(found, field_member(field, "podNames"), match);
    bool has_owners =
        critique_owner_kinds(found, field_member(field, "ownerKinds"), &match->owner_kinds);
    if (!critique_workload_kinds(found, workload_kinds, &match->workload_kinds))
        return;
    if (has_owners && !kinds_go_together(match))
        objection_add(found, OBJECTION_POINTLESS, workload_kinds.path,
                      "none of these has pods with a controller of ownerKinds, so %s", consequence);
    if (match->workload_selector.count && has_only_custom_workloads(match))
        objection_add(found, OBJECTION_POINTLESS, field_member(field, "workloadSelector").path,
                      "sees no labels: of a workload whose kind isn't built in, only the kind and "
                      "the name are known");
}
