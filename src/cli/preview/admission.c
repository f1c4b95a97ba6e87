#include "cli/preview/admission.h"

#include "cli/preview/carry_over.h"
#include "cli/preview/workload_pod.h"
#include "engine/differences/narrowing.h"

struct passage {
    const struct admission *admission;
    struct draft draft;
    struct text namespace;
    struct text node; /* to which a DaemonSet's controller ties the pod, if it is known */
    struct admitted_pod pod;
};

struct admission admission_under(const struct settings *settings, const struct ruleset *rules,
                                 struct inventory *inventory)
{
    return (struct admission){settings, command_engine(settings, rules, inventory), inventory};
}

struct text manifest_namespace(const struct slice *object, const struct settings *settings)
{
    struct text own = slice_string_at(object, "metadata.namespace");

    return own.length ? own : text_of(settings->namespace ? settings->namespace : "default");
}

/* Every namespace has its name as a label. One that isn't among the manifests has nothing else. */
static void add_namespace(struct inventory *inventory, struct text name, const struct slice *given)
{
    AUTO(arena) arena = {0};
    struct draft draft = {.arena = &arena};
    struct slice *namespace = slice_copy(&arena, given ? given : DRAFT_EMPTY(SLICE_OBJECT));
    struct slice *metadata = draft_ensure(&draft, namespace, "metadata", SLICE_OBJECT);

    draft_put(&draft, metadata, text_of("name"), DRAFT_STRING(name));
    draft_put(&draft, draft_ensure(&draft, metadata, "labels", SLICE_OBJECT), text_of(NAME_LABEL),
              DRAFT_STRING(name));
    inventory_add(inventory, RESOURCE_NAMESPACE, NO_TEXT, namespace);
}

static void take_inventory(const struct admission *admission, const struct slice *object)
{
    struct text namespace = manifest_namespace(object, admission->settings);
    enum resource resource = manifest_resource(object);

    if (!inventory_has(admission->inventory, RESOURCE_NAMESPACE, NO_TEXT, namespace))
        add_namespace(admission->inventory, namespace, NULL);
    if (resource == RESOURCE_NAMESPACE) {
        struct text name = slice_string_at(object, "metadata.name");
        add_namespace(admission->inventory, name, object);
        map_insert(&admission->inventory->given_namespaces, name);
    } else if (inventory_keeps(resource)) {
        inventory_add(admission->inventory, resource, namespace, object);
    }
}

bool admission_take_inventory(const struct admission *admission, const struct manifests *manifests,
                              struct error **error)
{
    const char *node = admission->settings->node;

    /* A chart may render nothing. */
    if (!manifests->count && !admission->settings->keep_workloads)
        return error_set(error, "-f gave no manifests");
    VECTOR_EACH(manifest, manifests)
        take_inventory(admission, manifest->document.root);
    return !node || inventory_has(admission->inventory, RESOURCE_NODE, NO_TEXT, text_of(node)) ||
           error_set(error, "--node: the manifests have no Node named %s", node);
}

static void keep_step(struct passage *passage, enum moment moment, struct outcome outcome)
{
    if (passage->admission->engine.explain)
        outcome_narrow(&outcome, passage->draft.arena);
    VECTOR_PUSH(passage->draft.arena, &passage->pod.steps,
                (struct admission_step){moment, outcome});
}

/* One by one, since the pod has metadata from its controller too. */
static void inherit_annotations(struct passage *passage, const struct slice *template)
{
    struct draft *draft = &passage->draft;
    struct slice *metadata = slice_get(passage->pod.after, "metadata");

    SLICE_EACH(annotation, slice_at(template, "metadata.annotations"))
        if (draft_changed(annotation))
            draft_put(draft, draft_ensure(draft, metadata, "annotations", SLICE_OBJECT),
                      annotation->key, annotation);
}

static void admit_workload(struct passage *passage, const struct slice *object)
{
    struct workload_request request = {
        .operation = WORKLOAD_CREATE,
        .kind = workload_kind_named(slice_get_string(object, "kind")),
        .workload = arriving_workload(passage->draft.arena, object),
        .namespace = passage->namespace,
    };

    if (!request.kind)
        return;
    keep_step(passage, MOMENT_TEMPLATE,
              engine_run_workload(&passage->admission->engine, &request, passage->draft.arena));
    inherit_annotations(passage, workload_template(request.workload, request.kind));
}

static const struct slice *look_up(const struct passage *passage, enum fact_kind kind,
                                   struct text name)
{
    const struct facts *facts = &passage->admission->engine.facts;
    struct fact fact = {.query = {.kind = kind, .namespace = passage->namespace, .name = name}};

    facts->find(facts->context, passage->draft.arena, &fact);
    return fact.object;
}

static struct surroundings surroundings_of(const struct passage *passage, const struct slice *pod)
{
    return (struct surroundings){
        .kubernetes = passage->admission->engine.kubernetes,
        .limit_ranges = look_up(passage, FACT_LIMIT_RANGES, NO_TEXT),
        .runtime_class =
            look_up(passage, FACT_RUNTIME_CLASS, slice_string_at(pod, "spec.runtimeClassName")),
        .node = passage->node,
    };
}

/* A controller has an account of its own in most clusters. Of a person nothing is known. */
static const struct slice *creator_of(struct arena *arena, const struct slice *pod)
{
    static const char *const accounts[][2] = {
        {"ReplicaSet", "replicaset"},
        {"ReplicationController", "replication"},
        {"StatefulSet", "statefulset"},
        {"DaemonSet", "daemon-set"},
        {"Job", "job"},
    };
    const char *json = "{\"username\":\"USER\",\"groups\":[\"system:authenticated\"]}";

    for (size_t i = 0; i < COUNT_OF(accounts); i++)
        if (text_is(slice_get_string(controller_of(pod), "kind"), accounts[i][0]))
            json = arena_printf(arena,
                                "{\"username\":\"system:serviceaccount:kube-system:%s-controller\","
                                "\"groups\":[\"system:serviceaccounts\","
                                "\"system:serviceaccounts:kube-system\",\"system:authenticated\"]}",
                                accounts[i][1])
                       .data;
    return slice_constant(arena, json);
}

