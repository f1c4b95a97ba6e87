#include "engine/metadata/premises.h"

#include "engine/expressions/evaluation.h"

/* Only its heir can keep what a renamed policy took from a request. */
static bool is_to_keep(const struct turn *turn, const struct record_entry *entry)
{
    return entry && (text_equal(entry->policy, turn->rule->policy->name) ||
                     (has_input(turn->rule->inputs, INPUT_REQUEST) &&
                      !run_policy(turn->run, entry->policy)));
}

static bool want_entry(const struct turn *turn, const struct key_ownership *held,
                       const struct record_entry *entry, enum on_conflict on_conflict)
{
    if (!is_to_keep(turn, entry))
        return false;
    turn_want(turn, held->type, held->key, entry->value, on_conflict);
    return true;
}

/* True if it gave anything. */
static bool want_as_recorded(const struct turn *turn)
{
    const struct rule *rule = turn->rule;
    struct run *run = turn->run;
    bool gave = false;

    if (!budget_spend(&run->budget, run->ownerships.count))
        return false;
    VECTOR_EACH(held, &run->ownerships) {
        if (!rule->kind->covers(rule, held->type, held->key))
            continue;
        gave |= want_entry(turn, held, held->owner, ON_CONFLICT_KEEP);
        VECTOR_EACH(item, &held->items)
            gave |= rule->appends && want_entry(turn, held, *item, ON_CONFLICT_APPEND);
    }
    return gave;
}

void turn_note_doubt(const struct turn *turn)
{
    if (!is_tenants(turn->rule->policy) && !turn->rule->policy->audit)
        VECTOR_PUSH(turn->run->arena, &turn->run->in_doubt, turn->rule);
}

void want_despite(const struct turn *turn, const struct note *failure)
{
    bool is_binding = turn->run->moment == MOMENT_BINDING;
    /* At a binding, what the pod has may come from another node. */
    bool gave = !(is_binding && turn->rule->reads_node) && want_as_recorded(turn);

    turn_note_doubt(turn);
    if (is_unanswerable(failure))
        turn_note(turn, gave ? REASON_COMPUTED : REASON_NO_MATCH, "%s", failure->detail.data);
    /* The pod's creation has reported the others. */
    else if (!is_binding || turn->rule->reads_node || failure->reason == REASON_LOOKUP_FAILED)
        turn_report(turn, failure);
}

const struct rule *doubtful_rule_for(struct run *run, enum key_type type, struct text key)
{
    budget_spend(&run->budget, run->in_doubt.count);
    VECTOR_EACH(rule, &run->in_doubt)
        if ((*rule)->kind->covers(*rule, type, key))
            return *rule;
    return NULL;
}

struct text turn_node_name(const struct turn *turn)
{
    return turn->run->node_name.length ? turn->run->node_name : turn->participant->node_name;
}

static bool has_its_node(const struct turn *turn)
{
    struct run *run = turn->run;

    if (!turn->rule->reads_node || turn_node_name(turn).length)
        return true;
    /* A binding patches the pod just before the pod is bound. */
    if (run->moment == MOMENT_RECONCILE && want_as_recorded(turn))
        run->outcome.awaits_binding |= !turn->rule->policy->audit;
    turn_note(turn, REASON_NO_MATCH, "the pod has no node yet");
    return false;
}

static bool condition_holds(const struct turn *turn)
{
    struct computed answer =
        test_rules_condition(turn->run, turn->rule, turn->rule->when,
                             (struct subject){.node_name = turn_node_name(turn)});

    if (answer.failure)
        want_despite(turn, answer.failure);
    else if (!answer.holds)
        explain_condition(turn, NULL);
    return answer.holds;
}

bool premises_hold(const struct turn *turn)
{
    const struct expression *when = turn->rule->when;

    if (when && has_input(when->inputs, INPUT_NODE))
        return has_its_node(turn) && condition_holds(turn);
    return (!when || condition_holds(turn)) && has_its_node(turn);
}

bool binding_rule_covers(struct run *run, const struct policy *policy, enum key_type type,
                         struct text key)
{
    if (!policy->needs.bindings)
        return false;
    budget_spend(&run->budget, policy->rules.count);
    VECTOR_EACH(rule, &policy->rules)
        if ((*rule)->reads_node && (*rule)->kind->covers(*rule, type, key))
            return true;
    return false;
}
