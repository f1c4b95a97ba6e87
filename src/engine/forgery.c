#include "engine/forgery.h"

#include "engine/list_index.h"
#include "engine/path.h"
#include "engine/spec/comparison.h"
#include "pod/containers.h"
#include "pod/image.h"
#include "pod/pod.h"
#include "policy/kind.h"

static struct rules recorded_rules(struct run *run)
{
    struct rules rules = {0};

    VECTOR_EACH(entry, &run->record.entries) {
        const struct policy *policy =
            entry_is_hash(entry) ? ruleset_find(run->engine->rules, entry->policy) : NULL;
        if (!policy || !budget_spend(&run->budget, 8 + policy->rules.count))
            continue;
        VECTOR_EACH(rule, &policy->rules)
            if (text_equal((*rule)->id, entry->key))
                VECTOR_PUSH(run->arena, &rules, *rule);
    }
    return rules;
}

static bool is_rewritten(struct run *run, struct rules rules, struct text reference)
{
    struct image image;

    if (!budget_spend(&run->budget, 40 + reference.length + 2 * rules.count) ||
        !image_parse(run->arena, reference, &image))
        return false;
    struct text name = image_name(run->arena, &image);
    VECTOR_EACH(rule, &rules)
        if ((*rule)->role == ROLE_REWRITES &&
            image_is_under(name, ((const struct image_rewrite *)*rule)->to))
            return true;
    return false;
}

static bool gives_image(struct run *run, const struct overlay *overlay,
                        const struct slice *container, struct text image)
{
    const struct slice *added =
        charged_find(&run->budget, slice_find(overlay->pod.written, container->parent->key), "name",
                     container_name(container));

    return text_equal(image, slice_get_string(added, "image")) ||
           text_equal(image, slice_get_string(overlay->container.written, "image"));
}

/* The container's image as the other rules saw it, unless one of them gave it. */
static struct text unproven_image(struct run *run, struct rules rules,
                                  const struct slice *container)
{
    struct text image = present_trait(PART_CONTAINER, container);
    struct text before = image_before_rewrite(run, PART_CONTAINER, container_name(container));

    image = before.data && is_rewritten(run, rules, image) ? before : image;
    VECTOR_EACH(rule, &rules)
        if (budget_spend(&run->budget, 4) && as_overlay(*rule) &&
            gives_image(run, as_overlay(*rule), container, image))
            return NO_TEXT;
    return image;
}

static bool has_part(struct run *run, const struct slice *value, struct fragment part)
{
    return !part.normal ? !value
                        : value_includes(&run->budget, value, part) ||
                              value_includes(&run->budget, value,
                                             (struct fragment){part.normal, part.normal});
}

/* Whether an overlay on volumes has put this field of the volume's source as it is. */
static bool is_forced(struct run *run, struct rules rules, const struct slice *source,
                      struct text field)
{
    VECTOR_EACH(rule, &rules) {
        const struct overlay *overlay = as_overlay(*rule);
        if (!budget_spend(&run->budget, 4) || !overlay ||
            overlay->on_conflict != ON_CONFLICT_OVERWRITE)
            continue;
        struct fragment part =
            fragment_member(fragment_member(overlay->volume, source->key), field);
        if (part.written && has_part(run, slice_find(source, field), part))
            return true;
    }
    return false;
}

static bool is_as_given(struct run *run, struct rules rules, const struct slice *volume,
                        struct fragment given)
{
    const struct slice *source = slice_find(volume, volume_type(given.written));
    struct fragment wanted = fragment_member(given, volume_type(given.written));

    if (!source)
        return text_equal(volume_type(volume), volume_type(given.written));
    SLICE_EACH(field, wanted.written)
        if (!has_part(run, slice_find(source, field->key), fragment_around(wanted, field)) &&
            !is_forced(run, rules, source, field->key))
            return false;
    return true;
}

