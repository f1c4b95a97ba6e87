/* What expressions may cost, when they are compiled and on a pod: in steps, and never in time. */
#include "engine/budget.h"
#include "engine/heavy.h"
#include "engine/kinds.h"
#include "suite.h"

#define THOUSAND "lists.range(1000)"
#define RUNAWAY THOUSAND ".all(a, " THOUSAND ".all(b, a + b >= 0))"
#define A_VARIABLE(value)                                                                          \
    "\"overlays\":[{\"name\":\"o\",\"container\":{\"env\":[{\"name\":\"@\",\"value\":" value "}]}" \
    "}]"
#define CEL(source) "{\"$cel\":\"" source "\"}"

static struct result admitted(struct heavy *heavy, int containers)
{
    return heavy_run(heavy, heavy_pod(heavy, "", containers, 1), MOMENT_CREATE);
}

static bool has(const struct result *result, const char *policy, enum reason reason)
{
    return verdict_has(result_verdict(result, text_of(policy)), reason);
}

START_TEST(an_expression_has_one_allowance_for_all_containers)
{
    AUTO(heavy) heavy = {0};

    heavy_add_policy(&heavy, "p", 0,
                     A_VARIABLE(CEL("string(lists.range(100).all(a, " THOUSAND ".sum() > a))")));
    struct result one = admitted(&heavy, 1), many = admitted(&heavy, 200);
    ck_assert(has(&one, "p", REASON_CHANGED));
    ck_assert(has(&many, "p", REASON_EXPRESSION_FAILED) && !many.outcome.changed);
    ck_assert_uint_lt(many.outcome.steps, BUDGET_FOR_AN_EXPRESSION * 11 / 10);
}
END_TEST

START_TEST(runaways_share_a_reserve_and_starve_nobody)
{
    AUTO(heavy) heavy = {0};
    const int runaways = 50;

    heavy_add_policies(&heavy, "match", runaways, "\"match\":{\"when\":\"" RUNAWAY "\"}");
    heavy_add_policies(&heavy, "value", runaways, A_VARIABLE(CEL("string(" RUNAWAY ")")));
    heavy_add_policy(&heavy, "usual", -1000, A_VARIABLE(CEL("container.name")));
    heavy_add_policy(&heavy, "constant", -1001, A_VARIABLE("\"x\""));
    struct result result = admitted(&heavy, 3);
    ck_assert(has(&result, "usual", REASON_CHANGED) && has(&result, "constant", REASON_CHANGED));
    ck_assert(has(&result, heavy_name(&heavy, "match", 0).data, REASON_EXPRESSION_FAILED));
    ck_assert(
        has(&result, heavy_name(&heavy, "value", runaways - 1).data, REASON_EXPRESSION_FAILED));
    ck_assert_uint_lt(result.outcome.steps,
                      BUDGET_OF_A_RESERVE + 2 * runaways * FIRST_STEPS_OF_AN_EXPRESSION * 5 / 4);
}
END_TEST

START_TEST(no_number_of_runaways_or_size_of_results_starves_a_constant)
{
    AUTO(heavy) heavy = {0};
    const char *labels = heavy_list(&heavy, 64, "{\"key\":\"@-#\",\"when\":\"" RUNAWAY "\"}");

    heavy_add_policies(&heavy, "a", 5, arena_printf(&heavy.arena, "\"labels\":[%s]", labels).data);
    heavy_add_policy(&heavy, "large", 1,
                     "\"overlays\":[{\"name\":\"o\",\"container\":{\"args\":" CEL(
                         THOUSAND ".map(i, 'an-argument-of-some-length')") "}}]");
    heavy_add_policy(&heavy, "constant", -1000,
                     "\"labels\":[{\"key\":\"a\"}]," A_VARIABLE("\"x\""));
    struct result result = admitted(&heavy, 100);
    ck_assert(has(&result, "large", REASON_EXPRESSION_FAILED));
    ck_assert_int_eq(result_verdict(&result, text_of("constant"))->coverage, COVERAGE_UP_TO_DATE);
    ck_assert(slice_at(result.pod, "metadata.labels.a"));
}
END_TEST

START_TEST(an_audited_runaway_takes_nothing_from_an_enforced_policy)
{
    AUTO(heavy) heavy = {0};

    heavy_add_policies(&heavy, "audit", 3,
                       "\"mode\":\"Audit\"," A_VARIABLE(CEL("string(" RUNAWAY ")")));
    heavy_add_policy(&heavy, "p", -1000,
                     A_VARIABLE(CEL("string(lists.range(100).all(a, " THOUSAND ".sum() > a))")));
    struct result result = admitted(&heavy, 1);
    ck_assert(has(&result, "p", REASON_CHANGED));
}
END_TEST

