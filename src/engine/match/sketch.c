#include "engine/match/sketch.h"

#include "engine/authors_pod.h"
#include "engine/workload.h"
#include "policy/match_index.h"
#include "policy/percent.h"

#include <limits.h>

/*
 * A sketch is a row of strokes. Each has a byte for its kind, one for its length, and its text. A
 * text that is only ever compared whole is shortened to a mark.
 */
enum {
    /* These continue enum trait. */
    STROKE_POLICY = TRAIT_COUNT,
    STROKE_WORKLOAD_NUMBER,

    STROKE_HEAD = 2,
    LONGEST_SKETCH = 1024,
};

struct stroke {
    int kind;
    struct text text;
};

/* Two texts may have one mark, so only its absence proves anything. */
static uint32_t mark_of(struct text text)
{
    return (uint32_t)text_fingerprint(text);
}

static struct text bytes_of(const uint32_t *marks, size_t count)
{
    return (struct text){(const char *)marks, count * sizeof(*marks)};
}

static bool take_stroke(struct text *sketch, struct stroke *stroke)
{
    if (!sketch->length)
        return false;
    *stroke = (struct stroke){sketch->data[0],
                              {sketch->data + STROKE_HEAD, (unsigned char)sketch->data[1]}};
    *sketch = text_from(*sketch, STROKE_HEAD + stroke->text.length);
    return true;
}

static bool has_stroke(struct text sketch, int kind, struct text text)
{
    for (struct stroke stroke; take_stroke(&sketch, &stroke);)
        if (stroke.kind == kind && text_equal(stroke.text, text))
            return true;
    return false;
}

struct draughtsman {
    struct buffer sketch;
    bool has_given_up;
};

static void draw(struct draughtsman *out, int kind, struct text text)
{
    out->has_given_up |= text.length > UCHAR_MAX || out->sketch.length > LONGEST_SKETCH;
    if (out->has_given_up || has_stroke(buffer_text(&out->sketch), kind, text))
        return;
    buffer_add_byte(&out->sketch, (char)kind);
    buffer_add_byte(&out->sketch, (char)text.length);
    buffer_add_text(&out->sketch, text);
}

static void draw_map(struct draughtsman *out, enum trait trait, const struct slice *map)
{
    SLICE_EACH(member, map)
        draw(out, trait,
             bytes_of((uint32_t[]){mark_of(member->key), mark_of(slice_string(member))}, 2));
}

static void draw_policy(struct draughtsman *out, struct text name)
{
    draw(out, STROKE_POLICY, bytes_of(&(uint32_t){mark_of(name)}, 1));
}

static void draw_parts(struct draughtsman *out, struct run *run, enum trait trait, enum part part)
{
    const struct texts traits = authors_traits(run, part);

    VECTOR_EACH(each, &traits)
        draw(out, trait, *each);
}

static void draw_traits(struct draughtsman *out, struct run *run)
{
    const struct workload_name *workload = run->workload;

    draw(out, TRAIT_NAME, run->name);
    draw(out, TRAIT_OWNER_KIND, run->owner_kind);
    draw(out, TRAIT_SERVICE_ACCOUNT, authors_service_account(run));
    draw_parts(out, run, TRAIT_IMAGE, PART_CONTAINER);
    draw_parts(out, run, TRAIT_VOLUME_TYPE, PART_VOLUME);
    draw_map(out, TRAIT_LABEL, run->own_metadata[KEY_LABEL]);
    draw_map(out, TRAIT_ANNOTATION, run->own_metadata[KEY_ANNOTATION]);
    /* It takes a look-up, so it is known only if some policy has asked. */
    if (workload && !workload->problem.data && workload->name.length)
        draw(out, STROKE_WORKLOAD_NUMBER,
             (struct text){&(char){(char)workload_number(run->namespace, workload->name)}, 1});
}

static void draw_policies(struct draughtsman *out, const struct run *run)
{
    struct text previous = NO_TEXT;

    VECTOR_EACH(participant, &run->participants)
        draw_policy(out, (*participant)->verdict.name);
    VECTOR_EACH(entry, &run->record.entries)
        if (entry->policy.data != previous.data)
            draw_policy(out, previous = entry->policy);
    VECTOR_EACH(marker, &run->record.rollouts) {
        draw_policy(out, marker->policy);
        /* Another policy may take over a rollout that is under way. */
        out->has_given_up |= marker->state != ROLLOUT_DONE;
    }
}

struct text sketch_of(struct run *run)
{
    const struct budget own = run->budget;
    struct draughtsman out = {.has_given_up = budget_is_spent(&run->budget)};

