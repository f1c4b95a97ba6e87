/* That no expression takes more than its steps allow, or more stack than there is. */
#include "cel/cases.h"

enum {
    FEW_STEPS = 100 * 1000,
    MOST_BYTES_FOR_A_STEP = 18,
    ARENA_BLOCK = 64 * 1024,
};

#define OVER_BUDGET "! the expression takes more work than it may"

START_TEST(length_and_depth_have_limits)
{
    AUTO(buffer) wrong = {0};
    AUTO(arena) arena = {0};
    const char *too_deep = "? nests more than 250 levels",
               *value_too_deep = "? a value nests more than 32";
    const struct example examples[] = {
        {arena_printf(&arena, "size('%s')", repeated(&arena, "é", "", "", CEL_LONGEST_SOURCE - 8))
             .data,
         "8184"},
        {repeated(&arena, " ", "1", "", CEL_LONGEST_SOURCE), "? longer than 8192 characters"},
        {"'\xff'", "? isn't valid UTF-8"},
        {repeated(&arena, "(", "1", ")", CEL_DEEPEST_SYNTAX - 1), "1"},
        {repeated(&arena, "(", "1", ")", CEL_DEEPEST_SYNTAX), too_deep},
        {repeated(&arena, "1+", "1", "", CEL_DEEPEST_SYNTAX - 1), "250"},
        {repeated(&arena, "1+", "1", "", CEL_DEEPEST_SYNTAX), too_deep},
        {repeated(&arena, "", "data", ".a", 4000), too_deep},
        {repeated(&arena, "true?1:", "1", "", 1000), too_deep},
        {repeated(&arena, "[", "", "", 8000), too_deep},
        {repeated(&arena, "false||", "true", "", 1000), "true"},
        {repeated(&arena, "!", "true", "", 8000), "true"},
        {repeated(&arena, "[", "1", "]", CEL_DEEPEST_VALUE),
         repeated(&arena, "[", "1", "]", CEL_DEEPEST_VALUE)},
        {repeated(&arena, "[", "data", "]", CEL_DEEPEST_VALUE + 1), value_too_deep},
        {repeated(&arena, "", "[1]", ".map(x, {1: x})", CEL_DEEPEST_VALUE), value_too_deep},
        {repeated(&arena, "", "[1]", ".map(x, dyn([x]))", CEL_DEEPEST_VALUE),
         "! a value nests more than 32"},
        {repeated(&arena, "dyn(optional.of(", "1", "))", CEL_DEEPEST_VALUE + 1),
         "! a value nests more than 32"},
        {repeated(&arena, "[1].all(x, ", "true", ")", CEL_MOST_LOCALS), "true"},
        {repeated(&arena, "[1].all(x, ", "true", ")", CEL_MOST_LOCALS + 1),
         "? 32 variables at most"},
        {arena_printf(&arena, "''.matches('%s')", repeated(&arena, "(", "", ")", 101)).data,
         "? nest too deeply"},
        {arena_printf(&arena, "''.matches('(%s){1000}')", repeated(&arena, "a", "", "", 100)).data,
         "? it is too large"},
        {repeated(&arena, "''.matches('(a|b|c){300}')||", "true", "", 200),
         "? too much work to prepare"},
        {"''.matches('(?i)[\\u0100-\\U0010ffff]')", "? too much work to prepare"},
    };

    for (size_t i = 0; i < COUNT_OF(examples); i++)
        try_example(&wrong, sample_new(&arena), examples[i], CEL_JSON_SHOWN);
    assert_none_wrong(&wrong);
}
END_TEST

/* The outcome with these steps, which must have covered the memory that it took. */
static const char *outcome_within(struct arena *arena, const struct sample *sample,
                                  const char *expression, ptrdiff_t steps)
{
    AUTO(error) *error = NULL;
    AUTO(arena) own = {0};
    const struct cel_program *program =
        cel_compile(arena, with_quotes(arena, expression), &sample->context, &error);
    struct sample limited = *sample;

    ck_assert_msg(program, "%s: %s", expression, error->message);
    limited.evaluation = (struct cel_evaluation){&own, steps, .variable = sample_variable};
    struct text outcome = sample_run(&limited, program, CEL_JSON_SHOWN);
    ck_assert_msg(arena_size(&own) <=
                      (size_t)steps * MOST_BYTES_FOR_A_STEP + 2 * (size_t)ARENA_BLOCK,
                  "%s takes %zu bytes", expression, arena_size(&own));
    ck_assert(text_is(outcome, OVER_BUDGET) == (limited.evaluation.steps_left == -1));
    return arena_copy(arena, outcome).data;
}

