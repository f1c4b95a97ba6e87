#include "cache/extras.h"

#include "policy/compile.h"
#include "policy/transfer.h"

const struct extras all_extras = {true, true, {&(struct text){"*", 1}, .count = 1}};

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

static int compare_texts(const void *a, const void *b)
{
    return text_compare(*(const struct text *)a, *(const struct text *)b);
}

/* So that a new order of the policies, or one more that reads the same, starts no new list. */
static void sort_uniquely(struct texts *texts)
{
    size_t kept = 1;

    if (!texts->count)
        return;
    qsort(texts->items, texts->count, sizeof(*texts->items), compare_texts);
    for (size_t i = 1; i < texts->count; i++)
        if (!text_equal(texts->items[i], texts->items[kept - 1]))
            texts->items[kept++] = texts->items[i];
    texts->count = kept;
}

struct extras extras_of(struct arena *arena, const struct ruleset *rules, enum resource resource)
{
    struct extras extras = {0};

    VECTOR_EACH(policy, &rules->policies) {
        const struct needs *needs = &(*policy)->needs;
        extras.service_account |=
            needs->service_account &&
            (resource == RESOURCE_POD || (needs->templates && has_followed_template(resource)));
        extras.workload_labels |= needs->workload_labels && is_source(resource, SOURCE_WORKLOAD);
        if (needs->source_annotations)
            add_annotations(arena, &extras.annotations, *policy, resource);
    }
    sort_uniquely(&extras.annotations);
    return extras;
}

struct extras extras_copy(struct arena *arena, const struct extras *extras)
{
    struct extras copy = *extras;

    copy.annotations = (struct texts){0};
    VECTOR_EACH(glob, &extras->annotations)
        VECTOR_PUSH(arena, &copy.annotations, arena_copy(arena, *glob));
    return copy;
}

bool extras_equal(const struct extras *a, const struct extras *b)
{
    if (a->service_account != b->service_account || a->workload_labels != b->workload_labels ||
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
