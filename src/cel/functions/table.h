/* All the functions, by name. */
#pragma once

#include "cel/functions/function.h"

/* Ended by NULL, in `arena`. NULL if there is no such function. */
const struct cel_overload **cel_overloads_named(struct arena *arena, struct text name);

/* Those of the functions and the macros, ended by NULL. */
const char *const *cel_function_names(struct arena *arena);

/* Whether it is a function, a family of them or a variable that Kubernetes has and we lack. */
bool cel_is_left_out(struct text name);

static inline size_t cel_parameter_count(const struct cel_overload *overload)
{
    size_t count = 0;

    while (count < CEL_MOST_OPERANDS && overload->parameters[count])
        count++;
    return count;
}

/* Such as `string.charAt(int)` or `int + int`. */
const char *cel_signature(struct arena *arena, const char *name, enum cel_call_style style,
                          const char *const *operands, size_t count);
