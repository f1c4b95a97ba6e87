/* A file: its encoding, its division into documents, and each document's JSON. */
#include "yaml/node.h"

#include "base/escape.h"
#include "base/utf8.h"

static const char UTF8_MARK[] = "\xEF\xBB\xBF";
static const char SEPARATOR[] = "---";
static const struct yaml_position FILE_START = {1, 1};

static bool decode_utf16(struct yaml_reader *reader, struct text bytes, struct buffer *out)
{
    if (bytes.length % 2)
        return yaml_fail(reader, FILE_START, "the UTF-16 text ends in half a character");
    utf8_add_utf16(out, bytes);
    return true;
}

static void decode_utf8(struct text bytes, struct buffer *out, struct yaml_position *invalid_utf8)
{
    take_prefix(&bytes, UTF8_MARK);
    size_t sound = escape_utf8(out, bytes);
    if (sound < bytes.length)
        *invalid_utf8 = yaml_advance(FILE_START, (struct text){bytes.data, sound});
}

/* As UTF-8 that ends in a line break, with no byte order mark. */
static bool decode(struct yaml_reader *reader, struct text bytes, struct buffer *out,
                   struct yaml_position *invalid_utf8)
{
    if (bytes.length > YAML_LARGEST_FILE)
        return yaml_fail(reader, FILE_START, "the file has more than %d bytes", YAML_LARGEST_FILE);
    if (!text_starts_with(bytes, text_of("\xFF\xFE")) &&
        !text_starts_with(bytes, text_of("\xFE\xFF")))
        decode_utf8(bytes, out, invalid_utf8);
    else if (!decode_utf16(reader, bytes, out))
        return false;
    if (!text_ends_with(buffer_text(out), text_of("\n")))
        buffer_add_byte(out, '\n');
    return true;
}

/* The member `emptied`, if there is one, is written as an empty array. */
static void write_json(struct buffer *out, const struct yaml_node *node,
                       const struct yaml_item *emptied)
{
    if (node->type == SLICE_STRING) {
        escape_json(out, node->text);
        return;
    }
    if (node->type < SLICE_ARRAY) {
        buffer_add_text(out, node->text);
        return;
    }
    buffer_add_byte(out, node->type == SLICE_OBJECT ? '{' : '[');
    VECTOR_EACH(item, &node->items) {
        if (item != node->items.items)
            buffer_add_byte(out, ',');
        if (node->type == SLICE_OBJECT) {
            escape_json(out, item->key);
            buffer_add_byte(out, ':');
        }
        if (item == emptied)
            buffer_add(out, "[]");
        else
            write_json(out, item->value, NULL);
    }
    buffer_add_byte(out, node->type == SLICE_OBJECT ? '}' : ']');
}

static struct slice *slice_node(struct yaml_reader *reader, const struct yaml_node *node,
                                const struct yaml_item *emptied)
{
    AUTO(buffer) json = {0};
    AUTO(error) *error = NULL;

    write_json(&json, node, emptied);
    struct slice *value =
        slice_parse(reader->arena, arena_copy(reader->arena, buffer_text(&json)), &error);
    if (!value)
        yaml_fail(reader, node->position, "%s", error->message);
    return value;
}

/* One by one, so that the slicer's limit on values holds for each and not for their sum. */
static bool slice_items(struct yaml_reader *reader, const struct yaml_node *source,
                        struct slice *array)
{
    array->raw = array->parent->raw = NO_TEXT;
    VECTOR_EACH(item, &source->items) {
        struct slice *element = slice_node(reader, item->value, NULL);
        if (!element)
            return false;
        element->parent = array;
        *(array->last ? &array->last->next : &array->first) = element;
        array->last = element;
    }
    return true;
}

/* `document` has all but its root. */
static bool add_document(struct yaml_reader *reader, struct yaml_document document,
                         struct yaml_documents *documents)
{
    const struct yaml_node *node = document.source;

    if (!node || node->type == SLICE_NULL)
        return true;
    const struct yaml_item *items = yaml_list_items(node);
    struct slice *root = slice_node(reader, node, items);
    if (!root || (items && !slice_items(reader, items->value, slice_find(root, items->key))))
        return false;
    document.root = root;
    VECTOR_PUSH(reader->arena, documents, document);
    return true;
}

/* `heading` is where the lines ahead of `body` start. */
static bool add_yaml(struct yaml_reader *reader, const char *heading, struct text body,
                     unsigned first_line, struct yaml_documents *documents)
{
    struct yaml_document document = {
        .heading = arena_copy(reader->arena, (struct text){heading, (size_t)(body.data - heading)}),
        .body = arena_copy(reader->arena, body),
    };

    return yaml_parse(reader, body, first_line, &document.source) &&
           add_document(reader, document, documents);
}

/* To YAML, a lone CR ends a comment too. */
static bool is_blank_or_comment(struct text line)
{
    line = text_trim(line);
    return !line.length || (line.data[0] == '#' && !memchr(line.data, '\r', line.length));
}

/*
 * kubectl divides a file at every line that starts with "---" before it parses anything, so a
 * document can't start on that line, and a directive is cut off from its document.
 */
static bool read_documents(struct yaml_reader *reader, struct text rest, unsigned number,
                           struct yaml_documents *documents)
{
    struct text line, document = NO_TEXT;
    unsigned first_line = number;
    const char *heading = rest.data;

    for (; text_split(&rest, '\n', &line); number++) {
        struct yaml_position position = {number, 1};
        bool separates = text_starts_with(line, text_of(SEPARATOR));
        if (separates && !is_blank_or_comment(text_from(line, strlen(SEPARATOR))))
            return yaml_fail(reader, position, "only a comment may follow \"---\" on its line");
        if (!document.data && text_starts_with(line, text_of("%")))
            return yaml_fail(reader, position, "kubectl reads no %% directives; remove this line");
        if (!document.data && !separates && !is_blank_or_comment(line)) {
            document.data = line.data;
            first_line = number;
        }
        if (!separates && rest.data)
            continue;
        document.length = document.data ? (size_t)(line.data - document.data) : 0;
        if (document.data && !add_yaml(reader, heading, document, first_line, documents))
            return false;
        heading = rest.data;
        document = NO_TEXT;
    }
    return true;
}

bool yaml_read(struct arena *arena, const char *name, struct text bytes,
               struct yaml_documents *documents, struct error **error)
{
    AUTO(yaml_reader) reader = {.arena = arena, .name = name, .error = error};
    struct yaml_position position = FILE_START;
    AUTO(buffer) decoded = {0};
    const struct yaml_node *node;

    if (!decode(&reader, bytes, &decoded, &documents->invalid_utf8))
        return false;
    struct text rest = {buffer_string(&decoded), decoded.length};
    do
        if (!yaml_take_json(&reader, &rest, &position, &node) ||
            !add_document(&reader, (struct yaml_document){.source = node}, documents))
            return false;
    while (node);
    return read_documents(&reader, rest, position.line, documents);
}
