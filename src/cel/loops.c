/* Evaluates the macros that have variables. */
#include "cel/frame.h"
#include "cel/functions/lists.h"

/* A walk over a list or a map that sets the macro's variables. */
struct loop {
    struct cel_frame *frame;
    const struct cel_node *node;
    struct cel_value range;
    struct cel_cursor cursor;
    struct cel_entry current; /* for a list, the index and the item */
};

static bool take_next(struct loop *loop)
{
    struct cel_evaluation *evaluation = loop->frame->evaluation;
    struct cel_cursor *cursor = &loop->cursor;

    if (loop->range.kind == CEL_MAP) {
        if (cursor->taken == loop->range.length || !cel_spend(evaluation, 1))
            return false;
        loop->current = loop->range.entries[cursor->taken++];
        return true;
    }
    if (!cel_advance(evaluation, cursor))
        return false;
    loop->current = (struct cel_entry){cel_int((int64_t)cursor->taken - 1), cursor->item};
    return true;
}

/* What a lone variable stands for: a list's item, but a map's key. */
static struct cel_value subject_of(const struct loop *loop)
{
    return loop->range.kind == CEL_MAP ? loop->current.key : loop->current.value;
}

static bool next_round(struct loop *loop)
{
    struct cel_value *locals = &loop->frame->locals[loop->node->index];

    if (!take_next(loop))
        return false;
    if (loop->node->macro->variable_count == 1) {
        locals[0] = subject_of(loop);
    } else {
        locals[0] = loop->current.key;
        locals[1] = loop->current.value;
    }
    return true;
}

/* all() and exists() are runs of && and ||, and absorb errors as those do. */
static struct cel_value quantify(struct loop *loop, bool deciding)
{
    struct cel_value result = cel_bool(!deciding);

    while (next_round(loop)) {
        struct cel_value holds = cel_evaluate_condition(loop->frame, cel_macro_body(loop->node));
        if (cel_is_bool(holds) && cel_is_true(holds) == deciding)
            return holds;
        if (!cel_is_error(result))
            result = holds;
    }
    return result;
}

static struct cel_value exists_one(struct loop *loop)
{
    size_t count = 0;

    while (next_round(loop)) {
        struct cel_value holds = cel_evaluate_condition(loop->frame, cel_macro_body(loop->node));
        if (cel_is_error(holds))
            return holds;
        count += cel_is_true(holds);
    }
    return cel_bool(count == 1);
}

static void append_pair(struct cel_evaluation *evaluation, struct cel_items *pairs,
                        struct cel_value key, struct cel_value value)
{
    if (cel_append(evaluation, pairs, key))
        cel_append(evaluation, pairs, value);
}

static struct cel_value append_entries(struct loop *loop, struct cel_items *pairs,
                                       struct cel_value map)
{
    struct cel_evaluation *evaluation = loop->frame->evaluation;

    if (map.kind != CEL_MAP)
        return cel_fail_kind(loop->frame, cel_macro_body(loop->node), "a map", map);
    if (!cel_unfold(evaluation, &map))
        return cel_over_budget();
    for (size_t i = 0; i < map.length && cel_spend(evaluation, 1); i++)
        append_pair(evaluation, pairs, map.entries[i].key, map.entries[i].value);
    return map;
}

/* Adds what this round contributes. Only an error is worth returning. */
static struct cel_value gather(struct loop *loop, struct cel_items *gathered)
{
    struct cel_evaluation *evaluation = loop->frame->evaluation;
    enum cel_macro_kind kind = loop->node->macro->kind;
    const struct cel_node *body = cel_macro_body(loop->node);
    const struct cel_node *filter = kind == CEL_MACRO_FILTER ? body : cel_macro_filter(loop->node);
    struct cel_value passes = filter ? cel_evaluate_condition(loop->frame, filter) : cel_bool(true);

    if (!cel_is_true(passes))
        return passes;
    struct cel_value value =
        kind == CEL_MACRO_FILTER ? subject_of(loop) : cel_evaluate_node(loop->frame, body);
    if (cel_is_error(value))
        return value;
    if (kind == CEL_MACRO_TO_ENTRIES)
        return append_entries(loop, gathered, value);
    if (kind == CEL_MACRO_TO_VALUES)
        append_pair(evaluation, gathered, loop->current.key, value);
    else
        cel_append(evaluation, gathered, value);
    return value;
}

static struct cel_value transform(struct loop *loop)
{
    struct cel_evaluation *evaluation = loop->frame->evaluation;
    struct cel_items gathered = {0};

    while (next_round(loop)) {
        struct cel_value outcome = gather(loop, &gathered);
        if (cel_is_error(outcome))
            return outcome;
    }
    switch (loop->node->macro->kind) {
    case CEL_MACRO_TO_VALUES:
    case CEL_MACRO_TO_ENTRIES:
        return cel_placed(loop->node, cel_map_of(evaluation, &gathered));
    case CEL_MACRO_SORT_BY:
        return cel_placed(loop->node, cel_sorted_by(evaluation, loop->range, gathered.items));
    default:
        return cel_placed(loop->node, cel_list_of(evaluation, &gathered));
    }
}

static struct cel_value map_optional(struct cel_frame *frame, const struct cel_node *node,
                                     struct cel_value optional)
{
    if (optional.kind != CEL_OPTIONAL)
        return cel_fail_kind(frame, node, "an optional", optional);
    if (!optional.length)
        return optional;
    frame->locals[node->index] = optional.items[0];
    struct cel_value value = cel_evaluate_node(frame, cel_macro_body(node));
    if (cel_is_error(value) || node->macro->kind == CEL_MACRO_OPT_FLAT_MAP)
        return value;
    return cel_placed(node, cel_some(frame->evaluation, value));
}

struct cel_value cel_evaluate_macro(struct cel_frame *frame, const struct cel_node *node)
{
    struct cel_value range = cel_evaluate_node(frame, node->operands[0]);
    enum cel_macro_kind kind = node->macro->kind;

    if (cel_is_error(range))
        return range;
    if (cel_macro_is_for_optionals(node->macro))
        return map_optional(frame, node, range);
    if (range.kind != CEL_LIST && (range.kind != CEL_MAP || kind == CEL_MACRO_SORT_BY))
        return cel_fail_kind(frame, node, kind == CEL_MACRO_SORT_BY ? "a list" : "a list or a map",
                             range);
    if (range.kind == CEL_MAP && !cel_unfold(frame->evaluation, &range))
        return cel_over_budget();

    struct loop loop = {frame, node, range, .cursor = cel_cursor_of(range)};
    if (kind == CEL_MACRO_ALL || kind == CEL_MACRO_EXISTS)
        return quantify(&loop, kind == CEL_MACRO_EXISTS);
    return kind == CEL_MACRO_EXISTS_ONE ? exists_one(&loop) : transform(&loop);
}
