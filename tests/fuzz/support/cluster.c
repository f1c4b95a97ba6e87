#include "cluster.h"

#include "target.h"

#include "base/file.h"
#include "engine/kinds.h"

#define CLUSTER_FILE SOURCE_DIR "/tests/fuzz/cluster.yaml"

const struct yaml_documents *cluster_objects(void)
{
    static struct arena arena;
    static struct yaml_documents objects;
    AUTO(buffer) file = {0};

    if (!objects.count) {
        bool read = file_read(CLUSTER_FILE, YAML_LARGEST_FILE, &file, NULL) &&
                    yaml_read(&arena, CLUSTER_FILE, buffer_text(&file), &objects, NULL);
        assert(read);
    }
    return &objects;
}

const struct slice *cluster_find(const char *kind, struct text name)
{
    VECTOR_EACH(object, cluster_objects())
        if (text_is(slice_get_string(object->root, "kind"), kind) &&
            text_equal(slice_string_at(object->root, "metadata.name"), name))
            return object->root;
    return NULL;
}

static void find_fact(UNUSED void *context, UNUSED struct arena *arena, struct fact *fact)
{
    const struct fact_query *query = &fact->query;
    const struct slice *object = query->kind == FACT_DEFAULT_CLASS
                                     ? cluster_find("StorageClass", text_of("standard"))
                                     : cluster_find(fact_kind_name(query->kind), query->name);

    if (text_is(query->name, "unreadable")) {
        fact->state = FACT_FAILED;
        fact->failure = text_of("forbidden");
    } else if (fact_query_accepts(query, object)) {
        fact->state = FACT_FOUND;
        fact->object = object;
    } else {
        fact->state = FACT_ABSENT;
    }
}

static void add_policy(struct ruleset *rules, const struct slice *resource)
{
    struct policy *policy = policy_compile(resource);

    assert(text_is(policy->name, "invalid") == (policy->problems.count > 0));
    if (policy->problems.count)
        policy_free(policy);
    else
        ruleset_put(rules, policy);
}

struct engine cluster_engine(void)
{
    static struct ruleset rules;

    if (!rules.cluster.policies.count)
        VECTOR_EACH(object, cluster_objects())
            if (text_ends_with(slice_get_string(object->root, "kind"), text_of(POLICY_KIND)))
                add_policy(&rules, object->root);
    return (struct engine){.rules = &rules, .facts = {.find = find_fact}};
}
