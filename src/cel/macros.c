#include "cel/macros.h"

#include "cel/failure.h"

const struct cel_macro cel_macros[] = {
    {"all", CEL_MACRO_ALL, 1, false, "x, x > 0"},
    {"all", CEL_MACRO_ALL, 2, false, "key, value, value > 0"},
    {"exists", CEL_MACRO_EXISTS, 1, false, "x, x > 0"},
    {"exists", CEL_MACRO_EXISTS, 2, false, "key, value, value > 0"},
    {"exists_one", CEL_MACRO_EXISTS_ONE, 1, false, "x, x > 0"},
    {"exists_one", CEL_MACRO_EXISTS_ONE, 2, false, "key, value, value > 0"},
    {"existsOne", CEL_MACRO_EXISTS_ONE, 2, false, "key, value, value > 0"},
    {"filter", CEL_MACRO_FILTER, 1, false, "x, x > 0"},
    {"map", CEL_MACRO_TO_LIST, 1, true, "x, x * 2"},
    {"sortBy", CEL_MACRO_SORT_BY, 1, false, "x, x.name"},
    {"transformList", CEL_MACRO_TO_LIST, 2, true, "key, value, value * 2"},
    {"transformMap", CEL_MACRO_TO_VALUES, 2, true, "key, value, value * 2"},
    {"transformMapEntry", CEL_MACRO_TO_ENTRIES, 2, true, "key, value, {value: key}"},
    {"optMap", CEL_MACRO_OPT_MAP, 1, false, "x, x * 2"},
    {"optFlatMap", CEL_MACRO_OPT_FLAT_MAP, 1, false, "x, x.?name"},
    {0},
};

static bool expand_has(struct cel_node *call, struct error **error)
{
    const struct cel_node *access = call->count == 1 ? call->operands[0] : NULL;

    if (!access || access->kind != CEL_NODE_ACCESS || !access->is_field || access->is_optional)
        return cel_refuse(error, call->position,
                          "has() takes a field, as in has(a.b); a key is tested as in \"b\" in a");
    *call = *access;
    call->kind = CEL_NODE_HAS;
    return true;
}

static bool takes_arguments(const struct cel_macro *macro, size_t count)
{
    size_t least = macro->variable_count + 1U;

    return count == least || (macro->may_filter && count == least + 1);
}

static bool refuse_use(const struct cel_macro *macro, struct cel_position position,
                       struct error **error)
{
    return cel_refuse(error, position, "%s() takes %s, then an expression, as in %s(%s)",
                      macro->name, macro->variable_count == 1 ? "a name" : "two names", macro->name,
                      macro->example);
}

static bool expand(struct arena *arena, struct cel_node *call, const struct cel_macro *macro,
                   struct error **error)
{
    struct cel_node **variables = &call->operands[1];
    size_t count = call->count - macro->variable_count;

    for (size_t i = 0; i < macro->variable_count; i++)
        if (variables[i]->kind != CEL_NODE_NAME || variables[i]->name.data[0] == '.')
            return refuse_use(macro, variables[i]->position, error);
    if (macro->variable_count == 2 && text_equal(variables[0]->name, variables[1]->name))
        return cel_refuse(error, variables[1]->position, "the two names of %s() must differ",
                          macro->name);

    struct cel_node **operands = arena_allocate(arena, count * sizeof(*operands));
    for (size_t i = 0; i < count; i++)
        operands[i] = call->operands[i ? i + macro->variable_count : 0];
    call->kind = CEL_NODE_MACRO;
    call->operands = operands;
    call->count = count;
    call->macro = macro;
    call->variables = variables;
    return true;
}

bool cel_expand_macro(struct arena *arena, struct cel_node *call, struct error **error)
{
    const struct cel_macro *namesake = NULL;

    if (call->style == CEL_FUNCTION)
        return !text_is(call->name, "has") || expand_has(call, error);
    for (const struct cel_macro *macro = cel_macros; macro->name; macro++) {
        if (!text_is(call->name, macro->name))
            continue;
        if (takes_arguments(macro, call->count - 1))
            return expand(arena, call, macro, error);
        namesake = namesake ? namesake : macro;
    }
    return !namesake || refuse_use(namesake, call->position, error);
}
