/*
 * Only an unbound pod is patched, guarded by its uid and resourceVersion. Each binding works out
 * afresh all that comes from the node, so one that is retried elsewhere leaves nothing of the first
 * node.
 */
#include "webhook/binding.h"

#include "base/log.h"
#include "cache/tally.h"
#include "json/draft.h"

/* Each lost race with another writer of the pod costs one. */
enum {
    MOST_PATCHES = 5
};

static void read_pod(struct admission *admission);

static struct text binding_field(const struct admission *admission, const char *path)
{
    return slice_string_at(admission->review.object, path);
}

/* After our reply, the server copies the Binding's own labels and annotations over the pod's. */
static void protect_metadata(struct admission *admission)
{
    const struct texts *forced = admission->binding.forced_keys;
    struct draft draft = {.arena = &admission->arena};
    struct slice *labels = slice_at(admission->review.object, "metadata.labels");
    struct slice *annotations = slice_at(admission->review.object, "metadata.annotations");

    VECTOR_EACH(key, &forced[KEY_LABEL])
        draft_remove(&draft, labels, *key);
    VECTOR_EACH(key, &forced[KEY_ANNOTATION])
        draft_remove(&draft, annotations, *key);
    draft_remove(&draft, annotations, text_of(RECORD_ANNOTATION));
}

static void give_up(struct admission *admission, const char *cause)
{
    struct text pod =
        arena_printf(&admission->arena, "%.*s/%.*s", TEXT_ARGS(admission->review.namespace),
                     TEXT_ARGS(binding_field(admission, "metadata.name")));

    log_warn("cannot give a pod its node's labels as it is bound", "pod", pod.data, "error", cause);
    protect_metadata(admission);
    admission_allow(admission, ADMISSION_FAILED, NULL);
}

static void send_to_pod(struct admission *admission, enum kube_verb verb, struct text body,
                        kube_done *done)
{
    struct kube_request request = {
        .verb = verb,
        .resource = RESOURCE_POD,
        .namespace = admission->review.namespace,
        .name = binding_field(admission, "metadata.name"),
        .body = body,
        .lane = KUBE_LANE_URGENT,
        .timeout = seconds_until(admission->lookup.deadline),
    };

    admission->binding.call = kube_send(admission->lookup.client, &request, done, admission);
    admission_suspend(admission);
}

static void on_patched(void *context, const struct kube_reply *reply)
{
    struct admission *admission = context;
    struct binding *binding = &admission->binding;
    struct draft draft = {.arena = &admission->arena};

    binding->call = NULL;
    admission_resume(admission);
    if (reply->status == KUBE_CONFLICT && binding->patches < MOST_PATCHES) {
        read_pod(admission);
    } else if (reply->failure) {
        give_up(admission, reply->failure);
    } else {
        /* It was right until our patch, which must not be what makes the binding fail. */
        struct slice *precondition = slice_at(admission->review.object, "metadata.resourceVersion");
        if (slice_string(precondition).length)
            draft_replace(&draft, precondition,
                          DRAFT_STRING(slice_string_at(reply->body, "metadata.resourceVersion")));
        VECTOR_EACH(name, &binding->changing_policies)
            if (ruleset_find(cache_rules(admission->cache), *name))
                tally_change(name->data, MOMENT_BINDING);
        protect_metadata(admission);
        admission_allow(admission, ADMISSION_PATCHED, NULL);
    }
}

static void remember_outcome(struct binding *binding, const struct outcome *outcome)
{
    struct arena *arena = &binding->arena;

    binding->changing_policies.count = 0;
    VECTOR_EACH(verdict, &outcome->verdicts)
        if (verdict_changes(verdict, MOMENT_BINDING))
            VECTOR_PUSH(arena, &binding->changing_policies, arena_copy(arena, verdict->name));
    for (size_t type = 0; type < COUNT_OF(binding->forced_keys); type++) {
        binding->forced_keys[type].count = 0;
        VECTOR_EACH(key, &outcome->forced_keys[type])
            VECTOR_PUSH(arena, &binding->forced_keys[type], arena_copy(arena, *key));
    }
}

