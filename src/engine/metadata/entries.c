#include "engine/metadata/entries.h"

#include "engine/expressions/evaluation.h"
#include "engine/metadata/label_guard.h"
#include "engine/metadata/premises.h"
#include "policy/compile/compile.h"

static const char *result_fault(const struct metadata_rule *rule, const struct slice *result)
{
    if (result->type != SLICE_STRING)
        return "must be a string";
    return rule->type == KEY_LABEL ? label_value_fault(result->string)
                                   : annotation_value_fault(rule, result->string);
}

static void want_computed(const struct turn *turn, const struct metadata_rule *rule)
{
    const struct question question = {rule->rule.policy, rule->value_expression,
                                      .subject.node_name = turn_node_name(turn)};
    struct computed result = compute_value(turn->run, &question);
    const char *fault = result.json && !result.failure ? result_fault(rule, result.json) : NULL;

    if (result.failure || fault) {
        want_despite(turn, result.failure ?: bad_result(turn->run, &question, fault));
    } else if (!result.json) {
        turn_note(turn, REASON_NO_MATCH, "valueExpression gives no value");
    } else {
        turn_want(turn, rule->type, rule->rule.name, result.json->string, rule->on_conflict);
        explain_origin(turn, rule->value_expression);
    }
}

static void want(const struct turn *turn)
{
    const struct metadata_rule *rule = (const struct metadata_rule *)turn->rule;
    const struct run *run = turn->run;

    if ((run->moment == MOMENT_TEMPLATE && !(rule->template_kinds & run->template_kind)) ||
        !premises_hold(turn))
        return;
    if (rule->value_expression)
        want_computed(turn, rule);
    else
        turn_want(turn, rule->type, rule->rule.name, rule->value, rule->on_conflict);
}

static bool covers(const struct rule *rule, enum key_type type, struct text key)
{
    return ((const struct metadata_rule *)rule)->type == type && text_equal(rule->name, key);
}

static void add_needs(const struct rule *rule, struct needs *needs)
{
    const struct metadata_rule *entry = (const struct metadata_rule *)rule;

    if (entry->type == KEY_LABEL)
        add_label_guard_needs(needs);
    needs->templates |= entry->template_kinds;
}

const struct rule_kind label_kind = {
    .list = "labels",
    .identity = "key",
    .size = sizeof(struct metadata_rule),
    .more_inputs = 1U << INPUT_NODE,
    .compile = compile_label,
    .add_needs = add_needs,
    .want = want,
    .covers = covers,
};

const struct rule_kind annotation_kind = {
    .list = "annotations",
    .identity = "key",
    .size = sizeof(struct metadata_rule),
    .more_inputs = 1U << INPUT_NODE,
    .compile = compile_annotation,
    .add_needs = add_needs,
    .want = want,
    .covers = covers,
};

const struct metadata_rule *as_template_rule(const struct rule *rule, enum workload_kind kind)
{
    const struct metadata_rule *annotation =
        rule->kind == &annotation_kind ? (const struct metadata_rule *)rule : NULL;

    return annotation && (annotation->template_kinds & kind) ? annotation : NULL;
}
