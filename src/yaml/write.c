/* YAML in kubectl's layout, by libyaml's emitter. */
#include "yaml/node.h"

#include "base/escape.h"

#include <yaml.h>

static int append_output(void *out, unsigned char *bytes, size_t length)
{
    buffer_add_text(out, (struct text){(const char *)bytes, length});
    return 1;
}

/* Our events are well formed and the output is memory, so only allocation can fail. */
static void emit(yaml_emitter_t *emitter, yaml_event_t *event, int initialized)
{
    if (!initialized || !yaml_emitter_emit(emitter, event))
        allocated(NULL);
}

/* Other YAML readers take 12:30, 1e999 and any long 0x... for numbers, 2025-01-02 for a date. */
static bool passes_for_number_or_time(const char *string)
{
    char *end;

    if (!strchr("0123456789+-.", string[0]))
        return false;
    (void)strtod(string, &end);
    return !*end ||
           (text_is_made_of(text_of(string), "0123456789+-:._ TtZ") && strpbrk(string, ":-"));
}

/* U+2028 and U+2029 break a line in YAML 1.1, but not in 1.2. */
static bool has_separator(const char *string)
{
    return strstr(string, "\xE2\x80\xA8") || strstr(string, "\xE2\x80\xA9");
}

static yaml_scalar_style_t style_of(struct arena *arena, struct text string)
{
    struct yaml_node plain;

    if (!yaml_resolve(arena, string, &plain) || plain.type != SLICE_STRING ||
        text_is(string, "<<") || text_is(string, "=") || passes_for_number_or_time(string.data) ||
        has_separator(string.data))
        return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    if (!memchr(string.data, '\n', string.length))
        return YAML_ANY_SCALAR_STYLE;
    /* A block that starts with a tab doesn't read back. */
    return string.data[strspn(string.data, "\n")] == '\t' ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                                          : YAML_LITERAL_SCALAR_STYLE;
}

static void emit_scalar(yaml_emitter_t *emitter, struct text text, yaml_scalar_style_t style)
{
    yaml_event_t event;

    emit(emitter, &event,
         yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)text.data,
                                      (int)text.length, 1, 1, style));
}

static void emit_string(yaml_emitter_t *emitter, struct text string)
{
    AUTO(arena) arena = {0};
    AUTO(buffer) valid = {0};

    /* libyaml takes only UTF-8. */
    escape_utf8(&valid, string);
    string = (struct text){buffer_string(&valid), valid.length};
    emit_scalar(emitter, string, style_of(&arena, string));
}

static void emit_value(yaml_emitter_t *emitter, const struct slice *value)
{
    yaml_event_t event;

    if (value->type == SLICE_OBJECT) {
        emit(emitter, &event,
             yaml_mapping_start_event_initialize(&event, NULL, NULL, 1, YAML_BLOCK_MAPPING_STYLE));
        SLICE_EACH(member, value) {
            emit_string(emitter, member->key);
            emit_value(emitter, member);
        }
        emit(emitter, &event, yaml_mapping_end_event_initialize(&event));
    } else if (value->type == SLICE_ARRAY) {
        emit(
            emitter, &event,
            yaml_sequence_start_event_initialize(&event, NULL, NULL, 1, YAML_BLOCK_SEQUENCE_STYLE));
        SLICE_EACH(element, value)
            emit_value(emitter, element);
        emit(emitter, &event, yaml_sequence_end_event_initialize(&event));
    } else if (value->type == SLICE_STRING) {
        emit_string(emitter, value->string);
    } else {
        emit_scalar(emitter, value->raw, YAML_PLAIN_SCALAR_STYLE);
    }
}

void yaml_write(struct buffer *out, const struct slice *value)
{
    yaml_emitter_t emitter;
    yaml_event_t event;

    if (!yaml_emitter_initialize(&emitter))
        allocated(NULL);
    yaml_emitter_set_output(&emitter, append_output, out);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    emit(&emitter, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
    emit(&emitter, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1));
    emit_value(&emitter, value);
    emit(&emitter, &event, yaml_document_end_event_initialize(&event, 1));
    yaml_emitter_delete(&emitter);
}

/* Takes the next line off a text that ends in a line break. To YAML, CRLF is the same as LF. */
static bool take_line(struct text *rest, struct text *line)
{
    if (!rest->length || !text_split(rest, '\n', line))
        return false;
    line->length -= text_ends_with(*line, text_of("\r"));
    return true;
}

/*
 * Unlike a body, a heading hasn't been through the parser, which takes a tab only within a comment,
 * and no other control character.
 */
static void write_comment(struct buffer *out, struct text line)
{
    for (struct text rest = text_trim(line), words; text_split(&rest, '\t', &words);) {
        escape_line(out, words);
        buffer_add(out, rest.data ? "\t" : "");
    }
}

void yaml_write_back(struct buffer *out, const struct yaml_document *document, bool is_edited)
{
    struct text line;

    for (struct text rest = document->heading; take_line(&rest, &line); buffer_add_byte(out, '\n'))
        write_comment(out, line);
    if (is_edited || !document->body.data) {
        yaml_write(out, document->root);
        return;
    }
    for (struct text rest = document->body; take_line(&rest, &line); buffer_add_byte(out, '\n'))
        buffer_add_text(out, line);
}
