#include "controller/webhook_config/selector.h"
#include "engine/kinds.h"
#include "suite.h"

#define OWN_EXCLUDED "kubernetes.io/metadata.name NotIn own"
#define NAMED "; kubernetes.io/metadata.name In "

static const struct {
    const char *first, *second, *expected;
} CASES[] = {
    {"{'namespaces':['a','b']}", "{'namespaces':['b','c']}", OWN_EXCLUDED NAMED "a b c"},
    {"{'namespaces':['a']}", "{}", OWN_EXCLUDED},
    {"{'namespaces':['a']}", "{'namespaces':['b','team-*']}", OWN_EXCLUDED},
    {"{'excludeNamespaces':['a','b','c-*']}", "{'excludeNamespaces':['b*','c-*']}",
     OWN_EXCLUDED " b"},
    {"{'namespaceSelector':{'matchLabels':{'x':'1','y':'1'}}}",
     "{'namespaceSelector':{'matchLabels':{'x':'1','y':'2'}}}", OWN_EXCLUDED "; x In 1"},
    {"{'namespaceSelector':{'matchLabels':{'x':'1'}}}", "{'namespaces':['a']}", OWN_EXCLUDED},
    {"{'anyOf':[{'namespaces':['a']},{'namespaces':['b']}]}", "{'namespaces':['c']}",
     OWN_EXCLUDED NAMED "a b c"},
    {"{'anyOf':[{'namespaces':['a']},{'podNames':['b']}]}", NULL, OWN_EXCLUDED},
    {"{'namespaces':['a','b'],'anyOf':[{'namespaces':['a*']}]}", NULL,
     OWN_EXCLUDED " b" NAMED "a b"},
    {"{'anyOf':[{'excludeNamespaces':['a','b']},{'excludeNamespaces':['b*']}]}", NULL,
     OWN_EXCLUDED " b"},
    {"{'anyOf':[{'namespaceSelector':{'matchLabels':{'x':'1','y':'1','z':'1'}}},"
     "{'namespaceSelector':{'matchLabels':{'x':'2','y':'1'}}}]}",
     NULL, OWN_EXCLUDED "; x In 1 2; y In 1"},
    {"{'anyOf':[{'namespaceSelector':{'matchLabels':{'x':'1'}}},"
     "{'namespaceSelector':{'matchExpressions':[{'key':'x','operator':'Exists'}]}}]}",
     NULL, OWN_EXCLUDED "; x Exists"},
    {"{'anyOf':[{'namespaceSelector':{'matchLabels':{'x':'1'}}},{'podSelector':{'matchLabels':{'x':"
     "'1'}}}]}",
     NULL, OWN_EXCLUDED},
    {"{'exclude':[{'namespaces':['a']},{'namespaces':['b'],'podNames':['c']},"
     "{'namespaceSelector':{'matchLabels':{'x':'1'}}},{'namespaceSelector':{'matchLabels':{'y':'1',"
     "'z':'1'}}}]}",
     NULL, OWN_EXCLUDED " a; x NotIn 1"},
    {"{'exclude':[{'namespaces':['a']}]}", "{}", OWN_EXCLUDED},
};

static struct policy *policy_matching(struct arena *arena, const char *match)
{
    AUTO_FREE char *json = xasprintf("{'apiVersion':'" POLICY_API_VERSION "','kind':'" POLICY_KIND
                                     "','metadata':{'name':'p'},'spec':{'match':%s}}",
                                     match);

    for (char *quote; (quote = strchr(json, '\''));)
        *quote = '"';
    struct policy *policy = policy_compile(slice_parse(arena, text_of(json), NULL));
    ck_assert_uint_eq(policy->problems.count, 0);
    return policy;
}

START_TEST(only_what_every_policy_rules_out_is_left_out)
{
    AUTO(arena) arena = {0};
    AUTO(buffer) summary = {0};
    AUTO(policy) *first = policy_matching(&arena, CASES[_i].first);
    AUTO(policy) *second = policy_matching(&arena, CASES[_i].second ?: CASES[_i].first);
    struct policy_list policies = {.items = (const struct policy *[]){first, second}, .count = 2};
    struct selector terms =
        namespaces_matched_by(&arena, &policies, &(struct cache_options){.namespace = "own"});
    AUTO(json_object) *selector = build_selector(&terms);

    SLICE_EACH(test,
               slice_get(slice_parse(&arena, build_json(selector), NULL), "matchExpressions")) {
        buffer_printf(&summary, "%s%.*s %.*s", summary.length ? "; " : "",
                      TEXT_ARGS(slice_get_string(test, "key")),
                      TEXT_ARGS(slice_get_string(test, "operator")));
        SLICE_EACH(value, slice_get(test, "values"))
            buffer_printf(&summary, " %.*s", TEXT_ARGS(slice_string(value)));
    }
    ck_assert_str_eq(buffer_string(&summary), CASES[_i].expected);
}

SUITE(webhook_config_selector)
{
    tcase_add_loop_test(tests, only_what_every_policy_rules_out_is_left_out, 0, COUNT_OF(CASES));
}
