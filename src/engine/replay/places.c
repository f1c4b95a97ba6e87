#include "engine/replay/places.h"

#include "engine/path.h"
#include "pod/defaults.h"

enum {
    /* No place in a spec lies deeper, but a forged path may have hundreds of steps. */
    MOST_STEPS = 12
};

/* Each step of the path starts with a dot or a bracket, and a key in brackets may have either. */
void **places_slot(struct arena *arena, struct places *places, struct text path)
{
    bool is_in_key = false;

    for (size_t length = 0, steps = 0; length < path.length && steps < MOST_STEPS; length++) {
        char byte = path.data[length];
        if (!is_in_key && (byte == '.' || byte == '[')) {
            *hash_index_slot(arena, &places->holders, (struct text){path.data, length}) = places;
            steps++;
        }
        is_in_key = byte == '[' || (is_in_key && byte != ']');
    }
    return hash_index_slot(arena, &places->by_path, path);
}

void places_file(struct arena *arena, struct places *places, const struct footprint *footprint)
{
    VECTOR_EACH(trace, &footprint->traces) {
        void **first = places_slot(arena, places, trace->path);
        struct filed_trace *filed = ARENA_NEW(arena, filed_trace);
        *filed = (struct filed_trace){footprint, trace, *first};
        *first = filed;
    }
}

struct walk {
    const struct places *places;
    struct draft *draft;
    struct buffer path;
    place_visitor *visitor;
    void *context;
};

static bool walk_through(struct walk *walk, struct slice *collection, const struct schema *schema);

/* A volume's source means something even when it is empty, and the server gives some objects. */
static bool may_be_empty(const struct schema *field, const struct slice *value)
{
    return field && (field->holder == SCHEMA_Volume || is_empty_by_default(field, value));
}

static void visit_item(struct walk *walk, struct slice *item, const struct schema *schema)
{
    struct text path = buffer_text(&walk->path);
    const struct found_place found = {item, hash_index_get(&walk->places->by_path, path),
                                      hash_index_get(&walk->places->holders, path)};
    bool goes = found.is_holder && walk_through(walk, item, schema) && !may_be_empty(schema, item);

    if (found.filed || found.is_holder)
        goes |= walk->visitor(walk->context, &found);
    if (goes)
        draft_remove_item(walk->draft, item);
}

/* True if the collection is left empty. */
static bool walk_through(struct walk *walk, struct slice *collection, const struct schema *schema)
{
    size_t length = walk->path.length, steps = draft_mark(walk->draft);

    SLICE_EACH(item, collection) {
        visit_item(walk, item, path_add_step(&walk->path, schema, item, PATH_EXACT));
        walk->path.length = length;
    }
    return draft_mark(walk->draft) > steps && !slice_first(collection);
}

void places_walk(const struct places *places, struct draft *draft, struct slice *spec,
                 place_visitor *visitor, void *context)
{
    struct walk walk = {places, draft, .visitor = visitor, .context = context};

    if (!places->by_path.count)
        return;
    buffer_add(&walk.path, "spec");
    walk_through(&walk, spec, pod_spec_schema);
    buffer_cleanup(&walk.path);
}
