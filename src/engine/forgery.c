#include "engine/forgery.h"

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

static const struct overlay *as_overlay(const struct rule *rule)
{
    return rule->kind->pod_path ? (const struct overlay *)rule : NULL;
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
