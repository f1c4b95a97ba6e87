/* A run on a workload: keeping our annotations on its template, and starting its rollouts. */
#include "engine/evaluate.h"
#include "engine/match/match.h"
#include "engine/metadata/entries.h"
#include "engine/record/revision.h"

static void index_rules(struct run *run, struct hash_index *by_key, bool of_audits)
{
    VECTOR_EACH(participant, &run->participants) {
        const struct verdict *verdict = &(*participant)->verdict;
        if (verdict->policy->audit != of_audits || !(verdict->matched || verdict->undecided))
            continue;
        VECTOR_EACH(rule, &verdict->policy->rules) {
            const struct metadata_rule *annotation = as_template_rule(*rule, run->template_kind);
            void **first = annotation ? hash_index_slot(run->arena, by_key, (*rule)->name) : NULL;
            if (first && !*first)
                *first = (void *)annotation;
        }
    }
}

/* The first rule to want each annotation. Audit rules count too, as Audit reverts nothing. */
static struct hash_index rules_by_key(struct run *run)
{
    struct hash_index by_key = {0};

    match_policies(run);
    index_rules(run, &by_key, false);
    index_rules(run, &by_key, true);
    return by_key;
}

static bool is_invalid_policy(struct run *run, struct text name)
{
    return !run_policy(run, name) && !run_policy_is_deleted(run, name);
}

/*
 * Before admission, the server made the author of this update the annotation's manager, for a
 * change that we take back. Left so, it would make the owner's next server-side apply conflict.
 */
static void disown(struct run *run, struct text key)
{
    const char *path = run->template_kind == WORKLOAD_CRON_JOB
                           ? "fieldsV1.f:spec.f:jobTemplate.f:spec.f:template.f:metadata"
                           : "fieldsV1.f:spec.f:template.f:metadata";
    struct text field = arena_printf(run->arena, "f:%.*s", TEXT_ARGS(key));

    CHARGED_EACH(manager, slice_at(run->object, "metadata.managedFields"), &run->budget, 20)
        if (text_is(slice_get_string(manager, "operation"), "Update"))
            journal_remove(
                &run->journal, NULL,
                slice_member(slice_get(slice_at(manager, path), "f:annotations"), field));
}

static struct text sent_value(const struct run *run, struct text key)
{
    return metadata_value(run->pod, KEY_ANNOTATION, key);
}

static void put_back(struct run *run, const struct key_ownership *old)
{
    if (!text_equal(sent_value(run, old->key), old->value))
        disown(run, old->key);
    run_write_metadata(run, NULL, run->pod, KEY_ANNOTATION, old->key, old->value);
}

/*
 * Puts back the stored template's value where the update has what its author last sent. It is the
 * old value even if the policy now has another, because that would start a rollout.
 */
static void carry_over_annotation(struct run *run, const struct key_ownership *old,
                                  const struct metadata_rule *rule)
{
    const struct record_entry *entry = old->owner ?: old->items.count ? old->items.items[0] : NULL;
    bool overwrites = old->owner && rule && rule->on_conflict == ON_CONFLICT_OVERWRITE;

    if (entry && (rule || is_invalid_policy(run, entry->policy)) &&
        (overwrites || text_equal(sent_value(run, old->key), key_original(old))))
        put_back(run, old);
}

static void carry_over(struct run *run, const struct slice *old_template)
{
    struct key_ownerships stored = key_ownerships_read(&run->record, old_template);
    struct hash_index rules = stored.count ? rules_by_key(run) : (struct hash_index){0};
    struct text restarted =
        slice_get_string(metadata_map(old_template, KEY_ANNOTATION), RESTART_ANNOTATION);

    budget_renew(&run->budget, BUDGET_FOR_METADATA);
    VECTOR_EACH(old, &stored)
        if (old->type == KEY_ANNOTATION)
            carry_over_annotation(run, old, hash_index_get(&rules, old->key));
    if (restarted.data && !slice_get(metadata_map(run->pod, KEY_ANNOTATION), RESTART_ANNOTATION))
        run_write_metadata(run, NULL, run->pod, KEY_ANNOTATION, text_of(RESTART_ANNOTATION),
                           restarted);
}

