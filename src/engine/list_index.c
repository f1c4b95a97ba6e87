#include "engine/list_index.h"

#include "pod/mount_path.h"
#include "pod/references.h"

enum {
    MOST_SEARCHED = 16,
    KEY_STEPS = 16, /* to hash a key, and to file or find it */
    FIND_STEPS = 6, /* to list an entry as found */
};

static const struct schema *const mounts_schema = &schemas[SCHEMA_Container_volumeMounts];
static const struct schema *const env_schema = &schemas[SCHEMA_Container_env];

/* A mount is filed under its plain path, "/a/b", and under each folder above: "/" and "/a/". */
struct list_index {
    struct hash_index entries;  /* of `struct slices` */
    struct hash_index referred; /* the names that variables refer to */
    const struct schema *schema;
};

struct text list_entry_key(const struct schema *schema, const struct slice *entry)
{
    if (schema && schema_key(schema, 0))
        return schema_entry_key(schema, entry);
    if (entry->type != SLICE_OBJECT)
        return entry->type == SLICE_NUMBER ? entry->raw : slice_string(entry);
    return slice_get_string(slice_get(entry, "configMapRef") ?: slice_get(entry, "secretRef") ?: entry,
                            "name");
}

/* Without doubled slashes or ".", and with no slash at the end, though one follows in memory. */
static struct text plain_path(struct arena *arena, struct budget *budget, struct text path)
{
    if (!budget_spend(budget, path.length / 4))
        path = NO_TEXT;
    char *plain = arena_allocate(arena, path.length + 2);
    size_t length = 0;

    for (struct text segment; (segment = next_segment(&path)).data; length += segment.length) {
        plain[length++] = '/';
        memcpy(plain + length, segment.data, segment.length);
    }
    plain[length] = '/';
    return (struct text){plain, length};
}

static void file_entry(struct arena *arena, struct budget *budget, struct list_index *index,
                       struct text key, struct slice *entry)
{
    if (!budget_spend(budget, KEY_STEPS + key.length / BYTES_READ_IN_A_STEP))
        return;
    void **slot = hash_index_slot(arena, &index->entries, key);
    struct slices *entries = *slot = *slot ?: ARENA_NEW(arena, slices);

    /* Those whose addition was rolled back have no parent, and are the last. */
    while (entries->count && !entries->items[entries->count - 1]->parent)
        entries->count--;
    VECTOR_PUSH(arena, entries, entry);
}

static struct list_index *index_of(const struct slice *list)
{
    return CONTAINER_OF(list->index, struct list_index, entries);
}

static void file_references(struct arena *arena, struct budget *budget, struct list_index *index,
                            const struct slice *variable)
{
    struct text value = index->schema == env_schema ? slice_get_string(variable, "value") : NO_TEXT;

    budget_spend(budget, value.length / BYTES_READ_IN_A_STEP);
    REFERENCES_EACH(name, value)
        if (budget_spend(budget, KEY_STEPS))
            *hash_index_slot(arena, &index->referred, name) = index;
}

static void add_entry(struct arena *arena, struct budget *budget, struct list_index *index,
                      struct slice *entry)
{
    struct text key = list_entry_key(index->schema, entry);

    if (schema_keyed_by_path(index->schema)) {
        key = plain_path(arena, budget, key);
        for (size_t i = 0; i < key.length; i++)
            if (key.data[i] == '/')
                file_entry(arena, budget, index, (struct text){key.data, i + 1}, entry);
    }
    file_entry(arena, budget, index, key, entry);
    file_references(arena, budget, index, entry);
}

void list_note_value(struct arena *arena, struct budget *budget, const struct slice *place)
{
    if (slice_is(place->parent, SLICE_ARRAY) && place->parent->index)
        file_references(arena, budget, index_of(place->parent), place);
}

