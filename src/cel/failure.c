#include "cel/failure.h"

#include "base/spelling.h"

#include <inttypes.h>

/* A macro may absorb an error for each item, so making one has its price. */
enum {
    STEPS_TO_FAIL = 30,
    STEPS_TO_QUOTE = 20,
};

struct cel_value cel_error(struct cel_evaluation *evaluation, struct text message)
{
    struct text *kept = CEL_NEW(evaluation, text, 1);

    if (!kept)
        return cel_over_budget();
    *kept = message;
    return (struct cel_value){CEL_ERROR, .message = kept};
}

struct cel_value cel_fail(struct cel_evaluation *evaluation, const char *format, ...)
{
    if (!cel_spend(evaluation, STEPS_TO_FAIL))
        return cel_over_budget();
    AUTO_FREE char *formatted = FORMAT_ARGUMENTS(format);
    struct cel_value message = cel_copied(evaluation, text_of(formatted));
    return cel_is_error(message) ? message : cel_error(evaluation, cel_text(message));
}

const char *cel_a_kind(enum cel_kind kind)
{
    static const char *const names[CEL_PARAMETER_B + 1] = {
        [CEL_NULL] = "null",       [CEL_BOOL] = "a bool",
        [CEL_INT] = "an int",      [CEL_UINT] = "a uint",
        [CEL_DOUBLE] = "a double", [CEL_STRING] = "a string",
        [CEL_BYTES] = "bytes",     [CEL_LIST] = "a list",
        [CEL_MAP] = "a map",       [CEL_OPTIONAL] = "an optional",
        [CEL_TYPE] = "a type",     [CEL_QUANTITY] = "a quantity",
        [CEL_IMAGE] = "an image",  [CEL_OBJECT] = "an object",
    };

    return names[kind] ? names[kind] : "a value";
}

static const char *unquoted(struct cel_value value)
{
    if (value.kind == CEL_STRING)
        return "the string";
    return cel_is_number(value) ? "the number" : "the value";
}

const char *cel_quoted(struct cel_evaluation *evaluation, struct cel_value value)
{
    size_t length = value.kind == CEL_STRING ? value.length : 0;

    if (!cel_spend(evaluation,
                   STEPS_TO_QUOTE + (length < LONGEST_QUOTED_NAME ? length : LONGEST_QUOTED_NAME)))
        return "";
    switch (value.kind) {
    case CEL_STRING:
        return quoted(evaluation->arena, cel_text(value));
    case CEL_INT:
        return arena_printf(evaluation->arena, "%" PRId64, value.integer).data;
    case CEL_UINT:
        return arena_printf(evaluation->arena, "%" PRIu64 "u", value.natural).data;
    case CEL_BOOL:
        return value.integer ? "true" : "false";
    default:
        return unquoted(value);
    }
}

const char *cel_shown(struct cel_evaluation *evaluation, struct cel_value value)
{
    return evaluation->quotes_values ? cel_quoted(evaluation, value) : unquoted(value);
}

static struct text message_at(struct arena *arena, struct cel_position position,
                              struct text message)
{
    if (position.line)
        return arena_printf(arena, "line %u, column %u: %.*s", position.line, position.column,
                            TEXT_ARGS(message));
    if (position.column)
        return arena_printf(arena, "column %u: %.*s", position.column, TEXT_ARGS(message));
    return arena_copy(arena, message);
}

struct text cel_error_message(struct cel_evaluation *evaluation, struct cel_value value)
{
    return cel_is_error(value) ? message_at(evaluation->arena, value.position, *value.message)
                               : NO_TEXT;
}

bool cel_refuse(struct error **error, struct cel_position position, const char *format, ...)
{
    AUTO_FREE char *message = FORMAT_ARGUMENTS(format);
    AUTO(arena) arena = {0};

    return error_set(error, "%s", message_at(&arena, position, text_of(message)).data);
}
