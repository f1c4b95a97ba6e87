#include "cli/preview/admission.h"

#include "cli/preview/carry_over.h"
#include "cli/preview/new_pod.h"
#include "engine/spec/narrowing.h"

struct passage {
    const struct admission *admission;
    struct draft draft;
    struct text namespace;
    struct admitted_pod pod;
};

struct text manifest_namespace(const struct slice *object, const struct settings *settings)
{
    struct text own = slice_string_at(object, "metadata.namespace");

    return own.length ? own : text_of(settings->namespace ? settings->namespace : "default");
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
        .node = text_of(passage->admission->settings->node),
    };
}

static void admit_pod(struct passage *passage, enum moment moment, struct text node)
{
    struct slice *manifest = passage->pod.after;
    struct surroundings surroundings = surroundings_of(passage, manifest);
    struct pod_request request = {
        .moment = moment,
        .pod = arriving_pod(passage->draft.arena, manifest, &surroundings),
        .namespace = passage->namespace,
        .node_name = node,
    };

    keep_step(passage, moment,
              engine_run_pod(&passage->admission->engine, &request, passage->draft.arena));
    carry_over_edits(&passage->draft, manifest, request.pod, &surroundings);
    if (moment == MOMENT_CREATE)
        passage->pod.validated = request.pod;
    if (moment != MOMENT_CREATE || !draft_changed(request.pod))
        return;
    surroundings = surroundings_of(passage, request.pod);
    carry_over_defaults(&passage->draft, manifest, request.pod, &surroundings);
}

static struct passage begin_passage(const struct admission *admission, const struct slice *object,
                                    struct arena *arena)
{
    struct passage passage = {.admission = admission,
                              .draft.arena = arena,
                              .namespace = manifest_namespace(object, admission->settings)};

    passage.pod.before = manifest_resource(object) == RESOURCE_POD
                             ? object
                             : workload_pod(arena, object, passage.namespace, admission->inventory);
    passage.pod.after = slice_copy(arena, passage.pod.before);
    passage.pod.validated = passage.pod.before;
    return passage;
}

struct outcome admit_next_pod(const struct admission *admission, const struct slice *workload,
                              struct arena *arena)
{
    struct passage passage = begin_passage(admission, workload, arena);

    admit_pod(&passage, MOMENT_CREATE, NO_TEXT);
    return passage.pod.steps.items[0].outcome;
}

struct admitted_pod admit(const struct admission *admission, const struct slice *object,
                          struct arena *arena)
{
    struct passage passage = begin_passage(admission, object, arena);

    if (!cache_options_cover(&admission->settings->operator, passage.namespace))
        return passage.pod;
    admit_workload(&passage, object);
    admit_pod(&passage, MOMENT_CREATE, NO_TEXT);
    if (admission->settings->node && !slice_string_at(passage.pod.after, "spec.nodeName").length)
        admit_pod(&passage, MOMENT_BINDING, text_of(admission->settings->node));
    return passage.pod;
}
