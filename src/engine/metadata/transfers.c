#include "engine/metadata/transfers.h"

#include "engine/expressions/spec_rule.h"
#include "engine/match/match.h"
#include "engine/metadata/label_guard.h"
#include "engine/metadata/premises.h"
#include "engine/run_workload.h"
#include "policy/compile/compile.h"
#include "policy/transfer.h"

static const struct label_transfer *transfer_of(const struct turn *turn)
{
    return (const struct label_transfer *)turn->rule;
}

static bool covers(const struct rule *rule, enum key_type type, struct text key)
{
    const struct label_transfer *transfer = (const struct label_transfer *)rule;

    return transfer->target_type == type &&
           (transfer->is_prefix ? text_starts_with(key, transfer->source_key)
                                : text_equal(key, transfer->target_key));
}

static struct text target_key_of(const struct label_transfer *transfer, const struct slice *member)
{
    return transfer->is_prefix ? member->key : transfer->target_key;
}

/* The compiler can't vet the keys that a prefix will turn out to cover. */
static bool is_copied_by_prefix(const struct label_transfer *transfer, struct text key)
{
    return text_starts_with(key, transfer->source_key) &&
           !key_reservation(transfer->target_type, key) &&
           !(transfer->source_type == KEY_ANNOTATION && annotation_is_never_copied(key));
}

static struct slices members_to_copy(const struct turn *turn, const struct slice *map)
{
    const struct label_transfer *transfer = transfer_of(turn);
    struct slice *named = transfer->is_prefix ? NULL : slice_find(map, transfer->source_key);
    struct slices members = {0};

    if (slice_is(named, SLICE_STRING))
        VECTOR_PUSH(turn->run->arena, &members, named);
    CHARGED_EACH(member, transfer->is_prefix ? map : NULL, &turn->run->budget, 2)
        if (member->type == SLICE_STRING && is_copied_by_prefix(transfer, member->key))
            VECTOR_PUSH(turn->run->arena, &members, member);
    return members;
}

/* It quotes no value: whoever creates the pod may not be allowed to read the source. */
static bool can_be_copied(const struct turn *turn, const struct slice *member)
{
    const struct label_transfer *transfer = transfer_of(turn);

    if (transfer->source_type == KEY_LABEL || transfer->target_type == KEY_ANNOTATION)
        return true;
    const char *of_key = label_key_fault(target_key_of(transfer, member));
    const char *fault = of_key ?: label_value_fault(member->string);
    /* The pod's creation has reported what doesn't come from the node. */
    if (fault && (turn->run->moment != MOMENT_BINDING || transfer->source == SOURCE_NODE))
        turn_note(turn, REASON_INVALID_VALUE,
                  "the %s's annotation %.*s can't be a label, whose %s %s",
                  transfer_source_noun(transfer->source), NAME_ARGS(member->key),
                  of_key ? "key" : "value", fault);
    return !fault;
}

static const struct key_ownership *ownership_of(const struct run *run, enum key_type type,
                                                struct text key)
{
    VECTOR_EACH(held, &run->ownerships)
        if (held->type == type && text_equal(held->key, key))
            return held;
    return NULL;
}

/* Of a bare pod's own value that we overwrote there is only the record, which may be forged. */
static bool is_hearsay(const struct turn *turn, const struct slice *member)
{
    const struct label_transfer *transfer = transfer_of(turn);
    const struct text target = target_key_of(transfer, member);
    struct run *run = turn->run;

    if (transfer->source != SOURCE_WORKLOAD || !run_is_on_bare_pod(run) ||
        !budget_spend(&run->budget, run->ownerships.count))
        return false;
    const struct key_ownership *source = ownership_of(run, transfer->source_type, member->key);
    const struct key_ownership *held = ownership_of(run, transfer->target_type, target);
    /* Items that we have appended to the copy are no part of it. */
    struct text copy = held ? held->base : metadata_value(run->pod, transfer->target_type, target);
    return source && source->owner && !(copy.data && text_equal(copy, member->string));
}

