#include "cache/policies/generations.h"

#include "engine/kinds.h"
#include "policy/edition.h"
#include "policy/history.h"

/* Edits that come faster than verdicts. If all of these are invalid, an earlier one is missed. */
enum {
    MOST_CANDIDATES = 8
};

static bool is_later(const struct generation *a, const struct generation *b)
{
    if (!b)
        return true;
    if (a->is_lost != b->is_lost)
        return b->is_lost;
    return a->policy->generation > b->policy->generation;
}

static bool is_candidate(const struct generations *generations, const struct generation *each)
{
    return each->state == POLICY_CHECKING && !each->is_lost &&
           is_later(each, generations->in_force);
}

/* Call it with the new `latest` and `in_force`. `all` is in the order of their arrival. */
static void prune(struct generations *generations)
{
    size_t candidates = 0, kept = 0;

    VECTOR_EACH(each, &generations->all)
        candidates += is_candidate(generations, *each);
    generations->candidate = NULL;
    VECTOR_EACH(each, &generations->all) {
        bool awaited = is_candidate(generations, *each) && candidates-- <= MOST_CANDIDATES;
        if (awaited)
            generations->candidate = *each;
        if (awaited || *each == generations->latest || *each == generations->in_force)
            generations->all.items[kept++] = *each;
        else
            generation_free(*each);
    }
    generations->all.count = kept;
}

static bool is_seen(struct generations *generations, const struct slice *resource)
{
    AUTO(buffer) spec = {0};
    uint64_t before = generations->seen_spec;

    slice_write(&spec, slice_get(resource, "spec"));
    generations->seen_spec = text_fingerprint(buffer_text(&spec));
    return generations->latest && generations->seen_spec == before &&
           generations->latest->policy->generation ==
               slice_integer(slice_at(resource, "metadata.generation"), 0);
}

static struct generation *generation_new(const struct slice *resource)
{
    struct generation *generation = NEW(generation);
    AUTO(buffer) json = {0};

    slice_write(&json, resource);
    generation->resource = buffer_take(&json);
    generation->policy = policy_compile(resource);
    generation->state = generation->policy->problems.count ? POLICY_INVALID : POLICY_CHECKING;
    edition_read(generation->policy, slice_get(resource, "status"), THIS_EDITION);
    return generation;
}

enum sighting generations_see(struct generations *generations, const struct slice *resource)
{
    if (is_seen(generations, resource))
        return SIGHTING_SAME;
    AUTO(generation) *seen = generation_new(resource);
    const struct policy *policy = seen->policy;
    const struct policy *before = generations->latest ? generations->latest->policy : NULL;
    /* A new CRD's defaults change the text of a spec, and are no edit. */
    if (before && before->generation == policy->generation &&
        before->spec_digest == policy->spec_digest)
        return SIGHTING_SAME;
    bool is_newer = !before || policy->generation > before->generation;
    VECTOR_EACH(each, &generations->all)
        (*each)->is_lost |= (*each)->policy->generation >= policy->generation;
    generations->latest = *VECTOR_PUSH(NULL, &generations->all, MOVE(seen));
    prune(generations);
    return is_newer ? SIGHTING_NEWER : SIGHTING_RESTORED;
}

/* Even of the same generation, so that every replica has the same normal forms and history. */
static bool replaces(const struct revision *stored, const struct generation *in_force)
{
    if (!in_force || in_force->is_lost)
        return true;
    if (stored->generation != in_force->policy->generation)
        return stored->generation > in_force->policy->generation;
    return stored->fingerprint != in_force->fingerprint &&
           (stored->spec_digest != in_force->policy->spec_digest ||
            stored->hold >= edition_hold(in_force->policy));
}

void generations_recall(struct generations *generations, const struct revision *all)
{
    const struct revision *stored = revision_choose(all, generations->latest->policy);

    if (!stored || !replaces(stored, generations->in_force))
        return;
    generations->in_force = *VECTOR_PUSH(NULL, &generations->all, revision_load(stored));
    if (stored->generation == generations->latest->policy->generation)
        generations->latest = generations->in_force;
    prune(generations);
}

/* Only the history needs the rest, which is most of a small policy. */
static void keep_only_spec(struct generation *generation, const struct slice *resource)
{
    AUTO(buffer) json = {0};

    buffer_add(&json, "{\"spec\":");
    slice_write(&json, slice_get(resource, "spec"));
    buffer_add_byte(&json, '}');
    free(generation->resource);
    generation->resource = text_copy(buffer_text(&json));
}

void generations_judge(struct generations *generations, double now)
{
    struct generation *judged = generations->candidate;
    const struct policy *previous = generations->in_force ? generations->in_force->policy : NULL;
    AUTO(arena) arena = {0};

    judged->state = judged->policy->problems.count ? POLICY_INVALID : POLICY_VALID;
    if (judged->state == POLICY_VALID) {
        /* Undoing a typo is no more of an edit than the typo was. */
        if (previous)
            edition_carry_over(judged->policy, previous);
        const struct slice *resource = slice_parse(&arena, text_of(judged->resource), NULL);
        history_continue(judged->policy, previous, resource, now);
        keep_only_spec(judged, resource);
        generations->in_force = judged;
    }
    prune(generations);
}

void generations_drop_lost(struct generations *generations)
{
    if (!generations->in_force || !generations->in_force->is_lost || generations->candidate)
        return;
    generations->in_force = NULL;
    prune(generations);
}

void generations_cleanup(struct generations *generations)
{
    VECTOR_EACH(each, &generations->all)
        generation_free(*each);
    free(generations->all.items);
    *generations = (struct generations){0};
}
