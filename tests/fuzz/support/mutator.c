/*
 * Mutations that keep JSON well formed, since few changes to bytes would get past the slicer. The
 * Makefile links them into the targets that look behind it.
 */
#include "target.h"

#include "pod/schema.h"
#include "json/draft.h"

enum {
    ROOM_TO_GROW = 32,
    TRIES_FOR_A_FITTING_PLACE = 200,
};

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

struct nodes {
    VECTOR_FIELDS(struct slice *);
};

struct mutation {
    struct draft draft;
    unsigned seed;
    struct slice *root;
    struct nodes nodes;
};

static size_t below(struct mutation *mutation, size_t limit)
{
    return (size_t)rand_r(&mutation->seed) % limit;
}

static struct slice *any(struct mutation *mutation, const struct nodes *nodes)
{
    return nodes->items[below(mutation, nodes->count)];
}

/* Everything but the root. */
static void collect(struct arena *arena, const struct slice *value, struct nodes *nodes)
{
    SLICE_EACH(item, value) {
        VECTOR_PUSH(arena, nodes, item);
        collect(arena, item, nodes);
    }
}

static bool begin(struct mutation *mutation, const uint8_t *data, size_t size)
{
    struct arena *arena = mutation->draft.arena;

    mutation->root =
        slice_parse(arena, arena_copy(arena, (struct text){(const char *)data, size}), NULL);
    collect(arena, mutation->root, &mutation->nodes);
    return mutation->nodes.count > 0;
}

/* 0 if the result doesn't fit. */
static size_t finish(const struct mutation *mutation, uint8_t *out, size_t capacity)
{
    AUTO(buffer) json = {0};

    slice_write(&json, mutation->root);
    if (json.length > capacity)
        return 0;
    memcpy(out, json.data, json.length);
    return json.length;
}

static struct text mutated_text(struct arena *arena, struct text text)
{
    uint8_t *copy = arena_allocate(arena, text.length + ROOM_TO_GROW);

    memcpy(copy, text.data, text.length);
    return (struct text){(char *)copy,
                         LLVMFuzzerMutate(copy, text.length, text.length + ROOM_TO_GROW)};
}

static void remove_node(struct mutation *mutation, struct slice *node)
{
    /* Replacing it first tells its ancestors that their text is out of date. */
    draft_replace(&mutation->draft, node, node)->state = SLICE_REMOVED;
}

/* The name that says what a collection holds: its own, or that of the list it is in. */
static struct text role_of(const struct slice *collection)
{
    return collection->key.data || !collection->parent ? collection->key : collection->parent->key;
}

/* Copies a donor's value to where it makes sense, if there is such a place, or else anywhere. */
static void graft(struct mutation *mutation, const struct nodes *donors)
{
    const struct slice *scion = any(mutation, donors);
    struct slice *stock = NULL;

    for (int i = 0; i < TRIES_FOR_A_FITTING_PLACE; i++) {
        stock = any(mutation, &mutation->nodes)->parent;
        if (stock->type == scion->parent->type &&
            text_equal(role_of(stock), role_of(scion->parent)))
            break;
    }
    if (stock->type == SLICE_ARRAY)
        draft_insert(&mutation->draft, stock, below(mutation, 2) ? stock->first : NULL, scion);
    else
        draft_put(&mutation->draft, stock, scion->key, scion);
}

static const struct schema *any_field(struct mutation *mutation, const struct schema *parent)
{
    size_t count = 0;

    SCHEMA_EACH(member, parent)
        count++;
    return count ? &schemas[parent->type + 1 + below(mutation, count)] : NULL;
}

/* What a removal may name. Changes to bytes would seldom spell another field. */
static struct text any_path(struct mutation *mutation, const struct schema *root)
{
    AUTO(buffer) path = {0};
    const struct schema *field = any_field(mutation, root);

    for (; field; field = below(mutation, 3) ? any_field(mutation, field) : NULL) {
        buffer_printf(&path, "%s%.*s", path.length ? "." : "", TEXT_ARGS(field->name));
        if (field->form != FORM_ONE && below(mutation, 3))
            buffer_add(&path, "[*]");
    }
    return arena_copy(mutation->draft.arena, buffer_text(&path));
}

static struct text changed_string(struct mutation *mutation, const struct slice *node)
{
    if (text_is(node->parent->key, "containerFields") && below(mutation, 2))
        return any_path(mutation, container_schema);
    if (text_is(node->parent->key, "podFields") && below(mutation, 2))
        return any_path(mutation, pod_spec_schema);
    return mutated_text(mutation->draft.arena, node->string);
}

static void change(struct mutation *mutation, struct slice *node)
{
    struct draft *draft = &mutation->draft;

    if (node->type == SLICE_STRING && below(mutation, 4))
        draft_replace(draft, node, DRAFT_STRING(changed_string(mutation, node)));
    else if (node->key.data && below(mutation, 2))
        draft_put(draft, node->parent, mutated_text(draft->arena, node->key), node);
    else
        draft_replace(draft, node, reparsed(draft->arena, any(mutation, &mutation->nodes)));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    AUTO(arena) arena = {0};
    struct mutation mutation = {.draft = {.arena = &arena}, .seed = seed};
    size_t choice = below(&mutation, 8);

    if (choice == 0 || !begin(&mutation, data, size))
        return LLVMFuzzerMutate(data, size, capacity);
    if (choice <= 2)
        remove_node(&mutation, any(&mutation, &mutation.nodes));
    else if (choice <= 4)
        graft(&mutation, &mutation.nodes);
    else
        change(&mutation, any(&mutation, &mutation.nodes));
    return finish(&mutation, data, capacity);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t capacity, unsigned seed)
{
    AUTO(arena) arena = {0};
    struct mutation mutation = {.draft = {.arena = &arena}, .seed = seed}, donor = mutation;

    if (!begin(&mutation, first, first_size) || !begin(&donor, second, second_size))
        return 0;
    graft(&mutation, &donor.nodes);
    return finish(&mutation, out, capacity);
}