/* What an update is, before we edit it. */
struct update {
    struct record sent;
    struct text version; /* of the stored workload */
    bool keeps_template;
};

/*
 * A request that was stored while we were away comes back with later updates, and would escape the
 * pacing. The first release's names no version, but never came with another template.
 */
static bool is_written_now(const struct update *update, const struct rollout_marker *sent,
                           const struct rollout_marker *stored)
{
    struct text version = stamp_version(sent->since);

    if (stored && text_equal(stored->since, sent->since))
        return false;
    return version.length ? text_equal(version, update->version) : update->keeps_template;
}

static bool is_valid_request(struct run *run, const struct rollout_marker *sent)
{
    const struct policy *policy = run_policy(run, sent->policy);

    return sent->state == ROLLOUT_REQUESTED && policy && !policy->audit &&
           revision_is_present(sent->revision, policy) &&
           (sent->restart ? policy->reconcile.restart_stale_pods
                          : policy->reconcile.patch_templates);
}

static void start_rolling(struct run *run, struct rollout_marker marker)
{
    marker.state = ROLLOUT_ROLLING;
    record_set_rollout(&run->record, marker);
    if (marker.restart)
        run_write_metadata(run, NULL, run->pod, KEY_ANNOTATION, text_of(RESTART_ANNOTATION),
                           arena_printf(run->arena, "%.*s/%.*s", TEXT_ARGS(marker.policy),
                                        TEXT_ARGS(marker.revision)));
}

/* Takes the end of a rollout, or the new stamp with which the reconciler nudges its controller. */
static void follow(struct run *run, const struct update *update, const struct rollout_marker *sent,
                   struct rollout_marker stored)
{
    if (sent->state == ROLLOUT_DONE && text_equal(stored.since, sent->since))
        stored.state = ROLLOUT_DONE;
    else if (sent->state == ROLLOUT_ROLLING && stamp_version(sent->since).length &&
             is_written_now(update, sent, &stored))
        stored.since = sent->since;
    else
        return;
    record_set_rollout(&run->record, stored);
}

/* After a rename, a rollout that is under way holds its place and its stop for the new name. */
static bool is_inherited(const struct run *run, const struct rollout_marker *marker)
{
    return marker->state == ROLLOUT_ROLLING &&
           revision_has_heir(marker->revision, run->engine->rules, run->namespace);
}

/* Takes the reconciler's steps from the update's record. True if it asks for a rollout. */
static bool accept_markers(struct run *run, const struct update *update)
{
    bool asked = false;

    VECTOR_EACH(marker, &update->sent.rollouts) {
        const struct rollout_marker *stored = record_find_rollout(&run->record, marker->policy);
        if (is_valid_request(run, marker) && is_written_now(update, marker, stored)) {
            start_rolling(run, *marker);
            asked = true;
        } else if (stored && stored->state == ROLLOUT_ROLLING) {
            follow(run, update, marker, *stored);
        }
    }
    VECTOR_EACH(listed, &run->record.rollouts) {
        const struct rollout_marker *marker = record_find_rollout(&run->record, listed->policy);
        if (marker->state == ROLLOUT_REQUESTED ||
            (run_policy_is_deleted(run, marker->policy) && !is_inherited(run, marker)))
            record_drop_rollout(&run->record, listed->policy);
    }
    return asked;
}

static void prepare_update(struct run *run, const struct slice *old_workload)
{
    const struct slice *old_template = workload_template(old_workload, run->template_kind);
    const struct update update = {
        .sent = run->record,
        .version = slice_string_at(old_workload, "metadata.resourceVersion"),
        .keeps_template = slice_equal(run->pod, old_template),
    };

    if (!update.sent.is_later)
        run->record = record_read(run->arena, slice_get(old_workload, "metadata"));
    if (!run_refusal(run))
        carry_over(run, old_template);
    bool asked = !run->record.is_later && accept_markers(run, &update);
    run->template_frozen = !asked && slice_equal(run->pod, old_template);
}