/* `data.a` has 2,000 letters. Were one of these not charged, it would give a value, or hang. */
static const char *const costly[] = {
    "[data.a]",
    "data.a + data.a",
    "size(data.a)",
    "data.a.charAt(1999)",
    "data.a == data.b",
    "data.a < data.b",
    "data.a.contains('b')",
    "data.a.lastIndexOf('b')",
    "data.a.startsWith(data.b)",
    "data.a.trim()",
    "data.a.upperAscii()",
    "data.a.split('')",
    "data.a.replace('', data.a)",
    "[data.a].join()",
    "string(bytes(data.a))",
    "strings.quote(data.a)",
    "'%x'.format([data.a])",
    "data.a.format([])",
    "'%.255f'.format([1e308])",
    "string(5e-324)",
    "int(data.zeros)",
    "double(data.zeros)",
    "isQuantity(data.zeros)",
    "image(data.a + '.com/a')",
    "data[?data.a]",
    "data.map[?data.a]",
    "size(data.list)",
    "data.list[199]",
    "-1 in data.list",
    "data.list + data.list",
    "data.list.sort()",
    "data.list.distinct()",
    "sets.intersects(data.list, [-1])",
    "size(data.map)",
    "data.map == data.map",
    "lists.range(2100)",
    "lists.range(4294967296)",
    "lists.range(9223372036854775807)",
    "data.a.matches('[a-z]+[0-9]')",
    "data.a.matches('(a+)+b')",
    "data.a.matches('a{1000}b')",
    "data.a.findAll('')",
    "''.matches(data.a)",
    "''.matches('(a|b){500}' + '')",
    "''.matches('(?i)[\\u0100-\\uffff]' + '')",
};

static struct sample *large_sample(struct arena *arena)
{
    struct sample *sample = sample_new(arena);
    const char *letters = repeated(arena, "a", "", "", 2000);
    AUTO(buffer) members = {0};

    for (int i = 0; i < 100; i++)
        buffer_printf(&members, "%s\"k%d\":1", i ? "," : "", i);
    struct text json = arena_printf(
        arena, "{\"a\":\"%s\",\"b\":\"%s\",\"%s\":1,\"zeros\":\"%s\",\"list\":[%s],\"map\":{%s}}",
        letters, letters, letters, repeated(arena, "0", "", "", 2000),
        repeated(arena, "1,", "1", "", 199), buffer_string(&members));
    sample->json[SAMPLE_DATA] = slice_constant(arena, json.data);
    return sample;
}

START_TEST(work_is_charged_by_its_size)
{
    AUTO(arena) arena = {0};
    const struct sample *sample = large_sample(&arena);

    for (size_t i = 0; i < COUNT_OF(costly); i++) {
        const char *loop =
            arena_printf(&arena, "lists.range(1000).map(i, %s)%s", costly[i], i ? ".size()" : "")
                .data;
        const char *outcome = outcome_within(&arena, sample, loop, FEW_STEPS);
        ck_assert_msg(strcmp(outcome, OVER_BUDGET) == 0, "%s gives %.100s", costly[i], outcome);
    }
    ck_assert_str_eq(
        outcome_within(&arena, sample, "lists.range(1000).map(i, [data.a]).size()", FEW_STEPS),
        "1000");
}
END_TEST

START_TEST(values_that_share_their_parts_are_charged_in_full)
{
    static const char *const doublings[] = {".map(x, [x, x])", ".map(x, {'a': x, 'b': x})"};
    static const char *const uses[] = {"$", "$.all(x, x == x) || true",
                                       "$.all(x, [x, x].distinct() == [])",
                                       "'%s'.format($) == '' && false"};
    AUTO(arena) arena = {0};
    const struct sample *sample = sample_new(&arena);

    for (size_t i = 0; i < COUNT_OF(doublings) * COUNT_OF(uses); i++) {
        const char *expression =
            filled(&arena, uses[i / 2], repeated(&arena, "", "[[]]", doublings[i % 2], 28));
        ck_assert_str_eq(outcome_within(&arena, sample, expression, FEW_STEPS), OVER_BUDGET);
    }
}
END_TEST

