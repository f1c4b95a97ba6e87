#include "engine/expressions/self_reference.h"

#include "pod/containers.h"

static bool overlaps(struct run *run, const struct subset *read, const struct slice *given)
{
    if (!read || given->type != SLICE_OBJECT || is_hole(given))
        return read;
    CHARGED_EACH(member, given, &run->budget, 2)
        if (overlaps(run, subset_member(read, member->key), member))
            return true;
    return false;
}

static bool overlaps_in_object(struct run *run, const struct reads *reads, enum overlay_part part,
                               const struct slice *given)
{
    const struct subset *spec = subset_at(reads->of[INPUT_OBJECT], "spec");

    if (part == OVERLAY_CONTAINER)
        return overlaps(run, subset_at(spec, "containers"), given) ||
               overlaps(run, subset_at(spec, INIT_CONTAINERS), given);
    return overlaps(run, part == OVERLAY_POD ? spec : subset_at(spec, "volumes"), given);
}

const struct expression *unrepeatable_hole(struct run *run, const struct overlay *overlay,
                                           enum overlay_part part)
{
    const struct slice *given = overlay_part(overlay, part).written;
    /* No record may keep a value from `request` away. */
    bool has_later_record = run->moment == MOMENT_CREATE && run->record.is_later &&
                            !holes_read(&overlay->holes[part], INPUT_REQUEST);

    if (!has_later_record && (run->moment != MOMENT_DEBUG || part != OVERLAY_CONTAINER))
        return NULL;
    VECTOR_EACH(hole, &overlay->holes[part]) {
        const struct reads *reads = &hole->expression->reads;
        if (overlaps(run, reads->of[INPUT_CONTAINER] ?: reads->of[INPUT_VOLUME], given) ||
            (has_later_record && overlaps_in_object(run, reads, part, given)))
            return hole->expression;
    }
    return NULL;
}
