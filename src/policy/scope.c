#include "policy/scope.h"

#include "policy/syntax.h"

#define REFUSED "is not allowed in a " TENANT_POLICY_KIND
#define OWN_NAMESPACE REFUSED ", which applies to the pods of its own namespace"
#define CHANGES_TEMPLATES \
    REFUSED ": a template's annotation counts as the pod's own, and could beat a cluster policy"

/* A path goes through each entry of a list, and `*` stands for every member. */
static const struct refusal {
    const char *path;
    const char *value; /* NULL for any */
    const char *cause;
} REFUSALS[] = {
    {"failurePolicy", NULL, REFUSED ": only the cluster's policies can have pods refused"},
    {"match.namespaces", NULL, OWN_NAMESPACE},
    {"match.excludeNamespaces", NULL, OWN_NAMESPACE},
    {"match.namespaceSelector", NULL, OWN_NAMESPACE},
    {"match.*.namespaces", NULL, OWN_NAMESPACE},
    {"match.*.excludeNamespaces", NULL, OWN_NAMESPACE},
    {"match.*.namespaceSelector", NULL, OWN_NAMESPACE},
    {"schedulerRules.storageDrivers", NULL, REFUSED ": it reads the cluster's volumes and classes"},
    {"*.containerSelector.types", "Ephemeral", REFUSED ", which leaves debug containers alone"},
    {"annotations.alsoOnTemplatesOf", NULL, CHANGES_TEMPLATES},
    {"reconcile.templates", "Patch", CHANGES_TEMPLATES},
};

struct text scope_of(struct text policy)
{
    const char *slash = policy.length ? memchr(policy.data, '/', policy.length) : NULL;

    return slash ? (struct text){policy.data, (size_t)(slash - policy.data)} : NO_TEXT;
}

struct text name_within_scope(struct text policy)
{
    return scope_of(policy).data ? text_from(policy, scope_of(policy).length + 1) : policy;
}

struct text scoped_name(struct arena *arena, const struct slice *resource)
{
    struct text name = slice_string_at(resource, "metadata.name");

    if (!text_is(slice_get_string(resource, "kind"), TENANT_POLICY_KIND))
        return arena_copy(arena, name.data ? name : text_of(""));
    return arena_printf(arena, "%.*s/%.*s",
                        TEXT_ARGS(slice_string_at(resource, "metadata.namespace")),
                        TEXT_ARGS(name));
}

static void refuse_at(struct field field, struct text path, const struct refusal *refusal)
{
    struct text step;
    size_t index = 0;

    if (!field.value)
        return;
    if (!path.data && !refusal->value) {
        field_problem(field, "%s", refusal->cause);
    } else if (field.value->type == SLICE_ARRAY) {
        SLICE_EACH(entry, field.value)
            refuse_at(field_element(field, index++, entry), path, refusal);
    } else if (text_split(&path, '.', &step)) {
        SLICE_EACH(member, field.value)
            if (member->type != SLICE_NULL && (text_is(step, "*") || text_equal(step, member->key)))
                refuse_at(field_given(field, member), path, refusal);
    } else if (text_is(slice_string(field.value), refusal->value)) {
        field_passes(field, field.value->string, refusal->cause);
    }
}

void scope_check(struct field spec)
{
    for (size_t i = 0; is_tenants(spec.policy) && i < COUNT_OF(REFUSALS); i++)
        refuse_at(spec, text_of(REFUSALS[i].path), &REFUSALS[i]);
}

const char *scope_refusal(const struct policy *policy, enum input input)
{
    return is_tenants(policy) && input == INPUT_REQUEST ? REFUSED ": it tells of other users"
                                                        : NULL;
}

unsigned scope_container_types(const struct policy *policy)
{
    return CONTAINERS_OF_A_NEW_POD | (is_tenants(policy) ? 0 : CONTAINER_DEBUG);
}

/* A runtime class shows in any pod that names it. All other kinds are the namespace's own. */
bool tenant_may_look_up(enum fact_kind kind)
{
    return kind != FACT_VOLUME && kind != FACT_STORAGE_CLASS && kind != FACT_DEFAULT_CLASS;
}

bool tenancy_check_node_label(struct text glob, struct error **error)
{
    AUTO_FREE char *example = text_copy(glob);

    for (char *star = example; (star = strchr(star, '*'));)
        *star = 'x';
    const char *fault = glob.length ? label_key_fault(text_of(example)) : NULL;

    return !fault || error_set(error, "'%.*s' is not a label key or a glob of some: %s",
                               TEXT_ARGS(glob), fault);
}

bool tenant_sees_node_label(const struct tenancy *tenancy, struct text key)
{
    return texts_match_glob(&tenancy->node_labels, key);
}
