#include "policy/critique/critique.h"

#include "policy/critique/changes.h"
#include "policy/critique/match.h"
#include "policy/critique/options.h"
#include "policy/critique/overlay.h"
#include "policy/critique/rules.h"
#include "policy/critique/tenant.h"
#include "policy/kind.h"

static struct field source_of(const struct rule *rule, struct field spec)
{
    struct field list = field_member(spec, rule->kind->list);
    const struct slice *source = slice_first(list.value);

    for (size_t i = 0; source && i < rule->position; i++)
        source = source->next;
    return field_element(list, rule->position, source);
}

/* What the compiler made of a field with a problem says nothing of what its author meant. */
static bool is_sound(struct field field)
{
    VECTOR_EACH(problem, &field.policy->problems)
        if (path_is_within(problem->field, field.path) ||
            path_is_within(field.path, problem->field))
            return false;
    return field.value;
}

/* A server reports a bad quantity as a problem with the whole rule, which covers nothing. */
static struct policy_problem *problem_covering(struct field rule, struct text path)
{
    VECTOR_EACH(problem, &rule.policy->problems)
        if (problem->field.length > rule.path.length && path_is_within(path, problem->field))
            return problem;
    return NULL;
}

/* The server names a field that it doesn't know, but not the one that was meant. */
static void add_advice(struct arena *arena, struct policy_problem *problem,
                       const struct objection *objection)
{
    const char *advice = strstr(objection->cause.data, "; did you mean");

    if (advice && text_equal(problem->field, objection->path) &&
        text_ends_with(problem->cause, text_of("unknown field")))
        problem->cause = arena_printf(arena, "%s%s", problem->cause.data, advice);
}

static void add_overlays_news(struct objections *news, struct field rule,
                              const struct overlay *overlay)
{
    struct objections found = {.arena = news->arena};

    critique_overlay(&found, rule, overlay);
    VECTOR_EACH(objection, &found) {
        struct policy_problem *problem = problem_covering(rule, objection->path);
        if (problem)
            add_advice(news->arena, problem, objection);
        else
            objection_keep(news, objection);
    }
}

static void critique_variables(struct objections *found, struct field list)
{
    const struct cel_of_policy *cel = &list.policy->cel;
    uint64_t used = 0;

    /* The variables' own come first. */
    for (size_t i = cel->variables.count; i < cel->expressions.count; i++)
        used |= cel->expressions.items[i]->variables;
    for (size_t i = 0; i < cel->variables.count; i++)
        if (!(used >> i & 1))
            objection_add(found, OBJECTION_POINTLESS, field_element(list, i, NULL).path,
                          NO_EFFECT "neither match nor a rule uses %s",
                          cel->variables.items[i].name.data);
}

static struct objections find_all(struct policy *policy, const struct slice *resource,
                                  const struct installation *installation)
{
    AUTO(arena) scratch = {0};
    struct objections found = {.arena = &policy->arena};
    struct field root = {policy, &scratch, resource, text_of("")};
    struct field spec = field_member(root, "spec"), match = field_member(spec, "match");
    bool has_match = is_sound(match);

    if (is_tenants(policy))
        critique_tenancy(&found, root, installation);
    else if (has_match && is_sound(field_member(root, "kind")))
        critique_own_namespace(&found, root);
    if (has_match)
        critique_match(&found, match, installation);
    if (!policy->problems.count) {
        critique_options(&found, spec, installation);
        critique_variables(&found, field_member(spec, "variables"));
    }
    VECTOR_EACH(rule, &policy->rules) {
        struct field source = source_of(*rule, spec);
        if ((*rule)->kind->pod_path)
            add_overlays_news(&found, source, (const struct overlay *)*rule);
        else if ((*rule)->role == ROLE_REMOVES && is_sound(source))
            critique_removal(&found, source, (const struct removal *)*rule);
        else if ((*rule)->role == ROLE_REWRITES && !policy->problems.count)
            critique_rewrite(&found, source, (const struct image_rewrite *)*rule);
        else if (has_match && is_sound(source))
            critique_rule(&found, source, *rule);
        if (is_tenants(policy) && is_sound(source))
            critique_node_reads(&found, source, *rule, &installation->tenancy);
    }
    return found;
}

static bool is_news(const struct objection *objection, const struct circumstances *known,
                    bool is_refused)
{
    /* A server's verdict stands, but of a bad quantity it doesn't say where it is. */
    if (known->dry_runs == DRY_RUNS_ANSWERED)
        return objection->kind == OBJECTION_POINTLESS ||
               (is_refused && objection->kind == OBJECTION_UNREADABLE);
    /* We can't tell what a release lacks if it isn't named, or is later than those we know. */
    return objection->kind != OBJECTION_GATED ||
           (known->kubernetes && !known->is_newer && known->kubernetes < objection->since);
}

static bool is_problem(const struct objection *objection, const struct circumstances *known)
{
    return known->dry_runs != DRY_RUNS_UNANSWERED &&
           (objection->kind == OBJECTION_UNREADABLE ||
            (objection->kind == OBJECTION_INVALID && !known->is_newer));
}

struct policy_warnings policy_critique(struct policy *policy, const struct slice *resource,
                                       const struct circumstances *known)
{
    struct objections found = find_all(policy, resource, known->installation);
    struct policy_warnings warnings = {0};
    bool is_refused = policy->problems.count;

    VECTOR_EACH(objection, &found) {
        struct policy_problem problem = {objection->path, objection->cause};
        if (!is_news(objection, known, is_refused))
            continue;
        if (is_problem(objection, known))
            VECTOR_PUSH(&policy->arena, &policy->problems, problem);
        else
            VECTOR_PUSH(&policy->arena, &warnings, problem);
    }
    return warnings;
}
