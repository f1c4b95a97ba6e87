#include "policy/compile/holes.h"

#include "cel/cel.h"
#include "policy/compile/expression.h"
#include "json/draft.h"

#define NEEDS_A_STRING "must have a string after " HOLE_KEY ": put the expression in quotes"

static void blank_out(struct draft *draft, struct slice *collection)
{
    static const struct slice null = {.type = SLICE_NULL, .raw = {"null", sizeof("null") - 1}};

    SLICE_EACH(item, collection)
        if (is_hole(item))
            draft_replace(draft, item, &null);
        else
            blank_out(draft, item);
}

const struct slice *without_holes(struct arena *arena, const struct slice *value)
{
    struct slice *copy = value ? slice_copy(arena, value) : NULL;

    blank_out(&(struct draft){.arena = arena}, copy);
    return copy;
}

void refuse_empty_holes(struct field field, const struct schema *schema)
{
    size_t index = 0;

    if (is_hole(field.value)) {
        const struct slice *source = slice_get(field.value, HOLE_KEY);
        if (!source || (source->type == SLICE_ARRAY && !slice_first(source)))
            field_problem(field, NEEDS_A_STRING);
        return;
    }
    SLICE_EACH(item, field.value) {
        if (has_a_hole(item))
            refuse_empty_holes(field_child(field, schema, index, item), schema_item(schema, item));
        index++;
    }
}

struct search {
    unsigned available;
    struct holes found;
};

static const char *why_not_computed(const struct schema *schema, const struct slice *hole)
{
    if (!schema)
        return "can't be computed: Kubernetes " SCHEMA_RELEASE
               " has no such field, so a result couldn't be checked";
    if (schema == &schemas[SCHEMA_Container_name] || schema == &schemas[SCHEMA_Volume_name])
        return "can't be computed: the name of a container or a volume must be written out";
    if (!slice_is(slice_get(hole, HOLE_KEY), SLICE_STRING))
        return NEEDS_A_STRING;
    return slice_count(hole) > 1 ? "must have nothing beside " HOLE_KEY : NULL;
}

static void compile_hole(struct search *search, struct field field, const struct schema *schema,
                         struct text surroundings)
{
    struct arena *arena = &field.policy->arena;
    const char *refusal = why_not_computed(schema, field.value);
    struct field source = field;

    if (refusal) {
        field_problem(field, "%s", refusal);
        return;
    }
    source.value = slice_first(field.value);
    VECTOR_PUSH(
        arena, &search->found,
        (struct hole){compile_expression(source, search->available, cel_schema_type(schema)),
                      arena_copy(arena, field.path), arena_copy(arena, surroundings)});
}

/*
 * A field of the part, or one of its volumes or containers. The server's paths are no more exact
 * than that, and how it judges a container's field may depend on the others.
 */
static struct text surroundings_in(const struct schema *holder, struct field item,
                                   struct text outer)
{
    bool is_list_of_them = holder && holder->form == FORM_LIST &&
                           (holder->type == SCHEMA_Container || holder->type == SCHEMA_Volume);

    return is_list_of_them || !outer.data ? item.path : outer;
}

static void search_in(struct search *search, struct field field, const struct schema *schema,
                      struct text outer)
{
    size_t index = 0;

    SLICE_EACH(item, field.value) {
        size_t position = index++;
        if (!slice_is_collection(item))
            continue;
        struct field inner = field_child(field, schema, position, item);
        (is_hole(item) ? compile_hole : search_in)(search, inner, schema_item(schema, item),
                                                   surroundings_in(schema, inner, outer));
    }
}

struct holes compile_holes(struct field part, const struct slice *value,
                           const struct schema *schema, unsigned available)
{
    struct search search = {.available = available};

    part.value = value;
    if (value && memmem(value->raw.data, value->raw.length, HOLE_KEY, strlen(HOLE_KEY)))
        search_in(&search, part, schema, schema->form == FORM_LIST ? part.path : NO_TEXT);
    return search.found;
}

enum nearness nearness_to_holes(const struct overlay *overlay, struct text path)
{
    enum nearness nearness = FAR_FROM_HOLES;

    for (enum overlay_part part = 0; part < OVERLAY_PART_COUNT; part++)
        VECTOR_EACH(hole, &overlay->holes[part]) {
            if (path_is_within(path, hole->path))
                return IN_A_HOLE;
            if (path_is_within(path, hole->surroundings))
                nearness = BESIDE_A_HOLE;
        }
    return nearness;
}

bool has_hole_within(const struct overlay *overlay, struct text path)
{
    for (enum overlay_part part = 0; part < OVERLAY_PART_COUNT; part++)
        VECTOR_EACH(hole, &overlay->holes[part])
            if (path_is_within(hole->path, path))
                return true;
    return false;
}
