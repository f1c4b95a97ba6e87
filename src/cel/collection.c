#include "cel/collection.h"

#include "cel/failure.h"
#include "cel/number.h"
#include "cel/order.h"

#include <math.h>

enum {
    STEPS_FOR_A_CACHE_MISS = 12,
    STEPS_TO_HASH = 3 * STEPS_FOR_A_CACHE_MISS, /* the bucket, its entries and the member */
    STEPS_TO_FIND_A_FIELD = 3,                  /* among those of its type in the schema */
};

static struct cel_value read_number(struct cel_evaluation *evaluation, struct text raw)
{
    int64_t integer;
    double real;

    if (!cel_spend(evaluation, cel_steps_to_parse_int(raw.length)))
        return cel_over_budget();
    if (cel_parse_int(raw, &integer))
        return cel_int(integer);
    if (!cel_spend(evaluation, cel_steps_to_parse_double(raw.length)))
        return cel_over_budget();
    cel_parse_double(raw, &real);
    return cel_double(real);
}

static struct cel_value view_of(struct cel_evaluation *evaluation, const struct slice *json,
                                const struct cel_type *type)
{
    struct cel_view *view = CEL_NEW(evaluation, cel_view, 1);

    if (!view)
        return cel_over_budget();
    *view = (struct cel_view){json, type};
    return (struct cel_value){json->type == SLICE_ARRAY ? CEL_LIST : CEL_MAP, .is_view = true,
                              .view = view};
}

struct cel_value cel_from_json(struct cel_evaluation *evaluation, const struct slice *json,
                               const struct cel_type *type)
{
    evaluation->has_met_unknown |= cel_json_is_unknown(json);
    /* cel/reads.h relies on a list being one. Only an unchecked manifest can differ. */
    if (!json || (type->kind == CEL_LIST && json->type != SLICE_ARRAY))
        return cel_null();
    switch (json->type) {
    case SLICE_NULL:
        return cel_null();
    case SLICE_BOOLEAN:
        return cel_bool(slice_is_true(json));
    case SLICE_STRING:
        return cel_string(json->string);
    case SLICE_NUMBER:
        return type->schema == SCHEMA_Quantity ? cel_string(json->raw)
                                               : read_number(evaluation, json->raw);
    default:
        return view_of(evaluation, json, type);
    }
}

/* This limit bounds the stack of all that walks a value. JSON has one of its own. */
static struct cel_value around(struct cel_evaluation *evaluation, struct cel_value outer,
                               unsigned inner_depth)
{
    if (inner_depth >= CEL_DEEPEST_VALUE)
        return cel_fail(evaluation, "a value nests more than %d levels deep", CEL_DEEPEST_VALUE);
    outer.depth = (uint8_t)(inner_depth + 1);
    return outer;
}

struct cel_value cel_list(struct cel_evaluation *evaluation, const struct cel_value *items,
                          size_t count)
{
    unsigned depth = 0;

    if (!cel_spend(evaluation, count / 4) || (count && !items))
        return cel_over_budget();
    for (size_t i = 0; i < count; i++)
        depth = items[i].depth > depth ? items[i].depth : depth;
    return around(evaluation,
                  (struct cel_value){CEL_LIST, .length = (uint32_t)count, .items = items}, depth);
}

struct cel_value cel_some(struct cel_evaluation *evaluation, struct cel_value value)
{
    if (cel_is_error(value))
        return value;
    struct cel_value *held = CEL_NEW(evaluation, cel_value, 1);
    if (!held)
        return cel_over_budget();
    *held = value;
    return around(evaluation, (struct cel_value){CEL_OPTIONAL, .length = 1, .items = held},
                  value.depth);
}

static bool has_same_key_as_next(struct cel_evaluation *evaluation, const struct cel_entry *entry)
{
    return cel_spend(evaluation, 1) &&
           cel_compare_keys(evaluation, entry[0].key, entry[1].key) == CEL_SAME;
}

struct cel_value cel_map(struct cel_evaluation *evaluation, struct cel_entry *entries, size_t count)
{
    unsigned depth = 0;

