#include "pod/limit_range.h"

#include "base/names.h"
#include "json/draft.h"

/*
 * Each bound of a container comes from the last of these members that an item has. The server
 * fills that in when it stores a LimitRange, but one from a file is as it was written.
 */
static const struct {
    const char *bound;
    const char *const *members;
} sources[] = {
    {"limits", NAMES("max", "default")},
    {"requests", NAMES("min", "max", "default", "defaultRequest")},
};

static void overwrite_with(struct draft *draft, struct slice *defaults, const struct slice *range)
{
    SLICE_EACH(item, slice_at(range, "spec.limits")) {
        if (!text_is(slice_get_string(item, "type"), "Container"))
            continue;
        for (size_t i = 0; i < COUNT_OF(sources); i++)
            for (const char *const *member = sources[i].members; *member; member++)
                SLICE_EACH(amount, slice_get(item, *member))
                    if (amount->key.data)
                        draft_put(draft,
                                  draft_ensure(draft, defaults, sources[i].bound, SLICE_OBJECT),
                                  amount->key, amount);
    }
}

const struct slice *limit_range_defaults(struct arena *arena, const struct slice *ranges,
                                         const struct slice *first)
{
    struct draft draft = {.arena = arena};
    struct slice *defaults = slice_copy(arena, DRAFT_EMPTY(SLICE_OBJECT));
    struct slices in_order = {0};

    SLICE_EACH(range, ranges)
        VECTOR_PUSH(arena, &in_order, range);
    while (in_order.count)
        overwrite_with(&draft, defaults, in_order.items[--in_order.count]);
    overwrite_with(&draft, defaults, first);
    return defaults;
}