/* Each function is cut short at each of its charges. */
START_TEST(too_few_steps_never_give_another_value)
{
    static const char *const expressions[] = {
        "object.spec.containers.sortBy(c, -size(c.name)).map(c, c.resources) + "
        "dyn(data.rows).flatten()",
        "workload.labels.transformMapEntry(k, v, {v: k}) == {'1': 'a', '2': variables.zone} || "
        "true",
        "[data.numbers.sort().reverse().distinct().slice(0, 2), data.numbers.max(), data.huge]",
        "'%s %e %.1f %X'.format([{'a': [0.5, b'b'], 1: data.half}, 0.5, 1e3, 'a']).replace('0', "
        "'')",
        "[data.secret.findAll('[a-z]' + '+'), data.secret.split('n').join('-').substring(1, 3)]",
        "[quantity(string(data.half)).add(1), image(data.secret), double('1') + 0.1, [?data.?a]]",
        "[data.nope == 1 || true, data[data.secret] == 1 || true, data.half + 1 == 1 || true]",
    };
    AUTO(arena) arena = {0};
    struct sample *sample = sample_new(&arena);

    for (size_t i = 0; i < COUNT_OF(expressions); i++) {
        const struct cel_program *program =
            cel_compile(&arena, with_quotes(&arena, expressions[i]), &sample->context, NULL);
        ck_assert_msg(program, "%s doesn't compile", expressions[i]);
        sample->evaluation.steps_left = SAMPLE_STEPS;
        struct text whole = sample_run(sample, program, CEL_JSON_SHOWN);
        ptrdiff_t needed = SAMPLE_STEPS - sample->evaluation.steps_left;
        ck_assert_msg(whole.data[0] != '!', "%s gives %s", expressions[i], whole.data);
        for (ptrdiff_t steps = 0; steps <= needed; steps++) {
            sample->evaluation.steps_left = steps;
            struct text outcome = sample_run(sample, program, CEL_JSON_SHOWN);
            if (!text_equal(outcome, steps < needed ? text_of(OVER_BUDGET) : whole))
                ck_abort_msg("%s gives %.*s with %td steps", expressions[i], TEXT_ARGS(outcome),
                             steps);
        }
    }
}
END_TEST

START_TEST(usual_expressions_take_few_steps)
{
    static const char *const usual[] = {
        "object.spec.terminationGracePeriodSeconds > 50",
        "object.spec.containers.exists(c, c.image.startsWith('docker.io/'))",
        "string(quantity(object.spec.containers[0].resources.limits.memory).asInteger() * 9 / 10)",
        "object.spec.containers[0].image.matches('^example[.]com/[a-z]+/')",
    };
    AUTO(arena) arena = {0};

    for (size_t i = 0; i < COUNT_OF(usual); i++)
        ck_assert_int_ne(outcome_within(&arena, sample_new(&arena), usual[i], 500)[0], '!');
}
END_TEST

/* Programs of one text, in each of which `x` is the one before. */
struct chain {
    struct cel_evaluation evaluation;
    VECTOR(const struct cel_program *) programs;
};

static struct cel_value next_in_chain(struct cel_evaluation *evaluation, UNUSED size_t index)
{
    struct chain *chain = CONTAINER_OF(evaluation, struct chain, evaluation);

    return chain->programs.count
               ? cel_evaluate(evaluation, chain->programs.items[--chain->programs.count])
               : cel_error(evaluation, text_of("the end"));
}

/* How long a chain compiles. The longest must run. */
static size_t longest_chain(struct arena *arena, const char *expression)
{
    struct cel_variable before = {"x", .type = &cel_dyn_type};
    const struct cel_context context = {&before, 1, .wanted = NULL};
    struct chain chain = {.evaluation = {arena, SAMPLE_STEPS, .variable = next_in_chain}};
    AUTO(error) *error = NULL;
    const struct cel_program *program;

    while ((program = cel_compile(arena, text_of(expression), &context, &error)))
        before.levels = (*VECTOR_PUSH(arena, &chain.programs, program))->levels;
    size_t length = chain.programs.count;
    ck_assert_str_eq(error->message,
                     "with the variables that it uses, it nests more than 1500 levels deep");
    ck_assert_str_eq(cel_error_message(&chain.evaluation, next_in_chain(&chain.evaluation, 0)).data,
                     "the end");
    return length;
}

START_TEST(programs_nest_only_so_deep)
{
    AUTO(arena) arena = {0};
    const char *tall = repeated(&arena, "", "x", ".map(y, y)", CEL_DEEPEST_SYNTAX - 1);

    ck_assert_uint_eq(longest_chain(&arena, "x + 1"), 150);
    ck_assert_uint_eq(longest_chain(&arena, tall), 5);
}
END_TEST

START_TEST(a_pattern_that_starts_with_a_repeat_searches_a_long_text)
{
    AUTO(arena) arena = {0};
    static const char *const patterns[] = {".*foo.*", "[a-z]+-prod", "\\w+@\\w+", "(?i)X{2,}?y",
                                           "a.*b|x*y"};

    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        const char *search = arena_printf(&arena, "'%s'.matches(r'%s')",
                                          repeated(&arena, "x", "", "", 8000), patterns[i])
                                 .data;
        ck_assert_str_eq(outcome_within(&arena, sample_new(&arena), search, 2L * FEW_STEPS),
                         "false");
    }
}
END_TEST

SUITE(cel_limits)
{
    tcase_add_test(tests, length_and_depth_have_limits);
    tcase_add_test(tests, work_is_charged_by_its_size);
    tcase_add_test(tests, values_that_share_their_parts_are_charged_in_full);
    tcase_add_test(tests, too_few_steps_never_give_another_value);
    tcase_add_test(tests, usual_expressions_take_few_steps);
    tcase_add_test(tests, programs_nest_only_so_deep);
    tcase_add_test(tests, a_pattern_that_starts_with_a_repeat_searches_a_long_text);
}
