#include "json/slice.h"

#include "base/escape.h"
#include "base/sort.h"

#include <assert.h>

void slice_index_members(struct arena *arena, struct slice *object)
{
    size_t count = 0;

    if (object->type != SLICE_OBJECT || object->index)
        return;
    for (const struct slice *member = object->first; member; member = member->next)
        count++;
    if (count <= SLICE_MOST_UNINDEXED)
        return;
    object->index = ARENA_NEW(arena, hash_index);
    for (struct slice *member = object->first; member; member = member->next)
        *hash_index_slot(arena, object->index, member->key) = member;
}

struct slice *slice_place(const struct slice *object, struct text key)
{
    struct slice *found = NULL;

    if (!slice_is(object, SLICE_OBJECT))
        return NULL;
    if (object->index) {
        found = hash_index_get(object->index, key);
        /* A member whose addition was rolled back stays in the index, with no parent. */
        return found && found->parent ? found : NULL;
    }
    for (struct slice *member = object->first; member; member = member->next)
        if (text_equal(member->key, key))
            found = member;
    return found;
}

struct slice *slice_at(const struct slice *object, const char *path)
{
    struct text rest = text_of(path), key;
    struct slice *found = NULL;

    for (; object && text_split(&rest, '.', &key); object = found)
        found = slice_find(object, key);
    return found;
}

int64_t slice_integer(const struct slice *value, int64_t fallback)
{
    int64_t result;

    return slice_is(value, SLICE_NUMBER) && text_to_integer(value->raw, &result) ? result
                                                                                 : fallback;
}

size_t slice_count(const struct slice *collection)
{
    size_t count = 0;

    SLICE_EACH(item, collection)
        count++;
    return count;
}

struct slice *slice_find_by(const struct slice *array, const char *key, struct text value)
{
    SLICE_EACH(item, array) {
        struct text found = slice_get_string(item, key);
        if (found.data && text_equal(found, value))
            return item;
    }
    return NULL;
}

size_t slice_size(const struct slice *value)
{
    size_t size = 1;

    if (value->raw.data)
        return value->raw.length;
    if (value->type == SLICE_STRING)
        return value->string.length + strlen("\"\"");
    SLICE_EACH(item, value)
        size += slice_item_size(item);
    return size;
}

static bool objects_equal(const struct slice *a, const struct slice *b)
{
    SLICE_EACH(member, a)
        if (member == slice_place(a, member->key) &&
            !slice_equal(member, slice_find(b, member->key)))
            return false;
    SLICE_EACH(member, b)
        if (member == slice_find(b, member->key) && !slice_find(a, member->key))
            return false;
    return true;
}

static bool arrays_equal(const struct slice *a, const struct slice *b)
{
    const struct slice *other = slice_first(b);

    SLICE_EACH(item, a) {
        if (!other || !slice_equal(item, other))
            return false;
        other = slice_skip_removed(other->next);
    }
    return !other;
}

bool slice_equal(const struct slice *a, const struct slice *b)
{
    if (!a || !b)
        return (!a || a->type == SLICE_NULL) && (!b || b->type == SLICE_NULL);
    if (a->type != b->type)
        return false;
    if (a->type == SLICE_STRING)
        return text_equal(a->string, b->string);
    if (a->raw.data && b->raw.data && text_equal(a->raw, b->raw))
        return true;
    if (a->type == SLICE_OBJECT)
        return objects_equal(a, b);
    return a->type == SLICE_ARRAY && arrays_equal(a, b);
}

static void write_key(struct buffer *out, const struct slice *member)
{
    escape_json(out, member->key);
    buffer_add_byte(out, ':');
}

static void write_collection(struct buffer *out, const struct slice *collection,
                             void (*write_value)(struct buffer *, const struct slice *))
{
    const struct slice *first = slice_first(collection);
    bool is_object = collection->type == SLICE_OBJECT;

    buffer_add_byte(out, is_object ? '{' : '[');
    SLICE_EACH(item, collection) {
        if (item != first)
            buffer_add_byte(out, ',');
        if (is_object)
            write_key(out, item);
        write_value(out, item);
    }
    buffer_add_byte(out, is_object ? '}' : ']');
}

