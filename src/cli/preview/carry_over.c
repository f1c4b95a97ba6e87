#include "cli/preview/carry_over.h"

#include "pod/schema.h"

enum {
    /* A container's request, then a LimitRange's annotation, then the pod's own request. */
    LONGEST_CHAIN_OF_DEFAULTS = 3
};

static void repeat_edits(struct draft *draft, struct slice *target, const struct slice *edited);

/* Taking away what only the server had added leaves no trace. */
static void repeat_edits_of_default(struct draft *draft, struct slice *target,
                                    const struct slice *member)
{
    size_t mark = draft_mark(draft);
    struct slice *own = draft_put(draft, target, member->key, DRAFT_EMPTY(member->type));

    repeat_edits(draft, own, member);
    if (!slice_first(own))
        draft_rollback(draft, mark);
}

static void repeat_member_edits(struct draft *draft, struct slice *target,
                                const struct slice *edited)
{
    for (const struct slice *member = edited->first; member; member = member->next) {
        struct slice *own = slice_find(target, member->key);
        if (member->state == SLICE_REMOVED)
            draft_remove(draft, target, member->key);
        else if (member->state == SLICE_ADDED || member->state == SLICE_REPLACED)
            draft_put(draft, target, member->key, member);
        else if (member->state == SLICE_EDITED_INSIDE && slice_is(own, member->type))
            repeat_edits(draft, own, member);
        else if (member->state == SLICE_EDITED_INSIDE)
            repeat_edits_of_default(draft, target, member);
    }
}

/* Past the end of the target's own elements are those that the server added. */
static void repeat_element_edits(struct draft *draft, struct slice *target,
                                 const struct slice *edited)
{
    struct slice *own = slice_first(target);

    for (const struct slice *element = edited->first; element; element = element->next) {
        bool is_new = element->state == SLICE_ADDED || element->state == SLICE_VACANT;
        if (is_new || !own) {
            if (draft_changed(element) && !slice_is_gone(element))
                draft_insert(draft, target, own, element);
            continue;
        }
        if (element->state == SLICE_REMOVED)
            draft_remove_item(draft, own);
        else if (element->state == SLICE_REPLACED)
            draft_replace(draft, own, element);
        else if (element->state == SLICE_EDITED_INSIDE)
            repeat_edits(draft, own, element);
        own = slice_skip_removed(own->next);
    }
}

/* Makes the edits of `edited` in `target`: the same value, without the server's defaults. */
static void repeat_edits(struct draft *draft, struct slice *target, const struct slice *edited)
{
    if (edited->type == SLICE_OBJECT)
        repeat_member_edits(draft, target, edited);
    else
        repeat_element_edits(draft, target, edited);
}

void carry_over_edits(struct draft *draft, struct slice *manifest, const struct slice *edited,
                      const struct surroundings *surroundings)
{
    const struct slice *tolerations = slice_at(edited, "spec.tolerations");

    repeat_edits(draft, manifest, edited);
    /* The pod's own may have lost their places. */
    if (draft_changed(tolerations) &&
        slice_first(slice_get(surroundings->runtime_class, "scheduling")))
        draft_put(draft, slice_get(manifest, "spec"), tolerations->key, tolerations);
}

/* One place in the pod that the webhook leads to, and in the one that the manifest leads to. */
struct results {
    const struct slice *wanted, *got;
    const struct schema *field;
};

static bool write_out_members(struct draft *draft, struct slice *own, struct results object);

/* The server adds no container or port, so these have the same places in all three. */
static bool write_out_entries(struct draft *draft, struct slice *own, struct results list)
{
    struct results entry = {slice_first(list.wanted), slice_first(list.got), list.field};
    bool written = false;

    SLICE_EACH(own_entry, own) {
        if (!entry.wanted || !entry.got)
            break;
        written |= write_out_members(draft, own_entry, entry);
        entry = (struct results){entry.wanted->next, entry.got->next, list.field};
    }
    return written;
}

static bool write_out_object(struct draft *draft, struct slice *holder, struct results object)
{
    size_t mark = draft_mark(draft);
    struct slice *own =
        slice_find(holder, object.wanted->key)
            ?: draft_put(draft, holder, object.wanted->key, DRAFT_EMPTY(SLICE_OBJECT));

    if (write_out_members(draft, own, object))
        return true;
    draft_rollback(draft, mark);
    return false;
}

/* The server adds to a list's end, so other lists differ only in their order. */
static bool write_out_member(struct draft *draft, struct slice *holder, struct results member)
{
    enum schema_id type = member.field ? member.field->type : SCHEMA_NONE;

    if (member.wanted->type == SLICE_NULL || slice_equal(member.wanted, member.got))
        return false;
    if (member.wanted->type == SLICE_OBJECT)
        return write_out_object(draft, holder, member);
    if (type == SCHEMA_Container || type == SCHEMA_ContainerPort)
        return write_out_entries(draft, slice_find(holder, member.wanted->key), member);
    if (member.wanted->type == SLICE_ARRAY &&
        (type != SCHEMA_Toleration || slice_count(member.wanted) == slice_count(member.got)))
        return false;
    draft_put(draft, holder, member.wanted->key, member.wanted);
    return true;
}

static bool write_out_members(struct draft *draft, struct slice *own, struct results object)
{
    bool written = false;

    if (own->type != SLICE_OBJECT)
        return false;
    SLICE_EACH(wanted, object.wanted)
        written |= write_out_member(draft, own,
                                    (struct results){wanted, slice_find(object.got, wanted->key),
                                                     schema_member(object.field, wanted->key)});
    return written;
}

static const struct slice *limit_rangers_account(const struct slice *pod)
{
    return slice_get(slice_at(pod, "metadata.annotations"), LIMIT_RANGER_ANNOTATION);
}

void carry_over_defaults(struct draft *draft, struct slice *manifest, const struct slice *edited,
                         const struct surroundings *surroundings)
{
    struct results pod = {.wanted = arriving_pod(draft->arena, edited, surroundings),
                          .field = &schemas[SCHEMA_PodTemplateSpec]};
    struct surroundings without_ranges = *surroundings;

    without_ranges.limit_ranges = NULL;
    for (int pass = 0; pass < LONGEST_CHAIN_OF_DEFAULTS; pass++) {
        pod.got = arriving_pod(draft->arena, manifest, surroundings);
        /* LimitRanger leaves its annotation alone only if it has nothing to do. */
        if (!slice_equal(limit_rangers_account(pod.wanted), limit_rangers_account(pod.got)))
            pod.got = arriving_pod(draft->arena, manifest, &without_ranges);
        if (!write_out_members(draft, manifest, pod))
            return;
    }
}

void carry_over_spec_defaults(struct draft *draft, struct slice *manifest,
                              const struct slice *wanted, const struct surroundings *surroundings)
{
    struct results spec = {slice_get(wanted, "spec"), .field = pod_spec_schema};

    for (int pass = 0; pass < LONGEST_CHAIN_OF_DEFAULTS; pass++) {
        spec.got = slice_get(arriving_pod(draft->arena, manifest, surroundings), "spec");
        if (!write_out_members(draft, slice_get(manifest, "spec"), spec))
            return;
    }
}
