#include "cli/testing/absence.h"

#include "base/spelling.h"
#include "cli/testing/likeness.h"
#include "engine/list_index.h"
#include "engine/path.h"

/*
 * Also by all that explain prints of an entry, as in tolerations[gpu NoSchedule], and by a name
 * that isn't its key. Or else volumeMounts[data] and ports[http] would be absent from every pod.
 */
static bool fits(const struct path_step *step, const struct slice *item)
{
    struct text name = slice_get_string(item, "name");
    AUTO(buffer) exact = {0};

    if (item->parent->type == SLICE_OBJECT)
        return step_fits(step, item->key);
    if (step_fits(step, list_entry_key(step->field, item)) ||
        (name.length && text_matches_glob(name, step->word)))
        return true;
    path_add_step(&exact, step->field, item, PATH_EXACT);
    return step_fits(step, (struct text){exact.data + strlen("["), exact.length - strlen("[]")});
}

/* What the first `count` steps lead to. */
static struct slices follow(struct arena *arena, const struct pattern *pattern, size_t count,
                            const struct slice *pod)
{
    const struct schema *holder = expected_pod_schema;
    struct slices reached = {0};

    VECTOR_PUSH(arena, &reached, (struct slice *)pod);
    for (const struct path_step *step = pattern->items; step < pattern->items + count; step++) {
        struct slices next = {0};
        VECTOR_EACH(collection, &reached)
            SLICE_EACH(item, *collection)
                if (item->type != SLICE_NULL && !is_left_out(holder, item) && fits(step, item))
                    VECTOR_PUSH(arena, &next, item);
        reached = next;
        holder = step->field;
    }
    return reached;
}

static bool names_an_entry(const struct pattern *pattern, size_t index)
{
    const struct path_step *step = &pattern->items[index];

    return index && step->field == step[-1].field && step->field->form == FORM_LIST &&
           !text_is(step->word, "*");
}

static const char *similar_entry(struct arena *arena, const struct path_step *step,
                                 const struct slice *list)
{
    VECTOR(const char *) keys = {0};

    SLICE_EACH(entry, list)
        VECTOR_PUSH(arena, &keys, arena_copy(arena, list_entry_key(step->field, entry)).data ?: "");
    VECTOR_PUSH(arena, &keys, NULL);
    return name_resembling(keys.items, step->word);
}

static void add_lacking_entry(struct misses *misses, const struct absent_path *path, size_t index,
                              const struct slice *pod)
{
    struct arena *arena = misses->arena;
    const struct path_step *step = &path->pattern.items[index];
    struct slices lists = follow(arena, &path->pattern, index, pod);
    const struct slice *list = lists.count ? lists.items[0] : NULL;
    const char *meant = similar_entry(arena, step, list);
    struct miss *miss = miss_add(misses, path->written.field, path->written.path,
                                 arena_printf(arena, "(an entry %s in %s, to look into)",
                                              quoted(arena, step->word), step->field->name.data),
                                 describe_entries(arena, step->field, list));

    if (meant)
        VECTOR_PUSH(arena, &miss->details,
                    arena_printf(arena, "did you mean %s?", quoted(arena, text_of(meant))));
}

/* Everything is absent from a container whose name is misspelt. One that a rule removed will do. */
static void check_entries_on_the_way(struct misses *misses, const struct absent_path *path,
                                     const struct slice *before, const struct slice *pod)
{
    const struct pattern *pattern = &path->pattern;

    for (size_t i = 0; i + 1 < pattern->count; i++)
        if (names_an_entry(pattern, i) && !follow(misses->arena, pattern, i + 1, pod).count &&
            !follow(misses->arena, pattern, i + 1, before).count) {
            add_lacking_entry(misses, path, i, pod);
            return;
        }
}

void check_absence(struct misses *misses, const struct absent_path *path,
                   const struct slice *before, const struct slice *pod)
{
    struct slices found = follow(misses->arena, &path->pattern, path->pattern.count, pod);

    check_entries_on_the_way(misses, path, before, pod);
    VECTOR_EACH(value, &found)
        miss_add(misses, path->written.field, path_to(misses->arena, pod, *value, PATH_EXACT),
                 miss_value(misses, NULL), miss_value(misses, *value));
}
