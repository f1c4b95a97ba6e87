#include "engine/expressions/inputs.h"

#include "engine/checks/checks.h"
#include "engine/expressions/authors_spec.h"
#include "engine/run_workload.h"
#include "pod/defaults.h"
#include "policy/inputs.h"
#include "policy/transfer.h"

static struct slice *new_object(struct run *run)
{
    return slice_copy(run->arena, DRAFT_EMPTY(SLICE_OBJECT));
}

static void put_text(struct draft *draft, struct slice *object, const char *key, struct text text)
{
    if (text.length)
        draft_put(draft, object, text_of(key), DRAFT_STRING(text));
}

/* Whether a label or an annotation is kept from expressions. */
typedef bool key_filter(struct text key);

static bool is_the_record(struct text key)
{
    return text_is(key, RECORD_ANNOTATION);
}

static void put_map(struct run *run, struct slice *holder, enum key_type type,
                    const struct slice *map, const struct subset *read, key_filter *is_hidden)
{
    struct draft draft = {.arena = run->arena};
    struct slice *copy =
        read ? draft_ensure(&draft, holder, metadata_map_names[type], SLICE_OBJECT) : NULL;

    CHARGED_EACH(member, read && read->is_whole && slice_is(map, SLICE_OBJECT) ? map : NULL,
                 &run->budget, 8)
        if (!is_hidden(member->key))
            draft_put(&draft, copy, member->key, member);
    for (read = read && !read->is_whole ? read->first : NULL; read; read = read->next)
        if (slice_find(map, read->name) && !is_hidden(read->name))
            draft_put(&draft, copy, read->name, slice_find(map, read->name));
}

/* The server keeps no empty map, and so the author's pod had none. */
static bool has_own(const struct slice *map)
{
    const struct slice *first = slice_first(map);

    return first && (!is_the_record(first->key) || slice_skip_removed(first->next));
}

static void put_pod_metadata(struct run *run, struct slice *pod, const struct subset *read)
{
    struct draft draft = {.arena = run->arena};
    const struct slice *own = slice_get(run->pod, "metadata");
    struct slice *metadata = draft_ensure(&draft, pod, "metadata", SLICE_OBJECT);
    bool is_generated =
        run->moment == MOMENT_TEMPLATE || slice_get_string(own, "generateName").length;

    put_text(&draft, metadata, is_generated ? "generateName" : "name", run->name);
    /* Of the controllers that give a generateName, only this one gives the name too. */
    if (is_generated && run->moment != MOMENT_TEMPLATE && text_is(run->owner_kind, "StatefulSet"))
        put_text(&draft, metadata, "name", slice_get_string(own, "name"));
    put_text(&draft, metadata, "namespace", run->namespace);
    for (enum key_type type = KEY_LABEL; type <= KEY_ANNOTATION; type++)
        if (has_own(run->own_metadata[type]))
            put_map(run, metadata, type, run->own_metadata[type],
                    subset_at(read, metadata_map_names[type]), is_the_record);
    for (const char *const *list = NAMES("ownerReferences", "finalizers"); *list; list++)
        if (subset_at(read, *list) && slice_get(own, *list))
            draft_put(&draft, metadata, text_of(*list), slice_get(own, *list));
}

static const struct slice *authors_pod(struct run *run, enum trust trust)
{
    const struct subset *read = run_reads(run)->of[INPUT_OBJECT];
    struct draft draft = {.arena = run->arena};
    const struct budget budget = run->budget;

    if (run->authors_pods[trust])
        return run->authors_pods[trust];
    struct slice *pod = new_object(run);
    put_text(&draft, pod, "apiVersion", text_of("v1"));
    put_text(&draft, pod, "kind", text_of("Pod"));
    /* All policies share it, so it can't be left to one's budget. */
    budget_renew(&run->budget, BUDGET_TO_MATCH);
    if (subset_at(read, "metadata"))
        put_pod_metadata(run, pod, subset_at(read, "metadata"));
    run->budget = budget;
    if (subset_at(read, "spec"))
        draft_put(&draft, pod, text_of("spec"), authors_spec(run, trust));
    return run->authors_pods[trust] = pod;
}

static struct input_value lookup_failure(struct text problem)
{
    return (struct input_value){NULL, REASON_LOOKUP_FAILED, problem};
}

/* Both maps are always there, so that a key can be asked for without first asking for the map. */
static struct input_value described(struct run *run, enum input input, const struct reads *reads,
                                    struct text name, struct source_metadata source)
{
    struct draft draft = {.arena = run->arena};
    struct slice *root = new_object(run), *holder = root;

