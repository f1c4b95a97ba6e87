/* The references in a variable's value, such as $(HOST), as the kubelet reads them. */
#pragma once

#include "base/text.h"

/* Takes the next name off `rest`, if any. "$$" is a plain "$", and so is an unclosed "$(". */
static inline struct text next_reference(struct text *rest)
{
    const char *sign;

    while (rest->length > 1 && (sign = memchr(rest->data, '$', rest->length - 1))) {
        *rest = text_from(*rest, (size_t)(sign - rest->data) + 2);
        if (sign[1] != '(')
            continue;
        const char *end = memchr(rest->data, ')', rest->length);
        if (!end)
            break;
        struct text name = {rest->data, (size_t)(end - rest->data)};
        *rest = text_from(*rest, name.length + 1);
        return name;
    }
    return NO_TEXT;
}

/* Declares `name` as each that the text `value` refers to. */
#define REFERENCES_EACH(name, value) \
    for (struct text name, name##_rest = (value); (name = next_reference(&name##_rest)).data;)
