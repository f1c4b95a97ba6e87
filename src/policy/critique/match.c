#include "policy/critique/match.h"

#include "policy/critique/contradiction.h"
#include "policy/critique/kinds.h"
#include "policy/critique/namespaces.h"

#define NO_POD "the policy matches no pod"
#define NEVER_HOLDS "the entry never holds"

static const struct {
    const char *name, *subject;
    size_t offset;
} SELECTORS[] = {
    {"namespaceSelector", "namespace", offsetof(struct match, namespace_selector)},
    {"podSelector", "pod", offsetof(struct match, pod_selector)},
    {"annotationSelector", "pod", offsetof(struct match, annotation_selector)},
    {"workloadSelector", "workload", offsetof(struct match, workload_selector)},
};

static const struct selector *selector_of(const struct match *match, size_t index)
{
    return (const struct selector *)((const char *)match + SELECTORS[index].offset);
}

void critique_list(struct objections *found, struct field list, const char *subject)
{
    if (slice_is(list.value, SLICE_ARRAY) && !slice_first(list.value))
        objection_add(found, OBJECTION_POINTLESS, list.path,
                      "an empty list tests nothing, so every %s passes", subject);
}

bool critique_selector(struct objections *found, struct field field,
                       const struct selector *selector, const char *subject,
                       const char *consequence)
{
    struct text key = own_contradiction(selector);

    /* A bare {} is how Kubernetes spells "all". An empty part looks more like an oversight. */
    if (!selector->count && slice_first(field.value))
        objection_add(found, OBJECTION_POINTLESS, field.path,
                      "an empty selector tests nothing, so every %s passes", subject);
    if (key.data)
        objection_add(found, OBJECTION_POINTLESS, field.path,
                      "its tests of %s contradict each other, so %s", field_quote(field, key),
                      consequence);
    return !key.data;
}

static void critique_tests(struct objections *found, struct field field, const struct match *match,
                           const char *consequence)
{
    critique_list(found, field_member(field, "namespaces"), "namespace");
    for (size_t i = 0; i < COUNT_OF(SELECTORS); i++)
        critique_selector(found, field_member(field, SELECTORS[i].name), selector_of(match, i),
                          SELECTORS[i].subject, consequence);
    for (const char *const *list = NAMES("podNames", "ownerKinds", "workloadKinds",
                                         "serviceAccounts", "images", "volumeTypes");
         *list; list++)
        critique_list(found, field_member(field, *list), "pod");
    critique_kinds(found, field, match, consequence);
}

static bool contradicts_itself(const struct selector *selector)
{
    return own_contradiction(selector).data;
}

static bool shares_a_namespace(const struct match *entry, const struct match *match)
{
    VECTOR_EACH(name, &entry->namespaces)
        if (text_is_glob(*name) ||
            (match_admits_namespace(entry, *name) && match_admits_namespace(match, *name)))
            return true;
    return !entry->namespaces.count;
}

static void critique_entry(struct objections *found, struct field field, const struct match *entry)
{
    const struct match *match = &field.policy->match;

    critique_tests(found, field, entry, NEVER_HOLDS);
    for (size_t i = 0; i < COUNT_OF(SELECTORS); i++) {
        const struct selector *own = selector_of(entry, i), *outer = selector_of(match, i);
        struct text key = selectors_contradiction(own, outer);
        if (key.data && !contradicts_itself(own) && !contradicts_itself(outer))
            objection_add(found, OBJECTION_POINTLESS, field_member(field, SELECTORS[i].name).path,
                          "its tests of %s contradict those of match.%s, so " NEVER_HOLDS,
                          field_quote(field, key), SELECTORS[i].name);
    }
    if (!shares_a_namespace(entry, match))
        objection_add(found, OBJECTION_POINTLESS, field_member(field, "namespaces").path,
                      "namespaces or excludeNamespaces leaves out each of these, so " NEVER_HOLDS);
}

/* As only `*` is special, a glob that fits another's text fits all that the other does. */
bool globs_take_in(const struct texts *globs, const struct texts *others)
{
    VECTOR_EACH(other, others)
        if (!texts_match_glob(globs, *other))
            return false;
    return true;
}

static bool list_follows(const struct texts *list, const struct texts *given)
{
    return !list->count || texts_contain(list, text_of("*")) ||
           (given->count && globs_take_in(list, given));
}

static bool selector_follows(const struct selector *selector, const struct selector *given)
{
    VECTOR_EACH(requirement, selector) {
        struct requirement opposite = requirement_negated(*requirement);
        if (contradicts_itself(given) ||
            !selectors_contradiction(given, &(struct selector){&opposite, .count = 1}).data)
            return false;
    }
    return true;
}

/* Whether the entry is sure to hold for a pod that has passed the tests of `match`. */
static bool entry_follows(const struct match *entry, const struct match *match)
{
    for (size_t i = 0; i < COUNT_OF(SELECTORS); i++)
        if (!selector_follows(selector_of(entry, i), selector_of(match, i)))
            return false;
    return !entry->when && list_follows(&entry->namespaces, &match->namespaces) &&
           globs_take_in(&match->exclude_namespaces, &entry->exclude_namespaces) &&
           list_follows(&entry->pod_names, &match->pod_names) &&
           list_follows(&entry->owner_kinds, &match->owner_kinds) &&
           list_follows(&entry->workload_kinds, &match->workload_kinds) &&
           list_follows(&entry->service_accounts, &match->service_accounts) &&
           list_follows(&entry->images, &match->images) &&
           list_follows(&entry->volume_types, &match->volume_types);
}

/* `consequence` is that of an entry which always holds. */
static void critique_entries(struct objections *found, struct field list,
                             const struct matches *entries, const char *consequence)
{
    const struct slice *written = slice_first(list.value);

    for (size_t i = 0; written && i < entries->count; i++, written = written->next) {
        const struct match *entry = &entries->items[i];
        struct field field = field_element(list, i, written);
        if (!entry_follows(entry, &list.policy->match))
            critique_entry(found, field, entry);
        else
            objection_add(found, OBJECTION_POINTLESS, field.path, "%s, so %s",
                          match_test_names(entry).count
                              ? "holds for every pod that passes match's own tests"
                              : "tests nothing and holds for every pod",
                          consequence);
    }
}

void critique_match(struct objections *found, struct field field,
                    const struct installation *installation)
{
    const struct match *match = &field.policy->match;

    if (!is_tenants(field.policy) && !contradicts_itself(&match->namespace_selector))
        critique_namespaces(found, field, installation);
    critique_tests(found, field, match, NO_POD);
    critique_list(found, field_member(field, "anyOf"), "pod");
    critique_entries(found, field_member(field, "anyOf"), &match->any_of,
                     "anyOf leaves no pod out");
    critique_entries(found, field_member(field, "exclude"), &match->exclude, NO_POD);
    if (!match->percent)
        objection_add(found, OBJECTION_POINTLESS, field_member(field, "percent").path,
                      "is 0, so " NO_POD);
}
