#include "policy/critique/changes.h"

#include "pod/defaults.h"
#include "pod/image.h"
#include "policy/critique/overlay.h"
#include "policy/scope.h"
#include "policy/syntax.h"
#include "policy/validity/constraints.h"

/* What is wrong with a word in brackets or a map's key, so that no pod has it; or NULL. */
static const char *key_fault_of(const struct path_step *step, const struct schema *holder)
{
    struct text word = step->word;
    int64_t number;

    if (step_is_glob(step) || holder->form == FORM_ONE)
        return NULL;
    if (holder->form == FORM_MAP)
        return constraint_of(holder)->key_fault ? constraint_of(holder)->key_fault(word) : NULL;
    const struct schema *key = schema_key(holder, 0);
    if (holder->type == SCHEMA_ContainerPort)
        return text_to_integer(word, &number) ? NULL
                                              : "isn't a number, and ports go by containerPort";
    if (schema_keyed_by_path(holder))
        return memchr(word.data, '/', word.length) || memchr(word.data, '\\', word.length)
                   ? NULL
                   : "isn't a path, and mounts go by mountPath";
    if (holder->type == SCHEMA_EnvFromSource)
        return dns_subdomain_fault(word);
    if (key && text_to_integer(word, &number))
        return "is taken as a name, and not as a position";
    return key && constraint_of(key)->fault ? constraint_of(key)->fault(word) : NULL;
}

static void critique_keys(struct objections *found, struct field path,
                          const struct pattern *pattern)
{
    for (size_t i = 1; i < pattern->count; i++) {
        const struct path_step *step = &pattern->items[i];
        bool is_in_entry = step[-1].in_brackets;
        const char *fault = is_in_entry ? NULL : key_fault_of(step, step[-1].field);
        if (fault)
            objection_add(found, OBJECTION_POINTLESS, path.path, NO_EFFECT "%s %s",
                          field_quote(path, step->word), fault);
    }
}

static void critique_paths(struct objections *found, struct field list,
                           const struct patterns *patterns)
{
    VECTOR_EACH(pattern, patterns) {
        const struct path_step *last = pattern_end(pattern);
        struct field path = field_element(list, (size_t)(pattern - patterns->items), NULL);
        critique_keys(found, path, pattern);
        if (!last->in_brackets && is_always_defaulted(last->field))
            objection_add(found, OBJECTION_POINTLESS, path.path,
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
    if (removal->volumes && !removal->volumes->types.count && !removal->volumes->names.count &&
        !removal->volumes->when)
        objection_add(found, OBJECTION_POINTLESS, field_member(field, "volumeSelector").path,
                      "tests nothing, so every volume is removed; if that is meant, write "
                      "names: [\"*\"]");
}

/* A longer `from` under the other's `to` still has images of its own. */
static const struct rule *earlier_rule_with_its_images(const struct image_rewrite *rewrite)
{
    VECTOR_EACH(rule, &rewrite->rule.policy->rules) {
        const struct image_rewrite *earlier = (const struct image_rewrite *)*rule;
        if (*rule == &rewrite->rule)
            break;
        if ((*rule)->role == ROLE_REWRITES && !(*rule)->when &&
            selects_every(&earlier->containers, scope_container_types((*rule)->policy)) &&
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
    if (rewrite->from.length && !image_names_registry(slice_string(from.value)) &&
        text_starts_with(rewrite->from, text_of("docker.io/library/")) &&
        !memchr(rewrite->to.data, '/', rewrite->to.length))
        objection_add(found, OBJECTION_POINTLESS, field_member(field, "to").path,
                      "has no path, and from is a whole repository, so the result is never a "
                      "reference to an image");
    if (earlier)
        objection_add(found, OBJECTION_POINTLESS, from.path,
                      NO_EFFECT "the earlier rule %s takes all of these images; put this one first",
                      field_quote(field, earlier->name));
}