void slice_write(struct buffer *out, const struct slice *value)
{
    if (!value)
        buffer_add(out, "null");
    else if (value->raw.data)
        buffer_add_text(out, value->raw);
    else if (value->type == SLICE_STRING)
        escape_json(out, value->string);
    else
        write_collection(out, value, slice_write);
}

static bool is_sorted(const struct slice *collection, int (*compare)(const void *, const void *))
{
    const struct slice *previous = NULL;

    SLICE_EACH(item, collection) {
        if (previous && compare(previous, item) > 0)
            return false;
        previous = item;
    }
    return true;
}

struct copies {
    VECTOR_FIELDS(struct slice);
};

/* Sorts the copies, and writes them as a collection of this type. */
static void write_copies(struct buffer *out, enum slice_type type, struct copies copies,
                         int (*compare)(const void *, const void *),
                         void (*write_value)(struct buffer *, const struct slice *))
{
    sort_stably(copies.items, copies.count, sizeof(struct slice), compare);
    VECTOR_EACH(item, &copies)
        item->next = item + 1 < copies.items + copies.count ? item + 1 : NULL;
    write_collection(out, &(struct slice){.type = type, .first = copies.items}, write_value);
}

void slice_write_sorted(struct buffer *out, const struct slice *collection,
                        int (*compare)(const void *, const void *),
                        void (*write_value)(struct buffer *, const struct slice *))
{
    AUTO(arena) arena = {0};
    struct copies items = {0};

    if (is_sorted(collection, compare)) {
        write_collection(out, collection, write_value);
        return;
    }
    SLICE_EACH(item, collection)
        VECTOR_PUSH(&arena, &items, *item);
    write_copies(out, collection->type, items, compare, write_value);
}

static int compare_keys(const void *a, const void *b)
{
    return text_compare(((const struct slice *)a)->key, ((const struct slice *)b)->key);
}

static void write_canonical_object(struct buffer *out, const struct slice *object)
{
    AUTO(arena) arena = {0};
    struct copies members = {0};

    SLICE_EACH(member, object)
        if (member->type != SLICE_NULL)
            VECTOR_PUSH(&arena, &members, *member);
    write_copies(out, SLICE_OBJECT, members, compare_keys, slice_write_canonical);
}

void slice_write_canonical(struct buffer *out, const struct slice *value)
{
    if (slice_is(value, SLICE_OBJECT))
        write_canonical_object(out, value);
    else if (slice_is(value, SLICE_ARRAY))
        write_collection(out, value, slice_write_canonical);
    else if (slice_is(value, SLICE_STRING))
        escape_json(out, value->string);
    else
        slice_write(out, value);
}

const struct slice *slice_constant(struct arena *arena, const char *json)
{
    const struct slice *value = slice_parse(arena, text_of(json), NULL);

    assert(value);
    return value;
}

static struct slice *copy_value(struct arena *arena, const struct slice *value,
                                struct slice *parent)
{
    struct slice *copy = ARENA_NEW(arena, slice), **link = &copy->first;

    *copy =
        (struct slice){.key = value->key, .raw = value->raw, .type = value->type, .parent = parent};
    if (value->type == SLICE_STRING)
        copy->string = value->string;
    SLICE_EACH(item, value) {
        *link = copy->last = copy_value(arena, item, copy);
        link = &copy->last->next;
    }
    slice_index_members(arena, copy);
    if (!copy->raw.data) {
        AUTO(buffer) json = {0};
        slice_write(&json, copy);
        copy->raw = arena_copy(arena, buffer_text(&json));
    }
    return copy;
}

struct slice *slice_copy(struct arena *arena, const struct slice *value)
{
    return copy_value(arena, value, NULL);
}
