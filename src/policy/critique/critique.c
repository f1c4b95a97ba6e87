/*
 * All that gets a warning. The files beside this one find the cases.
 *
 * It selects too much:
 *
 *   - metadata.namespace in a PodMutationPolicy, which applies in every namespace all the same.
 *     kubectl and the API server drop the field before the webhook sees it.
 *   - An empty namespaces, podNames, ownerKinds, workloadKinds, serviceAccounts, images,
 *     volumeTypes, anyOf or storageDrivers; an empty types, names or images in a containerSelector
 *     or volumeSelector; a selector with only an empty matchLabels or matchExpressions. A bare {}
 *     is the usual way to select everything, and gets no warning.
 *   - An entry of anyOf that holds for every pod.
 *   - A removal whose volumeSelector tests nothing, and so takes every volume.
 *
 * It, or an entry, selects no pod:
 *
 *   - ownerKinds with a kind that owns no pod itself, such as Deployment or CronJob, and without
 *     the kind that does; or with a misspelling such as Daemonset.
 *   - workloadKinds with a misspelling, or with none that fits ownerKinds.
 *   - A workloadSelector with only workloadKinds that aren't built in, which sees no labels.
 *   - An entry of exclude that holds for every pod; an entry of either list that contradicts match.
 *   - podNames such as db-0 beside ownerKinds of Kubernetes' own controllers, whose pods go by
 *     their generateName, db-.
 *   - Only namespaces that are left out: the operator's own, those in --exclude-namespaces or
 *     excludeNamespaces, or those outside --watch-namespaces or namespaceSelector.
 *   - percent: 0, or a selector that contradicts itself.
 *   - A tenant's policy without --tenant-policies, or in a namespace that the operator leaves out.
 *
 * A rule never applies:
 *
 *   - Its selector contradicts itself or match, or its excludeNames rules out all its names.
 *   - It is a scheduler rule after one that takes all its pods, or an image rewrite after one that
 *     takes all its images.
 *   - It rewrites a whole repository, such as nginx, to a `to` without a path.
 *   - It removes a field that always gets a default, such as imagePullPolicy.
 *
 * A rule, or a part of it, changes nothing:
 *
 *   - A sourceSelector that demands the absence of sourceKey.
 *   - alsoOnTemplatesOf a kind that ownerKinds or workloadKinds leaves out.
 *   - Keep of `image` or of `tty: false`; `tolerations: []`; a rule that gives nothing.
 *   - safeToEvict on an overlay without volumes.
 *   - For only Ephemeral containers: a volume injection, or an overlay with a `pod`, a `volume` or
 *     a field that those can't have.
 *   - A removal by a key that no pod can have, such as ports[http], or with a containerSelector and
 *     no containerFields.
 *   - A tenant's transfer, sourceSelector or expression that reads a node's annotations, or a label
 *     outside --tenant-node-labels.
 *
 * It may break pods:
 *
 *   - Append or Prepend of PATH, args or command, which replaces the image's own in a container
 *     that sets none.
 *   - A quantity without digits, such as Gi, which is 0.
 *   - An image that isn't a reference, such as https://example.com/app.
 *   - A placeholder. In an image, a path, a name or any other setting that is {{ x }}, ${X} or
 *     $(X), except $(X) in subPathExpr. In args, command, a variable's value, an annotation or a
 *     storage driver's options, which a program may fill in, it is only what was meant for Helm,
 *     Kyverno or Istio, or a value that is just {{ name }}. In a variable it is also ${X} in X
 *     itself, or in a value without spaces if the same list has X.
 *
 * A setting doesn't do what it seems to:
 *
 *   - A variable that neither match nor a rule uses.
 *   - No rules, and no `stalePods: Restart` to roll back earlier ones.
 *   - `failurePolicy: Fail` in Audit mode, or with namespaces in exclude, whose pods are refused
 *     too.
 *   - `failurePolicy: Ignore` under --failure-policy=Fail.
 *   - `templates: Patch` with no alsoOnTemplatesOf.
 *   - maxConcurrentRollouts above 1, with neither `stalePods: Restart` nor `templates: Patch`.
 */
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
    return field_element(field_member(spec, rule->kind->list), rule->position,
                         rule_source(rule, spec.value));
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
        if (as_overlay(*rule))
            add_overlays_news(&found, source, as_overlay(*rule));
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
