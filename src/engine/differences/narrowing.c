#include "engine/differences/narrowing.h"

#include "engine/differences/before_after.h"
#include "engine/path.h"
#include "pod/defaults.h"

struct narrowing {
    struct draft draft;
    struct buffer path;
    struct differences found;
};

/* The spec's list of which the path names a whole entry, as in spec.containers[app]; or NULL. */
static const struct schema *list_of_entry(struct text path)
{
    struct text rest = path, holder = NO_TEXT, list = NO_TEXT, key = NO_TEXT;

    if (!text_split(&rest, '.', &holder) || !text_split(&rest, '[', &list) ||
        !text_split(&rest, ']', &key) || rest.length || !text_is(holder, "spec"))
        return NULL;
    const struct schema *field = schema_member(pod_spec_schema, list);
    return field && field->form == FORM_LIST ? field : NULL;
}

/* Its name differs in every pod. */
static void drop_token_mount(struct draft *draft, struct slice *container)
{
    struct slice *mounts = slice_get(container, "volumeMounts");
    struct slice *mount = slice_find_by(mounts, "mountPath", text_of(TOKEN_PATH));

    if (!is_token_mount(mount))
        return;
    draft_remove_item(draft, slice_count(mounts) == 1 ? mounts : mount);
}

static struct slice *with_defaults(struct draft *draft, const struct schema *list,
                                   const struct slice *entry)
{
    struct slice *pod = slice_copy(draft->arena, DRAFT_EMPTY(SLICE_OBJECT));
    struct slice *spec = draft_ensure(draft, pod, "spec", SLICE_OBJECT);

    draft_append(draft, draft_put(draft, spec, list->name, DRAFT_EMPTY(SLICE_ARRAY)), entry);
    spec = slice_get(defaulted_pod(draft->arena, pod), "spec");
    struct slice *stored = slice_first(slice_find(spec, list->name));
    drop_token_mount(draft, stored);
    return stored;
}

static void drop_container_defaults(struct draft *draft, const struct schema *list,
                                    struct slice *container)
{
    struct slice *bare = slice_copy(draft->arena, container);

    SLICE_EACH(member, bare)
        if (!text_is(member->key, "name") && !text_is(member->key, "image"))
            draft_remove_item(draft, member);
    SLICE_EACH(member, with_defaults(draft, list, bare))
        if (!slice_find(bare, member->key) &&
            slice_equal(member, slice_find(container, member->key)))
            draft_remove(draft, container, member->key);
}

static const struct slice *counterpart(const struct schema *field, const struct slice *collection,
                                       const struct slice *item)
{
    if (item->parent->type == SLICE_OBJECT)
        return slice_find(collection, item->key);
    SLICE_EACH(entry, collection)
        if (schema_same_keys(field, entry, item))
            return entry;
    return NULL;
}

static bool has_parts(const struct schema *field, const struct slice *before,
                      const struct slice *after)
{
    if (slice_is(before ?: after, SLICE_ARRAY))
        return field && schema_key(field, 0) && slice_is(after ?: before, SLICE_ARRAY);
    return slice_is(before, SLICE_OBJECT) && slice_is(after, SLICE_OBJECT);
}

static void compare(struct narrowing *narrowing, const struct schema *field,
                    const struct slice *before, const struct slice *after);

static void compare_items(struct narrowing *narrowing, const struct schema *field,
                          const struct slice *before, const struct slice *after)
{
    size_t length = narrowing->path.length;

    compare(narrowing, path_add_step(&narrowing->path, field, after ?: before, PATH_SHORT), before,
            after);
    narrowing->path.length = length;
}

static void compare(struct narrowing *narrowing, const struct schema *field,
                    const struct slice *before, const struct slice *after)
{
    struct arena *arena = narrowing->draft.arena;

    if (slice_equal(before, after))
        return;
    if (!has_parts(field, before, after)) {
        VECTOR_PUSH(
            arena, &narrowing->found,
            difference_at(arena, arena_copy(arena, buffer_text(&narrowing->path)), before, after));
        return;
    }
    SLICE_EACH(item, after)
        compare_items(narrowing, field, counterpart(field, before, item), item);
    SLICE_EACH(item, before)
        if (!counterpart(field, after, item))
            compare_items(narrowing, field, item, NULL);
}

static void narrow(struct narrowing *narrowing, const struct difference *whole)
{
    struct draft *draft = &narrowing->draft;
    const struct schema *list = list_of_entry(whole->path);
    struct slice *before = list ? slice_parse(draft->arena, whole->before, NULL) : NULL;
    size_t count = narrowing->found.count;

    if (!slice_is(before, SLICE_OBJECT)) {
        VECTOR_PUSH(draft->arena, &narrowing->found, *whole);
        return;
    }
    const struct slice *after = slice_parse(draft->arena, whole->after, NULL);
    drop_token_mount(draft, before);
    buffer_set(&narrowing->path, whole->path);
    if (slice_is(after, SLICE_OBJECT))
        compare(narrowing, list, before, with_defaults(draft, list, after));
    if (narrowing->found.count > count)
        return;
    if (list->type == SCHEMA_Container)
        drop_container_defaults(draft, list, before);
    VECTOR_PUSH(draft->arena, &narrowing->found,
                difference_at(draft->arena, whole->path, before, after))
        ->after_is_unknown = whole->after_is_unknown;
}

void outcome_narrow(struct outcome *outcome, struct arena *arena)
{
    struct narrowing narrowing = {.draft.arena = arena};

    VECTOR_EACH(verdict, &outcome->verdicts) {
        VECTOR_EACH(note, &verdict->notes) {
            narrowing.found = (struct differences){.left_out = note->differences.left_out};
            VECTOR_EACH(difference, &note->differences)
                narrow(&narrowing, difference);
            note->differences = narrowing.found;
        }
    }
    buffer_cleanup(&narrowing.path);
}
