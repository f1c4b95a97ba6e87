#include "engine/forgery.h"

#include "engine/spec/comparison.h"
#include "pod/containers.h"
#include "pod/image.h"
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

static bool leads_to(struct run *run, const struct rule *rule, struct text reference)
{
    struct image image;

    return rule->role == ROLE_REWRITES && budget_spend(&run->budget, 40 + reference.length) &&
           image_parse(run->arena, reference, &image) &&
           image_is_under(image_name(run->arena, &image), ((const struct image_rewrite *)rule)->to);
}

static bool gives_image(struct run *run, const struct rule *rule, const struct slice *container)
{
    const struct overlay *overlay = as_overlay(rule);
    const struct slice *image = slice_get(container, "image");

    if (!overlay)
        return leads_to(run, rule, slice_string(image));
    const struct slice *added =
        charged_find(&run->budget, slice_find(overlay->pod.written, container->parent->key), "name",
                     container_name(container));
    return slice_equal(image, slice_get(added, "image")) ||
           slice_equal(image, slice_get(overlay->container.written, "image"));
}

static bool gives_volume(struct run *run, const struct rule *rule, const struct slice *volume)
{
    const struct overlay *overlay = as_overlay(rule);

    if (!overlay)
        return leads_to(run, rule, slice_string_at(volume, "image.reference"));
    FRAGMENT_EACH(given, fragment_member(overlay->pod, text_of("volumes")))
        if (value_includes(&run->budget, volume, given) ||
            value_includes(&run->budget, volume, (struct fragment){given.normal, given.normal}))
            return true;
    return false;
}

static bool is_given(struct run *run, struct rules rules, enum part part, const struct slice *entry)
{
    VECTOR_EACH(rule, &rules)
        if (budget_spend(&run->budget, 4) &&
            (part == PART_CONTAINER ? gives_image : gives_volume)(run, *rule, entry))
            return true;
    return false;
}

struct texts proven_traits(struct run *run, enum part part)
{
    struct texts traits = authors_traits(run, part);
    struct slices parts = run->record.count ? parts_of(run, part) : (struct slices){0};
    struct rules rules = recorded_rules(run);

    VECTOR_EACH(entry, &parts) {
        struct text present = present_trait(part, *entry);
        if (!text_equal(present, authors_trait(run, part, *entry)) &&
            !is_given(run, rules, part, *entry))
            VECTOR_PUSH(run->arena, &traits, present);
    }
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