static bool gives_volume(struct run *run, struct rules rules, const struct overlay *overlay,
                         const struct slice *volume)
{
    FRAGMENT_EACH(given, fragment_member(overlay->pod, text_of("volumes")))
        if (budget_spend(&run->budget, 4) &&
            slice_equal(slice_get(given.written, "name"), slice_get(volume, "name")))
            return is_as_given(run, rules, volume, given);
    return false;
}

/* The volume's type, unless a rule gave it. */
static struct text unproven_type(struct run *run, struct rules rules, const struct slice *volume)
{
    if (is_rewritten(run, rules, slice_string_at(volume, "image.reference")))
        return NO_TEXT;
    VECTOR_EACH(rule, &rules)
        if (budget_spend(&run->budget, 4) && as_overlay(*rule) &&
            gives_volume(run, rules, as_overlay(*rule), volume))
            return NO_TEXT;
    return present_trait(PART_VOLUME, volume);
}

struct texts proven_traits(struct run *run, enum part part)
{
    struct texts traits = authors_traits(run, part);
    struct slices parts = run->record.count ? parts_of(run, part) : (struct slices){0};
    struct rules rules = recorded_rules(run);

    VECTOR_EACH(entry, &parts)
        if (!text_equal(present_trait(part, *entry), authors_trait(run, part, *entry)))
            VECTOR_PUSH(
                run->arena, &traits,
                (part == PART_CONTAINER ? unproven_image : unproven_type)(run, rules, *entry));
    return traits;
}

struct text proven_service_account(struct run *run)
{
    struct text own = authors_service_account(run);
    struct text present = slice_get_string(run->spec, "serviceAccountName");
    struct rules rules = text_equal(own, present) ? (struct rules){0} : recorded_rules(run);

    VECTOR_EACH(rule, &rules)
        if (as_overlay(*rule) &&
            text_equal(slice_get_string(as_overlay(*rule)->pod.written, "serviceAccountName"),
                       present))
            return own;
    return present.length ? present : own;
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

static bool overlay_gives(struct run *run, const struct overlay *overlay, const struct slice *place)
{
    struct location at = journal_locate(&run->journal, place);
    const struct slice *entry = place;

    if (at.container && at.container != place)
        return fits(run, place, given_at(run, overlay->container, at.container, place));
    /* All rules edit a container that one has added, and its image is what it is known by. */
    if (at.container)
        return slice_get(given_at(run, overlay->pod, run->spec, place).written, "image") &&
               fits(run, slice_get(place, "image"),
                    fragment_member(given_at(run, overlay->pod, run->spec, place),
                                    text_of("image")));
    while (entry != at.field && entry->parent != at.field)
        entry = entry->parent;
    if (entry != place && text_is(at.field->key, "volumes"))
        return fits(run, place, given_at(run, overlay->volume, entry, place));
    return fits(run, place, given_at(run, overlay->pod, run->spec, place));
}

bool trace_is_borne_out(struct run *run, const struct record_entry *entry,
                        const struct trace *trace, const struct slice *place)
{
    const struct rule *rule = present_rule(run, entry);

    if (entry_is_scheduler(entry))
        return text_equal(slice_string(place), entry->value);
    if (!rule || !match_admits_namespace(&rule->policy->match, run->namespace))
        return false;
    if (trace->kind == TRACE_REWRITTEN)
        return is_rewritten(run, (struct rules){&rule, .count = 1}, slice_string(place));
    if (trace->result.data && trace->kind == TRACE_REPLACED)
        return text_equal(trace->result, result_digest(run, place));
    return as_overlay(rule) && overlay_gives(run, as_overlay(rule), place);
}

bool overlay_may_give(struct run *run, const struct overlay *overlay, const struct slice *place)
{
    const struct slice *container = journal_locate(&run->journal, place).container;
    struct fragment given = container && container != place
                                ? given_at(run, overlay->container, container, place)
                                : given_at(run, overlay->pod, run->spec, place);

    return given.written && (has_a_hole(given.written) || fits(run, place, given));
}
