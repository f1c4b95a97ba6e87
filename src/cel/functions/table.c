#include "cel/functions/table.h"

#include "base/names.h"
#include "cel/macros.h"

static const struct cel_overload *const families[] = {
    cel_operators,         cel_conversions,        cel_string_functions,
    cel_format_functions,  cel_list_functions,     cel_optional_functions,
    cel_pattern_functions, cel_quantity_functions, cel_image_functions,
};

static const char *const left_out[] = {
    "authorizer", "base64", "cel",       "cidr", "duration", "format",    "ip",  "isCIDR", "isIP",
    "isSemver",   "isURL",  "jsonpatch", "math", "semver",   "timestamp", "url", NULL};

#define OVERLOADS_EACH(overload)                                   \
    for (size_t family = 0; family < COUNT_OF(families); family++) \
        for (const struct cel_overload *overload = families[family]; overload->name; overload++)

const struct cel_overload **cel_overloads_named(struct arena *arena, struct text name)
{
    VECTOR(const struct cel_overload *) found = {0};

    OVERLOADS_EACH(overload)
        if (overload->name[0] == name.data[0] && text_is(name, overload->name))
            VECTOR_PUSH(arena, &found, overload);
    if (found.count)
        VECTOR_PUSH(arena, &found, NULL);
    return found.items;
}

const char *const *cel_function_names(struct arena *arena)
{
    VECTOR(const char *) names = {0};

    OVERLOADS_EACH(overload)
        if (overload->style != CEL_OPERATOR)
            VECTOR_PUSH(arena, &names, overload->name);
    for (const struct cel_macro *macro = cel_macros; macro->name; macro++)
        VECTOR_PUSH(arena, &names, macro->name);
    VECTOR_PUSH(arena, &names, "has");
    VECTOR_PUSH(arena, &names, NULL);
    return names.items;
}

bool cel_is_left_out(struct text name)
{
    struct text family;

    return text_split(&name, '.', &family) && name_index(left_out, family) >= 0;
}

const char *cel_signature(struct arena *arena, const char *name, enum cel_call_style style,
                          const char *const *operands, size_t count)
{
    size_t first = style == CEL_METHOD;
    AUTO(buffer) out = {0};

    if (style == CEL_OPERATOR)
        return count == 1 ? arena_printf(arena, "%s%s", name, operands[0]).data
                          : arena_printf(arena, "%s %s %s", operands[0], name, operands[1]).data;
    buffer_printf(&out, "%s%s%s(", first ? operands[0] : "", first ? "." : "", name);
    for (size_t i = first; i < count; i++)
        buffer_printf(&out, "%s%s", i > first ? ", " : "", operands[i]);
    buffer_add_byte(&out, ')');
    return arena_copy(arena, buffer_text(&out)).data;
}
