/*
 * An image counts as rewritten already only if today's rules would turn the image that the record
 * names into this one, whatever its tag or digest. `match` believes that a volume, an image or a
 * service account is ours only if a rule that the record names would give it. Its conditions hold
 * if they hold for the pod as the record tells it, or for the pod without only those additions.
 *
 * Three gaps concern the forger's own pod. Nothing can disprove what the record says that a rule
 * overwrote or removed, so that may satisfy `exclude`. An image volume under a rewrite's `to` can
 * pass for a rule's. And a computed value can pass for one that was given already; if it is
 * computed from a value that the record can't keep, its own policy's removal then leaves it too.
 */
#include "engine/forgery.h"

#include "engine/list_index.h"
#include "engine/merge/comparison.h"
#include "engine/path.h"
#include "pod/image.h"
#include "policy/kind.h"

enum {
    IMAGE_STEPS = 40
};

/* Absent for a malformed one. */
static struct text full_name(struct run *run, struct text reference, struct image *image)
{
    return budget_spend(&run->budget, IMAGE_STEPS + reference.length) &&
                   image_parse(run->arena, reference, image)
               ? image_name(run->arena, image)
               : NO_TEXT;
}

bool is_rewritten(struct run *run, struct rules rules, struct text reference)
{
    struct image image;
    struct text name = full_name(run, reference, &image);

    if (!budget_spend(&run->budget, 2 * rules.count) || !name.data)
        return false;
    VECTOR_EACH(rule, &rules)
        if ((*rule)->role == ROLE_REWRITES &&
            image_is_under(name, ((const struct image_rewrite *)*rule)->to))
            return true;
    return false;
}

/* What the rule makes of the image of this full name. Absent unless it is a rewrite that fits. */
static struct text moved_by(struct run *run, const struct rule *rule, const struct image *image,
                            struct text name)
{
    const struct image_rewrite *rewrite = (const struct image_rewrite *)rule;

    return rule->role == ROLE_REWRITES && image_is_under(name, rewrite->from)
               ? image_moved(run->arena, image, rewrite->from, rewrite->to)
               : NO_TEXT;
}

/* Only the cluster's rules rewrite a tenant's result, and none rewrites theirs. */
static bool leads_to(struct run *run, struct rules rules, struct text from, struct text wanted,
                     bool is_after_tenant)
{
    struct image image, unused;
    struct text name = full_name(run, from, &image);

    if (!name.data || !budget_spend(&run->budget, 2 * rules.count))
        return false;
    VECTOR_EACH(rule, &rules) {
        bool is_tenants_rule = is_tenants((*rule)->policy);
        if (budget_is_spent(&run->budget) || (is_tenants_rule && is_after_tenant))
            continue;
        struct text moved = moved_by(run, *rule, &image, name);
        if (moved.data && (text_equal(full_name(run, moved, &unused), wanted) ||
                           (is_tenants_rule && leads_to(run, rules, moved, wanted, true))))
            return true;
    }
    return false;
}

bool is_rewritten_from(struct run *run, struct rules rules, struct text before,
                       struct text reference)
{
    struct image image;
    struct text name = before.data ? full_name(run, reference, &image) : NO_TEXT;

    return name.data && leads_to(run, rules, before, name, false);
}

bool has_part(struct run *run, const struct slice *value, struct fragment part)
{
    return !part.normal ? !value
                        : value_includes(&run->budget, value, part) ||
                              value_includes(&run->budget, value,
                                             (struct fragment){part.normal, part.normal});
}

/* What `given`, which stands for `root`, has for a place in it. A hole stands for all within it. */
static struct fragment given_at(struct run *run, struct fragment given, const struct slice *root,
                                const struct slice *place)
{
    if (place == root)
        return given;
    struct fragment outer = given_at(run, given, root, place->parent);
    if (is_hole(outer.written) || place->parent->type == SLICE_OBJECT)
        return is_hole(outer.written) ? outer : fragment_member(outer, place->key);
    const struct schema *list = path_schema(run->pod, place);
    FRAGMENT_EACH(entry,
                  list && slice_is(outer.written, SLICE_ARRAY) ? outer : (struct fragment){0})
        if (budget_spend(&run->budget, 4) &&
            text_equal(list_entry_key(list, entry.written), list_entry_key(list, place)))
            return entry;
    return (struct fragment){0};
}

