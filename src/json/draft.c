#include "json/draft.h"

#include <assert.h>

/* How to undo one change of one slice. */
struct draft_step {
    struct slice *place;
    struct slice *saved;    /* its earlier contents; NULL if it was linked in */
    struct slice *previous; /* the item after which it was linked in, if any */
    ptrdiff_t growth;       /* the draft's, beforehand */
};

/* Uninitialised. */
static inline struct slice *new_slice(struct draft *draft)
{
    struct slice *slice = draft->spare;

    if (!slice)
        return arena_allocate(draft->arena, sizeof(*slice));
    draft->spare = slice->next;
    return slice;
}

static void keep_as_spare(struct draft *draft, struct slice *slice)
{
    slice->next = draft->spare;
    draft->spare = slice;
}

static struct slice *first_place(const struct slice *value)
{
    return slice_is_collection(value) ? value->first : NULL;
}

static void keep_contents_as_spare(struct draft *draft, const struct slice *value)
{
    for (struct slice *item = first_place(value), *next; item; item = next) {
        next = item->next;
        keep_contents_as_spare(draft, item);
        keep_as_spare(draft, item);
    }
}

static struct slice *remember(struct draft *draft, struct slice *place)
{
    struct slice *saved = memcpy(new_slice(draft), place, sizeof(*saved));

    VECTOR_PUSH(draft->arena, &draft->steps,
                (struct draft_step){place, saved, NULL, draft->growth});
    return place;
}

static struct slice **link_after(struct slice *collection, struct slice *previous)
{
    return previous ? &previous->next : &collection->first;
}

static void unlink_item(struct slice *item, struct slice *previous)
{
    struct slice *collection = MOVE(item->parent);

    *link_after(collection, previous) = item->next;
    if (!item->next)
        collection->last = previous;
}

void draft_rollback(struct draft *draft, size_t mark)
{
    while (draft->steps.count > mark) {
        const struct draft_step *step = &draft->steps.items[--draft->steps.count];
        if (first_place(step->place) != first_place(step->saved))
            keep_contents_as_spare(draft, step->place);
        if (step->saved) {
            *step->place = *step->saved;
            keep_as_spare(draft, step->saved);
        } else {
            /* This one is no spare, since its collection's index may still point to it. */
            unlink_item(step->place, step->previous);
        }
        draft->growth = step->growth;
    }
}

/* Notes, up to the root, that the original text no longer describes these collections. */
static void touch(struct draft *draft, struct slice *collection)
{
    for (; collection && collection->raw.data; collection = collection->parent) {
        remember(draft, collection)->raw = NO_TEXT;
        if (collection->state == SLICE_UNCHANGED)
            collection->state = SLICE_EDITED_INSIDE;
    }
}

/* Gives `place` the contents of `value`, and leaves its key, links, tag and state alone. */
static void copy_contents(struct draft *draft, struct slice *place, const struct slice *value)
{
    const struct slice source = *value;
    struct slice **link = &place->first;

    place->type = source.type;
    place->raw = source.raw;
    place->string = source.string;
    place->index = NULL;
    if (!slice_is_collection(&source))
        return;
    place->first = place->last = NULL;
    SLICE_EACH(item, &source) {
        struct slice *copy = new_slice(draft);
        *copy = (struct slice){.key = item->key, .parent = place, .state = SLICE_ADDED};
        copy_contents(draft, copy, item);
        *link = place->last = copy;
        link = &copy->next;
    }
    if (source.index)
        slice_index_members(draft->arena, place);
}

static struct slice *link_vacant(struct draft *draft, struct slice *collection,
                                 struct slice *previous)
{
    struct slice *item = new_slice(draft), **link = link_after(collection, previous);

    *item = (struct slice){.parent = collection, .next = *link, .state = SLICE_VACANT};
    *link = item;
    if (!item->next)
        collection->last = item;
    VECTOR_PUSH(draft->arena, &draft->steps,
                (struct draft_step){item, NULL, previous, draft->growth});
    return item;
}

static struct slice *fill(struct draft *draft, struct slice *place, const struct slice *value)
{
    copy_contents(draft, place, value);
    place->state =
        place->state == SLICE_VACANT || place->state == SLICE_ADDED ? SLICE_ADDED : SLICE_REPLACED;
    draft->growth += (ptrdiff_t)slice_item_size(place);
    touch(draft, place->parent);
    return place;
}

struct slice *draft_insert(struct draft *draft, struct slice *array, struct slice *before,
                           const struct slice *value)
{
    struct slice *previous = before ? NULL : array->last;

    assert(slice_is(array, SLICE_ARRAY));
    while (*link_after(array, previous) != before)
        previous = *link_after(array, previous);
    return fill(draft, link_vacant(draft, array, previous), value);
}

struct slice *draft_replace(struct draft *draft, struct slice *place, const struct slice *value)
{
    remember(draft, place);
    if (!slice_is_gone(place))
        draft->growth -= (ptrdiff_t)slice_item_size(place);
    return fill(draft, place, value);
}

static struct slice *add_member(struct draft *draft, struct slice *object, struct text key)
{
    assert(slice_is(object, SLICE_OBJECT));
    struct slice *member = link_vacant(draft, object, object->last);

    member->key = key.data ? key : text_of("");
    if (object->index)
        *hash_index_slot(draft->arena, object->index, key) = member;
    slice_index_members(draft->arena, object);
    return member;
}

struct slice *draft_reserve(struct draft *draft, struct slice *object, struct text key)
{
    return slice_place(object, key) ?: add_member(draft, object, key);
}

struct slice *draft_put(struct draft *draft, struct slice *object, struct text key,
                        const struct slice *value)
{
    /* A removed member's place is used again, so that a key has one operation. */
    struct slice *place = slice_place(object, key);

    return place ? draft_replace(draft, place, value)
                 : fill(draft, add_member(draft, object, key), value);
}

struct slice *draft_ensure(struct draft *draft, struct slice *object, const char *key,
                           enum slice_type type)
{
    struct slice *member = slice_get(object, key);

    return slice_is(member, type) ? member
                                  : draft_put(draft, object, text_of(key), DRAFT_EMPTY(type));
}

void draft_remove_item(struct draft *draft, struct slice *item)
{
    if (!item || slice_is_gone(item))
        return;
    /* A patch may not remove what the original never had. */
    remember(draft, item);
    item->state = item->state == SLICE_ADDED ? SLICE_VACANT : SLICE_REMOVED;
    draft->growth -= (ptrdiff_t)slice_item_size(item);
    touch(draft, item->parent);
}

bool draft_changed_at(const struct slice *object, const char *path)
{
    struct text rest = text_of(path), key;

    while (object && text_split(&rest, '.', &key)) {
        object = slice_place(object, key);
        if (object && (object->state == SLICE_REMOVED || object->state == SLICE_REPLACED))
            return true;
    }
    return draft_changed(object);
}
