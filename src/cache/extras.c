#include "cache/extras.h"

#include "pod/containers.h"
#include "policy/compile/compile.h"
#include "policy/inputs.h"
#include "policy/transfer.h"

const struct extras all_extras = {true, true, .annotations = {&(struct text){"*", 1}, .count = 1}};

static bool has_followed_template(enum resource resource)
{
    return resource == RESOURCE_DEPLOYMENT || resource == RESOURCE_STATEFUL_SET ||
           resource == RESOURCE_DAEMON_SET || resource == RESOURCE_CRON_JOB;
}

static bool is_source(enum resource resource, enum transfer_source source)
{
    if (source != SOURCE_WORKLOAD)
        return resource == (source == SOURCE_NODE ? RESOURCE_NODE : RESOURCE_NAMESPACE);
    return has_followed_template(resource) || resource == RESOURCE_JOB ||
           resource == RESOURCE_REPLICA_SET || resource == RESOURCE_REPLICATION_CONTROLLER;
}

static void add_annotations(struct arena *arena, struct texts *globs, const struct policy *policy,
                            enum resource resource)
{
    VECTOR_EACH(rule, &policy->rules) {
        const struct label_transfer *transfer = (const struct label_transfer *)*rule;
        if ((*rule)->kind->compile == compile_label_transfer &&
            transfer->source_type == KEY_ANNOTATION && is_source(resource, transfer->source))
            VECTOR_PUSH(arena, globs,
                        arena_printf(arena, "%.*s%s", TEXT_ARGS(transfer->source_key),
                                     transfer->is_prefix ? "*" : ""));
    }
}

static void add_read_annotations(struct arena *arena, struct texts *globs,
                                 const struct reads *reads, enum resource resource)
{
    static const enum input sources[] = {[SOURCE_NODE] = INPUT_NODE,
                                         [SOURCE_NAMESPACE] = INPUT_NAMESPACE,
                                         [SOURCE_WORKLOAD] = INPUT_WORKLOAD};

    for (enum transfer_source source = 0; source < COUNT_OF(sources); source++) {
        const struct subset *read = is_source(resource, source)
                                        ? metadata_reads(reads, sources[source], KEY_ANNOTATION)
                                        : NULL;
        if (read && read->is_whole)
            VECTOR_PUSH(arena, globs, text_of("*"));
        for (read = read && !read->is_whole ? read->first : NULL; read; read = read->next)
            VECTOR_PUSH(arena, globs, read->name);
    }
}

static void add_read_fields(struct arena *arena, struct extras *extras, const struct reads *reads)
{
    const struct subset *pod = reads->of[INPUT_OBJECT];

    extras->all_owners |= subset_at(pod, "metadata.ownerReferences") != NULL;
    extras->finalizers |= subset_at(pod, "metadata.finalizers") != NULL;
    subset_merge(arena, &extras->spec, subset_at(pod, "spec"));
    for (const char *const *list = container_lists; *list && reads->of[INPUT_CONTAINER]; list++) {
        extras->spec = extras->spec ?: ARENA_NEW(arena, subset);
        struct subset *containers = subset_add(arena, extras->spec, text_of(*list));
        subset_merge(arena, &containers, reads->of[INPUT_CONTAINER]);
    }
}

/* In few and large steps, each of which has the store list again. Tenants read none of a node's. */
static void add_tenants_extras(struct arena *arena, struct extras *extras,
                               const struct tenants_needs *needs, enum resource resource)
{
    bool is_workload = is_source(resource, SOURCE_WORKLOAD);

    if (resource == RESOURCE_POD) {
        extras->service_account |= needs->whole_pods;
        extras->all_owners |= needs->whole_pods;
        extras->finalizers |= needs->whole_pods;
        extras->token_name |= needs->volume_names;
    }
    extras->workload_labels |= is_workload && needs->workload_labels;
    if (is_workload ? needs->workload_annotations
                    : resource == RESOURCE_NAMESPACE && needs->namespace_annotations)
        VECTOR_PUSH(arena, &extras->annotations, text_of("*"));
}

struct extras extras_of(struct arena *arena, const struct ruleset *rules, enum resource resource)
{
    struct extras extras = {0};

    VECTOR_EACH(policy, &rules->cluster.policies) {
        const struct needs *needs = &(*policy)->needs;
        if (resource == RESOURCE_POD || (needs->templates && has_followed_template(resource))) {
            extras.service_account |= needs->service_account;
            extras.token_name |= needs->volume_names;
            add_read_fields(arena, &extras, &needs->reads);
        }
        extras.workload_labels |= needs->workload_labels && is_source(resource, SOURCE_WORKLOAD);
        if (needs->source_annotations)
            add_annotations(arena, &extras.annotations, *policy, resource);
    }
    add_read_annotations(arena, &extras.annotations, &rules->cluster.reads, resource);
    add_tenants_extras(arena, &extras, &rules->tenants_needs, resource);
    /* So that a new order of the policies, or one more that reads the same, starts no new list. */
    texts_sort_uniquely(&extras.annotations);

    return extras;
}

struct extras extras_copy(struct arena *arena, const struct extras *extras)
{
    struct extras copy = *extras;

    copy.spec = subset_clone(arena, extras->spec);
    copy.annotations = (struct texts){0};
    VECTOR_EACH(glob, &extras->annotations)
        VECTOR_PUSH(arena, &copy.annotations, arena_copy(arena, *glob));
    return copy;
}

bool extras_equal(const struct extras *a, const struct extras *b)
{
    if (a->service_account != b->service_account || a->workload_labels != b->workload_labels ||
        a->token_name != b->token_name || a->all_owners != b->all_owners ||
        a->finalizers != b->finalizers || !subset_equal(a->spec, b->spec) ||
        a->annotations.count != b->annotations.count)
        return false;
    for (size_t i = 0; i < a->annotations.count; i++)
        if (!text_equal(a->annotations.items[i], b->annotations.items[i]))
            return false;
    return true;
}

bool extras_keep_annotation(const struct extras *extras, struct text key)
{
    return texts_match_glob(&extras->annotations, key) && !annotation_is_never_copied(key);
}
