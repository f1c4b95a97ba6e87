/* Tables of expressions, and what each must give. */
#pragma once

#include "cel/sample.h"
#include "suite.h"

/*
 * `expected` is JSON, or "! " and a part of the evaluation's error, or "? " and a part of the
 * compiler's. Both write ' for ", to spare the escapes.
 */
struct example {
    const char *expression, *expected;
};

static inline struct text with_quotes(struct arena *arena, const char *written)
{
    char *copy = (char *)arena_copy(arena, text_of(written)).data;

    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return text_of(copy);
}

/* Written as `expected` is. On the way it checks that the program reads no more than it says. */
static inline struct text outcome_of(struct sample *sample, struct text expression,
                                     enum cel_json_form form)
{
    struct arena *arena = sample->evaluation.arena;
    AUTO(error) *error = NULL;
    const struct cel_program *program = cel_compile(arena, expression, &sample->context, &error);

    if (!program)
        return arena_printf(arena, "? %s", error->message);
    struct text outcome = arena_copy(arena, sample_run(sample, program, form));
    if (sample->evaluation.steps_left < 0)
        return outcome;
    struct sample cut = *sample;
    cut.evaluation.steps_left = SAMPLE_STEPS;
    sample_cut(&cut, program);
    struct text again = sample_run(&cut, program, form);
    ck_assert_msg(text_equal(outcome, again), "%.*s gives %s, but %.*s on what it reads",
                  TEXT_ARGS(expression), outcome.data, TEXT_ARGS(again));
    return outcome;
}

static inline bool is_expected(struct arena *arena, struct text outcome, const char *expected)
{
    struct text seen = with_quotes(arena, outcome.data), wanted = with_quotes(arena, expected);

    if (expected[0] != '!' && expected[0] != '?')
        return text_equal(seen, wanted);
    return seen.data[0] == expected[0] && strstr(seen.data, wanted.data + strlen("! "));
}

/* Adds a line to `wrong` unless the example holds. */
static inline void try_example(struct buffer *wrong, struct sample *sample, struct example example,
                               enum cel_json_form form)
{
    struct arena *arena = sample->evaluation.arena;
    struct text outcome = outcome_of(sample, with_quotes(arena, example.expression), form);

    if (!is_expected(arena, outcome, example.expected))
        buffer_printf(wrong, "\n%.200s\n    gives %.200s", example.expression, outcome.data);
}

static inline void assert_none_wrong(struct buffer *wrong)
{
    ck_assert_msg(!wrong->length, "%.3000s", buffer_string(wrong));
}

static inline void assert_examples(const struct example *examples, size_t count,
                                   enum cel_json_form form)
{
    AUTO(buffer) wrong = {0};

    for (size_t i = 0; i < count; i++) {
        AUTO(arena) arena = {0};
        try_example(&wrong, sample_new(&arena), examples[i], form);
    }
    assert_none_wrong(&wrong);
}

/* Defines a test from a table. Check forks for each test, so one takes all of its rows. */
#define EXAMPLES_AS(name, form, ...)                            \
    START_TEST(name)                                            \
    {                                                           \
        static const struct example examples[] = {__VA_ARGS__}; \
        assert_examples(examples, COUNT_OF(examples), form);    \
    }                                                           \
    END_TEST
#define EXAMPLES(name, ...) EXAMPLES_AS(name, CEL_JSON_SHOWN, __VA_ARGS__)

/* `before`, `middle` and `after`, with the first and the last `count` times each. */
static inline const char *repeated(struct arena *arena, const char *before, const char *middle,
                                   const char *after, size_t count)
{
    AUTO(buffer) out = {0};

    for (size_t i = 0; i <= 2 * count; i++)
        buffer_add(&out, i < count ? before : i == count ? middle : after);
    return arena_copy(arena, buffer_text(&out)).data;
}

/* The form, with `operand` in place of its $. */
static inline const char *filled(struct arena *arena, const char *form, const char *operand)
{
    const char *place = strchr(form, '$');

    return arena_printf(arena, "%.*s%s%s", (int)(place - form), form, operand, place + 1).data;
}
