/* What a function is to the checker and the evaluator. Each file here has one family's table. */
#pragma once

#include "cel/collection.h"
#include "cel/failure.h"
#include "cel/syntax.h"

enum {
    CEL_MOST_OPERANDS = 4
};

/* Each operand is of its parameter's kind. What a list or a map holds may be of any. */
struct cel_call {
    int variant;
    const void *prepared;
    size_t count;
    struct cel_value operands[CEL_MOST_OPERANDS];
};

struct cel_overload {
    const char *name;
    enum cel_call_style style;
    const struct cel_type *parameters[CEL_MOST_OPERANDS]; /* any receiver first */
    const struct cel_type *result;
    struct cel_value (*apply)(struct cel_evaluation *evaluation, const struct cel_call *call);
    int variant; /* tells apart the rows that share an `apply` */
    /*
     * If set, it does at compile time what constant operands allow, and may set the call's
     * `prepared`. An error refuses the expression, and any other value means nothing.
     */
    struct cel_value (*prepare)(struct cel_evaluation *evaluation, struct cel_node *call);
    bool is_folded; /* a call with a constant operand is evaluated at compile time */
};

/* Each ends with a NULL name, and has the rows of one name together. */
extern const struct cel_overload cel_operators[], cel_conversions[], cel_string_functions[],
    cel_format_functions[], cel_list_functions[], cel_optional_functions[], cel_pattern_functions[],
    cel_quantity_functions[], cel_image_functions[];

/* The vocabulary of the tables. */
#define FUNCTION(name, parameters, gives, ...)                                 \
    {                                                                          \
        name, CEL_FUNCTION, {UNPACKED parameters}, gives, .apply = __VA_ARGS__ \
    }
#define METHOD(name, parameters, gives, ...)                                 \
    {                                                                        \
        name, CEL_METHOD, {UNPACKED parameters}, gives, .apply = __VA_ARGS__ \
    }
#define OPERATOR(name, parameters, gives, ...)                                 \
    {                                                                          \
        name, CEL_OPERATOR, {UNPACKED parameters}, gives, .apply = __VA_ARGS__ \
    }
#define UNPACKED(...) __VA_ARGS__

#define BOOL (&cel_bool_type)
#define INT (&cel_int_type)
#define UINT (&cel_uint_type)
#define DOUBLE (&cel_double_type)
#define STRING (&cel_string_type)
#define BYTES (&cel_bytes_type)
#define QUANTITY (&cel_quantity_type)
#define IMAGE (&cel_image_type)
#define DYN (&cel_dyn_type)
#define ANY_A (&(const struct cel_type){.kind = CEL_PARAMETER_A})
#define ANY_B (&(const struct cel_type){.kind = CEL_PARAMETER_B})
#define LIST(of) (&(const struct cel_type){CEL_LIST, .element = (of)})
#define OPTIONAL(of) (&(const struct cel_type){CEL_OPTIONAL, .element = (of)})
#define MAP(from, to) (&(const struct cel_type){CEL_MAP, .key = (from), .element = (to)})
