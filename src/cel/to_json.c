/* Values to JSON. It is written as text and sliced, so the result is like any that we read. */
#include "base/escape.h"
#include "cel/collection.h"
#include "cel/failure.h"
#include "cel/number.h"
#include "cel/plain.h"

#include <math.h>

enum {
    STEPS_FOR_A_SLICE = 2 + sizeof(struct slice) / CEL_BYTES_IN_A_STEP,
    STEPS_FOR_A_KEY = 8, /* in the index of a large object */
    STEPS_FOR_AN_ESCAPE = 2,
    PLAIN_BYTES_IN_A_STEP = 4,
};

struct converter {
    struct cel_evaluation *evaluation;
    enum cel_json_form form;
    struct buffer *out;
    struct cel_value failure;
};

static bool write_value(struct converter *converter, struct cel_value value);

static bool refuse(struct converter *converter, const char *what)
{
    converter->failure =
        cel_fail(converter->evaluation, "the result has %s, which a pod can't hold", what);
    return false;
}

static bool write_string(struct converter *converter, struct text text)
{
    if (!cel_spend(converter->evaluation, text.length / PLAIN_BYTES_IN_A_STEP) ||
        (needs_json_escapes(text) &&
         !cel_spend(converter->evaluation, text.length * STEPS_FOR_AN_ESCAPE)))
        return false;
    escape_json(converter->out, text);
    return true;
}

static bool write_as_string(struct converter *converter, struct cel_value value)
{
    AUTO(buffer) text = {0};

    if (value.kind == CEL_STRING)
        return write_string(converter, cel_text(value));
    if (value.kind == CEL_BYTES && cel_spend_scanning(converter->evaluation, value.length))
        base64_encode(&text, cel_text(value));
    else if (!cel_write_plain(converter->evaluation, &text, value))
        return false;
    return write_string(converter, buffer_text(&text));
}

static bool write_double(struct converter *converter, double real)
{
    if (isfinite(real))
        return cel_write_double(converter->evaluation, converter->out, real, CEL_NOTATION_JSON);
    if (converter->form == CEL_JSON_DATA)
        return refuse(converter, "a number that isn't finite");
    return write_string(converter, text_of(isnan(real) ? "NaN"
                                           : real > 0  ? "Infinity"
                                                       : "-Infinity"));
}

/* What any optionals hold, or null. */
static struct cel_value unwrapped(struct cel_evaluation *evaluation, struct cel_value value)
{
    while (value.kind == CEL_OPTIONAL)
        value = value.length && cel_spend(evaluation, 1) ? value.items[0] : cel_null();
    return value;
}

static bool write_key(struct converter *converter, struct cel_value key)
{
    if (key.kind != CEL_STRING && converter->form == CEL_JSON_DATA)
        return refuse(converter, "a key that isn't a string");
    return cel_spend(converter->evaluation, STEPS_FOR_A_KEY) && write_as_string(converter, key) &&
           cel_write(converter->evaluation, converter->out, text_of(":"));
}

/* `start` is where the collection's items begin in the output. An item of a list has no key. */
static bool write_item(struct converter *converter, size_t start, const struct cel_value *key,
                       struct cel_value value)
{
    value = unwrapped(converter->evaluation, value);
    if (value.kind == CEL_NULL && converter->form == CEL_JSON_DATA)
        return cel_spend(converter->evaluation, 1);
    if (converter->out->length > start)
        buffer_add_byte(converter->out, ',');
    return (!key || write_key(converter, *key)) && write_value(converter, value);
}

static bool write_list(struct converter *converter, struct cel_value list)
{
    buffer_add_byte(converter->out, '[');
    size_t start = converter->out->length;
    CEL_EACH(cursor, converter->evaluation, list)
        if (!write_item(converter, start, NULL, cursor.item))
            return false;
    return cel_write(converter->evaluation, converter->out, text_of("]"));
}

static bool write_map(struct converter *converter, struct cel_value map)
{
    if (!cel_unfold(converter->evaluation, &map))
        return false;
    buffer_add_byte(converter->out, '{');
    size_t start = converter->out->length;
    for (size_t i = 0; i < map.length; i++)
        if (!write_item(converter, start, &map.entries[i].key, map.entries[i].value))
            return false;
    return cel_write(converter->evaluation, converter->out, text_of("}"));
}

static bool write_value(struct converter *converter, struct cel_value value)
{
    if (!cel_spend(converter->evaluation, STEPS_FOR_A_SLICE))
        return false;
    switch (value.kind) {
    case CEL_NULL:
    case CEL_BOOL:
    case CEL_INT:
    case CEL_UINT:
        return cel_write_plain(converter->evaluation, converter->out, value);
    case CEL_DOUBLE:
        return write_double(converter, value.real);
    case CEL_LIST:
        return write_list(converter, value);
    case CEL_MAP:
        return write_map(converter, value);
    case CEL_BYTES:
    case CEL_TYPE:
        if (converter->form == CEL_JSON_DATA)
            return refuse(converter, cel_a_kind(value.kind));
        return write_as_string(converter, value);
    default:
        return write_as_string(converter, value);
    }
}

static struct slice *sliced(struct converter *converter)
{
    struct cel_value text = cel_copied(converter->evaluation, buffer_text(converter->out));

    if (cel_is_error(text))
        return NULL;
    struct slice *json = slice_parse(converter->evaluation->arena, cel_text(text), NULL);
    if (!json)
        converter->failure =
            cel_fail(converter->evaluation, "the result is too large or too deep for JSON");
    return json;
}

bool cel_to_json(struct cel_evaluation *evaluation, struct cel_value *value,
                 enum cel_json_form form, struct slice **json)
{
    AUTO(buffer) out = {0};
    struct converter converter = {evaluation, form, &out, cel_over_budget()};
    struct cel_value held = unwrapped(evaluation, *value);
    struct slice *result = NULL;

    if (cel_is_error(held))
        return false;
    if (held.kind != CEL_NULL && write_value(&converter, held))
        result = sliced(&converter);
    if (!result && (held.kind != CEL_NULL || cel_is_spent(evaluation))) {
        *value = converter.failure;
        return false;
    }
    *json = result;
    return true;
}