    if (source.problem.data)
        return lookup_failure(source.problem);
    if (input == INPUT_NAMESPACE)
        holder = draft_ensure(&draft, root, "metadata", SLICE_OBJECT);
    if (input == INPUT_WORKLOAD)
        put_text(&draft, holder, "kind", run_workload(run)->kind);
    put_text(&draft, holder, "name", name);
    for (enum key_type type = KEY_LABEL; type <= KEY_ANNOTATION; type++)
        put_map(run, holder, type, source.maps[type], metadata_reads(reads, input, type),
                annotation_is_never_copied);
    return (struct input_value){.json = root};
}

static struct input_value namespace_or_node(struct run *run, enum input input,
                                            const struct reads *reads, struct fact_query query)
{
    return described(run, input, reads, query.name,
                     reads_metadata_of(reads, input) ? metadata_of_fact(run, run_fact(run, query))
                                                     : (struct source_metadata){0});
}

static struct input_value workload(struct run *run, const struct reads *reads)
{
    const struct workload_name *found = run_workload(run);

    return described(run, INPUT_WORKLOAD, reads, found->name,
                     reads_metadata_of(reads, INPUT_WORKLOAD)
                         ? run_workload_metadata(run)
                         : (struct source_metadata){.problem = found->problem});
}

static bool has_changed_in(const struct slice *part, const struct subset *read)
{
    if (read->is_whole || part->state != SLICE_EDITED_INSIDE)
        return draft_changed(part);
    for (read = read->first; read; read = read->next)
        if (draft_changed(slice_place(part, read->name)))
            return true;
    return false;
}

static void give_limit_defaults(struct run *run, struct draft *draft, struct slice *container)
{
    struct slice *resources = draft_ensure(draft, container, "resources", SLICE_OBJECT);

    SLICE_EACH(bound, run_limit_defaults(run, NULL))
        CHARGED_EACH(amount, bound, &run->budget, 8)
            if (!slice_find(slice_find(resources, bound->key), amount->key))
                draft_put(draft, draft_ensure(draft, resources, bound->key.data, SLICE_OBJECT),
                          amount->key, amount);
}

/* What rules have written, as the server will have it. A second admission then reads the same. */
static const struct slice *as_the_server_will_have(struct run *run, const struct slice *part,
                                                   enum input input, const struct subset *read)
{
    struct draft draft = {.arena = run->arena};

    if (!has_changed_in(part, read) || !budget_spend(&run->budget, slice_size(part)))
        return part;
    struct slice *copy = slice_copy(run->arena, part);
    normalise(&draft, input == INPUT_VOLUME ? &schemas[SCHEMA_Volume] : container_schema, copy);
    if (input == INPUT_CONTAINER)
        default_container(&draft, run->spec, copy);
    if (input == INPUT_CONTAINER && is_new_container(part) && subset_at(read, "resources"))
        give_limit_defaults(run, &draft, copy);
    return copy;
}

/* Only `podmutator eval` may be without one. */
static struct input_value part_in_hand(struct run *run, const struct slice *part, enum input input,
                                       const struct subset *read)
{
    if (!part)
        return lookup_failure(arena_printf(run->arena, "the pod has no %s", inputs[input].name));
    return (struct input_value){.json = as_the_server_will_have(run, part, input, read)};
}

static struct input_value request(struct run *run)
{
    struct slice *root = new_object(run);

    if (!run->user_info)
        return (struct input_value){NULL, REASON_COMPUTED,
                                    text_of("request is known only while the pod is created")};
    draft_put(&(struct draft){.arena = run->arena}, root, text_of("userInfo"), run->user_info);
    return (struct input_value){.json = root};
}

struct input_value input_value(struct run *run, enum input input, const struct reads *reads,
                               const struct subject *subject, enum trust trust)
{
    switch (input) {
    case INPUT_OBJECT:
        return (struct input_value){.json = authors_pod(run, trust)};
    case INPUT_NAMESPACE:
        return namespace_or_node(run, input, reads,
                                 (struct fact_query){FACT_NAMESPACE, .name = run->namespace});
    case INPUT_NODE:
        return namespace_or_node(run, input, reads,
                                 (struct fact_query){FACT_NODE, .name = subject->node_name});
    case INPUT_WORKLOAD:
        return workload(run, reads);
    case INPUT_REQUEST:
        return request(run);
    case INPUT_CONTAINER:
        return part_in_hand(run, subject->container, input, reads->of[input]);
    default:
        return part_in_hand(run, subject->volume, input, reads->of[input]);
    }
}
