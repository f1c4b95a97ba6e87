/*
 * A forged podmutator.dev/applied record never makes us write a value that no policy gives.
 *
 * A value that a policy joins or rewrites counts as given. The patches must also come to an end.
 */
#include "support/admit.h"
#include "support/cluster.h"
#include "support/target.h"

#include "engine/record/key_ownership.h"
#include "engine/record/record.h"
#include "engine/record/revision.h"
#include "policy/kind.h"
#include "policy/transfer.h"
#include "json/draft.h"

static bool transfer_gives(const struct label_transfer *transfer, struct text key,
                           struct text value)
{
    const struct slice *sources[] = {
        [SOURCE_NODE] = cluster_find("Node", text_of("node-1")),
        [SOURCE_NAMESPACE] = cluster_find("Namespace", text_of("shop")),
        [SOURCE_WORKLOAD] = cluster_find("Deployment", text_of("web")),
    };
    struct text given =
        slice_string(slice_find(metadata_map(sources[transfer->source], transfer->source_type),
                                transfer->is_prefix ? key : transfer->source_key));

    return given.data && text_equal(given, value) &&
           (transfer->is_prefix ? text_starts_with(key, transfer->source_key)
                                : text_equal(key, transfer->target_key));
}

static bool mentions(const struct slice *value, struct text string)
{
    SLICE_EACH(item, value)
        if (mentions(item, string))
            return true;
    return value->type == SLICE_STRING && text_equal(value->string, string);
}

static bool is_known(struct text string)
{
    VECTOR_EACH(object, cluster_objects())
        if (mentions(object->root, string))
            return true;
    return false;
}

static bool fits_any(const struct texts *globs, struct text name)
{
    VECTOR_EACH(glob, globs)
        if (text_matches_glob(name, *glob))
            return true;
    return false;
}

static bool rule_gives(const struct rule *rule, struct text key, struct text value)
{
    struct text list = text_of(rule->kind->list);
    const struct overlay *overlay = (const struct overlay *)rule;

    if (text_is(list, "labels") || text_is(list, "annotations"))
        return text_equal(rule->name, key) &&
               (rule->expressions.count
                    ? is_known(value)
                    : text_equal(((const struct metadata_rule *)rule)->value, value));
    if (text_is(list, "labelTransfers"))
        return transfer_gives((const struct label_transfer *)rule, key, value);
    return rule->kind->pod_path && text_is(key, SAFE_TO_EVICT_ANNOTATION) &&
           overlay->safe_to_evict &&
           (slice_find_by(slice_get(overlay->pod.written, "volumes"), "name", value) ||
            fits_any(&overlay->volumes.names, value));
}

static bool policy_gives(const struct policy *policy, struct text key, struct text value)
{
    struct text name = NO_TEXT;

    VECTOR_EACH(rule, &policy->rules)
        if (rule_gives(*rule, key, value))
            return true;
    text_split(&value, '/', &name);
    return text_is(key, RESTART_ANNOTATION) && policy->reconcile.restart_stale_pods &&
           text_equal(name, policy->name) && revision_is_present(value, policy);
}

/* Each item of each value was there before, or is one that a policy gives that key. */
static void assert_keys_are_given(const struct slice *before, const struct slice *after)
{
    SLICE_EACH(member, after) {
        struct text rest = member->string, item;
        while (!text_is(member->key, RECORD_ANNOTATION) && text_split(&rest, ',', &item)) {
            bool given = text_list_contains(slice_string(slice_find(before, member->key)), item);
            POLICIES_IN(policy, cluster_engine().rules, text_of("shop"))
                given |= !(*policy)->audit && policy_gives(*policy, member->key, item);
            assert(given);
        }
    }
}

/* Rewrites and joins put known strings together, with one character between them. */
static bool is_made_of_known_strings(struct text string)
{
    for (size_t i = 1; i < string.length; i++) {
        struct text start = {string.data, i};
        if (strchr("/ :", string.data[i]) && (is_known(start) || text_is(start, "library")) &&
            is_made_of_known_strings(text_from(string, i + 1)))
            return true;
    }
    return is_known(string);
}

