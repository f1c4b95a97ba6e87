/*
 * Whether an expression can give what its place wants. The type of a literal with mixed entries
 * says too little for that, so this follows the syntax as far as it builds the result.
 */
#include "cel/checker.h"

static bool scalar_fits(enum cel_kind given, const struct cel_type *wanted)
{
    bool is_integer = given == CEL_INT || given == CEL_UINT;
    bool becomes_string = given == CEL_STRING || given == CEL_QUANTITY || given == CEL_IMAGE;

    if (wanted->schema == SCHEMA_Quantity)
        return is_integer || given == CEL_DOUBLE || given == CEL_STRING || given == CEL_QUANTITY;
    if (wanted->schema == SCHEMA_IntOrString)
        return is_integer || given == CEL_STRING;
    if (wanted->kind == CEL_STRING)
        return becomes_string;
    return wanted->kind == CEL_INT ? is_integer : wanted->kind == given;
}

static bool fits_anything(const struct cel_type *wanted)
{
    return wanted->kind == CEL_DYN && wanted->schema != SCHEMA_IntOrString;
}

static bool type_fits(const struct cel_type *given, const struct cel_type *wanted)
{
    if (cel_type_is_open(given) || fits_anything(wanted))
        return true;
    if (given->kind == CEL_NULL || given->kind == CEL_OPTIONAL)
        return wanted != &cel_bool_type && (!given->element || type_fits(given->element, wanted));
    if (given->kind == CEL_OBJECT)
        return cel_same_object(given, wanted);
    if (given->kind == CEL_MAP)
        return cel_type_has_keys(wanted) &&
               (cel_type_is_open(given->key) || given->key->kind == cel_key_type(wanted)->kind) &&
               type_fits(given->element, cel_element_type(wanted));
    if (given->kind == CEL_LIST)
        return wanted->kind == CEL_LIST && type_fits(given->element, wanted->element);
    return scalar_fits(given->kind, wanted);
}

static const char *conversion_advice(const struct cel_type *given, const struct cel_type *wanted)
{
    if (wanted == &cel_bool_type && given->kind == CEL_OPTIONAL)
        return "; use .hasValue(), or .orValue(false)";
    if (given->kind == CEL_OPTIONAL)
        given = given->element;
    if (wanted->kind == CEL_STRING && given->kind >= CEL_BOOL && given->kind <= CEL_BYTES)
        return "; convert it with string()";
    if (wanted->kind == CEL_INT && given->kind == CEL_QUANTITY)
        return "; convert it with .asInteger()";
    if (wanted->kind == CEL_INT && (given->kind == CEL_STRING || given->kind == CEL_DOUBLE))
        return "; convert it with int()";
    return wanted->kind == CEL_LIST && type_fits(given, wanted->element) ? "; put it in [...]" : "";
}

static bool check_type(struct cel_checker *checker, const struct cel_node *node,
                       const struct cel_type *wanted)
{
    const char *name = wanted->schema == SCHEMA_Quantity      ? "a quantity"
                       : wanted->schema == SCHEMA_IntOrString ? "int or string"
                                                              : cel_named(checker, wanted);

    return type_fits(node->type, wanted) ||
           cel_refuse(checker->error, node->position, "this is of type %s, but %s is wanted%s",
                      cel_named(checker, node->type), name, conversion_advice(node->type, wanted));
}

static bool check_operands(struct cel_checker *checker, const struct cel_node *node, size_t first,
                           const struct cel_type *wanted)
{
    for (size_t i = first; i < node->count; i++)
        if (!cel_check_wanted(checker, node->operands[i], wanted))
            return false;
    return true;
}

static bool check_entries(struct cel_checker *checker, const struct cel_node *map,
                          const struct cel_type *wanted)
{
    for (size_t i = 0; i < map->count; i += 2) {
        const struct cel_node *key = map->operands[i];
        const struct cel_type *member = wanted->kind == CEL_OBJECT && cel_node_is_text(key)
                                            ? cel_check_field(checker, wanted, key)
                                            : cel_element_type(wanted);
        if (!member || !check_type(checker, key, cel_key_type(wanted)) ||
            !cel_check_wanted(checker, map->operands[i + 1], member))
            return false;
    }
    return true;
}

static bool check_macro(struct cel_checker *checker, const struct cel_node *node,
                        const struct cel_type *wanted)
{
    const struct cel_node *range = node->operands[0], *body = cel_macro_body(node);
    enum cel_macro_kind kind = node->macro->kind;

    if (cel_macro_is_for_optionals(node->macro) ||
        (kind == CEL_MACRO_TO_ENTRIES && cel_type_has_keys(wanted)))
        return cel_check_wanted(checker, body, wanted);
    if (kind == CEL_MACRO_TO_LIST && wanted->kind == CEL_LIST)
        return cel_check_wanted(checker, body, wanted->element);
    if (kind == CEL_MACRO_TO_VALUES && wanted->kind == CEL_MAP &&
        !cel_check_wanted(checker, body, wanted->element))
        return false;
    if ((kind == CEL_MACRO_FILTER || kind == CEL_MACRO_SORT_BY) && range->type->kind == CEL_LIST)
        return cel_check_wanted(checker, range, wanted);
    return check_type(checker, node, wanted);
}

static bool passes_operands_on(const struct cel_node *node, const struct cel_type *wanted)
{
    return node->kind == CEL_NODE_FALLBACK || cel_node_calls(node, "optional.of") ||
           (cel_node_calls(node, "+") && wanted->kind == CEL_LIST && node->type->kind == CEL_LIST);
}

bool cel_check_wanted(struct cel_checker *checker, const struct cel_node *node,
                      const struct cel_type *wanted)
{
    if (fits_anything(wanted))
        return true;
    if (node->kind == CEL_NODE_CONDITIONAL)
        return check_operands(checker, node, 1, wanted);
    if (wanted == &cel_bool_type)
        return check_type(checker, node, wanted);
    if (node->kind == CEL_NODE_LIST && wanted->kind == CEL_LIST)
        return check_operands(checker, node, 0, wanted->element);
    if (node->kind == CEL_NODE_MAP && cel_type_has_keys(wanted))
        return check_entries(checker, node, wanted);
    if (node->kind == CEL_NODE_MACRO)
        return check_macro(checker, node, wanted);
    return passes_operands_on(node, wanted) ? check_operands(checker, node, 0, wanted)
                                            : check_type(checker, node, wanted);
}
