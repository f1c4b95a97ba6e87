#include "policy/critique/options.h"

#include "policy/transfer.h"

/* The API server drops the field before admission, but a client may have kept its input. */
static bool names_a_namespace(struct field metadata)
{
    struct text applied =
        slice_get_string(slice_get(metadata.value, "annotations"), LAST_APPLIED_ANNOTATION);
    const struct slice *input =
        applied.length ? slice_parse(metadata.scratch, applied, NULL) : NULL;

    return slice_get_string(metadata.value, "namespace").length ||
           slice_string_at(input, "metadata.namespace").length;
}

static bool limits_namespaces(const struct match *match)
{
    bool all_entries_do = match->any_of.count;

    VECTOR_EACH(entry, &match->any_of)
        all_entries_do &= limits_namespaces(entry);
    return all_entries_do || match->namespaces.count || match->namespace_selector.count;
}

void critique_own_namespace(struct objections *found, struct field root)
{
    struct field metadata = field_member(root, "metadata");
    bool is_limited = limits_namespaces(&root.policy->match);

    if (names_a_namespace(metadata))
        objection_add(found, OBJECTION_POINTLESS, field_member(metadata, "namespace").path,
                      "is ignored, since a policy is cluster-wide: %s",
                      is_limited ? "spec.match alone says in which namespaces it applies"
                                 : "this one applies in every namespace, unless you list some in "
                                   "spec.match.namespaces");
}

static bool excludes_whole_namespaces(const struct match *match)
{
    VECTOR_EACH(entry, &match->exclude)
        if (entry->namespaces.count && match_test_names(entry).count == 1)
            return true;
    return false;
}

static void critique_failure_policy(struct objections *found, struct field field,
                                    const struct installation *installation)
{
    if (installation->fails_closed && text_is(slice_string(field.value), "Ignore"))
        objection_add(found, OBJECTION_POINTLESS, field.path,
                      NO_EFFECT "the operator runs with --failure-policy=Fail, so pods are refused "
                                "while the webhook is down");
    if (field.policy->fails_closed && field.policy->audit)
        objection_add(found, OBJECTION_POINTLESS, field.path,
                      NO_EFFECT "in Audit, a policy gets no pod refused while the webhook is down");
    else if (field.policy->fails_closed && excludes_whole_namespaces(&field.policy->match))
        objection_add(found, OBJECTION_POINTLESS, field.path,
                      "also refuses pods in the namespaces that match.exclude names while the "
                      "webhook is down; list those in match.excludeNamespaces");
}

/* The other options bear on what earlier generations gave, so they count even with no rules. */
static void critique_reconcile(struct objections *found, struct field field)
{
    const struct reconcile_options *options = &field.policy->reconcile;

    if (options->patch_templates && !field.policy->needs.templates)
        objection_add(found, OBJECTION_POINTLESS, field_member(field, "templates").path,
                      NO_EFFECT "no annotation has alsoOnTemplatesOf, so no template is patched; "
                                "to roll pods that lack a change, use stalePods: Restart");
    if (options->max_concurrent_rollouts > 1 && !options->restart_stale_pods &&
        !options->patch_templates)
        objection_add(found, OBJECTION_POINTLESS, field_member(field, "maxConcurrentRollouts").path,
                      NO_EFFECT "nothing is rolled without stalePods: Restart%s",
                      is_tenants(field.policy) ? "" : " or templates: Patch");
}

void critique_options(struct objections *found, struct field spec,
                      const struct installation *installation)
{
    if (!spec.policy->rules.count && !spec.policy->reconcile.restart_stale_pods)
        objection_add(found, OBJECTION_POINTLESS, spec.path,
                      "has no rules, so it gives pods nothing; to roll the pods that earlier rules "
                      "changed, add reconcile.stalePods: Restart");
    critique_failure_policy(found, field_member(spec, "failurePolicy"), installation);
    critique_reconcile(found, field_member(spec, "reconcile"));
}
