#include "policy/critique/changes.h"

#include "pod/defaults.h"
#include "pod/image.h"
#include "policy/critique/overlay.h"

static void critique_paths(struct objections *found, struct field list,
                           const struct patterns *patterns)
{
    VECTOR_EACH(pattern, patterns) {
        const struct path_step *last = pattern_end(pattern);
        if (!last->in_brackets && is_always_defaulted(last->field))
            objection_add(found, OBJECTION_POINTLESS,
                          field_element(list, (size_t)(pattern - patterns->items), NULL).path,
                          "the API server would put %s back, so the rule is skipped wherever it "
                          "finds one; to change it, use an overlay with Overwrite",
                          last->field->name.data);
    }
}

void critique_removal(struct objections *found, struct field field, const struct removal *removal)
{
    struct field containers = field_member(field, "containerSelector");

    critique_paths(found, field_member(field, "containerFields"), &removal->container_fields);
    critique_paths(found, field_member(field, "podFields"), &removal->pod_fields);
    if (removal->container_fields.count)
        critique_containers(found, containers, &removal->containers);
    else if (slice_first(containers.value))
        objection_add(found, OBJECTION_POINTLESS, containers.path,
                      NO_EFFECT "it only chooses the containers for containerFields");
    if (removal->volumes && !removal->volumes->types.count && !removal->volumes->names.count)
        objection_add(found, OBJECTION_POINTLESS, field_member(field, "volumeSelector").path,
                      "tests nothing, so every volume is removed; if that is meant, write "
                      "names: [\"*\"]");
}

static bool selects_all(const struct image_rewrite *rewrite)
{
    const struct container_selector *selector = &rewrite->containers;

    return selector->types == (CONTAINERS_OF_A_NEW_POD | CONTAINER_DEBUG) &&
           !selector->names.count && !selector->exclude_names.count && !selector->images.count;
}

/* A longer `from` under the other's `to` still has images of its own. */
static const struct rule *earlier_rule_with_its_images(const struct image_rewrite *rewrite)
{
    VECTOR_EACH(rule, &rewrite->rule.policy->rules) {
        const struct image_rewrite *earlier = (const struct image_rewrite *)*rule;
        if (*rule == &rewrite->rule)
            break;
        if ((*rule)->role == ROLE_REWRITES && selects_all(earlier) &&
            image_is_under(rewrite->from, earlier->from) &&
            !image_is_under(rewrite->from, earlier->to))
            return *rule;
    }
    return NULL;
}

void critique_rewrite(struct objections *found, struct field field,
                      const struct image_rewrite *rewrite)
{
    struct field from = field_member(field, "from");
    const struct rule *earlier = earlier_rule_with_its_images(rewrite);

    critique_containers(found, field_member(field, "containerSelector"), &rewrite->containers);
    if (earlier)
        objection_add(found, OBJECTION_POINTLESS, from.path,
                      NO_EFFECT "the earlier rule %s takes all of these images; put this one first",
                      field_quote(field, earlier->name));
}
