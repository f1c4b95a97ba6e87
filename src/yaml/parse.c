/* One document, from libyaml's events: its loader has no limits, and lets an alias make a cycle. */
#include "yaml/node.h"

#include "base/escape.h"
#include "base/map.h"

#include <yaml.h>

/* kubectl's rule: past this many values, aliases may give at most 99 in every 100. */
enum {
    FREELY_ALIASED_VALUES = 1000,
    LARGEST_EXPANSION = 100,
};

struct parser {
    struct yaml_reader *reader;
    struct text text;
    unsigned first_line;
    yaml_parser_t library;
    yaml_event_t event;
    struct map anchors; /* of nodes; one that is still open has no size yet */
    size_t written_values, expanded_values;
};

static struct yaml_position position_of(const struct parser *parser, yaml_mark_t mark)
{
    return (struct yaml_position){parser->first_line + (unsigned)mark.line,
                                  (unsigned)mark.column + 1};
}

static struct yaml_position here(const struct parser *parser)
{
    return position_of(parser, parser->event.start_mark);
}

static bool report_syntax(struct parser *parser)
{
    const yaml_parser_t *library = &parser->library;
    const char *problem = allocated((void *)library->problem);
    struct yaml_position position = position_of(parser, library->problem_mark);

    if (library->error == YAML_READER_ERROR) {
        position = yaml_advance((struct yaml_position){parser->first_line, 1},
                                (struct text){parser->text.data, library->problem_offset});
        return yaml_fail(parser->reader, position, "%s; save the file as UTF-8 text", problem);
    }
    const char *typo = yaml_likely_typo(parser->text, parser->first_line, &position);
    if (typo)
        return yaml_fail(parser->reader, position, "%s", typo);
    if (!library->context)
        return yaml_fail(parser->reader, position, "%s", problem);
    return yaml_fail(parser->reader, position, "%s %s that starts on line %u", problem,
                     library->context, position_of(parser, library->context_mark).line);
}

static bool next_event(struct parser *parser)
{
    yaml_event_delete(&parser->event);
    return yaml_parser_parse(&parser->library, &parser->event) || report_syntax(parser);
}

static bool charge(struct parser *parser, struct yaml_size size)
{
    parser->written_values++;
    parser->expanded_values += size.values;
    if (parser->expanded_values > FREELY_ALIASED_VALUES &&
        parser->expanded_values > parser->written_values * LARGEST_EXPANSION)
        return yaml_fail(parser->reader, here(parser),
                         "aliases expand the document more than %d times", LARGEST_EXPANSION);
    return yaml_charge(parser->reader, here(parser), size);
}

static bool charge_alias(struct parser *parser, struct yaml_size size)
{
    struct yaml_size *aliased = &parser->reader->aliased;

    *aliased = (struct yaml_size){aliased->values + size.values, aliased->text + size.text};
    if (aliased->values > YAML_MOST_ALIASED_VALUES || aliased->text > YAML_MOST_ALIASED_TEXT)
        return yaml_fail(parser->reader, here(parser),
                         "aliases expand the file by more than %d values or %d bytes",
                         YAML_MOST_ALIASED_VALUES, YAML_MOST_ALIASED_TEXT);
    return charge(parser, size);
}

static bool fits(struct parser *parser, unsigned depth)
{
    return depth <= SLICE_DEEPEST_NESTING ||
           yaml_fail(parser->reader, here(parser), "nested more than %d deep",
                     SLICE_DEEPEST_NESTING);
}

static struct yaml_node *open_node(struct parser *parser, enum slice_type type,
                                   const yaml_char_t *anchor)
{
    struct yaml_node *node = ARENA_NEW(parser->reader->arena, yaml_node);

    node->type = type;
    node->position = here(parser);
    if (anchor)
        map_insert(&parser->anchors, text_of((const char *)anchor))->value = node;
    return node;
}

static bool decode_binary(struct parser *parser, struct yaml_node *node)
{
    AUTO(buffer) bytes = {0};

    if (!base64_decode(&bytes, node->text))
        return yaml_fail(parser->reader, node->position, "a !!binary value must be base64");
    node->text = arena_copy(parser->reader->arena, buffer_text(&bytes));
    return true;
}

