/* What an expression gives. A value is two words, never changes, and owns nothing. */
#pragma once

#include "cel/type.h"
#include "pod/image.h"

/* Both count from 1, in characters. The line is 0 in a text of one line. */
struct cel_position {
    uint16_t line, column;
};

struct cel_image {
    struct image parts;
    struct text full; /* such as docker.io/library/nginx:1 */
};

struct cel_value {
    enum cel_kind kind : 8;
    bool is_view;  /* a list or a map that still lies in its JSON, and whose length isn't known */
    uint8_t depth; /* of the lists, maps and optionals that expressions have built */
    union {
        uint32_t length;              /* in bytes, items or entries; 0 or 1 for an optional */
        struct cel_position position; /* of an error. Its column is 0 if it has none. */
    };
    union {
        int64_t integer; /* also a bool, as 0 or 1, and the kind that a type stands for */
        uint64_t natural;
        double real;
        const char *data;
        const struct cel_value *items;   /* of a list or an optional */
        const struct cel_entry *entries; /* of a map, in the order of their keys */
        const struct cel_view *view;
        const struct exact_amount *amount;
        const struct cel_image *image;
        const struct text *message;
    };
};

struct cel_entry {
    struct cel_value key, value;
};

static inline bool cel_is_error(struct cel_value value)
{
    return value.kind == CEL_ERROR;
}

static inline bool cel_is_bool(struct cel_value value)
{
    return value.kind == CEL_BOOL;
}

static inline bool cel_is_true(struct cel_value value)
{
    return value.kind == CEL_BOOL && value.integer;
}

static inline bool cel_is_number(struct cel_value value)
{
    return value.kind >= CEL_INT && value.kind <= CEL_DOUBLE;
}

static inline struct cel_value cel_null(void)
{
    return (struct cel_value){.kind = CEL_NULL};
}

static inline struct cel_value cel_none(void)
{
    return (struct cel_value){.kind = CEL_OPTIONAL};
}

static inline struct cel_value cel_bool(bool truth)
{
    return (struct cel_value){CEL_BOOL, .integer = truth};
}

static inline struct cel_value cel_int(int64_t integer)
{
    return (struct cel_value){CEL_INT, .integer = integer};
}

static inline struct cel_value cel_uint(uint64_t natural)
{
    return (struct cel_value){CEL_UINT, .natural = natural};
}

static inline struct cel_value cel_double(double real)
{
    return (struct cel_value){CEL_DOUBLE, .real = real};
}

static inline struct cel_value cel_type_value(enum cel_kind kind)
{
    return (struct cel_value){CEL_TYPE, .integer = kind};
}

/* A string or bytes. The text is borrowed. */
static inline struct cel_value cel_text_as(enum cel_kind kind, struct text text)
{
    return (struct cel_value){kind, .length = (uint32_t)text.length,
                              .data = text.data ? text.data : ""};
}

static inline struct cel_value cel_string(struct text text)
{
    return cel_text_as(CEL_STRING, text);
}

/* That of a string or of bytes. */
static inline struct text cel_text(struct cel_value value)
{
    return (struct text){value.data, value.length};
}
