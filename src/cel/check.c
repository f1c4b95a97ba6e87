/* The types of literals, accesses, conditions and macros. */
#include "base/spelling.h"
#include "cel/checker.h"
#include "cel/frame.h"
#include "cel/order.h"

static bool refuse_type(struct cel_checker *checker, const struct cel_node *node,
                        const char *wanted)
{
    return cel_refuse(checker->error, node->position, "expected %s, but this is of type %s%s",
                      wanted, cel_named(checker, node->type), cel_optional_advice(node->type));
}

static bool check_kind(struct cel_checker *checker, const struct cel_node *node, enum cel_kind kind)
{
    return node->type->kind == kind || cel_type_is_open(node->type) ||
           refuse_type(checker, node, cel_a_kind(kind));
}

static bool check_condition(struct cel_checker *checker, struct cel_node *node)
{
    return cel_check(checker, node) && check_kind(checker, node, CEL_BOOL);
}

bool cel_check_outcome(struct cel_checker *checker, const struct cel_node *node,
                       struct cel_value outcome)
{
    if (cel_is_spent(&checker->constants))
        return cel_refuse(checker->error, node->position,
                          "the expression's patterns and constants take too much work to prepare");
    return !cel_is_error(outcome) ||
           cel_refuse(checker->error, node->position, "%.*s", TEXT_ARGS(*outcome.message));
}

bool cel_fold(struct cel_checker *checker, struct cel_node *node)
{
    struct cel_frame frame = {.evaluation = &checker->constants};

    for (size_t i = 0; i < node->count; i++)
        if (!node->operands[i]->is_constant)
            return true;
    struct cel_value value = cel_evaluate_node(&frame, node);
    node->constant = value;
    node->is_constant = true;
    return cel_check_outcome(checker, node, value);
}

static const struct cel_type *literal_type(struct cel_value value)
{
    static const struct cel_type *const types[] = {
        [CEL_NULL] = &cel_null_type,     [CEL_BOOL] = &cel_bool_type,
        [CEL_INT] = &cel_int_type,       [CEL_UINT] = &cel_uint_type,
        [CEL_DOUBLE] = &cel_double_type, [CEL_STRING] = &cel_string_type,
        [CEL_BYTES] = &cel_bytes_type,
    };

    return types[value.kind];
}

/* Widens `*type` to cover one more entry of a literal. Entries that differ make it dyn. */
static bool check_entry(struct cel_checker *checker, struct cel_node *node,
                        const struct cel_type **type)
{
    if (!cel_check(checker, node) ||
        (node->may_be_absent && !check_kind(checker, node, CEL_OPTIONAL)))
        return false;
    const struct cel_type *own = node->may_be_absent ? cel_element_type(node->type) : node->type;
    const struct cel_type *common = cel_common_type(checker->arena, *type, own, CEL_STRICT);
    *type = common ? common : &cel_dyn_type;
    return true;
}

static bool check_list(struct cel_checker *checker, struct cel_node *node)
{
    const struct cel_type *element = &cel_unset_type;

    for (size_t i = 0; i < node->count; i++)
        if (!check_entry(checker, node->operands[i], &element))
            return false;
    node->type = cel_list_type(checker->arena, element);
    return cel_fold(checker, node);
}

static bool check_map(struct cel_checker *checker, struct cel_node *node)
{
    const struct cel_type *key = &cel_unset_type, *value = &cel_unset_type;

    for (size_t i = 0; i < node->count; i += 2) {
        struct cel_node *name = node->operands[i];
        if (!check_entry(checker, name, &key))
            return false;
        if (!cel_kind_is_key(name->type->kind) && !cel_type_is_open(name->type))
            return refuse_type(checker, name, "a string, an integer or a bool as the key");
        if (!check_entry(checker, node->operands[i + 1], &value))
            return false;
    }
    node->type = cel_map_type(checker->arena, key, value);
    return cel_fold(checker, node);
}

const struct cel_type *cel_check_field(struct cel_checker *checker, const struct cel_type *object,
                                       const struct cel_node *name)
{
    struct text text = cel_text(name->constant);
    const struct cel_type *field = cel_field_type(object, text);

    if (!field)
        cel_refuse(
            checker->error, name->position, "no field %s in %s; %s", quoted(checker->scratch, text),
            cel_named(checker, object),
            spelling_advice(checker->scratch, cel_field_names(checker->scratch, object), text));
    return field;
}

