/*
 * The stored format, `had` in the record. An expression's `object` is the author's pod: `gave`
 * tells what to take out of a pod to get that, and `had` what to put back. It has the path of an
 * object, and under it the members that the author had there:
 *
 *   - "spec": {"terminationGracePeriodSeconds": 60}
 *   - "spec.containers[app]": {"env": [{"name": "DEBUG"}, {"name": "TZ"}]}
 *
 * It has only what some policy's expression read when the pod was created. A list is kept whole,
 * and null says that the author had no such member. Of variables it keeps only the names. It takes
 * the room that is left after `gave`, and is left out if it would pass 16 KiB.
 */
#include "engine/expressions/own_values.h"

#include "base/names.h"
#include "cel/cel.h"
#include "engine/path.h"
#include "engine/replay/places.h"
#include "pod/containers.h"

enum {
    MOST_BYTES = 16 * 1024
};

static bool is_variable(const struct slice *value)
{
    return value->type == SLICE_OBJECT && slice_is(value->parent, SLICE_ARRAY) &&
           text_is(value->parent->key, "env");
}

/* A label may have one of these names too, but is no list. */
static bool is_arguments(const struct slice *value)
{
    return value->type == SLICE_ARRAY && name_index(NAMES("args", "command"), value->key) >= 0;
}

void own_value_is_lost(struct draft *draft, struct slice *place)
{
    if (!is_variable(place)) {
        draft_replace(draft, place, cel_unknown_json());
        return;
    }
    draft_put(draft, place, text_of("value"), cel_unknown_json());
    draft_put(draft, place, text_of("valueFrom"), cel_unknown_json());
}

void own_item_is_lost(struct draft *draft, struct slice *collection, struct text key)
{
    if (collection->type == SLICE_OBJECT) {
        draft_put(draft, collection, key, cel_unknown_json());
    } else if (text_is(collection->key, "env")) {
        struct slice *variable = draft_append(draft, collection, DRAFT_EMPTY(SLICE_OBJECT));
        draft_put(draft, variable, text_of("name"), DRAFT_STRING(key));
        own_value_is_lost(draft, variable);
    } else {
        own_value_is_lost(draft, collection);
    }
}

static bool has_unknown(const struct slice *value)
{
    SLICE_EACH(item, value)
        if (has_unknown(item))
            return true;
    return cel_json_is_unknown(value);
}

/* Leaves the variables' names, and an empty list for arguments. */
static void drop_secrets(struct draft *draft, struct slice *value)
{
    bool is_secret = is_arguments(value) || is_variable(value);

    SLICE_EACH(item, value)
        if (is_secret && !text_is(item->key, "name"))
            draft_remove_item(draft, item);
        else
            drop_secrets(draft, item);
}

struct comparison {
    struct draft draft;
    struct slice *had;
    struct buffer path;
};

/* `own` is NULL if the author had no such member. */
static void keep(struct comparison *comparison, struct text key, const struct slice *own)
{
    struct draft *draft = &comparison->draft;
    struct slice *copy = own ? slice_copy(draft->arena, own) : NULL;

    if (copy) {
        copy->key = key;
        drop_secrets(draft, copy);
    }
    if (copy && has_unknown(copy))
        return;
    const char *path = arena_copy(draft->arena, buffer_text(&comparison->path)).data;
    draft_put(draft, draft_ensure(draft, comparison->had, path, SLICE_OBJECT), key,
              copy ?: slice_constant(draft->arena, "null"));
}

static bool have_the_same_names(const struct slice *own, const struct slice *undone)
{
    const struct slice *other = slice_first(undone);

    SLICE_EACH(entry, own) {
        if (!other || !slice_equal(slice_get(entry, "name"), slice_get(other, "name")))
            return false;
        other = slice_skip_removed(other->next);
    }
    return !other;
}

static void compare_objects(struct comparison *comparison, const struct schema *field,
                            const struct slice *own, const struct slice *undone);

static void compare_within(struct comparison *comparison, const struct schema *holder,
                           const struct slice *own, const struct slice *undone)
{
    size_t length = comparison->path.length;
    const struct schema *field = path_add_step(&comparison->path, holder, own, PATH_EXACT);
    const struct slice *other = slice_first(undone);

    if (own->type == SLICE_OBJECT)
        compare_objects(comparison, field, own, undone);
    SLICE_EACH(entry, own->type == SLICE_ARRAY ? own : NULL) {
        compare_within(comparison, field, entry, other);
        other = slice_skip_removed(other->next);
    }
    comparison->path.length = length;
}