/* NULL unless the entry names a rule that could have been applied in this namespace. */
static const struct rule *applicable_rule(struct run *run, const struct record_entry *entry)
{
    const struct rule *rule = present_rule(run, entry);

    return rule && match_admits_namespace(&rule->policy->match, run->namespace) ? rule : NULL;
}

/* Whether a rewrite of the cluster's that the record names makes just this of the given image. */
static bool is_rewrite_of(struct run *run, struct text reference, struct text given)
{
    struct image image;
    struct text name = full_name(run, given, &image);

    if (!name.data)
        return false;
    VECTOR_EACH(entry, &run->record.entries) {
        if (!budget_spend(&run->budget, 8) || !entry_is_hash(entry))
            continue;
        const struct rule *rule = applicable_rule(run, entry);
        if (!rule || is_tenants(rule->policy))
            continue;
        struct text moved = moved_by(run, rule, &image, name);
        if (moved.data && budget_spend(&run->budget, IMAGE_STEPS + given.length) &&
            text_equal(moved, reference))
            return true;
    }
    return false;
}

/* A hole could be said to have given anything, so it proves nothing. */
static bool fits(struct run *run, const struct slice *value, struct fragment given)
{
    if (is_hole(given.written))
        return false;
    if (!given.written || has_part(run, value, given))
        return given.written;
    if (!slice_is(value, SLICE_OBJECT) || given.written->type != SLICE_OBJECT)
        return false;
    SLICE_EACH(member, given.written)
        if (!fits(run, slice_find(value, member->key), fragment_around(given, member)))
            return false;
    return true;
}

/* All rules edit a container that one has added, and its image is what it is known by. */
static bool is_given_container(struct run *run, const struct slice *container,
                               struct fragment given)
{
    const struct slice *image = slice_get(container, "image");
    struct fragment wanted = fragment_member(given, text_of("image"));

    return slice_is(wanted.written, SLICE_STRING) &&
           (fits(run, image, wanted) ||
            is_rewrite_of(run, slice_string(image), wanted.written->string));
}

static bool overlay_gives(struct run *run, const struct overlay *overlay, const struct slice *place)
{
    struct location at = journal_locate(&run->journal, place);
    const struct slice *entry = place;

    if (at.container && at.container != place)
        return fits(run, place, given_at(run, overlay->container, at.container, place));
    if (at.container)
        return is_given_container(run, place, given_at(run, overlay->pod, run->spec, place));
    while (entry != at.field && entry->parent != at.field)
        entry = entry->parent;
    if (entry != place && text_is(at.field->key, "volumes"))
        return fits(run, place, given_at(run, overlay->volume, entry, place));
    return fits(run, place, given_at(run, overlay->pod, run->spec, place));
}

bool trace_is_borne_out(struct run *run, const struct record_entry *entry,
                        const struct trace *trace, const struct slice *place)
{
    const struct rule *rule = applicable_rule(run, entry);

    if (entry_is_scheduler(entry))
        return text_equal(slice_string(place), entry->value);
    if (!rule)
        return false;
    if (trace->kind == TRACE_REWRITTEN)
        return is_rewritten(run, (struct rules){&rule, .count = 1}, slice_string(place));
    if (trace->result.data && trace->kind == TRACE_REPLACED)
        return text_equal(trace->result, result_digest(run, place));
    return as_overlay(rule) && overlay_gives(run, as_overlay(rule), place);
}

bool rewrite_is_borne_out(struct run *run, const struct record_entry *entry, struct text before,
                          const struct slice *place)
{
    const struct rule *rule = applicable_rule(run, entry);

    return rule &&
           is_rewritten_from(run, (struct rules){&rule, .count = 1}, before, slice_string(place));
}

bool overlay_may_give(struct run *run, const struct overlay *overlay, const struct slice *place)
{
    const struct slice *container = journal_locate(&run->journal, place).container;
    struct fragment given = container && container != place
                                ? given_at(run, overlay->container, container, place)
                                : given_at(run, overlay->pod, run->spec, place);

    return given.written && (has_a_hole(given.written) || fits(run, place, given));
}
