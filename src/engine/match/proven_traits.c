#include "engine/match/proven_traits.h"

#include "engine/expressions/evaluation.h"
#include "engine/expressions/filling.h"
#include "engine/forgery.h"
#include "engine/list_index.h"
#include "pod/containers.h"
#include "pod/pod.h"
#include "policy/kind.h"

/* Such an expression may only hand back what the pod came with. */
static bool reads_a_trait(const struct expression *expression)
{
    const struct subset *spec = subset_at(expression->reads.of[INPUT_OBJECT], "spec");

    for (const char *const *name = NAMES("containers", INIT_CONTAINERS, "volumes",
                                         "serviceAccountName", "serviceAccount");
         *name; name++)
        if (subset_at(spec, *name))
            return true;
    return has_input(expression->inputs, INPUT_CONTAINER);
}

static struct fragment proving_pod_part(struct run *run, const struct overlay *overlay)
{
    VECTOR_EACH(hole, &overlay->holes[OVERLAY_POD])
        if (reads_a_trait(hole->expression))
            return overlay->pod;
    return overlay->holes[OVERLAY_POD].count ? fill_holes(run, overlay, OVERLAY_POD, NULL).part
                                             : overlay->pod;
}

/* Of this part, only the image is a trait. */
static struct fragment proving_container_part(struct run *run, const struct overlay *overlay)
{
    VECTOR_EACH(hole, &overlay->holes[OVERLAY_CONTAINER]) {
        if (!text_is(hole->expression->field, "container.image") || reads_a_trait(hole->expression))
            continue;
        struct computed image = compute_value(
            run, &(struct question){overlay->rule.policy, .expression = hole->expression});
        struct slice *part = slice_copy(run->arena, DRAFT_EMPTY(SLICE_OBJECT));
        if (image.json && !image.failure)
            draft_put(&(struct draft){.arena = run->arena}, part, text_of("image"), image.json);
        return (struct fragment){part, part};
    }
    return overlay->container;
}

/* A hole proves nothing, but what it comes to for this pod may. */
static const struct rule *with_values(struct run *run, const struct rule *rule)
{
    const struct overlay *overlay = as_overlay(rule);

    if (!overlay || !overlay_has_holes(overlay))
        return rule;
    struct overlay *copy = memcpy(ARENA_NEW(run->arena, overlay), overlay, sizeof(*copy));
    copy->pod = proving_pod_part(run, overlay);
    copy->container = proving_container_part(run, overlay);
    return &copy->rule;
}

static struct rules recorded_rules(struct run *run)
{
    struct rules rules = {0};

    VECTOR_EACH(entry, &run->record.entries) {
        const struct policy *policy = entry_is_hash(entry) ? run_policy(run, entry->policy) : NULL;
        if (!policy || (is_tenants(policy) && !run->budget.for_tenant) ||
            !budget_spend(&run->budget, 8 + policy->rules.count))
            continue;
        VECTOR_EACH(rule, &policy->rules)
            if (text_equal((*rule)->id, entry->key))
                VECTOR_PUSH(run->arena, &rules, with_values(run, *rule));
    }
    return rules;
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

    image = is_rewritten_from(run, rules, before, image) ? before : image;
    VECTOR_EACH(rule, &rules)
        if (budget_spend(&run->budget, 4) && as_overlay(*rule) &&
            gives_image(run, as_overlay(*rule), container, image))
            return NO_TEXT;
    return image;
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