/* Any tag but these makes a string. */
static enum slice_type type_of_tag(struct text tag)
{
    if (text_is(tag, YAML_INT_TAG) || text_is(tag, YAML_FLOAT_TAG))
        return SLICE_NUMBER;
    if (text_is(tag, YAML_BOOL_TAG))
        return SLICE_BOOLEAN;
    return text_is(tag, YAML_NULL_TAG) ? SLICE_NULL : SLICE_STRING;
}

static bool resolve_scalar(struct parser *parser, struct yaml_node *node)
{
    struct text tag = text_of((const char *)parser->event.data.scalar.tag);
    bool plain = parser->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;

    if (text_is(tag, "tag:yaml.org,2002:binary"))
        return decode_binary(parser, node);
    if (tag.data ? type_of_tag(tag) == SLICE_STRING : !plain)
        return true;
    if (!yaml_resolve(parser->reader->arena, node->text, node))
        return yaml_fail(parser->reader, node->position,
                         "%s is not a number that JSON can hold; quote it to make a string",
                         node->text.data);
    if (tag.data && node->type != type_of_tag(tag))
        return yaml_fail(parser->reader, node->position, "the value is not a !!%s",
                         strrchr(tag.data, ':') + 1);
    return true;
}

static const struct yaml_node *read_scalar(struct parser *parser, struct yaml_node *node)
{
    struct text written = {(const char *)parser->event.data.scalar.value,
                           parser->event.data.scalar.length};

    node->text = arena_copy(parser->reader->arena, written);
    node->size = (struct yaml_size){1, written.length};
    parser->reader->size.text += written.length;
    return resolve_scalar(parser, node) ? node : NULL;
}

static const struct yaml_node *read_alias(struct parser *parser, unsigned depth)
{
    const char *name = (const char *)parser->event.data.alias.anchor;
    const struct yaml_node *node = map_get(&parser->anchors, text_of(name));

    if (!node)
        yaml_fail(parser->reader, here(parser), "no anchor &%s comes earlier in this document",
                  name);
    else if (!node->size.values)
        yaml_fail(parser->reader, here(parser), "the anchor &%s contains itself", name);
    else if (fits(parser, depth + node->height) && charge_alias(parser, node->size))
        return node;
    return NULL;
}

static const struct yaml_node *read_node(struct parser *parser, unsigned depth);

static bool merge_mapping(struct parser *parser, const struct yaml_item *source)
{
    if (source->value->type != SLICE_OBJECT)
        return yaml_fail(parser->reader, source->position,
                         "<< takes a mapping, or a list of mappings");
    VECTOR_EACH(item, &source->value->items)
        VECTOR_PUSH(NULL, &parser->reader->open_items, *item);
    return true;
}

/* Later items win, so a merge overrides the keys above it. In a list the first mapping wins. */
static bool merge(struct parser *parser, const struct yaml_item *source)
{
    if (source->value->type != SLICE_ARRAY)
        return merge_mapping(parser, source);
    for (size_t i = source->value->items.count; i-- > 0;)
        if (!merge_mapping(parser, &source->value->items.items[i]))
            return false;
    return true;
}

static bool at_merge_key(const yaml_event_t *event)
{
    return event->type == YAML_SCALAR_EVENT &&
           strcmp((const char *)event->data.scalar.value, "<<") == 0 &&
           (event->data.scalar.plain_implicit ||
            text_is(text_of((const char *)event->data.scalar.tag), "tag:yaml.org,2002:merge"));
}

static bool read_key(struct parser *parser, struct yaml_item *item, unsigned depth)
{
    /* Only its text is kept, unless an alias may refer to it. */
    bool is_bare = parser->event.type == YAML_SCALAR_EVENT && !parser->event.data.scalar.anchor;
    struct yaml_node bare = {.type = SLICE_STRING, .position = item->position};
    const struct yaml_node *key = is_bare ? read_scalar(parser, &bare) : read_node(parser, depth);

    if (!key)
        return false;
    if (key->type == SLICE_NULL)
        return yaml_fail(parser->reader, item->position, "a key can't be null; quote it");
    if (key->type >= SLICE_ARRAY)
        return yaml_fail(parser->reader, item->position,
                         "a key can't be a list or a mapping; is this an unrendered template?");
    item->key = key->text;
    return next_event(parser);
}

