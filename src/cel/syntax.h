/* The tree of an expression. The parser builds it, and the checker completes it in place. */
#pragma once

#include "cel/value.h"

enum cel_node_kind {
    CEL_NODE_LITERAL,
    CEL_NODE_NAME, /* which the checker turns into a literal type, a variable or a local */
    CEL_NODE_VARIABLE,
    CEL_NODE_LOCAL,       /* a variable of a macro */
    CEL_NODE_ACCESS,      /* holder, key: a.b, a.?b, a[b] and a[?b] */
    CEL_NODE_HAS,         /* holder, key */
    CEL_NODE_CALL,        /* any receiver, then the arguments. Most operators are calls too. */
    CEL_NODE_AND,         /* two operands or more */
    CEL_NODE_OR,          /* the same */
    CEL_NODE_CONDITIONAL, /* the condition and both arms */
    CEL_NODE_FALLBACK,    /* or() and orValue(), which evaluate their argument only if need be */
    CEL_NODE_LIST,
    CEL_NODE_MAP,   /* keys and values in turn */
    CEL_NODE_MACRO, /* its range, any filter, and its body */
};

enum cel_call_style {
    CEL_FUNCTION, /* f(a, b) */
    CEL_METHOD,   /* a.f(b) */
    CEL_OPERATOR, /* a + b, and -a */
};

enum cel_macro_kind {
    CEL_MACRO_ALL,
    CEL_MACRO_EXISTS,
    CEL_MACRO_EXISTS_ONE,
    CEL_MACRO_FILTER,
    CEL_MACRO_SORT_BY,
    CEL_MACRO_TO_LIST,    /* map() and transformList() */
    CEL_MACRO_TO_VALUES,  /* transformMap() */
    CEL_MACRO_TO_ENTRIES, /* transformMapEntry() */
    CEL_MACRO_OPT_MAP,
    CEL_MACRO_OPT_FLAT_MAP,
};

struct cel_macro {
    const char *name;
    enum cel_macro_kind kind;
    uint8_t variable_count;
    bool may_filter;
    const char *example;
};

struct cel_node {
    enum cel_node_kind kind : 8;
    enum cel_call_style style : 8;
    bool is_field;      /* an access with a dot */
    bool is_optional;   /* an access with a question mark, and or() as against orValue() */
    bool may_be_absent; /* an item or a value with a question mark before its entry */
    bool is_constant;   /* then `constant` is its value */
    uint16_t height;
    struct cel_position position;
    struct text name; /* of a name or a function; terminated */
    struct cel_node **operands;
    size_t count;
    const struct cel_type *type;
    size_t index; /* of a variable in the context, or of a local or a macro's first in the frame */
    union {
        struct cel_value constant;
        struct {
            const struct cel_macro *macro;
            struct cel_node **variables;
        };
        struct {
            /* Those that the operands' types leave, ended by NULL. Usually there is one. */
            const struct cel_overload **overloads;
            const void *prepared; /* by the overload, from operands that are constant */
        };
    };
};

static inline bool cel_node_is_text(const struct cel_node *node)
{
    return node->is_constant && node->constant.kind == CEL_STRING;
}

static inline bool cel_node_calls(const struct cel_node *node, const char *name)
{
    return node->kind == CEL_NODE_CALL && text_is(node->name, name);
}

static inline struct cel_node *cel_macro_body(const struct cel_node *macro)
{
    return macro->operands[macro->count - 1];
}

/* NULL if it has none. */
static inline struct cel_node *cel_macro_filter(const struct cel_node *macro)
{
    return macro->count > 2 ? macro->operands[1] : NULL;
}

static inline bool cel_macro_is_for_optionals(const struct cel_macro *macro)
{
    return macro->kind >= CEL_MACRO_OPT_MAP;
}
