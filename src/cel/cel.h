/*
 * CEL, as Kubernetes has it: text in, a checked program out; variables in, a value out. It does no
 * I/O and reads no clock. All memory is the caller's arena's, so nothing here is freed.
 */
#pragma once

#include "cel/type.h"
#include "cel/value.h"
#include "json/subset.h"

enum {
    CEL_LONGEST_SOURCE = 8192, /* characters */
    CEL_DEEPEST_SYNTAX = 250,  /* each bracket, operator, field and call is a level */
    CEL_DEEPEST_VALUE = 32,    /* lists, maps and optionals that an expression nests */
    CEL_MOST_LOCALS = 32,      /* the variables of macros that lie in each other */
    /* The levels of syntax of an expression and of a chain of variables that it uses. */
    CEL_DEEPEST_EVALUATION = 1500,
    CEL_STEPS_TO_COMPILE = 250 * 1000, /* for an expression's constants, patterns above all */
};

struct cel_variable {
    const char *name; /* "object", or a qualified one such as "variables.zone" */
    const struct cel_type *type;
    /* If not NULL, it can't be used here, and this ends the message: `"node" REFUSAL`. */
    const char *refusal;
    unsigned levels; /* of the program that computes it, if one does */
};

struct cel_context {
    const struct cel_variable *variables;
    size_t variable_count;
    /*
     * What the result must be able to be, or NULL for anything. null and an optional of it fit too,
     * but for cel_bool_type itself, which is for conditions. A map literal fits an object of the
     * schema if each of its entries fits a field.
     */
    const struct cel_type *wanted;
    size_t *steps_spent; /* if not NULL, it gains those that the constants took */
};

struct cel_program {
    const struct cel_type *type;
    /* What it can read of each of the context's variables; NULL for one that it doesn't use. */
    struct subset **reads;
    const struct cel_node *root;
    unsigned levels; /* of stack that it can need, with the variables that it uses */
};

/*
 * The program lives in `arena`, and borrows the variables' types but nothing else. An error reads
 * `column 13: no field "imag" in Container; did you mean "image"?`, and starts with `line 2, ` too
 * if the text has several.
 */
const struct cel_program *cel_compile(struct arena *arena, struct text source,
                                      const struct cel_context *context, struct error **error);

struct cel_evaluation {
    struct arena *arena;
    /*
     * Steps, as engine/budget.h counts them. They are charged before the work is done or the memory
     * taken. Below zero the evaluation fails, and neither `||` nor `&&` absorbs that.
     */
    ptrdiff_t steps_left;
    bool quotes_values; /* in its errors. Otherwise they quote only the expression's own text. */
    /*
     * Gives the context's variable at `index`, each time that it is reached. It may answer with
     * cel_error(), and may evaluate another program in this same evaluation.
     */
    struct cel_value (*variable)(struct cel_evaluation *evaluation, size_t index);
    bool has_met_unknown; /* it has read a cel_unknown_json(), so its value means nothing */
};

/* A failure is a value too: see cel_error_message(). Values may borrow variables and programs. */
struct cel_value cel_evaluate(struct cel_evaluation *evaluation, const struct cel_program *program);

/* An error for a variable to give. The message is borrowed. */
struct cel_value cel_error(struct cel_evaluation *evaluation, struct text message);

/* Such as `column 25: no such key "team"`. Absent unless the value is an error. */
struct text cel_error_message(struct cel_evaluation *evaluation, struct cel_value value);

/* JSON as a value of this type, with no copy. Neither may change while the value is in use. */
struct cel_value cel_from_json(struct cel_evaluation *evaluation, const struct slice *json,
                               const struct cel_type *type);

/* Stands in a variable's JSON for a value, or an absence, that nobody knows any more. */
static inline const struct slice *cel_unknown_json(void)
{
    static const struct slice unknown = {.type = SLICE_STRING};

    return &unknown;
}

static inline bool cel_json_is_unknown(const struct slice *json)
{
    return slice_is(json, SLICE_STRING) && !json->string.data;
}

enum cel_json_form {
    /* For `eval`: any value. Bytes are in base64, and a map's keys become strings. */
    CEL_JSON_SHOWN,
    /*
     * For a pod: null and optional.none() leave their member or entry out. Bytes, types, a number
     * that isn't finite and a key that isn't a string are errors.
     */
    CEL_JSON_DATA,
};

/*
 * A copy that shares no slice with the variables, charged to the evaluation. Quantities and images
 * become strings. `*json` is NULL for null and optional.none(). False if the value is an error, or
 * converting it gives one, which then replaces `*value`.
 */
bool cel_to_json(struct cel_evaluation *evaluation, struct cel_value *value,
                 enum cel_json_form form, struct slice **json);