static bool read_item(struct parser *parser, struct yaml_node *collection, unsigned depth)
{
    struct yaml_item item = {.position = here(parser)};
    bool is_object = collection->type == SLICE_OBJECT;
    bool merges = is_object && at_merge_key(&parser->event);

    if (is_object && !read_key(parser, &item, depth))
        return false;
    yaml_start_item(parser->reader, item.key, depth);
    item.value = read_node(parser, depth);
    if (!item.value)
        return false;
    if (collection->height <= item.value->height)
        collection->height = item.value->height + 1;
    if (merges)
        return merge(parser, &item);
    VECTOR_PUSH(NULL, &parser->reader->open_items, item);
    return true;
}

static const struct yaml_node *read_collection(struct parser *parser, struct yaml_node *node,
                                               yaml_event_type_t end, unsigned depth)
{
    struct yaml_size before = parser->reader->size;
    size_t first = parser->reader->open_items.count;

    node->height = 1;
    if (!fits(parser, depth + 1) || !charge(parser, ONE_VALUE) || !next_event(parser))
        return NULL;
    while (parser->event.type != end)
        if (!read_item(parser, node, depth + 1) || !next_event(parser))
            return NULL;
    yaml_close(parser->reader, node, first);
    node->size = (struct yaml_size){parser->reader->size.values - before.values,
                                    parser->reader->size.text - before.text};
    return node;
}

/* From the node's first event to its last. `depth` collections enclose it. */
static const struct yaml_node *read_node(struct parser *parser, unsigned depth)
{
    const yaml_event_t *event = &parser->event;
    struct yaml_node *node;

    switch (event->type) {
    case YAML_ALIAS_EVENT:
        return read_alias(parser, depth);
    case YAML_SEQUENCE_START_EVENT:
        node = open_node(parser, SLICE_ARRAY, event->data.sequence_start.anchor);
        return read_collection(parser, node, YAML_SEQUENCE_END_EVENT, depth);
    case YAML_MAPPING_START_EVENT:
        node = open_node(parser, SLICE_OBJECT, event->data.mapping_start.anchor);
        return read_collection(parser, node, YAML_MAPPING_END_EVENT, depth);
    default:
        node = open_node(parser, SLICE_STRING, event->data.scalar.anchor);
        return charge(parser, ONE_VALUE) ? read_scalar(parser, node) : NULL;
    }
}

/* Passes over the event that opens or closes a stream or a document. */
static bool skip_event(struct parser *parser)
{
    if (!next_event(parser))
        return false;
    return next_event(parser);
}

static bool read_stream(struct parser *parser, const struct yaml_node **root)
{
    if (!skip_event(parser))
        return false;
    if (parser->event.type == YAML_STREAM_END_EVENT)
        return true;
    if (!next_event(parser))
        return false;
    *root = read_node(parser, 0);
    if (!*root || !skip_event(parser))
        return false;
    /* kubectl would lose this document without a word. */
    return parser->event.type == YAML_STREAM_END_EVENT ||
           yaml_fail(parser->reader, here(parser),
                     "a document must follow a \"---\" line, and lines must end in LF or CRLF");
}

bool yaml_parse(struct yaml_reader *reader, struct text text, unsigned line,
                const struct yaml_node **root)
{
    struct parser parser = {.reader = reader, .text = text, .first_line = line};

    *root = NULL;
    reader->object_values = 0;
    if (!yaml_parser_initialize(&parser.library))
        allocated(NULL);
    yaml_parser_set_input_string(&parser.library, (const unsigned char *)text.data, text.length);
    bool read = read_stream(&parser, root);
    yaml_event_delete(&parser.event);
    yaml_parser_delete(&parser.library);
    map_cleanup(&parser.anchors);
    return read;
}