const char *cel_key_advice(const struct cel_node *value)
{
    if (!value->is_field || value->kind != CEL_NODE_ACCESS)
        return NULL;
    const struct cel_type *holder = value->operands[0]->type;
    return (holder->kind == CEL_OPTIONAL ? holder->element : holder)->kind == CEL_MAP
               ? "; a key with a dot, a slash or a minus goes in brackets, as in "
                 "labels[\"app.kubernetes.io/name\"]"
               : NULL;
}

static const struct cel_type *refuse_holder(struct cel_checker *checker,
                                            const struct cel_node *node,
                                            const struct cel_type *holder)
{
    cel_refuse(checker->error, node->position, "%s has no %s%s", cel_named(checker, holder),
               node->is_field ? "fields" : "keys or indexes",
               holder->kind == CEL_LIST
                   ? "; take one item with [0], or each with exists(), all() or map()"
                   : cel_key_advice(node->operands[0]) ?: "");
    return NULL;
}

/* NULL for a mistake. */
static const struct cel_type *accessed_type(struct cel_checker *checker,
                                            const struct cel_node *node,
                                            const struct cel_type *holder)
{
    const struct cel_node *key = node->operands[1];

    if (cel_type_is_open(holder))
        return &cel_dyn_type;
    if (!cel_type_has_keys(holder) && (holder->kind != CEL_LIST || node->is_field))
        return refuse_holder(checker, node, holder);
    const struct cel_type *wanted = holder->kind == CEL_LIST ? &cel_int_type : cel_key_type(holder);
    if (!cel_type_is_open(wanted) && !check_kind(checker, key, wanted->kind))
        return NULL;
    if (holder->kind == CEL_OBJECT && cel_node_is_text(key))
        return cel_check_field(checker, holder, key);
    return cel_element_type(holder);
}

static bool check_access(struct cel_checker *checker, struct cel_node *node)
{
    if (!cel_check(checker, node->operands[0]) || !cel_check(checker, node->operands[1]))
        return false;
    const struct cel_type *holder = node->operands[0]->type;
    bool is_chained = holder->kind == CEL_OPTIONAL;
    node->type = accessed_type(checker, node, is_chained ? holder->element : holder);
    if (!node->type)
        return false;
    if (node->kind == CEL_NODE_HAS)
        node->type = &cel_bool_type;
    else if (is_chained || node->is_optional)
        node->type = cel_optional_type(checker->arena, node->type);
    return true;
}

static bool check_logic(struct cel_checker *checker, struct cel_node *node)
{
    node->type = &cel_bool_type;
    for (size_t i = 0; i < node->count; i++)
        if (!check_condition(checker, node->operands[i]))
            return false;
    return true;
}

/* Either arm may be null, which is how an expression leaves a field out. */
static bool check_conditional(struct cel_checker *checker, struct cel_node *node)
{
    if (!check_condition(checker, node->operands[0]) || !cel_check(checker, node->operands[1]) ||
        !cel_check(checker, node->operands[2]))
        return false;
    const struct cel_type *yes = node->operands[1]->type, *no = node->operands[2]->type;
    node->type = cel_common_type(checker->arena, yes, no, CEL_MAPS_MAY_DIFFER);
    if (!node->type && (yes->kind == CEL_NULL || no->kind == CEL_NULL))
        node->type = &cel_dyn_type;
    return node->type || cel_refuse(checker->error, node->position,
                                    "both results of ?: must have one type, but they are %s and "
                                    "%s; convert one, or put it in dyn()",
                                    cel_named(checker, yes), cel_named(checker, no));
}

static bool check_range(struct cel_checker *checker, const struct cel_node *node)
{
    const struct cel_type *range = node->operands[0]->type;
    const char *wanted = "a list or a map";
    bool fits = range->kind == CEL_LIST || cel_type_has_keys(range);

    if (cel_macro_is_for_optionals(node->macro) || node->macro->kind == CEL_MACRO_SORT_BY) {
        enum cel_kind kind = node->macro->kind == CEL_MACRO_SORT_BY ? CEL_LIST : CEL_OPTIONAL;
        wanted = cel_a_kind(kind);
        fits = range->kind == kind;
    }
    return fits || cel_type_is_open(range) ||
           cel_refuse(checker->error, node->position, "%s() goes over %s, but this is of type %s%s",
                      node->macro->name, wanted, cel_named(checker, range),
                      cel_optional_advice(range));
}

