#include "engine/metadata/slot.h"

enum {
    ITEM_STEPS = 12,
    BYTES_COPIED_IN_A_STEP = 8,
};

static void add_item(struct slot_state *now, struct text item)
{
    char *end = (char *)now->list.data + now->list.length;

    if (now->list.length)
        *end++ = ',';
    memcpy(end, item.data, item.length);
    now->list.length = (size_t)(end - now->list.data) + item.length;
}

/* Puts the value together, with room for this many bytes more. */
static void join(struct run *run, struct slot_state *now, size_t spare)
{
    now->room = now->base.length + spare;
    VECTOR_EACH(entry, &now->items)
        now->room += 1 + (*entry)->value.length;
    budget_spend(&run->budget, now->room / BYTES_COPIED_IN_A_STEP + now->items.count);
    now->list = (struct text){arena_allocate(run->arena, now->room), 0};
    if (now->base.length)
        add_item(now, now->base);
    VECTOR_EACH(entry, &now->items)
        add_item(now, (*entry)->value);
}

/* What the pod no longer bears out goes from the record with the first edit. */
static void begin_edit(struct run *run, struct slot *slot)
{
    if (!slot->now.is_edited && budget_spend(&run->budget, ITEM_STEPS * slot->came.outdated.count))
        VECTOR_EACH(entry, &slot->came.outdated)
            record_drop(&run->record, *entry);
    slot->now.is_edited = true;
}

static void rewrite(struct run *run, struct slot *slot, const struct rule *rule)
{
    struct slot_state *now = &slot->now;

    now->listed = NULL;
    now->room = 0;
    if (now->items.count)
        join(run, now, 0);
    run_write_metadata(run, rule, run->pod, slot->came.type, slot->came.key,
                       now->items.count ? now->list : now->base);
}

static struct hash_index *index_of_base(struct run *run, struct slot *slot)
{
    struct hash_index *listed = ARENA_NEW(run->arena, hash_index);
    struct text rest = slot->now.base, item;

    while (text_split(&rest, ',', &item) &&
           budget_spend(&run->budget, ITEM_STEPS + item.length / 8))
        *hash_index_slot(run->arena, listed, text_trim(item)) = slot;
    return listed;
}

void slot_set(struct run *run, struct slot *slot, const struct rule *rule,
              struct record_entry entry)
{
    struct slot_state *now = &slot->now;
    const struct record_entries items = now->items;

    begin_edit(run, slot);
    if (now->owner)
        record_drop(&run->record, now->owner);
    now->owner = run_record(run, entry);
    now->base = entry.value;
    now->items = (struct record_entries){0};
    const struct hash_index *in_base = items.count ? index_of_base(run, slot) : NULL;
    VECTOR_EACH(item, &items)
        if (hash_index_get(in_base, (*item)->value))
            record_drop(&run->record, *item);
        else
            VECTOR_PUSH(run->arena, &now->items, *item);
    rewrite(run, slot, rule);
}

void slot_prepare_list(struct run *run, struct slot *slot, struct text item)
{
    struct slot_state *now = &slot->now;

    if (!now->listed) {
        struct hash_index *listed = index_of_base(run, slot);
        budget_spend(&run->budget, ITEM_STEPS * now->items.count);
        VECTOR_EACH(entry, &now->items)
            *hash_index_slot(run->arena, listed, (*entry)->value) = (void *)*entry;
        /* One that was cut short would mislead a rule that has another budget. */
        now->listed = budget_is_spent(&run->budget) ? NULL : listed;
    }
    if (!now->room || now->list.length + 1 + item.length > now->room)
        join(run, now, now->list.length + 1 + item.length);
}

bool slot_lists(const struct slot *slot, struct text item, const struct record_entry **entry)
{
    const void *found = slot->now.listed ? hash_index_get(slot->now.listed, item) : NULL;

    *entry = found == slot ? NULL : found;
    return found;
}

void slot_append(struct run *run, struct slot *slot, const struct rule *rule,
                 struct record_entry entry)
{
    struct slot_state *now = &slot->now;
    struct slice *place = slice_find(metadata_map(run->pod, slot->came.type), slot->came.key);

    begin_edit(run, slot);
    const struct record_entry *item = record_put(&run->record, entry);
    VECTOR_PUSH(run->arena, &now->items, item);
    if (now->listed)
        *hash_index_slot(run->arena, now->listed, item->value) = (void *)item;
    add_item(now, item->value);
    if (place)
        journal_transform(&run->journal, rule, place, now->list);
    else
        run_write_metadata(run, rule, run->pod, slot->came.type, slot->came.key, now->list);
}

void slot_remove(struct run *run, struct slot *slot, const struct record_entries *entries)
{
    struct slot_state *now = &slot->now;
    const struct record_entries items = now->items;
    size_t next = 0;

    begin_edit(run, slot);
    VECTOR_EACH(entry, entries)
        record_drop(&run->record, *entry);
    if (entries->items[0] == now->owner) {
        now->owner = NULL;
        now->base = NO_TEXT;
        next++;
    }
    now->items = (struct record_entries){0};
    VECTOR_EACH(item, &items)
        if (next < entries->count && entries->items[next] == *item)
            next++;
        else
            VECTOR_PUSH(run->arena, &now->items, *item);
    rewrite(run, slot, NULL);
}

void slot_clear(struct run *run, struct slot *slot)
{
    begin_edit(run, slot);
    if (slot->now.owner)
        record_drop(&run->record, slot->now.owner);
    slot->came.owner = slot->now.owner = NULL;
    slot->came.base = slot->now.base = NO_TEXT;
    rewrite(run, slot, NULL);
}

void slot_restore(struct run *run, struct slot *slot, const struct slot_state *earlier)
{
    const struct slot_state *now = &slot->now;

    if (now->listed && now->listed == earlier->listed && now->items.count > earlier->items.count)
        *hash_index_slot(run->arena, now->listed, now->items.items[now->items.count - 1]->value) =
            NULL;
    slot->now = *earlier;
}
