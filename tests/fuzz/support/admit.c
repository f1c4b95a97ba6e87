#include "admit.h"

#include "reference.h"
#include "target.h"

#include "base/escape.h"
#include "base/spelling.h"
#include "json/draft.h"
#include "json/patch.h"

#include <stdio.h>

/* The reply's patch, or an absent text. */
static struct text answer(const struct review *review, const struct engine *engine,
                          struct arena *arena)
{
    AUTO(buffer) reply = {0};
    AUTO(buffer) patch = {0};
    struct outcome outcome = review_evaluate(review, engine, arena);
    struct texts warnings = outcome_warnings(&outcome, arena, REVIEW_MOST_WARNINGS);

    review_write_reply(&reply, review, &warnings);
    const struct slice *response = slice_get(must_parse(arena, buffer_text(&reply)), "response");
    struct text encoded = slice_get_string(response, "patch");
    assert(slice_is_true(slice_get(response, "allowed")) && is_ordinary_json(response));
    assert(outcome.changed == (encoded.data != NULL));
    bool decoded = base64_decode(&patch, encoded);
    assert(decoded);
    return encoded.data ? arena_copy(arena, buffer_text(&patch)) : NO_TEXT;
}

void assert_idempotent(struct text result, const struct slice *object)
{
    AUTO(buffer) patch = {0};

    if (draft_changed(object)) {
        patch_write(&patch, object);
        fprintf(stderr, "One pass gave %.*s\nThe next pass patched it with %s\n", TEXT_ARGS(result),
                buffer_string(&patch));
    }
    assert(!draft_changed(object));
}

static bool is_one_of(struct text key, const char *const *names)
{
    return name_index(names, key) >= 0;
}

/* The server decodes an object before it sends it, so these members always have their types. */
static bool is_well_typed(const struct slice *value)
{
    const char *const *lists =
        NAMES("containers", "initContainers", "ephemeralContainers", "volumes", "volumeMounts");
    const char *const *maps = NAMES("labels", "annotations");

    if ((is_one_of(value->key, lists) && value->type != SLICE_ARRAY) ||
        ((is_one_of(value->key, maps) || text_is(value->key, "metadata")) &&
         value->type != SLICE_OBJECT))
        return false;
    SLICE_EACH(item, value)
        if ((is_one_of(value->key, lists) && !slice_get_string(item, "name").data) ||
            (is_one_of(value->key, maps) && item->type != SLICE_STRING) || !is_well_typed(item))
            return false;
    return true;
}

/* The record knows a container by its name, and the server refuses a pod that repeats one. */
static bool repeats_a_container(const struct slice *spec)
{
    const struct slice *regular = slice_get(spec, "containers");

    for (const char *const *list = NAMES("containers", "initContainers"); *list; list++)
        SLICE_EACH(container, slice_get(spec, *list)) {
            struct text name = slice_get_string(container, "name");
            if ((slice_find_by(regular, "name", name)
                     ?: slice_find_by(container->parent, "name", name)) != container)
                return true;
        }
    return false;
}

static void admit_again(struct review *review, const struct engine *engine, struct arena *arena,
                        int passes_to_tidy)
{
    review->object = reparsed(arena, review->object);
    struct text result = review->object->raw;
    if (review->kind == REVIEW_WORKLOAD && review->old_object)
        review->old_object = must_parse(arena, result);
    if (review_evaluate(review, engine, arena).changed && passes_to_tidy)
        admit_again(review, engine, arena, passes_to_tidy - 1);
    else
        assert_idempotent(result, review->object);
}

static bool has_record(const struct slice *object)
{
    return slice_get(slice_at(object, "metadata.annotations"), RECORD_ANNOTATION) != NULL;
}

/* The server refuses a request for debug containers that changes an earlier one. */
static void assert_only_new_containers_changed(const struct review *review)
{
    const struct slice *spec = slice_get(review->object, "spec");
    const struct slice *earlier = slice_at(review->old_object, "spec.ephemeralContainers");

    SLICE_EACH(member, review->object)
        assert(member == spec || !draft_changed(member));
    SLICE_EACH(member, spec)
        assert(text_is(member->key, "ephemeralContainers") || !draft_changed(member));
    SLICE_EACH(container, slice_get(spec, "ephemeralContainers"))
        assert(!draft_changed(container) ||
               !slice_find_by(earlier, "name", slice_get_string(container, "name")));
}

void assert_admitted_soundly(struct review *review, const struct engine *engine,
                             struct arena *arena)
{
    struct text original = review->object->raw;
    bool ordinary = is_ordinary_json(review->object) && is_ordinary_json(review->old_object);
    bool forged = has_record(review->object) || has_record(review->old_object);
    bool well_typed =
        is_well_typed(review->object) && !repeats_a_container(slice_get(review->object, "spec"));
    struct text patch = answer(review, engine, arena);

    if (!patch.data || !ordinary)
        return;
    assert_patch_gives(original, patch, review->object);
    if (well_typed && review->kind == REVIEW_DEBUG)
        assert_only_new_containers_changed(review);
    if (well_typed)
        admit_again(review, engine, arena, forged ? PASSES_TO_TIDY_A_FORGERY : 0);
}
