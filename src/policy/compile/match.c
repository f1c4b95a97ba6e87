/* A policy's `match`, and label selectors wherever they stand. */
#include "policy/compile/compile.h"

#include "pod/pod.h"
#include "policy/compile/expression.h"
#include "policy/syntax.h"

static const char *kind_fault(struct text kind)
{
    return kind.length && kind.data[0] >= 'A' && kind.data[0] <= 'Z' && !label_value_fault(kind)
               ? NULL
               : "must be a kind, which starts with a capital, such as ReplicaSet";
}

static text_fault *value_fault(enum key_type type)
{
    return type == KEY_LABEL ? label_value_fault : NULL;
}

static void add_match_labels(struct selector *selector, struct field map, enum key_type type)
{
    struct arena *arena = &map.policy->arena;

    if (!field_has_type(map, SLICE_OBJECT))
        return;
    if (slice_count(map.value) > POLICY_MOST_RULES) {
        field_problem(map, "has %zu keys; the limit is %d", slice_count(map.value),
                      POLICY_MOST_RULES);
        return;
    }
    SLICE_EACH(member, map.value) {
        /* The server drops a null, and of duplicate keys all but the last. */
        if (member != slice_find(map.value, member->key))
            continue;
        struct field entry = field_entry(map, member);
        struct requirement requirement = {.key = arena_copy(arena, member->key),
                                          .comparison = SELECTOR_IN};
        field_passes(entry, member->key, key_fault(type, member->key));
        VECTOR_PUSH(arena, &requirement.values, field_string(entry, value_fault(type)));
        VECTOR_PUSH(arena, selector, requirement);
    }
}

static void add_expression(struct selector *selector, struct field field, enum key_type type)
{
    if (!field_object(field, NAMES("key", "operator", "values")))
        return;
    struct field key = field_member(field, "key"), values = field_member(field, "values");
    struct field comparison = field_member(field, "operator");
    struct requirement requirement = {0};

    field_require(key);
    requirement.key = field_string(key, type == KEY_LABEL ? label_key_fault : annotation_key_fault);
    field_require(comparison);
    requirement.comparison = field_choice(comparison, selector_operator_names);
    requirement.values = field_strings(values, value_fault(type));
    VECTOR_PUSH(&field.policy->arena, selector, requirement);

    const char *name = selector_operator_names[requirement.comparison];
    bool compares =
        requirement.comparison == SELECTOR_IN || requirement.comparison == SELECTOR_NOT_IN;
    if (text_is(slice_string(comparison.value), name) && compares == !slice_first(values.value))
        field_problem(values, "must %sbe empty with the operator %s", compares ? "not " : "", name);
}

struct selector compile_selector(struct field field, enum key_type type)
{
    struct selector selector = {0};

    if (!field_object(field, NAMES("matchLabels", "matchExpressions")))
        return selector;
    add_match_labels(&selector, field_member(field, "matchLabels"), type);
    struct fields list = field_list(field_member(field, "matchExpressions"), POLICY_MOST_RULES);
    VECTOR_EACH(expression, &list)
        add_expression(&selector, *expression, type);
    return selector;
}

#define TESTS                                                                                    \
    "namespaces", "excludeNamespaces", "namespaceSelector", "podSelector", "annotationSelector", \
        "podNames", "ownerKinds", "workloadKinds", "workloadSelector", "serviceAccounts",        \
        "images", "volumeTypes", "when"

static struct match compile_tests(struct field field)
{
    struct match match = {.percent = 100};

    match.namespaces = field_strings(field_member(field, "namespaces"), name_glob_fault);
    match.exclude_namespaces =
        field_strings(field_member(field, "excludeNamespaces"), name_glob_fault);
    match.namespace_selector =
        compile_selector(field_member(field, "namespaceSelector"), KEY_LABEL);
    match.pod_selector = compile_selector(field_member(field, "podSelector"), KEY_LABEL);
    match.annotation_selector =
        compile_selector(field_member(field, "annotationSelector"), KEY_ANNOTATION);
    match.pod_names = field_strings(field_member(field, "podNames"), pod_glob_fault);
    match.owner_kinds = field_strings(field_member(field, "ownerKinds"), kind_fault);
    match.workload_kinds = field_strings(field_member(field, "workloadKinds"), kind_fault);
    match.workload_selector = compile_selector(field_member(field, "workloadSelector"), KEY_LABEL);
    match.service_accounts = field_strings(field_member(field, "serviceAccounts"), pod_glob_fault);
    match.images = field_strings(field_member(field, "images"), image_glob_fault);
    match.volume_types = compile_volume_types(field_member(field, "volumeTypes"));
    match.when = compile_condition(field_member(field, "when"), INPUTS_OF_MATCH);
    return match;
}

static struct matches compile_entries(struct field list)
{
    struct fields fields = field_list(list, POLICY_MOST_RULES);
    struct matches entries = {0};

    VECTOR_EACH(field, &fields)
        if (field_object(*field, NAMES(TESTS)))
            VECTOR_PUSH(&list.policy->arena, &entries, compile_tests(*field));
    return entries;
}

void compile_match(struct field field)
{
    struct match *match = &field.policy->match;
    size_t earlier = field.policy->cel.expressions.count;

    if (!field.value)
        field_problem(field, "is required; {} matches every pod");
    if (!field_object(field, NAMES(TESTS, "anyOf", "exclude", "allowOptOut", "percent")))
        return;
    *match = compile_tests(field);
    match->any_of = compile_entries(field_member(field, "anyOf"));
    match->exclude = compile_entries(field_member(field, "exclude"));
    match->allow_opt_out = field_boolean(field_member(field, "allowOptOut"));
    match->percent = (int)field_integer(field_member(field, "percent"), 100, 0, 100);
    match->conditions = expressions_since(field.policy, earlier);
}
