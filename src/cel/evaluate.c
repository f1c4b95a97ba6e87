/* Walks a checked tree. */
#include "cel/frame.h"
#include "cel/functions/table.h"

enum {
    STEPS_FOR_A_VARIABLE = 1,
    STEPS_TO_NAME_A_CALL = 30,
    OVERLOADS_TRIED_IN_A_STEP = 3,
};

struct cel_value cel_evaluate_condition(struct cel_frame *frame, const struct cel_node *node)
{
    struct cel_value value = cel_evaluate_node(frame, node);

    return cel_is_bool(value) || cel_is_error(value) ? value
                                                     : cel_fail_kind(frame, node, "a bool", value);
}

/* An operand that decides the result does so even after one that failed. */
static struct cel_value evaluate_logic(struct cel_frame *frame, const struct cel_node *node)
{
    bool deciding = node->kind == CEL_NODE_OR;
    struct cel_value result = cel_bool(!deciding);

    for (size_t i = 0; i < node->count; i++) {
        struct cel_value operand = cel_evaluate_condition(frame, node->operands[i]);
        if (cel_is_spent(frame->evaluation))
            return cel_over_budget();
        if (cel_is_bool(operand) && cel_is_true(operand) == deciding)
            return operand;
        if (!cel_is_error(result))
            result = operand;
    }
    return result;
}

static struct cel_value evaluate_conditional(struct cel_frame *frame, const struct cel_node *node)
{
    struct cel_value condition = cel_evaluate_condition(frame, node->operands[0]);

    if (cel_is_error(condition))
        return condition;
    return cel_evaluate_node(frame, node->operands[cel_is_true(condition) ? 1 : 2]);
}

/* As in Kubernetes, what isn't an optional is its own result. */
static struct cel_value evaluate_fallback(struct cel_frame *frame, const struct cel_node *node)
{
    struct cel_value first = cel_evaluate_node(frame, node->operands[0]);

    if (first.kind != CEL_OPTIONAL)
        return first;
    if (!first.length)
        return cel_evaluate_node(frame, node->operands[1]);
    return node->is_optional ? first : first.items[0];
}

/* Gives an error, or else whether the entry is there. */
static struct cel_value evaluate_entry(struct cel_frame *frame, const struct cel_node *node,
                                       struct cel_value *value)
{
    *value = cel_evaluate_node(frame, node);
    if (cel_is_error(*value))
        return *value;
    if (!node->may_be_absent)
        return cel_bool(true);
    if (value->kind != CEL_OPTIONAL)
        return cel_fail_kind(frame, node, "an optional", *value);
    if (!value->length)
        return cel_bool(false);
    *value = value->items[0];
    return cel_bool(true);
}

static struct cel_value evaluate_list(struct cel_frame *frame, const struct cel_node *node)
{
    struct cel_value *items = CEL_NEW(frame->evaluation, cel_value, node->count);
    size_t count = 0;

    for (size_t i = 0; items && i < node->count; i++) {
        struct cel_value is_there = evaluate_entry(frame, node->operands[i], &items[count]);
        if (cel_is_error(is_there))
            return is_there;
        count += cel_is_true(is_there);
    }
    return cel_placed(node, cel_list(frame->evaluation, items, count));
}

static struct cel_value evaluate_map(struct cel_frame *frame, const struct cel_node *node)
{
    struct cel_entry *entries = CEL_NEW(frame->evaluation, cel_entry, node->count / 2);
    size_t count = 0;

    for (size_t i = 0; entries && i < node->count; i += 2) {
        struct cel_entry *entry = &entries[count];
        entry->key = cel_evaluate_node(frame, node->operands[i]);
        if (cel_is_error(entry->key))
            return entry->key;
        struct cel_value is_there = evaluate_entry(frame, node->operands[i + 1], &entry->value);
        if (cel_is_error(is_there))
            return is_there;
        count += cel_is_true(is_there);
    }
    return cel_placed(node, cel_map(frame->evaluation, entries, count));
}

/* Even a lone overload is tested: dyn, and JSON of the wrong type, get past the checker. */
static bool takes_operands(const struct cel_overload *overload, const struct cel_call *call)
{
    for (size_t i = 0; i < call->count; i++)
        if (overload->parameters[i]->kind != call->operands[i].kind &&
            !cel_type_is_open(overload->parameters[i]))
            return false;
    return true;
}

static struct cel_value fail_call(struct cel_evaluation *evaluation, const struct cel_node *node,
                                  const struct cel_call *call)
{
    const char *kinds[CEL_MOST_OPERANDS] = {0};

    if (!cel_spend(evaluation, STEPS_TO_NAME_A_CALL))
        return cel_over_budget();
    for (size_t i = 0; i < call->count; i++)
        kinds[i] = cel_kind_name(call->operands[i].kind);
    return cel_fail(
        evaluation, "there is no %s",
        cel_signature(evaluation->arena, node->name.data, node->style, kinds, call->count));
}

static struct cel_value evaluate_call(struct cel_frame *frame, const struct cel_node *node)
{
    struct cel_call call;

    call.count = node->count;
    call.prepared = node->prepared;
    for (size_t i = 0; i < node->count; i++) {
        call.operands[i] = cel_evaluate_node(frame, node->operands[i]);
        if (cel_is_error(call.operands[i]))
            return call.operands[i];
    }
    for (size_t i = 0; node->overloads[i]; i++) {
        if (!takes_operands(node->overloads[i], &call))
            continue;
        if (!cel_spend(frame->evaluation, i / OVERLOADS_TRIED_IN_A_STEP))
            return cel_over_budget();
        call.variant = node->overloads[i]->variant;
        return cel_placed(node, node->overloads[i]->apply(frame->evaluation, &call));
    }
    return cel_placed(node, fail_call(frame->evaluation, node, &call));
}

struct cel_value cel_evaluate_node(struct cel_frame *frame, const struct cel_node *node)
{
    if (!cel_spend(frame->evaluation,
                   node->kind == CEL_NODE_VARIABLE ? 1 + STEPS_FOR_A_VARIABLE : 1))
        return cel_over_budget();
    if (node->is_constant)
        return node->constant;
    switch (node->kind) {
    case CEL_NODE_VARIABLE:
        return frame->evaluation->variable(frame->evaluation, node->index);
    case CEL_NODE_LOCAL:
        return frame->locals[node->index];
    case CEL_NODE_ACCESS:
    case CEL_NODE_HAS:
        return cel_evaluate_access(frame, node);
    case CEL_NODE_AND:
    case CEL_NODE_OR:
        return evaluate_logic(frame, node);
    case CEL_NODE_CONDITIONAL:
        return evaluate_conditional(frame, node);
    case CEL_NODE_FALLBACK:
        return evaluate_fallback(frame, node);
    case CEL_NODE_LIST:
        return evaluate_list(frame, node);
    case CEL_NODE_MAP:
        return evaluate_map(frame, node);
    case CEL_NODE_MACRO:
        return cel_evaluate_macro(frame, node);
    default:
        return evaluate_call(frame, node);
    }
}

struct cel_value cel_evaluate(struct cel_evaluation *evaluation, const struct cel_program *program)
{
    struct cel_frame frame; /* each local is set before it is read */

    frame.evaluation = evaluation;
    struct cel_value value = cel_evaluate_node(&frame, program->root);
    return cel_is_spent(evaluation) ? cel_over_budget() : value;
}