START_TEST(a_typed_test_that_fails_spares_the_condition)
{
    AUTO(heavy) heavy = {0};

    heavy_add_policy(&heavy, "p", 0,
                     "\"match\":{\"excludeNamespaces\":[\"*\"],\"when\":\"" RUNAWAY "\"}");
    heavy_add_policy(&heavy, "q", 0,
                     "\"match\":{},\"overlays\":[{\"name\":\"o\",\"container\":{\"tty\":true},"
                     "\"containerSelector\":{\"names\":[\"other\"],\"when\":\"" RUNAWAY "\"}}]");
    ck_assert_uint_lt(admitted(&heavy, 1).outcome.steps, 1000);
}
END_TEST

START_TEST(ten_times_the_containers_take_about_ten_times_the_steps)
{
    AUTO(heavy) heavy = {0};

    heavy_add_policy(
        &heavy, "p", 0,
        "\"match\":{\"when\":\"object.spec.containers.all(c, c.image != '')\"}," A_VARIABLE(
            CEL("container.name + container.env[0].name")));
    struct result few = admitted(&heavy, 20), many = admitted(&heavy, 200);
    ck_assert(has(&many, "p", REASON_CHANGED));
    ck_assert_uint_lt(many.outcome.steps, 12 * few.outcome.steps);
}
END_TEST

START_TEST(a_variable_is_evaluated_once_however_often_it_is_used)
{
    AUTO(heavy) heavy = {0};
    AUTO(buffer) members = {0};

    buffer_add(&members,
               "\"variables\":[{\"name\":\"v0\",\"expression\":\"size(container.name)\"}");
    for (int i = 1; i < 50; i++)
        buffer_printf(&members,
                      ",{\"name\":\"v%d\",\"expression\":\"variables.v%d + variables.v%d\"}", i,
                      i - 1, i - 1);
    buffer_add(&members, "]," A_VARIABLE(CEL("string(variables.v49)")));
    heavy_add_policy(&heavy, "p", 0, buffer_string(&members));
    struct result result = admitted(&heavy, 2);
    ck_assert(has(&result, "p", REASON_CHANGED));
    ck_assert_uint_lt(result.outcome.steps, 10000);
}
END_TEST

static const struct {
    int variables, keys, rules;
    const char *use, *problem;
} too_much[] = {
    {0, 0, 600, "true", "has too much CEL"},
    {0, 0, 500, "'a'.matches('([a-z]+){0,500}#')", "takes too much work to compile"},
    {30, 40, 400, "variables.v29", "takes too much work to compile"},
};

START_TEST(a_policy_with_too_much_to_compile_is_refused)
{
    AUTO(heavy) heavy = {0};
    AUTO(buffer) spec = {0};

    buffer_add(&spec, "{\"metadata\":{\"name\":\"p\"},\"spec\":{\"match\":{},\"variables\":["
                      "{\"name\":\"t\",\"expression\":\"true\"}");
    for (int i = 0; i < too_much[_i].variables; i++)
        buffer_printf(&spec,
                      ",{\"name\":\"v%d\",\"expression\":\"[%s] != [] && "
                      "variables.%s\"}",
                      i,
                      heavy_list(&heavy, too_much[_i].keys,
                                 arena_printf(&heavy.arena, "has(dyn(object).a%d.b#)", i).data),
                      i ? arena_printf(&heavy.arena, "v%d", i - 1).data : "t");
    const char *hole = arena_printf(&heavy.arena, CEL("string(%s)"), too_much[_i].use).data;
    buffer_printf(&spec, "],\"overlays\":[{\"name\":\"o\",\"container\":{\"args\":[%s]}}]}}",
                  heavy_list(&heavy, too_much[_i].rules, hole));
    AUTO(policy) *policy = policy_compile(slice_parse(&heavy.arena, buffer_text(&spec), NULL));
    ck_assert_uint_eq(policy->problems.count, 1);
    ck_assert_msg(text_starts_with(policy->problems.items[0].cause, text_of(too_much[_i].problem)),
                  "%s", policy->problems.items[0].cause.data);
    ck_assert_uint_lt(arena_size(&policy->arena), 16 << 20);
}
END_TEST

SUITE(expressions)
{
    tcase_add_test(tests, an_expression_has_one_allowance_for_all_containers);
    tcase_add_test(tests, runaways_share_a_reserve_and_starve_nobody);
    tcase_add_test(tests, no_number_of_runaways_or_size_of_results_starves_a_constant);
    tcase_add_test(tests, an_audited_runaway_takes_nothing_from_an_enforced_policy);
    tcase_add_test(tests, a_typed_test_that_fails_spares_the_condition);
    tcase_add_test(tests, ten_times_the_containers_take_about_ten_times_the_steps);
    tcase_add_test(tests, a_variable_is_evaluated_once_however_often_it_is_used);
    tcase_add_loop_test(tests, a_policy_with_too_much_to_compile_is_refused, 0, COUNT_OF(too_much));
}