/*
 * The server refuses a change to a Job's template, so ours are carried over whatever has become of
 * their policies, and none is added. What the author has changed is left for the server to judge.
 */
static struct outcome update_job(struct run *run, const struct slice *old_job)
{
    const struct mark start = run_begin(run);

    if (run->record.is_later || run_refusal(run))
        return run->outcome;
    run->record = record_read(run->arena, slice_get(old_job, "metadata"));
    struct key_ownerships stored =
        key_ownerships_read(&run->record, workload_template(old_job, WORKLOAD_JOB));
    budget_renew(&run->budget, BUDGET_FOR_METADATA);
    VECTOR_EACH(old, &stored)
        if (old->type == KEY_ANNOTATION && (old->owner || old->items.count) &&
            text_equal(sent_value(run, old->key), key_original(old)))
            put_back(run, old);
    if (run_overflow(run, &start))
        journal_rollback(&run->journal, &start.journal);
    else
        run_write_record(run);
    run->outcome.changed = draft_changed(run->object);
    return run->outcome;
}

static bool is_given_now(struct run *run, const struct record_entry *entry)
{
    const struct policy *policy = run_policy(run, entry->policy);

    if (!policy || (entry->type != ENTRY_ANNOTATION && entry->type != ENTRY_ITEM))
        return false;
    VECTOR_EACH(rule, &policy->rules) {
        const struct metadata_rule *annotation = as_template_rule(*rule, run->template_kind);
        if (annotation && text_equal((*rule)->name, entry->key))
            return annotation->value_expression || text_equal(annotation->value, entry->value);
    }
    return false;
}

/*
 * A new workload has a record if it is admitted a second time, or restored from a backup. Updates
 * carry over what the record names, so it keeps only what a policy gives right now.
 */
static void prepare_creation(struct run *run)
{
    VECTOR_EACH(entry, &run->record.entries)
        if (!is_given_now(run, entry))
            record_drop(&run->record, entry);
    VECTOR_EACH(marker, &run->record.rollouts)
        record_drop_rollout(&run->record, marker->policy);
    record_list_again(&run->record);
}

struct outcome engine_run_workload(const struct engine *engine,
                                   const struct workload_request *request, struct arena *arena)
{
    struct slice *workload = request->workload, *metadata = slice_get(workload, "metadata");
    struct slice *template = workload_template(workload, request->kind);
    struct text name = slice_get_string(metadata, "name");
    struct run run = {
        .engine = engine,
        .arena = arena,
        .moment = MOMENT_TEMPLATE,
        .tenant = ruleset_tenant(engine->rules, request->namespace),
        .object = workload,
        .pod = template,
        .spec = slice_get(template, "spec"),
        .namespace = request->namespace,
        /* What the generateName of every one of its pods starts with. */
        .name = name.length ? arena_printf(arena, "%.*s-", TEXT_ARGS(name))
                            : slice_get_string(metadata, "generateName"),
        .owner_kind = text_of(workload_pods_controller(request->kind)),
        .template_kind = request->kind,
        .template_frozen = request->operation == WORKLOAD_INSPECT,
    };

    if (!slice_is(run.spec, SLICE_OBJECT))
        return run.outcome;
    if (request->kind == WORKLOAD_JOB && request->operation != WORKLOAD_CREATE)
        return request->operation == WORKLOAD_UPDATE ? update_job(&run, request->old_workload)
                                                     : run.outcome;
    if (controller_of(workload))
        return run.outcome;
    const struct mark start = run_begin(&run);
    if (request->operation == WORKLOAD_CREATE)
        prepare_creation(&run);
    if (request->operation == WORKLOAD_UPDATE)
        prepare_update(&run, request->old_workload);
    match_policies(&run);
    struct outcome outcome = evaluate(&run, &start);
    if (request->operation == WORKLOAD_INSPECT) {
        journal_rollback(&run.journal, &start.journal);
        outcome.changed = false;
    }
    return outcome;
}