static struct pod_request request_for(const struct passage *passage, enum moment moment,
                                      struct text node, const struct surroundings *surroundings)
{
    struct arena *arena = passage->draft.arena;

    return (struct pod_request){
        .moment = moment,
        .pod = arriving_pod(arena, passage->pod.after, surroundings),
        .namespace = passage->namespace,
        .node_name = node,
        .user_info = moment == MOMENT_CREATE ? creator_of(arena, passage->pod.after) : NULL,
    };
}

/* Returns the pod as the webhook leaves it. */
static const struct slice *call_webhook(struct passage *passage, enum moment moment,
                                        struct text node)
{
    struct slice *manifest = passage->pod.after;
    struct surroundings surroundings = surroundings_of(passage, manifest);
    struct pod_request request = request_for(passage, moment, node, &surroundings);

    keep_step(passage, moment,
              engine_run_pod(&passage->admission->engine, &request, passage->draft.arena));
    carry_over_edits(&passage->draft, manifest, request.pod, &surroundings);
    return request.pod;
}

static void create_pod(struct passage *passage)
{
    const struct slice *edited = call_webhook(passage, MOMENT_CREATE, NO_TEXT);

    passage->pod.validated = edited;
    if (!draft_changed(edited))
        return;
    struct surroundings surroundings = surroundings_of(passage, edited);
    carry_over_defaults(&passage->draft, passage->pod.after, edited, &surroundings);
}

static struct passage begin_passage(const struct admission *admission, const struct slice *object,
                                    unsigned number, struct arena *arena)
{
    struct passage passage = {.admission = admission,
                              .draft.arena = arena,
                              .namespace = manifest_namespace(object, admission->settings),
                              .node = text_of(number ? "OTHER-NODE" : admission->settings->node)};

    passage.pod.before =
        manifest_resource(object) == RESOURCE_POD
            ? object
            : workload_pod(arena, object, passage.namespace, number, admission->inventory);
    passage.pod.after = slice_copy(arena, passage.pod.before);
    passage.pod.validated = passage.pod.before;
    return passage;
}

struct pod_request creation_request(const struct admission *admission, const struct slice *object,
                                    struct arena *arena)
{
    struct passage passage = begin_passage(admission, object, 0, arena);
    struct surroundings surroundings = surroundings_of(&passage, passage.pod.after);

    return request_for(&passage, MOMENT_CREATE, text_of(admission->settings->node), &surroundings);
}

struct outcome admit_next_pod(const struct admission *admission, const struct slice *workload,
                              struct arena *arena)
{
    struct passage passage = begin_passage(admission, workload, 0, arena);

    create_pod(&passage);
    return passage.pod.steps.items[0].outcome;
}

struct admitted_pod admit(const struct admission *admission, const struct slice *object,
                          struct arena *arena)
{
    struct passage passage = begin_passage(admission, object, 0, arena);

    if (!cache_options_cover(&admission->settings->operator, passage.namespace))
        return passage.pod;
    admit_workload(&passage, object);
    create_pod(&passage);
    if (admission->settings->node && !slice_string_at(passage.pod.after, "spec.nodeName").length)
        call_webhook(&passage, MOMENT_BINDING, text_of(admission->settings->node));
    return passage.pod;
}

static void take_back_record(struct passage *passage)
{
    struct text key = text_of(RECORD_ANNOTATION);
    const struct slice *had = slice_at(passage->pod.before, "metadata.annotations");
    struct slice *has = slice_at(passage->pod.after, "metadata.annotations");

    if (has && slice_find(had, key))
        draft_put(&passage->draft, has, key, slice_find(had, key));
    else
        draft_remove(&passage->draft, has, key);
    if (!had && !slice_first(has))
        draft_remove_item(&passage->draft, has);
}

/* Returns the pod as the webhook leaves it, or NULL if the webhook isn't called. */
static const struct slice *create_for_template(struct passage *passage, const struct slice *object)
{
    if (!cache_options_cover(&passage->admission->settings->operator, passage->namespace))
        return NULL;
    admit_workload(passage, object);
    const struct slice *edited = call_webhook(passage, MOMENT_CREATE, NO_TEXT);
    struct surroundings surroundings = surroundings_of(passage, edited);
    passage->pod.validated = arriving_pod(passage->draft.arena, edited, &surroundings);
    return edited;
}

struct admitted_pod admit_numbered_pod(const struct admission *admission,
                                       const struct slice *object, unsigned number,
                                       struct arena *arena)
{
    struct passage passage = begin_passage(admission, object, number, arena);

    create_for_template(&passage, object);
    return passage.pod;
}

struct admitted_pod admit_for_template(const struct admission *admission,
                                       const struct slice *object, struct arena *arena)
{
    struct passage passage = begin_passage(admission, object, 0, arena);
    const struct slice *edited = create_for_template(&passage, object);

    if (!edited)
        return passage.pod;
    if (draft_changed(slice_get(edited, "spec"))) {
        struct surroundings surroundings = surroundings_of(&passage, edited);
        carry_over_spec_defaults(&passage.draft, passage.pod.after, passage.pod.validated,
                                 &surroundings);
    }
    take_back_record(&passage);
    return passage.pod;
}
