#include "policy/critique/tenant.h"

#include "policy/compile/compile.h"
#include "policy/critique/namespaces.h"
#include "policy/inputs.h"
#include "policy/transfer.h"

#define DOES_NOTHING "the policy does nothing: "
#define NO_ANNOTATIONS "a " TENANT_POLICY_KIND " sees none of a node's annotations"
#define UNLISTED "the operator's --tenant-node-labels doesn't list"

void critique_tenancy(struct objections *found, struct field root,
                      const struct installation *installation)
{
    struct text own = root.policy->namespace;

    if (!installation->tenancy.is_on)
        objection_add(found, OBJECTION_POINTLESS, field_member(root, "kind").path,
                      DOES_NOTHING "the operator runs without --tenant-policies");
    else if (own.length && why_left_alone(installation, own))
        objection_add(found, OBJECTION_POINTLESS,
                      field_member(field_member(root, "metadata"), "namespace").path,
                      DOES_NOTHING "the operator leaves this namespace alone");
}

static void critique_label(struct objections *found, struct field field, struct text key,
                           const struct tenancy *tenancy)
{
    if (!tenant_sees_node_label(tenancy, key))
        objection_add(found, OBJECTION_POINTLESS, field.path,
                      "takes every node to lack the label %s, which " UNLISTED,
                      field_quote(field, key));
}

/* As only `*` is special, what comes before the first one decides. */
static bool sees_a_label_under(const struct tenancy *tenancy, struct text prefix)
{
    VECTOR_EACH(glob, &tenancy->node_labels) {
        struct text rest = *glob, start = NO_TEXT;
        text_split(&rest, '*', &start);
        if (text_starts_with(start, prefix) || (rest.data && text_starts_with(prefix, start)))
            return true;
    }
    return false;
}

static void critique_transfer(struct objections *found, struct field field,
                              const struct label_transfer *transfer, const struct tenancy *tenancy)
{
    struct field key = field_member(field, "sourceKey");

    if (transfer->source_type == KEY_ANNOTATION)
        objection_add(found, OBJECTION_POINTLESS, field_member(field, "sourceType").path,
                      NO_EFFECT NO_ANNOTATIONS);
    else if (!transfer->is_prefix)
        critique_label(found, key, transfer->source_key, tenancy);
    else if (!sees_a_label_under(tenancy, transfer->source_key))
        objection_add(found, OBJECTION_POINTLESS, key.path, NO_EFFECT UNLISTED " any such label");
    VECTOR_EACH(requirement, &transfer->source_selector)
        critique_label(found, field_member(field, "sourceSelector"), requirement->key, tenancy);
}

/* One that takes all of the node, or all of its labels, may well mean those that it can see. */
static void critique_expression(struct objections *found, struct field field,
                                const struct reads *reads, const struct tenancy *tenancy)
{
    if (!reads->of[INPUT_NODE] || reads->of[INPUT_NODE]->is_whole)
        return;
    const struct subset *labels = metadata_reads(reads, INPUT_NODE, KEY_LABEL);
    for (const struct subset *label = labels ? labels->first : NULL; label; label = label->next)
        critique_label(found, field, label->name, tenancy);
    if (metadata_reads(reads, INPUT_NODE, KEY_ANNOTATION))
        objection_add(found, OBJECTION_POINTLESS, field.path,
                      "finds node.annotations empty: " NO_ANNOTATIONS);
}

void critique_node_reads(struct objections *found, struct field field, const struct rule *rule,
                         const struct tenancy *tenancy)
{
    const struct label_transfer *transfer = (const struct label_transfer *)rule;

    if (rule->kind->compile == compile_label_transfer && transfer->source == SOURCE_NODE)
        critique_transfer(found, field, transfer, tenancy);
    /* Only `when` and `valueExpression` may read the node, and both are the rule's own members. */
    VECTOR_EACH(expression, &rule->expressions)
        critique_expression(found, field_member(field, (*expression)->field.data),
                            &(*expression)->reads, tenancy);
}