    if (cel_is_spent(evaluation) || (count && !entries))
        return cel_over_budget();
    for (size_t i = 0; i < count; i++) {
        if (!cel_kind_is_key(entries[i].key.kind))
            return cel_fail(evaluation,
                            "a map's key must be a string, an integer or a bool, not %s",
                            cel_a_kind(entries[i].key.kind));
        depth = entries[i].value.depth > depth ? entries[i].value.depth : depth;
    }
    if (!cel_sort(evaluation, entries, count))
        return cel_over_budget();
    for (size_t i = 0; i + 1 < count; i++)
        if (has_same_key_as_next(evaluation, &entries[i]))
            return cel_fail(evaluation, "the map gets %s as a key twice",
                            cel_shown(evaluation, entries[i].key));
    return around(evaluation,
                  (struct cel_value){CEL_MAP, .length = (uint32_t)count, .entries = entries},
                  depth);
}

bool cel_append(struct cel_evaluation *evaluation, struct cel_items *items, struct cel_value item)
{
    if (items->count == items->capacity) {
        size_t capacity = items->capacity ? items->capacity * 2 : 4;
        struct cel_value *grown = CEL_NEW(evaluation, cel_value, capacity);
        if (!grown)
            return false;
        items->items =
            items->count ? memcpy(grown, items->items, items->count * sizeof(item)) : grown;
        items->capacity = capacity;
    }
    items->items[items->count++] = item;
    return true;
}

struct cel_value cel_list_of(struct cel_evaluation *evaluation, const struct cel_items *items)
{
    return cel_list(evaluation, items->items, items->count);
}

struct cel_value cel_map_of(struct cel_evaluation *evaluation, const struct cel_items *pairs)
{
    size_t count = pairs->count / 2;
    struct cel_entry *entries = CEL_NEW(evaluation, cel_entry, count);

    for (size_t i = 0; entries && i < count; i++)
        entries[i] = (struct cel_entry){pairs->items[2 * i], pairs->items[2 * i + 1]};
    return cel_map(evaluation, entries, count);
}

/* What follows a list or an object lies beyond all that it holds, and so may be far away. */
static bool pay_to_pass(struct cel_evaluation *evaluation, const struct slice *item)
{
    return cel_spend(evaluation, slice_is_collection(item) ? STEPS_FOR_A_CACHE_MISS : 1);
}

/* This item or the first after it that no edit has removed. Each one passed is paid for. */
static const struct slice *present_from(struct cel_evaluation *evaluation, const struct slice *item)
{
    for (; item && pay_to_pass(evaluation, item); item = item->next)
        if (!slice_is_gone(item))
            return item;
    return NULL;
}

/* An expression may keep many views, so reaching the JSON of one can miss the cache too. */
static const struct slice *first_present(struct cel_evaluation *evaluation,
                                         const struct slice *json)
{
    return cel_spend(evaluation, STEPS_FOR_A_CACHE_MISS) ? present_from(evaluation, json->first)
                                                         : NULL;
}

#define PRESENT_EACH(item, evaluation, json)                               \
    for (const struct slice *item = first_present(evaluation, json); item; \
         item = present_from(evaluation, item->next))

static size_t count_present(struct cel_evaluation *evaluation, const struct slice *json)
{
    size_t count = 0;

    PRESENT_EACH(item, evaluation, json)
        count++;
    return count;
}

bool cel_advance(struct cel_evaluation *evaluation, struct cel_cursor *cursor)
{
    if (!cursor->list.is_view) {
        if (cursor->taken == cursor->list.length || !cel_spend(evaluation, 1))
            return false;
        cursor->item = cursor->list.items[cursor->taken++];
        return true;
    }
    const struct slice *item = cursor->taken ? present_from(evaluation, cursor->next)
                                             : first_present(evaluation, cursor->list.view->json);
    if (!item)
        return false;
    cursor->item = cel_from_json(evaluation, item, cel_element_type(cursor->list.view->type));
    cursor->next = item->next;
    cursor->taken++;
    return !cel_is_spent(evaluation);
}

static bool unfold_list(struct cel_evaluation *evaluation, struct cel_value *list)
{
    size_t count = count_present(evaluation, list->view->json);
    struct cel_value *items = CEL_NEW(evaluation, cel_value, count);

    if (!items)
        return false;
    CEL_EACH(cursor, evaluation, *list)
        items[cursor.taken - 1] = cursor.item;
    if (cel_is_spent(evaluation))
        return false;
    *list = (struct cel_value){CEL_LIST, .length = (uint32_t)count, .items = items};
    return true;
}

static struct cel_value member_value(struct cel_evaluation *evaluation,
                                     const struct cel_type *holder, const struct slice *member)
{
    if (holder->kind == CEL_OBJECT && !cel_spend(evaluation, STEPS_TO_FIND_A_FIELD))
        return cel_over_budget();
    return cel_from_json(evaluation, member, cel_member_type(holder, member->key));
}