    draw_traits(&out, run);
    draw_policies(&out, run);
    out.has_given_up |= budget_is_spent(&run->budget);
    run->budget = own;

    AUTO(buffer) sketch = out.sketch;
    return out.has_given_up ? NO_TEXT : arena_copy(run->arena, buffer_text(&sketch));
}

bool sketch_involves(struct text sketch, struct text policy)
{
    return has_stroke(sketch, STROKE_POLICY, bytes_of(&(uint32_t){mark_of(policy)}, 1));
}

static bool fits_globs(struct text sketch, enum trait trait, const struct texts *globs)
{
    for (struct stroke stroke; globs->count && take_stroke(&sketch, &stroke);)
        if (stroke.kind == (int)trait && texts_match_glob(globs, stroke.text))
            return true;
    return !globs->count;
}

/* A selector may list hundreds of values, and is tested on every workload. */
static const uint32_t *marks_of(const struct requirement *requirement, struct sketch_memo *memo)
{
    const struct texts *values = &requirement->values;
    uint32_t *marks = hash_index_get_at(&memo->marks, requirement);

    if (marks)
        return marks;
    marks = arena_allocate(memo->arena, values->count * sizeof(*marks));
    for (size_t i = 0; i < values->count; i++)
        marks[i] = mark_of(values->items[i]);
    return *hash_index_slot_at(memo->arena, &memo->marks, requirement) = marks;
}

static bool lists_mark(const struct requirement *requirement, struct text mark,
                       struct sketch_memo *memo)
{
    const uint32_t *marks = marks_of(requirement, memo);

    for (size_t i = 0; i < requirement->values.count; i++)
        if (memcmp(&marks[i], mark.data, sizeof(*marks)) == 0)
            return true;
    return false;
}

static bool may_meet(struct text sketch, enum trait trait, const struct requirement *requirement,
                     struct sketch_memo *memo)
{
    const struct text key = bytes_of(&(uint32_t){mark_of(requirement->key)}, 1);

    if (requirement->comparison != SELECTOR_IN && requirement->comparison != SELECTOR_EXISTS)
        return true;
    for (struct stroke stroke; take_stroke(&sketch, &stroke);)
        if (stroke.kind == (int)trait && text_starts_with(stroke.text, key) &&
            (requirement->comparison == SELECTOR_EXISTS ||
             lists_mark(requirement, text_from(stroke.text, key.length), memo)))
            return true;
    return false;
}

static bool may_select(struct text sketch, enum trait trait, const struct selector *selector,
                       struct sketch_memo *memo)
{
    VECTOR_EACH(requirement, selector)
        if (!may_meet(sketch, trait, requirement, memo))
            return false;
    return true;
}

static bool may_admit_namespace(const struct match *match,
                                const struct sketched_namespace *namespace)
{
    VECTOR_EACH(requirement, &match->namespace_selector)
        if (namespace->object &&
            !requirement_holds(requirement,
                               slice_string(slice_find(metadata_map(namespace->object, KEY_LABEL),
                                                       requirement->key))))
            return false;
    return match_admits_namespace(match, namespace->name);
}

static bool may_pass_tests(struct text sketch, const struct match *match,
                           const struct sketched_namespace *namespace, struct sketch_memo *memo)
{
    return may_admit_namespace(match, namespace) &&
           may_select(sketch, TRAIT_LABEL, &match->pod_selector, memo) &&
           may_select(sketch, TRAIT_ANNOTATION, &match->annotation_selector, memo) &&
           fits_globs(sketch, TRAIT_NAME, &match->pod_names) &&
           fits_globs(sketch, TRAIT_OWNER_KIND, &match->owner_kinds) &&
           fits_globs(sketch, TRAIT_SERVICE_ACCOUNT, &match->service_accounts) &&
           fits_globs(sketch, TRAIT_IMAGE, &match->images) &&
           fits_globs(sketch, TRAIT_VOLUME_TYPE, &match->volume_types);
}

static bool may_be_within(struct text sketch, int percent)
{
    for (struct stroke stroke; take_stroke(&sketch, &stroke);)
        if (stroke.kind == STROKE_WORKLOAD_NUMBER)
            return stroke.text.data[0] < percent;
    return percent > 0;
}

bool sketch_may_match(struct text sketch, const struct match *match,
                      const struct sketched_namespace *namespace, struct sketch_memo *memo)
{
    if (!may_pass_tests(sketch, match, namespace, memo) || !may_be_within(sketch, match->percent))
        return false;
    VECTOR_EACH(entry, &match->any_of)
        if (may_pass_tests(sketch, entry, namespace, memo))
            return true;
    return !match->any_of.count;
}
