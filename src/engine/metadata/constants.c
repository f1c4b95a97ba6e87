#include "engine/metadata/constants.h"

#include "engine/metadata/label_guard.h"
#include "policy/compile.h"

static void want(const struct turn *turn)
{
    const struct metadata_rule *rule = (const struct metadata_rule *)turn->rule;

    if (turn->run->moment != MOMENT_TEMPLATE || (rule->template_kinds & turn->run->template_kind))
        turn_want(turn, rule->type, rule->rule.name, rule->value, rule->on_conflict);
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
    .compile = compile_label,
    .add_needs = add_needs,
    .want = want,
};

const struct rule_kind annotation_kind = {
    .list = "annotations",
    .identity = "key",
    .size = sizeof(struct metadata_rule),
    .compile = compile_annotation,
    .add_needs = add_needs,
    .want = want,
};

const struct metadata_rule *as_template_rule(const struct rule *rule, enum workload_kind kind)
{
    const struct metadata_rule *annotation =
        rule->kind == &annotation_kind ? (const struct metadata_rule *)rule : NULL;

    return annotation && (annotation->template_kinds & kind) ? annotation : NULL;
}