static bool is_dropped(const struct cel_view *view, struct cel_value member)
{
    return member.kind == CEL_NULL && view->type->kind == CEL_OBJECT;
}

/* Of members with the same key the last wins, as in slice_place(). */
static bool unfold_map(struct cel_evaluation *evaluation, struct cel_value *map)
{
    const struct cel_view *view = map->view;
    struct cel_entry *entries =
        CEL_NEW(evaluation, cel_entry, count_present(evaluation, view->json));
    uint32_t count = 0, kept = 0;

    if (!entries)
        return false;
    PRESENT_EACH(member, evaluation, view->json)
        entries[count++] = (struct cel_entry){cel_string(member->key),
                                              member_value(evaluation, view->type, member)};
    if (!cel_sort(evaluation, entries, count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if ((i + 1 == count || !has_same_key_as_next(evaluation, &entries[i])) &&
            !is_dropped(view, entries[i].value))
            entries[kept++] = entries[i];
    *map = (struct cel_value){CEL_MAP, .length = kept, .entries = entries};
    return !cel_is_spent(evaluation);
}

bool cel_unfold(struct cel_evaluation *evaluation, struct cel_value *collection)
{
    if (!collection->is_view)
        return true;
    return collection->kind == CEL_LIST ? unfold_list(evaluation, collection)
                                        : unfold_map(evaluation, collection);
}

size_t cel_count(struct cel_evaluation *evaluation, struct cel_value collection)
{
    if (collection.is_view && collection.kind == CEL_LIST)
        return count_present(evaluation, collection.view->json);
    return cel_unfold(evaluation, &collection) ? collection.length : 0;
}

bool cel_item_at(struct cel_evaluation *evaluation, struct cel_value list, int64_t index,
                 struct cel_value *item)
{
    if (index < 0 || (!list.is_view && index >= list.length))
        return false;
    if (!list.is_view) {
        *item = list.items[index];
        return true;
    }
    PRESENT_EACH(json, evaluation, list.view->json)
        if (index-- == 0) {
            *item = cel_from_json(evaluation, json, cel_element_type(list.view->type));
            return true;
        }
    return false;
}

/* slice_member(), with a charge for what that would do. */
static const struct slice *find_member(struct cel_evaluation *evaluation,
                                       const struct slice *object, struct text key)
{
    const struct slice *found = NULL;

    if (object->index)
        return cel_spend(evaluation, STEPS_TO_HASH + key.length / CEL_BYTES_SCANNED_IN_A_STEP)
                   ? slice_member(object, key)
                   : NULL;
    PRESENT_EACH(member, evaluation, object)
        if (member->key.length == key.length &&
            cel_spend(evaluation, key.length / CEL_BYTES_IN_A_STEP) && text_equal(member->key, key))
            found = member;
    return found;
}

bool cel_make_whole(struct cel_value *number)
{
    if (number->kind == CEL_DOUBLE) {
        double real = number->real;
        if (!(real >= -0x1p63 && real < 0x1p64) || real != trunc(real))
            return false;
        *number = real < 0 ? cel_int((int64_t)real) : cel_uint((uint64_t)real);
    }
    if (number->kind == CEL_UINT && number->natural <= INT64_MAX)
        number->kind = CEL_INT;
    return cel_is_number(*number);
}

static const struct cel_entry *find_entry(struct cel_evaluation *evaluation, struct cel_value map,
                                          struct cel_value key)
{
    if (!cel_kind_is_key(key.kind) && !cel_make_whole(&key))
        return NULL;
    for (size_t low = 0, high = map.length; low < high && cel_spend(evaluation, 1);) {
        size_t middle = (low + high) / 2;
        enum cel_order order = cel_compare_keys(evaluation, key, map.entries[middle].key);
        if (order == CEL_SAME)
            return &map.entries[middle];
        if (order == CEL_LESS)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

bool cel_find(struct cel_evaluation *evaluation, struct cel_value map, struct cel_value key,
              struct cel_value *value)
{
    if (!map.is_view) {
        const struct cel_entry *entry = find_entry(evaluation, map, key);
        if (entry)
            *value = entry->value;
        return entry;
    }
    const struct slice *member =
        key.kind == CEL_STRING ? find_member(evaluation, map.view->json, cel_text(key)) : NULL;
    if (!member)
        return false;
    *value = member_value(evaluation, map.view->type, member);
    return !is_dropped(map.view, *value);
}
