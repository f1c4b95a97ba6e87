#include "engine/kinds.h"
#include "policy/ruleset.h"
#include "suite.h"

struct trial {
    struct arena arena;
    struct ruleset rules;
    VECTOR(struct policy *) policies;
};

static void trial_cleanup(struct trial *trial)
{
    ruleset_cleanup(&trial->rules);
    VECTOR_EACH(policy, &trial->policies)
        policy_free(*policy);
    arena_cleanup(&trial->arena);
}

static struct slice *parse(struct trial *trial, const char *json)
{
    return slice_parse(&trial->arena, text_of(json), NULL);
}

static void put(struct trial *trial, const char *name, const char *match)
{
    struct text json =
        arena_printf(&trial->arena,
                     "{\"apiVersion\":\"" POLICY_API_VERSION "\",\"kind\":\"" POLICY_KIND
                     "\",\"metadata\":{\"name\":\"%s\"},\"spec\":{\"match\":%s}}",
                     name, match);
    struct policy *policy = policy_compile(parse(trial, json.data));

    ck_assert_uint_eq(policy->problems.count, 0);
    VECTOR_PUSH(&trial->arena, &trial->policies, policy);
    ruleset_put(&trial->rules, policy);
}

/* The names of the policies that pass, joined. NULL labels can't be known. */
static const char *passing(struct trial *trial, const char *namespace, const char *labels)
{
    struct match_query query = match_query_begin(ruleset_index(&trial->rules), &trial->arena);
    AUTO(buffer) names = {0};

    match_query_add(&query, TRAIT_NAMESPACE, text_of(namespace));
    if (labels)
        match_query_add_map(&query, TRAIT_LABEL, parse(trial, labels));
    else
        match_query_waive(&query, TRAIT_LABEL);
    for (size_t i = 0; i < trial->rules.cluster.policies.count; i++)
        if (match_query_finds(&query, i))
            buffer_add_text(&names, trial->rules.cluster.policies.items[i]->name);
    return arena_copy(&trial->arena, buffer_text(&names)).data;
}

START_TEST(a_glob_is_filed_under_its_start)
{
    AUTO(trial) trial = {0};

    put(&trial, "a", "{}");
    put(&trial, "b", "{\"namespaces\":[\"shop\",\"team-*\"]}");
    put(&trial, "c", "{\"namespaces\":[\"*-legacy\"]}");
    put(&trial, "d", "{\"namespaces\":[\"team-a\"]}");
    ck_assert_str_eq(passing(&trial, "shop", "{}"), "abc");
    ck_assert_str_eq(passing(&trial, "team-a", "{}"), "abcd");
    ck_assert_str_eq(passing(&trial, "team", "{}"), "ac");
}
END_TEST

START_TEST(every_gate_must_open)
{
    AUTO(trial) trial = {0};

    put(&trial, "a",
        "{\"namespaces\":[\"shop\"],\"podSelector\":{\"matchLabels\":{\"app\":\"web\",\"x\":\"\"}}"
        "}");
    put(&trial, "b",
        "{\"podSelector\":{\"matchExpressions\":[{\"key\":\"app\",\"operator\":\"Exists\"}]}}");
    put(&trial, "c",
        "{\"podSelector\":{\"matchExpressions\":[{\"key\":\"app\",\"operator\":\"NotIn\","
        "\"values\":[\"db\"]}]}}");
    ck_assert_str_eq(passing(&trial, "shop", "{\"app\":\"web\",\"x\":\"\"}"), "abc");
    ck_assert_str_eq(passing(&trial, "other", "{\"app\":\"web\",\"x\":\"\"}"), "bc");
    ck_assert_str_eq(passing(&trial, "shop", "{\"app\":\"web\"}"), "bc");
    ck_assert_str_eq(passing(&trial, "shop", "{\"apps\":\"web\",\"x\":\"\"}"), "c");
    ck_assert_str_eq(passing(&trial, "shop", NULL), "abc");
    ck_assert_str_eq(passing(&trial, "other", NULL), "bc");
}
END_TEST

START_TEST(any_entry_opens_the_gate_of_any_of)
{
    AUTO(trial) trial = {0};

    put(&trial, "a",
        "{\"anyOf\":[{\"namespaces\":[\"shop\"]},{\"podSelector\":{\"matchLabels\":{\"app\":"
        "\"web\"}}}]}");
    put(&trial, "b", "{\"anyOf\":[{\"namespaces\":[\"shop\"]},{\"excludeNamespaces\":[\"x\"]}]}");
    put(&trial, "c", "{\"exclude\":[{\"namespaces\":[\"bank\"]}]}");
    ck_assert_str_eq(passing(&trial, "shop", "{}"), "abc");
    ck_assert_str_eq(passing(&trial, "other", "{\"app\":\"web\"}"), "abc");
    ck_assert_str_eq(passing(&trial, "other", NULL), "abc");
    ck_assert_str_eq(passing(&trial, "other", "{}"), "bc");
}
END_TEST

START_TEST(more_requirements_than_gates_still_pass)
{
    AUTO(trial) trial = {0};
    AUTO(buffer) labels = {0};

    for (int i = 0; i < 40; i++)
        buffer_printf(&labels, "%c\"k%d\":\"v\"", i ? ',' : '{', i);
    buffer_add_byte(&labels, '}');
    put(&trial, "a",
        arena_printf(&trial.arena, "{\"podSelector\":{\"matchLabels\":%s}}", buffer_string(&labels))
            .data);
    ck_assert_str_eq(passing(&trial, "shop", buffer_string(&labels)), "a");
    ck_assert_str_eq(passing(&trial, "shop", "{\"k0\":\"v\"}"), "");
}
END_TEST

START_TEST(it_follows_the_rule_set)
{
    AUTO(trial) trial = {0};

    ck_assert_str_eq(passing(&trial, "shop", "{}"), "");
    put(&trial, "b", "{\"namespaces\":[\"shop\"]}");
    ck_assert_str_eq(passing(&trial, "shop", "{}"), "b");
    put(&trial, "a", "{\"namespaces\":[\"other\"]}");
    ck_assert_str_eq(passing(&trial, "shop", "{}"), "b");
    put(&trial, "a", "{\"namespaces\":[\"shop\"]}");
    ck_assert_str_eq(passing(&trial, "shop", "{}"), "ab");
    put(&trial, "b", "{\"namespaces\":[\"other\"]}");
    ck_assert_str_eq(passing(&trial, "other", "{}"), "b");
    ruleset_remove(&trial.rules, text_of("a"));
    ck_assert_str_eq(passing(&trial, "other", "{}"), "b");
}
END_TEST

SUITE(match_index)
{
    tcase_add_test(tests, a_glob_is_filed_under_its_start);
    tcase_add_test(tests, every_gate_must_open);
    tcase_add_test(tests, any_entry_opens_the_gate_of_any_of);
    tcase_add_test(tests, more_requirements_than_gates_still_pass);
    tcase_add_test(tests, it_follows_the_rule_set);
}
