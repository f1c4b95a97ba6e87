/*
 * Files that are JSON, which YAML's grammar doesn't quite include. The slicer reads only the
 * scalars: it keeps no lines, and a cluster's dump is past its limit on values.
 */
#include "yaml/node.h"

struct cursor {
    struct yaml_reader *reader;
    struct text rest;
    struct yaml_position position;
    bool past_limit; /* so the reader has an error; other failures only mean that this isn't JSON */
};

static struct text advance(struct cursor *cursor, size_t length)
{
    struct text passed = {cursor->rest.data, length};

    cursor->position = yaml_advance(cursor->position, passed);
    cursor->rest = text_from(cursor->rest, length);
    return passed;
}

/* Passes over blanks, and gives the next byte. */
static char peek(struct cursor *cursor)
{
    advance(cursor, strspn(cursor->rest.data, " \t\r\n"));
    return cursor->rest.data[0];
}

static bool take(struct cursor *cursor, char byte)
{
    return peek(cursor) == byte && advance(cursor, 1).length;
}

static size_t scalar_length(struct text text)
{
    size_t end = 1;

    if (text.data[0] != '"')
        return strspn(text.data, "0123456789+-.Eaeflnrstu");
    while (end < text.length && text.data[end] != '"')
        end += text.data[end] == '\\' ? 2 : 1;
    return end < text.length ? end + 1 : 0;
}

static bool read_scalar(struct cursor *cursor, struct yaml_node *node)
{
    struct arena *arena = cursor->reader->arena;
    AUTO(arena) scratch = {0};
    struct slice *value = slice_parse(&scratch, advance(cursor, scalar_length(cursor->rest)), NULL);

    if (!value)
        return false;
    if (value->type != SLICE_STRING)
        return yaml_resolve(arena, arena_copy(arena, value->raw), node);
    node->type = SLICE_STRING;
    node->text = arena_copy(arena, value->string);
    return true;
}

static const struct yaml_node *read_node(struct cursor *cursor, unsigned depth);

static bool read_item(struct cursor *cursor, const struct yaml_node *collection, unsigned depth)
{
    bool at_string = peek(cursor) == '"';
    struct yaml_item item = {.position = cursor->position};
    struct yaml_node key = {0};

    if (collection->type == SLICE_OBJECT &&
        !(at_string && read_scalar(cursor, &key) && take(cursor, ':')))
        return false;
    item.key = key.text;
    yaml_start_item(cursor->reader, item.key, depth);
    item.value = read_node(cursor, depth);
    if (item.value)
        VECTOR_PUSH(NULL, &cursor->reader->open_items, item);
    return item.value;
}

/* After the opening bracket. */
static bool read_collection(struct cursor *cursor, struct yaml_node *node, unsigned depth)
{
    size_t first = cursor->reader->open_items.count;
    char close = node->type == SLICE_OBJECT ? '}' : ']';

    if (depth == SLICE_DEEPEST_NESTING)
        return false;
    if (take(cursor, close))
        return true;
    do
        if (!read_item(cursor, node, depth + 1))
            return false;
    while (take(cursor, ','));
    yaml_close(cursor->reader, node, first);
    return take(cursor, close);
}

/* `depth` collections enclose it. */
static const struct yaml_node *read_node(struct cursor *cursor, unsigned depth)
{
    struct yaml_node *node = ARENA_NEW(cursor->reader->arena, yaml_node);
    char first = peek(cursor);

    node->position = cursor->position;
    cursor->past_limit = !yaml_charge(cursor->reader, node->position, ONE_VALUE);
    if (cursor->past_limit)
        return NULL;
    if (!take(cursor, '{') && !take(cursor, '['))
        return read_scalar(cursor, node) ? node : NULL;
    node->type = first == '{' ? SLICE_OBJECT : SLICE_ARRAY;
    return read_collection(cursor, node, depth) ? node : NULL;
}

bool yaml_take_json(struct yaml_reader *reader, struct text *rest, struct yaml_position *position,
                    const struct yaml_node **root)
{
    struct cursor cursor = {.reader = reader, .rest = *rest, .position = *position};
    struct yaml_size before = reader->size;

    reader->object_values = 0;
    *root = peek(&cursor) == '{' ? read_node(&cursor, 0) : NULL;
    if (*root) {
        *rest = cursor.rest;
        *position = cursor.position;
    } else {
        reader->size = before;
        reader->open_items.count = 0;
    }
    return !cursor.past_limit;
}