static void patch_pod(struct admission *admission, struct slice *pod)
{
    AUTO(buffer) patch = {0};

    admission->binding.patches++;
    write_metadata_patch(&patch, &admission->arena, pod,
                         slice_string_at(pod, "metadata.resourceVersion"));
    send_to_pod(admission, KUBE_MERGE_PATCH, buffer_text(&patch), on_patched);
}

/* Look-ups are rare here and pods can be large, so the pod is read again and not kept. */
static void on_looked_up(void *context)
{
    admission_resume(context);
    read_pod(context);
}

static void evaluate_pod(void *context)
{
    struct admission *admission = context;
    AUTO(buffer) pod = admission->binding.pod;

    admission->binding.pod = (struct buffer){0};
    admission_resume(admission);
    struct engine engine = cache_engine(admission->cache, lookup_facts(&admission->lookup));
    struct pod_request request = {
        .moment = MOMENT_BINDING,
        .pod = slice_parse(&admission->arena, buffer_text(&pod), NULL),
        .namespace = admission->review.namespace,
        .node_name = binding_field(admission, "target.name"),
        .binding_labels = slice_at(admission->review.object, "metadata.labels"),
    };
    struct outcome outcome = engine_run_pod(&engine, &request, &admission->arena);

    if (outcome.incomplete) {
        lookup_fetch(&admission->lookup, &outcome, on_looked_up, admission);
        admission_suspend(admission);
        return;
    }
    remember_outcome(&admission->binding, &outcome);
    if (!admission->binding.patches && !admission->review.dry_run)
        tally_skips(&outcome);
    if (outcome.changed && !admission->review.dry_run) {
        patch_pod(admission, request.pod);
    } else {
        protect_metadata(admission);
        admission_allow(admission, ADMISSION_UNCHANGED, NULL);
    }
}

static void evaluate_in_turn(struct admission *admission, struct text pod)
{
    buffer_add_text(&admission->binding.pod, pod);
    admission_suspend(admission);
    admission_take_turn(admission, evaluate_pod, pod.length);
}

static bool precondition_holds(const struct admission *admission, const struct slice *pod,
                               const char *path)
{
    struct text required = binding_field(admission, path);

    return !required.length || text_equal(required, slice_string_at(pod, path));
}

/* If not, the server will refuse the binding, and the pod isn't going to that node. */
static bool can_be_bound(const struct admission *admission, const struct slice *pod)
{
    return !slice_string_at(pod, "spec.nodeName").length && !pod_is_finished(pod) &&
           !slice_first(slice_at(pod, "spec.schedulingGates")) &&
           precondition_holds(admission, pod, "metadata.uid") &&
           precondition_holds(admission, pod, "metadata.resourceVersion");
}

static void on_pod_read(void *context, const struct kube_reply *reply)
{
    struct admission *admission = context;

    admission->binding.call = NULL;
    admission_resume(admission);
    if (reply->failure && reply->status != KUBE_NOT_FOUND)
        give_up(admission, reply->failure);
    else if (reply->failure || !reply->body || !can_be_bound(admission, reply->body))
        admission_allow(admission, ADMISSION_UNCHANGED, NULL);
    else
        evaluate_in_turn(admission, reply->body->raw);
}

static void read_pod(struct admission *admission)
{
    send_to_pod(admission, KUBE_GET, NO_TEXT, on_pod_read);
}

static bool any_policy_transfers(const struct ruleset *rules, struct text namespace)
{
    POLICIES_IN(policy, rules, namespace)
        if ((*policy)->needs.bindings)
            return true;
    return false;
}

void binding_admit(struct admission *admission)
{
    struct text target_kind = binding_field(admission, "target.kind");

    if (!binding_field(admission, "metadata.name").length ||
        !binding_field(admission, "target.name").length ||
        (target_kind.length && !text_is(target_kind, "Node")) ||
        !any_policy_transfers(cache_rules(admission->cache), admission->review.namespace)) {
        admission_allow(admission, ADMISSION_UNCHANGED, NULL);
        return;
    }
    read_pod(admission);
}
