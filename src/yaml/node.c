#include "yaml/node.h"

#include "base/map.h"
#include "base/utf8.h"

static const char LIST_KEY[] = "items";

bool yaml_fail(struct yaml_reader *reader, struct yaml_position position, const char *format, ...)
{
    AUTO_FREE char *cause = FORMAT_ARGUMENTS(format);

    return error_set(reader->error, "%s:%u:%u: %s", reader->name, position.line, position.column,
                     cause);
}

bool yaml_charge(struct yaml_reader *reader, struct yaml_position position, struct yaml_size size)
{
    reader->size.values += size.values;
    reader->size.text += size.text;
    reader->object_values += size.values;
    if (reader->size.values > YAML_MOST_VALUES)
        return yaml_fail(reader, position, "the file has more than %d values", YAML_MOST_VALUES);
    if (reader->object_values >= SLICE_MOST_VALUES)
        return yaml_fail(reader, position, "the object has more than %d values", SLICE_MOST_VALUES);
    return true;
}

void yaml_start_item(struct yaml_reader *reader, struct text key, unsigned depth)
{
    if (depth == 1)
        reader->in_list = text_is(key, LIST_KEY);
    else if (depth == 2 && reader->in_list && !key.data)
        reader->object_values = 0;
}

struct yaml_position yaml_advance(struct yaml_position start, struct text text)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] == '\n')
            start = (struct yaml_position){start.line + 1, 1};
        else if (!utf8_continues(text.data[i]))
            start.column++;
    return start;
}

static bool precedes(struct yaml_position a, struct yaml_position b)
{
    return a.line != b.line ? a.line < b.line : a.column < b.column;
}

/* What << brings in was written ahead of the object, and is there to be overridden. */
static void drop_duplicates(struct yaml_node *object, const struct yaml_item *written)
{
    AUTO(map) places = {0};
    struct yaml_item *items = object->items.items, *end = items + object->items.count;
    size_t kept = 0;

    for (size_t i = 0; i < object->items.count; i++) {
        struct map_entry *place = map_insert(&places, written[i].key);
        struct yaml_item *earlier = place->value;
        if (!earlier)
            place->value = &items[kept++];
        else if (!precedes(earlier->position, object->position))
            *(end - ++object->lost) = *earlier;
        *(struct yaml_item *)place->value = written[i];
    }
    memmove(items + kept, end - object->lost, object->lost * sizeof(*items));
    object->items.count = kept;
}

void yaml_close(struct yaml_reader *reader, struct yaml_node *collection, size_t first)
{
    size_t count = reader->open_items.count - first, size = count * sizeof(struct yaml_item);

    if (!count)
        return;
    collection->items.items =
        arena_duplicate(reader->arena, reader->open_items.items + first, size);
    collection->items.count = count;
    reader->open_items.count = first;
    if (collection->type == SLICE_OBJECT)
        drop_duplicates(collection, reader->open_items.items + first);
}

const struct yaml_item *yaml_list_items(const struct yaml_node *root)
{
    VECTOR_EACH(member, &root->items)
        if (text_is(member->key, LIST_KEY) && member->value->type == SLICE_ARRAY)
            return member;
    return NULL;
}

void yaml_split(struct arena *arena, const struct yaml_document *list,
                struct yaml_documents *elements)
{
    const struct yaml_item *member = yaml_list_items(list->source);
    struct slice *element = slice_first(slice_get(list->root, LIST_KEY));

    for (size_t i = 0; member && element; i++, element = element->next)
        VECTOR_PUSH(
            arena, elements,
            (struct yaml_document){.root = element, .source = member->value->items.items[i].value});
}

/* How much of the start of `path` names `key`, or 0. */
static size_t step_length(struct text path, struct text key)
{
    bool quoted = text_starts_with(path, text_of("[\""));
    size_t start = quoted ? strlen("[\"") : path.data[0] == '.';

    if (!text_starts_with(text_from(path, start), key))
        return 0;
    size_t end = start + key.length;
    if (quoted)
        return text_starts_with(text_from(path, end), text_of("\"]")) ? end + strlen("\"]") : 0;
    return end == path.length || path.data[end] == '.' || path.data[end] == '[' ? end : 0;
}

/* The longest key wins, since one may contain dots. */
static const struct yaml_item *take_member(const struct yaml_node *object, struct text *path)
{
    const struct yaml_item *found = NULL;
    size_t longest = 0;

    VECTOR_EACH(item, &object->items) {
        size_t length = step_length(*path, item->key);
        if (length > longest) {
            longest = length;
            found = item;
        }
    }
    *path = text_from(*path, longest);
    return found;
}

static const struct yaml_item *take_element(const struct yaml_node *array, struct text *path)
{
    struct text step;
    int64_t index;

    if (path->data[0] != '[' || !text_split(path, ']', &step) ||
        !text_to_integer(text_from(step, 1), &index) || (uint64_t)index >= array->items.count)
        return NULL;
    return &array->items.items[index];
}

/* The item at `path`, or the nearest that encloses it. */
static struct yaml_item follow(const struct yaml_node *root, struct text path)
{
    struct yaml_item reached = {.position = root->position, .value = root};

    while (path.length) {
        const struct yaml_node *node = reached.value;
        const struct yaml_item *item =
            node->type == SLICE_ARRAY ? take_element(node, &path) : take_member(node, &path);
        if (!item)
            break;
        reached = *item;
    }
    return reached;
}

struct yaml_position yaml_locate(const struct yaml_document *document, struct text path)
{
    return follow(document->source, path).position;
}

struct yaml_document yaml_part(struct arena *arena, const struct yaml_document *document,
                               struct text path, const struct slice *value)
{
    return (struct yaml_document){.root = slice_copy(arena, value),
                                  .source = follow(document->source, path).value};
}

static void add_lost_members(struct arena *arena, const struct yaml_node *node,
                             struct yaml_lost_members *lost)
{
    for (size_t i = node->lost; i-- > 0;) {
        const struct yaml_item *member = &node->items.items[node->items.count + i];
        VECTOR_PUSH(arena, lost, (struct yaml_lost_member){member->key, member->position});
    }
    VECTOR_EACH(item, &node->items)
        add_lost_members(arena, item->value, lost);
}

struct yaml_lost_members yaml_lost_members(struct arena *arena,
                                           const struct yaml_document *document)
{
    struct yaml_lost_members lost = {0};

    add_lost_members(arena, document->source, &lost);
    return lost;
}
