#include "engine/merge/merge.h"

#include "engine/expressions/spec_rule.h"
#include "engine/merge/merge_list.h"
#include "engine/merge/variables.h"
#include "pod/containers.h"

static void merge_member(struct merge *merge, struct target target, struct fragment member);

static void merge_collection(struct merge *merge, struct target target, struct fragment wanted)
{
    enum merge_strategy strategy = schema_merge_strategy(target.schema, wanted.written);

    if (strategy != MERGE_BY_MEMBER) {
        merge_list(merge, target, wanted, strategy);
    } else {
        SLICE_EACH(written, wanted.written)
            merge_member(merge, target, fragment_around(wanted, written));
    }
}

static void merge_member(struct merge *merge, struct target target, struct fragment member)
{
    struct text key = member.written->key;

    if (!merge_goes_on(merge))
        return;
    struct target inner = {slice_find(target.object, key), schema_member(target.schema, key),
                           slice_find(target.inherited, key)};
    if (!member.normal && !slice_is_collection(member.written)) {
        merge_absence(merge, target.object, member.written);
    } else if (schema_merge_strategy(inner.schema, member.written) == MERGE_WHOLE ||
               (inner.object && inner.object->type != member.written->type)) {
        merge_whole(merge, target, member);
    } else if (inner.object) {
        merge_collection(merge, inner, member);
    } else {
        /* A parent that stays empty would be a patch at every admission. */
        const struct journal mark = *merge->journal;
        inner.object = draft_put(&merge->journal->draft, target.object, key,
                                 DRAFT_EMPTY(member.written->type));
        merge_collection(merge, inner, member);
        if (!slice_first(inner.object))
            journal_rollback(merge->journal, &mark);
    }
}

static struct merge merge_of(const struct turn *turn, const struct overlay *overlay,
                             enum overlay_part part, const struct slice *target)
{
    return (struct merge){
        .turn = turn,
        .run = turn->run,
        .journal = &turn->run->journal,
        .rule = turn->rule,
        .on_conflict = overlay_keeps(overlay) ? ON_CONFLICT_KEEP : overlay->on_conflict,
        .joiner = overlay_joins(overlay) ? overlay : NULL,
        .earlier = earlier_work_in(turn->run, turn->rule, part, target),
    };
}

/* Gates are there to be lifted, so a pod that once got them, or is past them, lacks nothing. */
static bool is_lifted(const struct turn *turn, struct text key)
{
    struct run *run = turn->run;

    if (run->moment != MOMENT_RECONCILE || !text_is(key, "schedulingGates"))
        return false;
    bool was_scheduled = run->node_name.length && !pod_named_its_node(run->pod);
    /* The first release held a scheduled pod's node against the gates. */
    run->corrections.lifts_skip |= was_scheduled && !turn->recorded;
    return turn->recorded || was_scheduled;
}

const struct note *merge_into_pod(const struct turn *turn)
{
    const struct overlay *overlay = overlay_with_values(turn->run, turn->rule);
    struct merge merge = merge_of(turn, overlay, OVERLAY_POD, turn->run->spec);
    struct target target = {turn->run->spec, pod_spec_schema, NULL};

    SLICE_EACH(written, overlay->pod.written)
        if (name_index(container_lists, written->key) < 0 && !is_lifted(turn, written->key))
            merge_member(&merge, target, fragment_around(overlay->pod, written));
    return merge.conflict;
}

const struct note *merge_into_volume(const struct turn *turn, struct slice *volume)
{
    const struct overlay *overlay = overlay_for(turn->run, turn->rule, OVERLAY_VOLUME, volume);
    struct merge merge = merge_of(turn, overlay, OVERLAY_VOLUME, volume);

    merge.is_into_volume = true;
    if (overlay->volume.written)
        merge_collection(&merge, (struct target){volume, &schemas[SCHEMA_Volume], NULL},
                         overlay->volume);
    return merge.conflict;
}

static bool has_entry_with(const struct slice *list, const char *key, const char *value)
{
    return slice_find_by(list, key, text_of(value));
}

/* An init container's `restartPolicy` says whether it is a sidecar. */
static bool would_change_kind(const struct slice *container, const struct slice *given)
{
    struct text policy = slice_get_string(given, "restartPolicy");

    return policy.data && container_is_init(container) &&
           text_is(policy, "Always") == runs_to_completion(container);
}

/* Whether a member of the rule's `container`, which is `given`, is for this kind of container. */
static bool suits(const struct slice *container, const struct slice *given,
                  const struct slice *member)
{
    const char *const *only_for_lasting =
        NAMES("lifecycle", "livenessProbe", "readinessProbe", "startupProbe");

    if (container_is_debug(container))
        return debug_container_may_have(member->key);
    if (name_index(NAMES("restartPolicy", "restartPolicyRules"), member->key) >= 0 &&
        would_change_kind(container, given))
        return false;
    if (runs_to_completion(container))
        return name_index(only_for_lasting, member->key) < 0 &&
               !(text_is(member->key, "resizePolicy") &&
                 has_entry_with(member, "restartPolicy", "RestartContainer"));
    /* A sidecar restarts anyway. Only a server that can restart them all lets it have rules. */
    return !container_is_init(container) || !text_is(member->key, "restartPolicyRules") ||
           has_entry_with(member, "action", "RestartAllContainers");
}

const struct note *merge_into_container(const struct turn *turn, struct slice *container)
{
    const enum on_conflict on_conflict = as_overlay(turn->rule)->on_conflict;

    if ((on_conflict == ON_CONFLICT_KEEP || on_conflict == ON_CONFLICT_SKIP) &&
        merely_passes_by(turn, container))
        return NULL;
    const struct overlay *overlay =
        overlay_for(turn->run, turn->rule, OVERLAY_CONTAINER, container);
    const struct slice *variables = slice_get(overlay->container.written, "env");
    struct merge merge = merge_of(turn, overlay, OVERLAY_CONTAINER, container);

    SLICE_EACH(written, overlay->container.written) {
        bool inherits = text_is(written->key, "securityContext");
        struct target target = {container, container_schema, inherits ? turn->run->spec : NULL};
        if (suits(container, overlay->container.written, written))
            merge_member(&merge, target, fragment_around(overlay->container, written));
        else if (text_is(written->key, "resizePolicy")) /* for which the first release skipped */
            turn->run->corrections.lifts_skip |=
                text_is(slice_get_string(turn->run->spec, "restartPolicy"), "Never");
    }
    if (journal_superior(merge.journal, merge.rule, container))
        return merge.conflict;
    order_variables(turn, container, variables);
    if (overlay_keeps(overlay))
        note_hidden_sources(turn, container, variables);
    return merge.conflict;
}
