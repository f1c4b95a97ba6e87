#include "cli/templates/choice.h"

#include "engine/kinds.h"
#include "policy/dry_run/dry_run.h"
#include "policy/kind.h"
#include "json/draft.h"

static const struct slice *resource_of(const struct policy_files *files,
                                       const struct policy *policy)
{
    const struct policy_file *file = files->items;

    while (file->policy != policy)
        file++;
    return file->resource;
}

/* Puts it in force, and leaves it there only if the template can take the result. */
static enum misfit try_part(struct choice *choice, const struct policy *policy,
                            const struct slice *object)
{
    const struct policy *earlier = ruleset_find(&choice->rules, policy->name);

    ruleset_put(&choice->rules, policy);
    enum misfit misfit = try_template(&choice->admission, object);
    if (misfit && earlier)
        ruleset_put(&choice->rules, earlier);
    else if (misfit)
        ruleset_remove(&choice->rules, policy->name);
    return misfit;
}

/* Each rule is tried in a policy that has only it, and those that were chosen before it. */
static void choose_among_rules(struct choice *choice, const struct policy *policy,
                               const struct slice *resource, const struct slice *object)
{
    struct draft draft = {.arena = &choice->arena};
    struct slice *partial = slice_copy(&choice->arena, resource);
    struct slice *spec = slice_get(partial, "spec");

    VECTOR_EACH(rule, &policy->rules)
        draft_remove(&draft, spec, text_of((*rule)->kind->list));
    VECTOR_EACH(rule, &policy->rules) {
        size_t mark = draft_mark(&draft);
        draft_append(&draft, draft_ensure(&draft, spec, (*rule)->kind->list, SLICE_ARRAY),
                     rule_source(*rule, slice_get(resource, "spec")));
        struct policy *part = policy_compile(partial);
        VECTOR_PUSH(&choice->arena, &choice->parts, part);
        dry_run_offline(part);
        enum misfit misfit = try_part(choice, part, object);
        if (!misfit)
            continue;
        VECTOR_PUSH(&choice->arena, &choice->left_out, (struct rule_left_out){*rule, misfit});
        draft_rollback(&draft, mark);
    }
}

/* Puts them in force, and leaves them there only if the template can take the result. */
static bool try_policies(struct choice *choice, const struct policy *const *policies, size_t count,
                         const struct slice *object)
{
    for (size_t i = 0; i < count; i++)
        ruleset_put(&choice->rules, policies[i]);
    if (!count || !try_template(&choice->admission, object))
        return true;
    for (size_t i = 0; i < count; i++)
        ruleset_remove(&choice->rules, policies[i]->name);
    return false;
}

/*
 * For policies that have failed together. Rules build on each other, so none can be judged alone.
 * They are added as they run, by halves.
 */
static void choose_among_policies(struct choice *choice, const struct policy *const *policies,
                                  size_t count, const struct policy_files *files,
                                  const struct slice *object)
{
    size_t half = count / 2;

    if (count == 1) {
        choose_among_rules(choice, policies[0], resource_of(files, policies[0]), object);
        return;
    }
    bool first_half_fits = try_policies(choice, policies, half, object);
    if (!first_half_fits)
        choose_among_policies(choice, policies, half, files, object);
    /* With all of the first half in force, the second is known to fail. */
    if (first_half_fits || !try_policies(choice, policies + half, count - half, object))
        choose_among_policies(choice, policies + half, count - half, files, object);
}

void choose_rules(struct choice *choice, const struct admission *admission,
                  const struct policy_files *files, const struct slice *object)
{
    struct text namespace = manifest_namespace(object, admission->settings);
    VECTOR(const struct policy *) policies = {0};

    choice->admission = *admission;
    choice->admission.engine.rules = &choice->rules;
    POLICIES_IN(policy, admission->engine.rules, namespace)
        VECTOR_PUSH(&choice->arena, &policies, *policy);
    if (!try_policies(choice, policies.items, policies.count, object))
        choose_among_policies(choice, policies.items, policies.count, files, object);
}

void choice_cleanup(struct choice *choice)
{
    ruleset_cleanup(&choice->rules);
    VECTOR_EACH(part, &choice->parts)
        policy_free(*part);
    arena_cleanup(&choice->arena);
}
