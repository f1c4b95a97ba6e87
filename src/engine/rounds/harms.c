#include "engine/rounds/harms.h"

#include "engine/checks/checks.h"
#include "pod/containers.h"

/* In an Audit policy's trial, the enforced rules' edits aren't its to answer for. */
static bool is_answerable(const struct run *run, const struct edit *edit)
{
    return edit_changes(edit) && edit->rule && edit->rule->policy->audit == run->budget.auditing;
}

static struct turn turn_that_made(struct run *run, const struct edit *edit)
{
    return turn_of(run, run_participant(run, edit->rule->policy->name), edit->rule);
}

/* A container that came with the pod's class may have lost it to a later rule. */
static bool lowers_class(const struct run *run, const struct edit *edit, const struct slice *owner,
                         const struct slice *defaults)
{
    const enum qos_class was = run->on_arrival.qos_class;

    return owner == run->spec ||
           (container_qos_class(owner, defaults) < was &&
            (owner != edit->place || container_qos_class(edit->after.written, defaults) < was));
}

/* A rise, as by default requests, is what the policy is for. A tenant that has a part answers. */
static void warn_of_qos_class(struct run *run, size_t first_edit)
{
    const struct slice *defaults = NULL;
    enum qos_class was = run->on_arrival.qos_class, now = was;
    const struct edit *blamed = NULL;

    EDITS_EACH(edit, &run->journal, first_edit) {
        const bool may_answer = is_answerable(run, edit) &&
                                (!blamed || is_above(blamed->rule->policy, edit->rule->policy));
        const struct slice *owner = may_answer ? resources_owner(run, edit) : NULL;
        if (!owner)
            continue;
        if (now == was) {
            defaults = run_limit_defaults(run, NULL);
            pay_for_amounts(run, NULL, 4 * run_containers(run).count);
            now = pod_qos_class(run->spec, defaults, run->engine->kubernetes);
        }
        if (now >= was)
            return;
        blamed = lowers_class(run, edit, owner, defaults) ? edit : blamed;
    }
    if (!blamed)
        return;
    struct turn turn = turn_that_made(run, blamed);
    turn_note(&turn, REASON_QOS_CHANGED, "the pod's QoS class changes from %s to %s",
              qos_class_names[was], qos_class_names[now]);
}

static bool is_always(const struct slice *restart_policy)
{
    return !restart_policy || text_is(slice_string(restart_policy), "Always");
}

/* What the edit does that can keep a pod from finishing, or NULL. */
static const char *prolongation(const struct run *run, const struct edit *edit)
{
    struct location at = journal_locate(&run->journal, edit->place);

    if (slice_is_gone(edit->place) || (at.container && container_is_init(at.container)))
        return NULL;
    if (at.container == edit->place)
        return "the pod isn't done until the added container exits";
    if (at.field == edit->place && text_is(edit->place->key, "restartPolicy") &&
        is_always(edit->place))
        return "restartPolicy Always restarts a container that is done";
    return NULL;
}

static void warn_of_endless_pod(struct run *run, size_t first_edit)
{
    const struct slice *policy = slice_get(run->spec, "restartPolicy");
    /* Of any other pod, a rule that says Always means just that. */
    bool is_jobs = text_is(run->owner_kind, "Job");
    const struct rule *warned = NULL;

    if (!is_jobs && is_always(policy))
        return;
    EDITS_EACH(edit, &run->journal, first_edit) {
        const char *cause = is_answerable(run, edit) ? prolongation(run, edit) : NULL;
        if (!cause || edit->rule == warned)
            continue;
        struct turn turn = turn_that_made(run, edit);
        turn_note(&turn, REASON_MAY_NEVER_END, "%s, so a Job may never end", cause);
        warned = edit->rule;
    }
}

void warn_of_harms(struct run *run, size_t first_edit)
{
    if (run->moment != MOMENT_CREATE)
        return;
    if (run->on_arrival.qos_class != QOS_BEST_EFFORT)
        warn_of_qos_class(run, first_edit);
    warn_of_endless_pod(run, first_edit);
}