static void want_members(const struct turn *turn, const struct slice *map)
{
    const struct label_transfer *transfer = transfer_of(turn);
    struct slices members = members_to_copy(turn, map);

    if (!members.count)
        turn_note(turn, REASON_NO_MATCH, "the %s has no %s %.*s%s",
                  transfer_source_noun(transfer->source),
                  transfer->source_type == KEY_LABEL ? "label" : "annotation",
                  TEXT_ARGS(transfer->source_key), transfer->is_prefix ? "*" : "");
    VECTOR_EACH(member, &members)
        if (!can_be_copied(turn, *member))
            return;
    VECTOR_EACH(member, &members)
        if (is_hearsay(turn, *member))
            turn_note_doubt(turn);
        else
            turn_want(turn, transfer->target_type, target_key_of(transfer, *member),
                      (*member)->string, transfer->on_conflict);
}

static struct source_metadata read_source(const struct turn *turn)
{
    struct run *run = turn->run;

    if (transfer_of(turn)->source == SOURCE_WORKLOAD)
        return run_workload_metadata(run);
    if (transfer_of(turn)->source == SOURCE_NAMESPACE)
        return metadata_of_fact(run, run_namespace(run));
    return metadata_of_fact(
        run, run_fact(run, (struct fact_query){FACT_NODE, .name = turn_node_name(turn)}));
}

static void want(const struct turn *turn)
{
    const struct label_transfer *transfer = transfer_of(turn);
    struct run *run = turn->run;

    if (run->moment == MOMENT_TEMPLATE || !premises_hold(turn))
        return;
    const struct source_metadata source = read_source(turn);
    if (source.problem.data) {
        want_despite(turn, run_conflict(run, REASON_LOOKUP_FAILED, "%s", source.problem.data));
    } else if (rule_selector_holds(turn, "sourceSelector", &transfer->source_selector,
                                   source.maps[KEY_LABEL])) {
        want_members(turn, source.maps[transfer->source_type]);
    }
}

static void add_needs(const struct rule *rule, struct needs *needs)
{
    const struct label_transfer *transfer = (const struct label_transfer *)rule;

    if (transfer->source == SOURCE_WORKLOAD) {
        add_workload_needs(&rule->policy->match.workload_kinds, needs);
        needs->workload_labels |=
            transfer->source_type == KEY_LABEL || transfer->source_selector.count;
    } else {
        needs->facts |= 1U << (transfer->source == SOURCE_NODE ? FACT_NODE : FACT_NAMESPACE);
    }
    needs->source_annotations |= transfer->source_type == KEY_ANNOTATION;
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
    .covers = covers,
};

bool rule_mirrors(const struct rule *rule, struct text key)
{
    const struct label_transfer *transfer = (const struct label_transfer *)rule;

    return rule->kind == &label_transfer_kind && transfer->source == SOURCE_NODE &&
           transfer->source_type == KEY_LABEL && covers(rule, KEY_LABEL, key) &&
           text_equal(transfer->source_key, transfer->target_key);
}

static bool may_see(const struct run *run, const struct policy *policy, struct text key)
{
    return !is_tenants(policy) || tenant_sees_node_label(&run->engine->tenancy, key);
}

bool policy_mirrors(struct run *run, const struct policy *policy, struct text key)
{
    if (!may_see(run, policy, key))
        return false;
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

    if (!(policy->needs.facts & 1U << FACT_NODE) || !may_see(run, policy, key) ||
        !budget_spend(&run->budget, policy->rules.count))
        return false;
    VECTOR_EACH(rule, &policy->rules) {
        if (!rule_mirrors(*rule, key))
            continue;
        struct turn turn = {run, run_participant(run, policy->name), *rule, .notes = &unread};
        struct fact node = run_fact(run, (struct fact_query){FACT_NODE, .name = run->node_name});
        if (node.state == FACT_FOUND && rule_is_on(run, *rule) &&
            rule_selector_holds(&turn, "sourceSelector", &transfer_of(&turn)->source_selector,
                                metadata_map(node.object, KEY_LABEL)))
            return !budget_is_spent(&run->budget);
    }
    return false;
}
