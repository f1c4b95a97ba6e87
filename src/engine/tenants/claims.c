#include "engine/tenants/claims.h"

#include "engine/path.h"
#include "engine/replay/footprint.h"

static void add_claim(struct run *run, struct claims *claims, struct claim wanted)
{
    void **slot = places_slot(run->arena, &claims->places, wanted.path);

    if (*slot)
        return;
    struct claim *claim = *slot = ARENA_NEW(run->arena, claim);
    *claim = wanted;
    VECTOR_PUSH(run->arena, claims, claim);
}

static struct text gone_volume(const struct edit *edit)
{
    return edit->is_side_effect && text_is(edit->place->parent->key, "volumeMounts")
               ? slice_get_string(edit->before, "name")
               : NO_TEXT;
}

/* That a removal has left a list empty doesn't close the list. */
static bool settles_a_place(const struct run *run, const struct edit *edit)
{
    const struct slice *holder = edit->place;

    while (holder && holder != run->spec)
        holder = holder->parent;
    return holder && edit->rule && edit->kind != EDIT_KEEP &&
           (!edit->is_side_effect || gone_volume(edit).data);
}

static void add_recorded_claims(struct run *run, struct claims *claims)
{
    struct footprints footprints = footprints_read(run);

    VECTOR_EACH(footprint, &footprints) {
        const struct policy *policy = run_policy(run, (*footprint)->entry->policy);

        if (!policy || policy->audit || is_tenants(policy))
            continue;
        VECTOR_EACH(trace, &(*footprint)->traces)
            if (trace->kind != TRACE_DERIVED)
                add_claim(run, claims, (struct claim){trace->path, .policy = policy->name});
    }
}

static bool keep_value(void *arena, const struct found_place *found)
{
    struct claim *claim = found->filed;

    if (claim)
        VECTOR_PUSH(arena, &claim->values, found->item);
    return false;
}

struct claims claims_of(struct run *run)
{
    struct claims claims = {0};

    EDITS_EACH(edit, &run->journal, 0)
        if (settles_a_place(run, edit))
            add_claim(run, &claims,
                      (struct claim){path_to(run->arena, run->pod, edit->place, PATH_EXACT),
                                     edit->rule->policy->name, .gone_volume = gone_volume(edit)});
    add_recorded_claims(run, &claims);
    places_walk(&claims.places, &(struct draft){.arena = run->arena}, run->spec, keep_value,
                run->arena);
    return claims;
}

static bool compare_value(UNUSED void *context, const struct found_place *found)
{
    struct claim *claim = found->filed;

    if (claim && claim->gone_volume.data && !claim->values.count)
        claim->differs |= text_equal(claim->gone_volume, slice_get_string(found->item, "name"));
    else if (claim)
        claim->differs |= claim->found == claim->values.count ||
                          !slice_equal(claim->values.items[claim->found++], found->item);
    return false;
}

const struct claim *broken_claim(const struct claims *claims, const struct run *other)
{
    VECTOR_EACH(claim, claims) {
        (*claim)->found = 0;
        (*claim)->differs = false;
    }
    places_walk(&claims->places, &(struct draft){.arena = other->arena}, other->spec, compare_value,
                NULL);
    VECTOR_EACH(claim, claims)
        if ((*claim)->differs || (*claim)->found < (*claim)->values.count)
            return *claim;
    return NULL;
}
