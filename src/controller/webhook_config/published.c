#include "controller/webhook_config/published.h"

#include "base/names.h"
#include "controller/webhook_config/selector.h"
#include "policy/syntax.h"

static struct json_object *build_names(const struct texts *names)
{
    struct json_object *list = build_array();

    VECTOR_EACH(name, names)
        build_push(list, build_text(*name));
    return list;
}

struct text published_write(struct arena *arena, const struct published *published)
{
    const struct cache_options *options = &published->scope;
    AUTO(json_object) *settings = build_object();

    build_set_string(settings, "namespace", options->namespace);
    build_set(settings, "watchNamespaces", build_names(&options->watch_namespaces));
    build_set(settings, "excludeNamespaces", build_names(&options->exclude_namespaces));
    build_set_string(settings, "defaultPodSecurity",
                     pod_security_names[options->default_pod_security]);
    build_set_string(settings, "failurePolicy", published->fails_closed ? "Fail" : "Ignore");
    build_set(settings, "tenantPolicies", build_boolean(options->tenancy.is_on));
    build_set(settings, "tenantNodeLabels", build_names(&options->tenancy.node_labels));
    return arena_copy(arena, build_json(settings));
}

static struct texts read_names(struct arena *arena, const struct slice *list)
{
    struct texts names = {0};

    SLICE_EACH(name, list)
        if (slice_string(name).length)
            VECTOR_PUSH(arena, &names, arena_copy(arena, slice_string(name)));
    return names;
}

static bool fails_closed(const struct slice *object)
{
    return text_is(slice_get_string(object, "failurePolicy"), "Fail");
}

bool published_read(struct arena *arena, const struct slice *configuration,
                    struct published *published)
{
    struct text json =
        slice_get_string(slice_at(configuration, "metadata.annotations"), SETTINGS_ANNOTATION);
    const struct slice *settings = json.length ? slice_parse(arena, json, NULL) : NULL;
    struct text namespace = slice_get_string(settings, "namespace");
    int level = name_index(pod_security_names, slice_get_string(settings, "defaultPodSecurity"));

    if (!namespace.length || dns_label_fault(namespace) || level < 0)
        return false;
    published->fails_closed = fails_closed(settings);
    published->scope = (struct cache_options){
        .namespace = arena_copy(arena, namespace).data,
        .watch_namespaces = read_names(arena, slice_get(settings, "watchNamespaces")),
        .exclude_namespaces = read_names(arena, slice_get(settings, "excludeNamespaces")),
        .default_pod_security = (enum pod_security)level,
        .tenancy = {slice_is_true(slice_get(settings, "tenantPolicies")),
                    read_names(arena, slice_get(settings, "tenantNodeLabels"))},
    };
    return true;
}

static bool is_in_force(const struct slice *policy)
{
    const struct slice *ready =
        slice_find_by(slice_at(policy, "status.conditions"), "type", text_of("Ready"));

    return !text_is(slice_get_string(ready, "reason"), "Invalid");
}

static bool all_exclude(struct arena *arena, const struct slices *policies, struct text name)
{
    VECTOR_EACH(policy, policies) {
        struct texts globs = read_names(arena, slice_at(*policy, "spec.match.excludeNamespaces"));
        if (is_in_force(*policy) && !texts_match_glob(&globs, name))
            return false;
    }
    return policies->count;
}

/* Whether the policies alone would have given the selector a list of just these names. */
static bool policies_spell_out(struct arena *arena, const struct slices *policies,
                               const struct texts *names)
{
    struct texts spelt = {0};

    VECTOR_EACH(policy, policies) {
        const struct slice *namespaces = slice_at(*policy, "spec.match.namespaces");
        if (!is_in_force(*policy))
            continue;
        if (!slice_first(namespaces))
            return false;
        SLICE_EACH(name, namespaces)
            VECTOR_PUSH(arena, &spelt, slice_string(name));
    }
    VECTOR_EACH(name, names)
        if (!texts_contain(&spelt, *name))
            return false;
    return true;
}

static bool tests_names(const struct slice *term, enum selector_operator comparison)
{
    return text_is(slice_get_string(term, "key"), NAME_LABEL) &&
           text_is(slice_get_string(term, "operator"), selector_operator_names[comparison]);
}

/* A name that every policy excludes may be theirs alone, unless it is excluded by default. */
static void infer_exclusions(struct arena *arena, const struct texts *names,
                             const struct slices *policies, struct cache_options *options)
{
    const struct texts usual = options->exclude_namespaces;

    options->exclude_namespaces = (struct texts){0};
    VECTOR_EACH(name, names)
        if (!text_is(*name, options->namespace) &&
            (texts_contain(&usual, *name) || !all_exclude(arena, policies, *name)))
            VECTOR_PUSH(arena, &options->exclude_namespaces, *name);
}

static bool policies_select_names(const struct slices *policies)
{
    VECTOR_EACH(policy, policies) {
        const struct slice *selector = slice_at(*policy, "spec.match.namespaceSelector");
        if (is_in_force(*policy) && !slice_get(slice_get(selector, "matchLabels"), NAME_LABEL) &&
            !slice_find_by(slice_get(selector, "matchExpressions"), "key", text_of(NAME_LABEL)))
            return false;
    }
    return policies->count;
}

/*
 * The terms are in this order, and each but the first may be missing: not our namespace or an
 * excluded one; a watched one; one that the policies name; what their own selectors share.
 */
void published_infer(struct arena *arena, const struct slice *pod_webhook,
                     const struct slices *policies, struct published *published)
{
    const struct slice *first =
        slice_first(slice_at(pod_webhook, "namespaceSelector.matchExpressions"));
    struct text own = slice_string_at(pod_webhook, "clientConfig.service.namespace");
    struct texts excluded = read_names(arena, slice_get(first, "values"));

    published->fails_closed = fails_closed(pod_webhook);
    if (!first || !tests_names(first, SELECTOR_NOT_IN) || !excluded.count)
        return;
    published->scope.namespace = arena_copy(arena, own.length ? own : excluded.items[0]).data;
    infer_exclusions(arena, &excluded, policies, &published->scope);
    const struct slice *second = first->next;
    if (!second || !tests_names(second, SELECTOR_IN) || policies_select_names(policies))
        return;
    struct texts included = read_names(arena, slice_get(second, "values"));
    if (tests_names(second->next, SELECTOR_IN) || !policies_spell_out(arena, policies, &included))
        published->scope.watch_namespaces = included;
}
