#include "cli/preview/admission.h"

#include "cli/preview/new_pod.h"
#include "pod/defaults.h"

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

static void repeat_edits(struct draft *draft, struct slice *target, const struct slice *edited);

static void repeat_member_edits(struct draft *draft, struct slice *target,
                                const struct slice *edited)
{
    for (const struct slice *member = edited->first; member; member = member->next) {
        struct slice *own = slice_find(target, member->key);
        if (member->state == SLICE_REMOVED)
            draft_remove(draft, target, member->key);
        else if (member->state == SLICE_ADDED || member->state == SLICE_REPLACED)
            draft_put(draft, target, member->key, member);
        else if (member->state == SLICE_EDITED_INSIDE && slice_is(own, member->type))
            repeat_edits(draft, own, member);
        else if (member->state == SLICE_EDITED_INSIDE)
            repeat_edits(draft, draft_put(draft, target, member->key, DRAFT_EMPTY(member->type)),
                         member);
    }
}

/* Past the end of the target's own elements are those that the server added. */
static void repeat_element_edits(struct draft *draft, struct slice *target,
                                 const struct slice *edited)
{
    struct slice *own = slice_first(target);

    for (const struct slice *element = edited->first; element; element = element->next) {
        bool is_new = element->state == SLICE_ADDED || element->state == SLICE_VACANT;
        if (is_new || !own) {
            if (draft_changed(element) && !slice_is_gone(element))
                draft_insert(draft, target, own, element);
            continue;
        }
        if (element->state == SLICE_REMOVED)
            draft_remove_item(draft, own);
        else if (element->state == SLICE_REPLACED)
            draft_replace(draft, own, element);
        else if (element->state == SLICE_EDITED_INSIDE)
            repeat_edits(draft, own, element);
        own = slice_skip_removed(own->next);
    }
}

/* Makes the edits of `edited` in `target`: the same value, without the server's defaults. */
static void repeat_edits(struct draft *draft, struct slice *target, const struct slice *edited)
{
    if (edited->type == SLICE_OBJECT)
        repeat_member_edits(draft, target, edited);
    else
        repeat_element_edits(draft, target, edited);
}

static void keep_step(struct passage *passage, enum moment moment, struct outcome outcome)
{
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
        .workload = slice_copy(passage->draft.arena, object),
        .namespace = passage->namespace,
    };

    if (!request.kind)
        return;
    keep_step(passage, MOMENT_TEMPLATE,
              engine_run_workload(&passage->admission->engine, &request, passage->draft.arena));
    inherit_annotations(passage, workload_template(request.workload, request.kind));
}

static void admit_pod(struct passage *passage, enum moment moment, struct text node)
{
    struct pod_request request = {
        .moment = moment,
        .pod = defaulted_pod(passage->draft.arena, passage->pod.after),
        .namespace = passage->namespace,
        .node_name = node,
    };

    keep_step(passage, moment,
              engine_run_pod(&passage->admission->engine, &request, passage->draft.arena));
    repeat_edits(&passage->draft, passage->pod.after, request.pod);
}

struct admitted_pod admit(const struct admission *admission, const struct slice *object,
                          struct arena *arena)
{
    struct passage passage = {.admission = admission,
                              .draft.arena = arena,
                              .namespace = manifest_namespace(object, admission->settings)};

    passage.pod.before = manifest_resource(object) == RESOURCE_POD
                             ? object
                             : workload_pod(arena, object, passage.namespace, admission->inventory);
    passage.pod.after = slice_copy(arena, passage.pod.before);
    if (!cache_options_cover(&admission->settings->operator, passage.namespace))
        return passage.pod;
    admit_workload(&passage, object);
    admit_pod(&passage, MOMENT_CREATE, NO_TEXT);
    if (admission->settings->node && !slice_string_at(passage.pod.after, "spec.nodeName").length)
        admit_pod(&passage, MOMENT_BINDING, text_of(admission->settings->node));
    return passage.pod;
}
