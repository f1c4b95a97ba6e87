#include "controller/reconciler/troubles/refusal.h"

#include "controller/reconciler/troubles/redaction.h"
#include "engine/record/record.h"
#include "pod/arrival.h"

struct text refusal_message(const struct slice *controller)
{
    const struct slice *failure =
        slice_find_by(slice_at(controller, "status.conditions"), "type", text_of("ReplicaFailure"));

    if (!text_is(slice_get_string(failure, "status"), "True") ||
        text_is(slice_get_string(failure, "reason"), "FailedDelete"))
        return NO_TEXT;
    struct text message = slice_get_string(failure, "message");
    return message.length ? message : text_of("its pods can't be created");
}

static void put_string(struct draft *draft, struct slice *object, const char *key,
                       struct text value)
{
    draft_put(draft, object, text_of(key), DRAFT_STRING(value));
}

/* As the controller sends it. */
static struct slice *pod_of_template(enum resource resource, const struct slice *controller,
                                     struct arena *arena)
{
    const struct slice *template = slice_at(controller, "spec.template");
    struct text name = slice_string_at(controller, "metadata.name");
    struct draft draft = {.arena = arena};
    struct slice *pod = slice_copy(arena, template ?: DRAFT_EMPTY(SLICE_OBJECT));
    struct slice *metadata = draft_ensure(&draft, pod, "metadata", SLICE_OBJECT);
    struct slice *owners =
        draft_put(&draft, metadata, text_of("ownerReferences"), DRAFT_EMPTY(SLICE_ARRAY));
    struct slice *owner = draft_append(&draft, owners, DRAFT_EMPTY(SLICE_OBJECT));

    put_string(&draft, metadata, "generateName", arena_printf(arena, "%.*s-", TEXT_ARGS(name)));
    put_string(&draft, owner, "apiVersion", text_of(resources[resource].api_version));
    put_string(&draft, owner, "kind", text_of(resources[resource].kind));
    put_string(&draft, owner, "name", name);
    put_string(&draft, owner, "uid", slice_string_at(controller, "metadata.uid"));
    draft_put(&draft, owner, text_of("controller"), slice_constant(arena, "true"));
    return pod;
}

static bool changes_new_pod(const struct verdict *verdict)
{
    VECTOR_EACH(note, &verdict->notes)
        if (note->reason == REASON_CHANGED)
            return true;
    return false;
}

struct refusal refusal_of(const struct engine *engine, enum resource resource,
                          const struct slice *controller, struct arena *arena)
{
    struct text message = refusal_message(controller);
    struct refusal refusal = {0};

    if (!message.data)
        return refusal;
    struct pod_request request = {
        .moment = MOMENT_CREATE,
        .pod = arriving_pod(arena, pod_of_template(resource, controller, arena),
                            &(struct surroundings){.kubernetes = engine->kubernetes}),
        .namespace = slice_string_at(controller, "metadata.namespace"),
    };
    struct outcome outcome = engine_run_pod(engine, &request, arena);
    /* A ReplicaSet has a copy of its Deployment's, which tells who annotated the template. */
    struct record record = record_read(arena, slice_get(controller, "metadata"));

    VECTOR_EACH(verdict, &outcome.verdicts)
        if (verdict->policy && !verdict->policy->audit && verdict->matched &&
            (changes_new_pod(verdict) || record_has_policy(&record, verdict->name)))
            VECTOR_PUSH(arena, &refusal.policies, verdict->policy);
    refusal.message = redact(message, slice_at(controller, "spec.template"), request.pod, arena);
    return refusal;
}
