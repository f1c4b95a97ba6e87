#include "reference.h"

#include "target.h"

#include <ctype.h>

DEFINE_AUTO(json_tokener, json_tokener_free)

bool reference_parse(struct text json, struct json_object **value)
{
    /* json-c counts a scalar as a level, and patches add a few. */
    AUTO(json_tokener) *tokener = allocated(json_tokener_new_ex(2 * SLICE_DEEPEST_NESTING));
    AUTO_FREE char *terminated = text_copy(json);

    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    *value = json_tokener_parse_ex(tokener, terminated, (int)json.length + 1);
    return json_tokener_get_error(tokener) == json_tokener_success;
}

static bool is_ascii(struct text text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!isascii(text.data[i]))
            return false;
    return true;
}

static bool is_utf8(struct text text)
{
    AUTO(arena) arena = {0};

    /* Writing a string mends what isn't. */
    return is_ascii(text) ||
           text_equal(
               text,
               reparsed(&arena, &(struct slice){.type = SLICE_STRING, .string = text})->string);
}

bool is_ordinary_json(const struct slice *value)
{
    SLICE_EACH(item, value) {
        if (value->type == SLICE_OBJECT &&
            (slice_member(value, item->key) != item || !is_utf8(item->key) ||
             memchr(item->key.data, '\0', item->key.length)))
            return false;
        if (!is_ordinary_json(item))
            return false;
    }
    return is_utf8(slice_string(value));
}

/* One reference token of a JSON Pointer, for the caller to free. */
static char *decode_token(struct text token)
{
    AUTO(buffer) key = {0};

    for (size_t i = 0; i < token.length; i++) {
        if (token.data[i] != '~') {
            buffer_add_byte(&key, token.data[i]);
            continue;
        }
        i++;
        assert(i < token.length && (token.data[i] == '0' || token.data[i] == '1'));
        buffer_add_byte(&key, token.data[i] == '0' ? '~' : '/');
    }
    return buffer_take(&key);
}

static size_t decode_index(struct text token, size_t limit)
{
    int64_t index = -1;

    text_to_integer(token, &index);
    assert(index >= 0 && (size_t)index < limit);
    return (size_t)index;
}

static struct json_object *child_of(struct json_object *parent, struct text token)
{
    AUTO_FREE char *key = decode_token(token);

    if (json_object_is_type(parent, json_type_array))
        return json_object_array_get_idx(parent,
                                         decode_index(token, json_object_array_length(parent)));
    return json_object_object_get(parent, key);
}

static void edit_array(struct json_object *array, struct text operation, struct text token,
                       struct json_object *value)
{
    size_t length = json_object_array_length(array);
    size_t index = decode_index(token, length + text_is(operation, "add"));

    if (text_is(operation, "remove")) {
        json_object_array_del_idx(array, index, 1);
        return;
    }
    for (size_t i = length; text_is(operation, "add") && i > index; i--)
        json_object_array_put_idx(array, i,
                                  json_object_get(json_object_array_get_idx(array, i - 1)));
    json_object_array_put_idx(array, index, json_object_get(value));
}

static void edit_object(struct json_object *object, struct text operation, struct text token,
                        struct json_object *value)
{
    AUTO_FREE char *key = decode_token(token);

    assert(json_object_is_type(object, json_type_object));
    assert(text_is(operation, "add") || json_object_object_get_ex(object, key, NULL));
    if (text_is(operation, "remove"))
        json_object_object_del(object, key);
    else
        build_set(object, key, json_object_get(value));
}

static void apply(struct json_object *parent, struct json_object *step)
{
    struct text operation = text_of(json_object_get_string(json_object_object_get(step, "op")));
    struct text path = text_of(json_object_get_string(json_object_object_get(step, "path")));
    struct json_object *value = json_object_object_get(step, "value");
    struct text token;

    assert(text_starts_with(path, text_of("/")));
    path = text_from(path, 1);
    while (text_split(&path, '/', &token) && path.data)
        parent = child_of(parent, token);
    if (json_object_is_type(parent, json_type_array))
        edit_array(parent, operation, token, value);
    else
        edit_object(parent, operation, token, value);
}

void assert_patch_gives(struct text original, struct text patch, const struct slice *expected)
{
    AUTO(json_object) *document = NULL, *steps = NULL, *wanted = NULL;
    AUTO(buffer) written = {0};

    slice_write(&written, expected);
    bool parsed = reference_parse(original, &document) && reference_parse(patch, &steps) &&
                  reference_parse(buffer_text(&written), &wanted);
    assert(parsed);
    for (size_t i = 0; i < json_object_array_length(steps); i++)
        apply(document, json_object_array_get_idx(steps, i));
    assert(json_object_equal(document, wanted));
}