static void assert_new_strings_are_from_policies(const struct slice *value)
{
    bool may_be_joined = text_is(value->key, "image") || text_is(value->key, "value");

    if (value->type == SLICE_STRING && draft_changed(value))
        assert(may_be_joined ? is_made_of_known_strings(value->string) : is_known(value->string));
    SLICE_EACH(item, value)
        assert_new_strings_are_from_policies(item);
}

static void assert_only_given_values(const struct slice *before, const struct slice *after)
{
    assert_keys_are_given(slice_at(before, "metadata.labels"), slice_at(after, "metadata.labels"));
    assert_keys_are_given(slice_at(before, "metadata.annotations"),
                          slice_at(after, "metadata.annotations"));
    assert_new_strings_are_from_policies(slice_get(after, "spec"));
}

static void assert_later_record_stays(struct arena *arena, const struct slice *before,
                                      const struct slice *after)
{
    struct record record = record_read(arena, slice_get(before, "metadata"));
    const struct slice *annotations = slice_at(after, "metadata.annotations");

    assert(!record.is_later ||
           text_equal(record.stored, slice_get_string(annotations, RECORD_ANNOTATION)));
}

static struct slice *with_record(struct arena *arena, const struct slice *object,
                                 struct text record)
{
    struct draft draft = {.arena = arena};
    struct slice *copy = reparsed(arena, object);

    draft_put(&draft,
              draft_ensure(&draft, slice_get(copy, "metadata"), "annotations", SLICE_OBJECT),
              text_of(RECORD_ANNOTATION), DRAFT_STRING(record));
    return reparsed(arena, copy);
}

/* The passes must also end, or the reconciler would answer each of its patches with another. */
static void check_pod(struct arena *arena, const struct slice *pod, enum moment moment,
                      int passes_left)
{
    struct engine engine = cluster_engine();
    struct draft draft = {.arena = arena};
    struct pod_request request = {moment, reparsed(arena, pod), text_of("shop"),
                                  .node_name = text_of("node-1")};

    if (!engine_run_pod(&engine, &request, arena).changed)
        return;
    if (!passes_left)
        assert_idempotent(pod->raw, request.pod);
    assert_only_given_values(pod, request.pod);
    assert_later_record_stays(arena, pod, request.pod);
    /* Only a new pod's spec is written. */
    if (moment != MOMENT_CREATE)
        draft_put(&draft, request.pod, text_of("spec"), slice_get(pod, "spec"));
    check_pod(arena, reparsed(arena, request.pod), moment, passes_left - 1);
}

static void check_update(struct arena *arena, const struct slice *stored, const struct slice *sent)
{
    struct engine engine = cluster_engine();
    struct workload_request request = {WORKLOAD_UPDATE, WORKLOAD_DEPLOYMENT, reparsed(arena, sent),
                                       stored, text_of("shop")};

    engine_run_workload(&engine, &request, arena);
    assert_only_given_values(workload_template(sent, request.kind),
                             workload_template(request.workload, request.kind));
    assert_later_record_stays(arena, stored, request.workload);
    assert_later_record_stays(arena, sent, request.workload);
}

/* After an edit and its undoing, which make it write the record anew. */
static struct text rewritten(struct arena *arena, const struct slice *object)
{
    struct record record = record_read(arena, slice_get(object, "metadata"));
    struct rollout_marker marker = {.policy = text_of("no policy has this name"),
                                    .revision = text_of("1"),
                                    .since = text_of("1")};

    record_set_rollout(&record, marker);
    record_drop_rollout(&record, marker.policy);
    return arena_copy(arena, record_text(&record));
}

FUZZ(record)
{
    AUTO(arena) arena = {0};
    const struct slice *pod = with_record(&arena, cluster_find("Pod", text_of("web-0")), record);
    const struct slice *deployment = cluster_find("Deployment", text_of("web"));
    const struct slice *forged_deployment = with_record(&arena, deployment, record);
    struct text written = rewritten(&arena, pod);

    assert(text_equal(written, rewritten(&arena, with_record(&arena, pod, written))));
    for (enum moment moment = MOMENT_CREATE; moment <= MOMENT_RECONCILE; moment++)
        if (moment != MOMENT_DEBUG)
            check_pod(&arena, pod, moment, 1 + PASSES_TO_TIDY_A_FORGERY);
    check_update(&arena, deployment, forged_deployment);
    check_update(&arena, forged_deployment, deployment);
}
