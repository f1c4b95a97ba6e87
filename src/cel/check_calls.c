/* Which overloads a call can mean, and so its type. */
#include "base/spelling.h"
#include "cel/checker.h"
#include "cel/functions/table.h"

/* What A and B stand for in one overload, as far as the operands so far tell. */
struct binding {
    struct arena *arena;
    enum cel_strictness strictness;
    const struct cel_type *types[2];
};

static bool bind(struct binding *binding, const struct cel_type *parameter,
                 const struct cel_type *given)
{
    if (parameter->kind >= CEL_PARAMETER_A) {
        const struct cel_type **bound = &binding->types[parameter->kind - CEL_PARAMETER_A];
        *bound = cel_common_type(binding->arena, *bound, given, binding->strictness);
        return *bound;
    }
    if (parameter->kind == CEL_DYN)
        return true;
    bool is_open = cel_type_is_open(given);
    if (!is_open && given->kind != parameter->kind &&
        !(parameter->kind == CEL_MAP && given->kind == CEL_OBJECT))
        return false;
    return (!parameter->key ||
            bind(binding, parameter->key, is_open ? given : cel_key_type(given))) &&
           (!parameter->element ||
            bind(binding, parameter->element, is_open ? given : cel_element_type(given)));
}

/* No result is a map, so a type here has no key. */
static const struct cel_type *bound_type(const struct binding *binding, const struct cel_type *type)
{
    if (type->kind >= CEL_PARAMETER_A)
        return binding->types[type->kind - CEL_PARAMETER_A];
    if (!type->element)
        return type;
    const struct cel_type *element = bound_type(binding, type->element);
    return type->kind == CEL_LIST ? cel_list_type(binding->arena, element)
                                  : cel_optional_type(binding->arena, element);
}

static bool is_fallback(const struct cel_node *call)
{
    return cel_node_calls(call, "or") || cel_node_calls(call, "orValue");
}

static struct binding new_binding(struct cel_checker *checker, const struct cel_node *call)
{
    /* These put values side by side without comparing them. */
    bool joins = cel_node_calls(call, "+") || is_fallback(call);

    return (struct binding){checker->arena,
                            joins ? CEL_MAPS_MAY_DIFFER : CEL_STRICT,
                            {&cel_unset_type, &cel_unset_type}};
}

/* NULL if the overload doesn't take the call. */
static const struct cel_type *result_of(struct cel_checker *checker, const struct cel_node *call,
                                        const struct cel_overload *overload)
{
    struct binding binding = new_binding(checker, call);

    if (overload->style != call->style || cel_parameter_count(overload) != call->count)
        return NULL;
    for (size_t i = 0; i < call->count; i++)
        if (!bind(&binding, overload->parameters[i], call->operands[i]->type))
            return NULL;
    return bound_type(&binding, overload->result);
}

static const char *signature_of(struct cel_checker *checker, const struct cel_overload *overload)
{
    const char *parameters[CEL_MOST_OPERANDS];
    size_t count = cel_parameter_count(overload);

    for (size_t i = 0; i < count; i++)
        parameters[i] = cel_named(checker, overload->parameters[i]);
    return cel_signature(checker->scratch, overload->name, overload->style, parameters, count);
}

static bool takes_first_operand(struct cel_checker *checker, const struct cel_node *call,
                                const struct cel_overload *overload)
{
    struct binding binding = new_binding(checker, call);

    return call->count && overload->parameters[0] &&
           bind(&binding, overload->parameters[0], call->operands[0]->type);
}

/* What would fit: the overloads that take the first operand, or all if none does. */
static const char *alternatives(struct cel_checker *checker, const struct cel_node *call,
                                const struct cel_overload *const *overloads)
{
    VECTOR(const char *) near = {0}, all = {0};
    AUTO(buffer) out = {0};

    for (; *overloads; overloads++) {
        if (call->style == CEL_OPERATOR && cel_parameter_count(*overloads) != call->count)
            continue;
        const char *signature =
            *VECTOR_PUSH(checker->scratch, &all, signature_of(checker, *overloads));
        if (takes_first_operand(checker, call, *overloads))
            VECTOR_PUSH(checker->scratch, &near, signature);
    }
    if (!near.count)
        near = all;
    for (size_t i = 0; i < near.count; i++)
        buffer_printf(&out, "%s%s", !i ? "" : i + 1 < near.count ? ", " : " or ", near.items[i]);
    return arena_copy(checker->scratch, buffer_text(&out)).data;
}

static const char *advice_for(struct cel_checker *checker, const struct cel_node *call,
                              const struct cel_overload *const *overloads)
{
    const struct cel_type *first = call->count ? call->operands[0]->type : &cel_dyn_type;
    const struct cel_type *last = call->count ? call->operands[call->count - 1]->type : first;
    bool compares = cel_node_calls(call, "==") || cel_node_calls(call, "!=");

    if (compares && (first->kind == CEL_NULL || last->kind == CEL_NULL))
        return "; whether a field is set is tested with has()";
    if (first->kind == CEL_OPTIONAL && !is_fallback(call))
        return cel_optional_advice(first);
    if (last->kind == CEL_OPTIONAL && first->kind != CEL_OPTIONAL)
        return cel_optional_advice(last);
    if (compares)
        return "; both sides must have one type, so convert one, as with string() or int()";
    if (call->style == CEL_OPERATOR && first->kind == CEL_QUANTITY)
        return "; quantities have isLessThan(), isGreaterThan(), add(), sub() and asInteger()";
    if (is_fallback(call) && first->kind != CEL_OPTIONAL)
        return "; it needs an optional, as a.?b and a[?b] give";
    return arena_printf(checker->scratch, "; expected %s", alternatives(checker, call, overloads))
        .data;
}