void list_note_entry(struct arena *arena, struct budget *budget, struct slice *entry)
{
    struct slice *list = entry->parent;

    if (!list->index)
        return;
    struct list_index *index = index_of(list);
    struct text key = list_entry_key(index->schema, entry);
    /* Filing puts it behind its namesakes, where it may not be. The next look-up starts afresh. */
    if (entry->next && list_find(arena, budget, list, index->schema, key).count)
        list->index = NULL;
    else
        add_entry(arena, budget, index, entry);
}

/* False for a list that is short enough to search. Even a few variables may be long to read. */
static bool ensure_index(struct arena *arena, struct budget *budget, struct slice *list,
                         const struct schema *schema)
{
    struct slice *entry = list->first;

    for (int i = 0; !list->index && entry && i < MOST_SEARCHED; i++)
        entry = entry->next;
    if (list->index || (!entry && schema != env_schema))
        return list->index != NULL;
    struct list_index *index = ARENA_NEW(arena, list_index);
    index->schema = schema;
    for (entry = list->first; entry && !budget_is_spent(budget); entry = entry->next)
        add_entry(arena, budget, index, entry);
    /* One that was cut short would mislead a rule that has another budget. */
    list->index = budget_is_spent(budget) ? NULL : &index->entries;
    return list->index != NULL;
}

static void add_filed(struct arena *arena, struct budget *budget, const struct slice *list,
                      struct text key, struct slices *found)
{
    if (!budget_spend(budget, KEY_STEPS + key.length / BYTES_READ_IN_A_STEP))
        return;
    const struct slices *filed = hash_index_get(list->index, key);
    for (size_t i = 0; filed && i < filed->count && budget_spend(budget, FIND_STEPS); i++)
        if (filed->items[i]->parent && !slice_is_gone(filed->items[i]))
            VECTOR_PUSH(arena, found, filed->items[i]);
}

static struct slices search(struct arena *arena, struct budget *budget, struct slice *list,
                            const struct schema *schema, struct text key)
{
    const struct schema *member = schema ? schema_key(schema, 0) : NULL;
    bool by_string = member && member->type == SCHEMA_String,
         by_path = schema_keyed_by_path(schema);
    struct slices found = {0};

    CHARGED_EACH(entry, list, budget, 1) {
        struct text its_key = by_string ? slice_string(slice_find(entry, member->name))
                                        : list_entry_key(schema, entry);
        if (by_path ? budget_spend(budget, (its_key.length + key.length) / 8) &&
                          is_same_path(its_key, key)
                    : text_equal(its_key, key))
            VECTOR_PUSH(arena, &found, entry);
    }
    return found;
}

struct slices list_find(struct arena *arena, struct budget *budget, struct slice *list,
                        const struct schema *schema, struct text key)
{
    struct slices found = {0};

    if (!slice_is(list, SLICE_ARRAY))
        return found;
    if (!ensure_index(arena, budget, list, schema))
        return search(arena, budget, list, schema, key);
    add_filed(arena, budget, list,
              schema_keyed_by_path(schema) ? plain_path(arena, budget, key) : key, &found);
    return found;
}

bool list_refers_to(struct arena *arena, struct budget *budget, struct slice *list,
                    struct text name)
{
    return ensure_index(arena, budget, list, env_schema) && index_of(list)->referred.count &&
           budget_read(budget, name.length) && hash_index_get(&index_of(list)->referred, name);
}

struct slices list_find_nested(struct arena *arena, struct budget *budget, struct slice *list,
                               struct text path)
{
    struct slices found = {0};

    if (!ensure_index(arena, budget, list, mounts_schema)) {
        CHARGED_EACH(entry, list, budget, 2)
            VECTOR_PUSH(arena, &found, entry);
        return found;
    }
    path = plain_path(arena, budget, path);
    for (size_t i = 0; i < path.length; i++)
        if (path.data[i] == '/')
            add_filed(arena, budget, list, (struct text){path.data, i}, &found);
    add_filed(arena, budget, list, (struct text){path.data, path.length + 1}, &found);
    return found;
}
