/* Evaluates a.b, a[b], their optional forms, and has(). */
#include "base/utf8.h"
#include "cel/collection.h"
#include "cel/frame.h"

static bool is_word(struct text text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!is_word_character((unsigned char)text.data[i]))
            return false;
    return text.length <= LONGEST_QUOTED_NAME;
}

/* A key that the expression spells out is no secret. */
static struct cel_value fail_key(struct cel_evaluation *evaluation, const struct cel_node *node,
                                 struct cel_value map, struct cel_value key)
{
    if (!node->operands[1]->is_constant && !evaluation->quotes_values)
        return cel_fail(evaluation,
                        "no such key; [?...] gives an optional where one may be absent");
    const char *name = cel_quoted(evaluation, key);
    bool is_object = map.is_view && map.view->type->kind == CEL_OBJECT;
    if (is_object && node->is_field && cel_spend_scanning(evaluation, key.length) &&
        is_word(cel_text(key)))
        return cel_fail(evaluation,
                        "the field %s is not set; test it with has(), or write .?%.*s.orValue(...)",
                        name, TEXT_ARGS(cel_text(key)));
    return cel_fail(evaluation, "no such key %s", name);
}

static struct cel_value fail_index(struct cel_evaluation *evaluation, const struct cel_node *node,
                                   struct cel_value index)
{
    if (!node->operands[1]->is_constant && !evaluation->quotes_values)
        return cel_fail(evaluation, "the list has no such index");
    return cel_fail(evaluation, "the list has no index %s", cel_quoted(evaluation, index));
}

static struct cel_value fail_holder(struct cel_evaluation *evaluation, const struct cel_node *node,
                                    struct cel_value holder)
{
    return cel_fail(evaluation, "%s has no %s", cel_a_kind(holder.kind),
                    node->is_field ? "fields" : "keys or indexes");
}

/* Gives an error, or else whether the holder has the key. */
static struct cel_value look_up(struct cel_evaluation *evaluation, const struct cel_node *node,
                                struct cel_value holder, struct cel_value *key,
                                struct cel_value *member)
{
    if (holder.kind == CEL_MAP)
        return cel_bool(cel_find(evaluation, holder, *key, member));
    if (holder.kind != CEL_LIST && (node->is_optional || node->kind == CEL_NODE_HAS))
        return cel_bool(false);
    if (holder.kind != CEL_LIST || node->is_field)
        return fail_holder(evaluation, node, holder);
    if (!cel_make_whole(key) || key->kind != CEL_INT)
        return cel_fail(evaluation, "a list's index must be a whole number that fits an int");
    return cel_bool(cel_item_at(evaluation, holder, key->integer, member));
}

/* Once a chain has met an optional, the rest of it gives optionals too. */
struct cel_value cel_evaluate_access(struct cel_frame *frame, const struct cel_node *node)
{
    struct cel_evaluation *evaluation = frame->evaluation;
    struct cel_value holder = cel_evaluate_node(frame, node->operands[0]), member = cel_null();
    bool gives_optional = node->is_optional || holder.kind == CEL_OPTIONAL;

    if (cel_is_error(holder))
        return holder;
    if (holder.kind == CEL_OPTIONAL && !holder.length)
        return node->kind == CEL_NODE_HAS ? cel_bool(false) : holder;
    if (holder.kind == CEL_OPTIONAL)
        holder = holder.items[0];
    struct cel_value key = cel_evaluate_node(frame, node->operands[1]);
    if (cel_is_error(key))
        return key;

    struct cel_value is_there = look_up(evaluation, node, holder, &key, &member);
    if (cel_is_error(is_there) || node->kind == CEL_NODE_HAS)
        return cel_placed(node, is_there);
    if (cel_is_true(is_there))
        return gives_optional ? cel_placed(node, cel_some(evaluation, member)) : member;
    if (gives_optional)
        return cel_none();
    return cel_placed(node, holder.kind == CEL_MAP ? fail_key(evaluation, node, holder, key)
                                                   : fail_index(evaluation, node, key));
}