static bool refuse_operands(struct cel_checker *checker, const struct cel_node *call,
                            const struct cel_overload *const *overloads)
{
    const char *given[CEL_MOST_OPERANDS + 1];
    size_t count = call->count < COUNT_OF(given) ? call->count : COUNT_OF(given);

    for (size_t i = 0; i < count; i++)
        given[i] = i == CEL_MOST_OPERANDS && call->count > count
                       ? "..."
                       : cel_named(checker, call->operands[i]->type);
    return cel_refuse(checker->error, call->position, "there is no %s%s",
                      cel_signature(checker->scratch, call->name.data, call->style, given, count),
                      advice_for(checker, call, overloads));
}

static bool refuse_function(struct cel_checker *checker, struct cel_position position,
                            struct text name)
{
    const char *shown = quoted(checker->scratch, name);
    const char *meant = name_resembling(cel_function_names(checker->scratch), name);

    if (cel_is_left_out(name))
        return cel_refuse(checker->error, position, "the function %s isn't offered here", shown);
    if (text_is(name, "length") || text_is(name, "len"))
        meant = "size";
    if (meant && text_is(name, meant))
        return cel_refuse(checker->error, position, "%s is written as in %s", shown,
                          text_is(name, "has")
                              ? "has(a.b)"
                              : arena_printf(checker->scratch, "list.%s(...)", meant).data);
    if (meant)
        return cel_refuse(checker->error, position, "no function %s; did you mean \"%s\"?", shown,
                          meant);
    return cel_refuse(checker->error, position, "no function %s", shown);
}

/* sets.contains(a, b) is parsed as a method of `sets`, but is a function with a dot in its name. */
static bool resolve_qualified(struct cel_checker *checker, struct cel_node *call)
{
    const struct cel_node *receiver = call->operands[0];

    if (receiver->kind != CEL_NODE_NAME)
        return true;
    struct text name =
        arena_printf(checker->scratch, "%s.%s", receiver->name.data, call->name.data);
    if (cel_overloads_named(checker->scratch, name)) {
        call->name = arena_copy(checker->arena, name);
        call->style = CEL_FUNCTION;
        call->position = receiver->position;
        call->operands++;
        call->count--;
        return true;
    }
    bool names_family =
        name_index(NAMES("optional", "sets", "lists", "strings"), receiver->name) >= 0 ||
        cel_is_left_out(receiver->name);
    return !names_family || !cel_is_unknown_name(checker, receiver) ||
           refuse_function(checker, receiver->position, name);
}

/* Overloads that differ in their results leave the type open. */
static bool resolve(struct cel_checker *checker, struct cel_node *call,
                    const struct cel_overload *const *overloads)
{
    VECTOR(const struct cel_overload *) fitting = {0};

    for (const struct cel_overload *const *overload = overloads; *overload; overload++) {
        const struct cel_type *result = result_of(checker, call, *overload);
        if (!result)
            continue;
        call->type = !fitting.count || call->type == result ? result : &cel_dyn_type;
        VECTOR_PUSH(checker->arena, &fitting, *overload);
    }
    if (!fitting.count)
        return refuse_operands(checker, call, overloads);
    VECTOR_PUSH(checker->arena, &fitting, NULL);
    call->overloads = fitting.items;
    return true;
}

/* labels.app-name reads as arithmetic on a string, which could never be right. */
static bool cuts_a_key(const struct cel_node *call)
{
    const struct cel_node *left = call->operands[0];

    return (cel_node_calls(call, "-") || cel_node_calls(call, "/")) && cel_key_advice(left) &&
           (left->type->kind == CEL_STRING || left->type->kind == CEL_OPTIONAL);
}

static const struct cel_node *first_word(const struct cel_node *node)
{
    while (node->kind == CEL_NODE_ACCESS ||
           (node->kind == CEL_NODE_CALL && node->style != CEL_FUNCTION))
        node = node->operands[0];
    return node;
}

static bool check_operand(struct cel_checker *checker, const struct cel_node *call, size_t index)
{
    const struct cel_node *word =
        index == 1 && cuts_a_key(call) ? first_word(call->operands[1]) : NULL;

    if (word && cel_is_unknown_name(checker, word))
        return cel_refuse(checker->error, word->position, "no variable %s%s",
                          quoted(checker->scratch, word->name), cel_key_advice(call->operands[0]));
    return cel_check(checker, call->operands[index]);
}

/* The function comes before its arguments, in which an unknown macro leaves names undeclared. */
bool cel_check_call(struct cel_checker *checker, struct cel_node *node)
{
    if (node->style == CEL_METHOD && !resolve_qualified(checker, node))
        return false;
    size_t first_argument = node->style == CEL_METHOD;
    if (first_argument && !cel_check(checker, node->operands[0]))
        return false;
    const struct cel_overload **overloads = cel_overloads_named(checker->scratch, node->name);
    if (!overloads)
        return refuse_function(checker, node->position, node->name);
    for (size_t i = first_argument; i < node->count; i++)
        if (!check_operand(checker, node, i))
            return false;
    if (!resolve(checker, node, overloads))
        return false;

    const struct cel_overload *overload = node->overloads[0];
    if (is_fallback(node)) {
        node->is_optional = cel_node_calls(node, "or");
        node->kind = CEL_NODE_FALLBACK;
    }
    if (overload->prepare)
        return cel_check_outcome(checker, node, overload->prepare(&checker->constants, node));
    return !overload->is_folded || cel_fold(checker, node);
}
