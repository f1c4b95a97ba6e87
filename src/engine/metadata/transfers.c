#include "engine/metadata/transfers.h"

#include "engine/match.h"
#include "engine/metadata/label_guard.h"
#include "policy/compile.h"
#include "policy/transfer.h"

static const struct label_transfer *transfer_of(const struct turn *turn)
{
    return (const struct label_transfer *)turn->rule;
}

static bool covers(const struct label_transfer *transfer, enum key_type type, struct text key)
{
    return transfer->target_type == type &&
           (transfer->is_prefix ? text_starts_with(key, transfer->source_key)
                                : text_equal(key, transfer->target_key));
}

/* A transfer that can't see its source goes on wanting what it gave. True if it gave anything. */
static bool want_as_recorded(const struct turn *turn)
{
    struct run *run = turn->run;
    bool gave = false;

    if (!budget_spend(&run->budget, run->ownerships.count))
        return false;
    VECTOR_EACH(held, &run->ownerships) {
        if (!held->owner || !covers(transfer_of(turn), held->type, held->key) ||
            !text_equal(held->owner->policy, turn->rule->policy->name))
            continue;
        turn_want(turn, held->type, held->key, held->owner->value, ON_CONFLICT_KEEP);
        gave = true;
    }
    return gave;
}

static void want_source_labels(const struct turn *turn, const struct slice *labels)
{
    const struct label_transfer *transfer = transfer_of(turn);
    enum key_type type = transfer->target_type;
    size_t before = turn->participant->wants.count;
    struct text value = slice_string(slice_find(labels, transfer->source_key));

    if (!transfer->is_prefix && value.data)
        turn_want(turn, type, transfer->target_key, value, transfer->on_conflict);
    /* The compiler can't vet the keys that a prefix will turn out to cover. */
    CHARGED_EACH(label, transfer->is_prefix ? labels : NULL, &turn->run->budget, 2)
        if (label->type == SLICE_STRING && covers(transfer, type, label->key) &&
            !key_reservation(type, label->key))
            turn_want(turn, type, label->key, label->string, transfer->on_conflict);
    if (turn->participant->wants.count == before)
        turn_note(turn, REASON_NO_MATCH, "the %s has no label %.*s%s",
                  transfer->source == SOURCE_NODE ? "node" : "namespace",
                  TEXT_ARGS(transfer->source_key), transfer->is_prefix ? "*" : "");
}

static void want(const struct turn *turn)
{
    const struct label_transfer *transfer = transfer_of(turn);
    struct run *run = turn->run;
    struct fact_query query = {FACT_NAMESPACE, .name = run->namespace};

    if (run->moment == MOMENT_TEMPLATE)
        return;
    if (transfer->source == SOURCE_NODE)
        query = (struct fact_query){FACT_NODE, .name = run->node_name.length
                                                           ? run->node_name
                                                           : turn->participant->node_name};
    if (!query.name.length) {
        /* A binding patches the pod just before the pod is bound. */
        if (run->moment == MOMENT_RECONCILE && want_as_recorded(turn))
            run->outcome.awaits_binding |= !turn->rule->policy->audit;
        turn_note(turn, REASON_NO_MATCH, "the pod has no node yet");
        return;
    }
    struct fact source = run_fact(run, query);
    const struct slice *labels = metadata_map(source.object, KEY_LABEL);
    if (source.state != FACT_FOUND) {
        /* At a binding, what the pod has may come from another node. */
        if (run->moment != MOMENT_BINDING || transfer->source != SOURCE_NODE)
            want_as_recorded(turn);
        turn_note(turn, REASON_LOOKUP_FAILED, "%s", fact_problem(run->arena, &source).data);
    } else if (rule_selector_holds(turn, "sourceSelector", &transfer->source_selector, labels)) {
        want_source_labels(turn, labels);
    }
}

static void add_needs(const struct rule *rule, struct needs *needs)
{
    const struct label_transfer *transfer = (const struct label_transfer *)rule;

    needs->facts |= 1U << (transfer->source == SOURCE_NODE ? FACT_NODE : FACT_NAMESPACE);
    needs->bindings |= transfer->source == SOURCE_NODE;
    if (transfer->target_type == KEY_LABEL)
        add_label_guard_needs(needs);
}

const struct rule_kind label_transfer_kind = {
    .list = "labelTransfers",
    .identity = "name",
    .identity_fault = dns_label_fault,
    .size = sizeof(struct label_transfer),
    .compile = compile_label_transfer,
    .add_needs = add_needs,
    .want = want,
};

bool node_transfer_covers(struct run *run, const struct policy *policy, enum key_type type,
                          struct text key)
{
    if (!policy->needs.bindings)
        return false;
    budget_spend(&run->budget, policy->rules.count);
    VECTOR_EACH(rule, &policy->rules) {
        const struct label_transfer *transfer = (const struct label_transfer *)*rule;
        if ((*rule)->kind == &label_transfer_kind && transfer->source == SOURCE_NODE &&
            covers(transfer, type, key))
            return true;
    }
    return false;
}

bool rule_mirrors(const struct rule *rule, struct text key)
{
    const struct label_transfer *transfer = (const struct label_transfer *)rule;

    return rule->kind == &label_transfer_kind && transfer->source == SOURCE_NODE &&
           covers(transfer, KEY_LABEL, key) &&
           text_equal(transfer->source_key, transfer->target_key);
}

bool policy_mirrors(struct run *run, const struct policy *policy, struct text key)
{
    budget_spend(&run->budget, policy->rules.count);
    VECTOR_EACH(rule, &policy->rules)
        if (rule_mirrors(*rule, key))
            return true;
    return false;
}

bool policy_mirrors_this_node(struct run *run, const struct policy *policy, struct text key)
{
    /* The rule's own turn has explained its selector already. */
    struct notes unread = {0};

    if (!(policy->needs.facts & 1U << FACT_NODE) ||
        !budget_spend(&run->budget, policy->rules.count))
        return false;
    VECTOR_EACH(rule, &policy->rules) {
        if (!rule_mirrors(*rule, key))
            continue;
        struct turn turn = {run, run_participant(run, policy->name), *rule, .notes = &unread};
        struct fact node = run_fact(run, (struct fact_query){FACT_NODE, .name = run->node_name});
        if (node.state == FACT_FOUND &&
            rule_selector_holds(&turn, "sourceSelector", &transfer_of(&turn)->source_selector,
                                metadata_map(node.object, KEY_LABEL)))
            return !budget_is_spent(&run->budget);
    }
    return false;
}