/* One variable is a list's item or a map's key. Two are the index or key, and the value. */
static bool declare_locals(struct cel_checker *checker, struct cel_node *node)
{
    const struct cel_type *range = node->operands[0]->type;
    const struct cel_type *types[] = {range->kind == CEL_LIST ? &cel_int_type : cel_key_type(range),
                                      cel_element_type(range)};
    size_t count = node->macro->variable_count;

    if (count == 1 && !cel_type_has_keys(range))
        types[0] = types[1];
    if (checker->local_count + count > CEL_MOST_LOCALS)
        return cel_refuse(checker->error, node->position,
                          "macros that lie in each other may have %d variables at most",
                          CEL_MOST_LOCALS);
    node->index = checker->local_count;
    for (size_t i = 0; i < count && i < COUNT_OF(types); i++)
        checker->locals[checker->local_count++] =
            (struct cel_field){node->variables[i]->name.data, types[i]};
    return true;
}

/* NULL for a mistake. The macro's variables are still declared. */
static const struct cel_type *macro_type(struct cel_checker *checker, const struct cel_node *node)
{
    const struct cel_node *body = cel_macro_body(node);
    const struct cel_type *first = checker->locals[node->index].type;

    switch (node->macro->kind) {
    case CEL_MACRO_FILTER:
        return check_kind(checker, body, CEL_BOOL) ? cel_list_type(checker->arena, first) : NULL;
    case CEL_MACRO_SORT_BY:
        if (cel_kind_is_ordered(body->type->kind) || cel_type_is_open(body->type))
            return cel_list_type(checker->arena, first);
        refuse_type(checker, body, "a number, a string or a bool to sort by");
        return NULL;
    case CEL_MACRO_TO_LIST:
        return cel_list_type(checker->arena, body->type);
    case CEL_MACRO_TO_VALUES:
        return cel_map_type(checker->arena, first, body->type);
    case CEL_MACRO_TO_ENTRIES:
        if (body->type->kind != CEL_OBJECT && !check_kind(checker, body, CEL_MAP))
            return NULL;
        return cel_map_type(checker->arena, cel_key_type(body->type), cel_element_type(body->type));
    case CEL_MACRO_OPT_MAP:
        return cel_optional_type(checker->arena, body->type);
    case CEL_MACRO_OPT_FLAT_MAP:
        return check_kind(checker, body, CEL_OPTIONAL) ? body->type : NULL;
    default:
        return check_kind(checker, body, CEL_BOOL) ? &cel_bool_type : NULL;
    }
}

static bool check_macro(struct cel_checker *checker, struct cel_node *node)
{
    struct cel_node *filter = cel_macro_filter(node);

    if (!cel_check(checker, node->operands[0]) || !check_range(checker, node) ||
        !declare_locals(checker, node) || (filter && !check_condition(checker, filter)) ||
        !cel_check(checker, cel_macro_body(node)))
        return false;
    node->type = macro_type(checker, node);
    checker->local_count = node->index;
    return node->type;
}

static bool check_node(struct cel_checker *checker, struct cel_node *node)
{
    if (cel_is_a_name(checker, node))
        return cel_check_name(checker, node);
    switch (node->kind) {
    case CEL_NODE_LITERAL:
        node->type = literal_type(node->constant);
        return true;
    case CEL_NODE_ACCESS:
    case CEL_NODE_HAS:
        return check_access(checker, node);
    case CEL_NODE_AND:
    case CEL_NODE_OR:
        return check_logic(checker, node);
    case CEL_NODE_CONDITIONAL:
        return check_conditional(checker, node);
    case CEL_NODE_LIST:
        return check_list(checker, node);
    case CEL_NODE_MAP:
        return check_map(checker, node);
    case CEL_NODE_MACRO:
        return check_macro(checker, node);
    default:
        return cel_check_call(checker, node);
    }
}

bool cel_check(struct cel_checker *checker, struct cel_node *node)
{
    return check_node(checker, node) &&
           (cel_type_depth(node->type) <= CEL_DEEPEST_VALUE ||
            cel_refuse(checker->error, node->position, "a value nests more than %d levels deep",
                       CEL_DEEPEST_VALUE));
}
