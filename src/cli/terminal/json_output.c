#include "cli/terminal/json_output.h"

#include "base/escape.h"
#include "cli/terminal/terminal.h"

enum {
    INDENT = 2
};

static void write_indented(struct buffer *out, const struct slice *value, int indent)
{
    bool is_object = value->type == SLICE_OBJECT;
    const char *separator = is_object ? "{" : "[";

    if (!slice_first(value)) {
        slice_write_canonical(out, value);
        return;
    }
    SLICE_EACH(item, value) {
        buffer_printf(out, "%s\n%*s", separator, indent + INDENT, "");
        separator = ",";
        if (is_object) {
            escape_json(out, item->key);
            buffer_add(out, ": ");
        }
        write_indented(out, item, indent + INDENT);
    }
    buffer_printf(out, "\n%*s%c", indent, "", is_object ? '}' : ']');
}

void print_json(const struct slice *value)
{
    AUTO(buffer) out = {0};

    write_indented(&out, value, 0);
    buffer_add_byte(&out, '\n');
    print_verbatim(buffer_text(&out));
}

void print_json_list_item(const struct slice *item, size_t index, size_t count)
{
    AUTO(buffer) out = {0};

    if (!index)
        buffer_add(&out, "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": [\n");
    buffer_printf(&out, "%*s", 2 * INDENT, "");
    write_indented(&out, item, 2 * INDENT);
    buffer_add(&out, index + 1 < count ? ",\n" : "\n  ]\n}\n");
    print_verbatim(buffer_text(&out));
}

void print_built_json(struct json_object *value)
{
    int layout = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;

    print_verbatim(text_of(allocated((void *)json_object_to_json_string_ext(value, layout))));
    print_verbatim(text_of("\n"));
}

void build_set_if_present(struct json_object *object, const char *key, struct text text)
{
    if (text.length)
        build_set_text(object, key, text);
}

void build_set_count(struct json_object *object, const char *key, size_t count)
{
    build_set(object, key, build_integer((int64_t)count));
}

struct json_object *build_parsed(struct text json)
{
    struct json_tokener *tokener = allocated(json_tokener_new_ex(SLICE_DEEPEST_NESTING));
    AUTO_FREE char *terminated = text_copy(json);
    struct json_object *value = json_tokener_parse_ex(tokener, terminated, -1);

    json_tokener_free(tokener);
    return value ? value : build_text(json);
}

void build_set_texts(struct json_object *object, const char *key, const struct texts *texts)
{
    struct json_object *array = texts->count ? build_set(object, key, build_array()) : NULL;

    VECTOR_EACH(text, texts)
        build_push(array, build_text(*text));
}