static void compare_member(struct comparison *comparison, const struct schema *holder,
                           const struct slice *own, const struct slice *undone)
{
    bool are_alike = slice_is(undone, own->type);
    bool are_parallel = are_alike && own->type == SLICE_ARRAY && have_the_same_names(own, undone);

    if ((are_alike && own->type == SLICE_OBJECT) ||
        (are_parallel && name_index(container_lists, own->key) >= 0))
        compare_within(comparison, holder, own, undone);
    else if (!undone || has_unknown(undone) || !slice_equal(own, undone))
        keep(comparison, own->key, own);
}

static void compare_objects(struct comparison *comparison, const struct schema *field,
                            const struct slice *own, const struct slice *undone)
{
    SLICE_EACH(member, own)
        if (member->type != SLICE_NULL)
            compare_member(comparison, field, member, slice_find(undone, member->key));
    SLICE_EACH(member, undone)
        if (member->type != SLICE_NULL && !slice_find(own, member->key))
            keep(comparison, member->key, NULL);
}

/* Like the footprints, they take only the room that is left. */
void own_values_record(struct run *run, const struct slice *authors, const struct slice *undone)
{
    struct comparison comparison = {{.arena = run->arena},
                                    .had = slice_copy(run->arena, DRAFT_EMPTY(SLICE_OBJECT))};
    const struct mark mark = run_mark(run);
    AUTO(buffer) json = {0};

    buffer_add(&comparison.path, "spec");
    compare_objects(&comparison, pod_spec_schema, authors, undone);
    buffer_cleanup(&comparison.path);
    slice_write(&json, comparison.had);
    if (!slice_first(comparison.had) || json.length > MOST_BYTES)
        return;
    record_set_own_values(
        &run->record, slice_parse(run->arena, arena_copy(run->arena, buffer_text(&json)), NULL));
    if (run_overflow_of_all_room(run, &mark))
        run_rollback(run, &mark);
}

/* A variable that the pod still has is as the footprints give it back. */
static void mark_secrets(struct draft *draft, struct slice *value, const struct slice *undone)
{
    const struct slice *present =
        is_variable(value) ? slice_find_by(undone, "name", slice_get_string(value, "name")) : NULL;

    if (present) {
        draft_replace(draft, value, present);
    } else if (is_variable(value) || is_arguments(value)) {
        own_value_is_lost(draft, value);
    } else {
        SLICE_EACH(item, value)
            mark_secrets(draft, item, text_is(value->key, "env") ? undone : NULL);
    }
}

struct restoring {
    struct draft draft;
    bool is_new_pod;
};

static void put_back(struct restoring *restoring, struct slice *object, const struct slice *members)
{
    struct draft *draft = &restoring->draft;

    SLICE_EACH(member,
               object->type == SLICE_OBJECT && members->type == SLICE_OBJECT ? members : NULL) {
        const struct slice *undone = slice_find(object, member->key);
        /* A value that no footprint accounts for is the author's. */
        if (restoring->is_new_pod && undone && !slice_is_collection(undone) &&
            !cel_json_is_unknown(undone))
            continue;
        struct slice *own = slice_copy(draft->arena, member);
        own->key = member->key;
        mark_secrets(draft, own, undone);
        draft_put(draft, object, member->key, own);
    }
}

static bool put_back_in(void *restoring, const struct found_place *found)
{
    if (found->filed)
        put_back(restoring, found->item, found->filed);
    return false;
}

void own_values_restore(struct run *run, struct slice *undone)
{
    const struct slice *had = record_own_values(&run->record);
    struct restoring restoring = {{.arena = run->arena}, run->moment == MOMENT_CREATE};
    struct places places = {0};

    if (!slice_is(had, SLICE_OBJECT) || slice_size(had) > MOST_BYTES)
        return;
    SLICE_EACH(members, had)
        *places_slot(run->arena, &places, members->key) = members;
    places_walk(&places, &restoring.draft, undone, put_back_in, &restoring);
    if (slice_get(had, "spec"))
        put_back(&restoring, undone, slice_get(had, "spec"));
}
