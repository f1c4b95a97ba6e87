/* matches(), find() and findAll(). PCRE2 backtracks, so it pays for each item that it tries. */
#include "base/utf8.h"
#include "cel/functions/function.h"
#include "cel/functions/re2.h"
#include "cel/plain.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    STEPS_TO_COMPILE = 60,
    STEPS_TO_COMPILE_A_BYTE = 12,
    CHARACTERS_FOLDED_IN_A_STEP = 3,
    STEPS_TO_START = 6,
    STEPS_FOR_A_CALLOUT = 1,
    TESTS_IN_A_STEP = 4,
    HEAP_LIMIT_IN_KIB = 4096,
    /* PCRE2 starts each match with 20 KiB for backtracking, and usually touches little of it. */
    FIRST_MEMORY = 22 * 1024,
};

/* Without the optimisations, which do work that no callout sees. */
#define COMPILE_OPTIONS                                                           \
    (PCRE2_UTF | PCRE2_NO_UTF_CHECK | PCRE2_AUTO_CALLOUT | PCRE2_DOLLAR_ENDONLY | \
     PCRE2_ALT_CIRCUMFLEX | PCRE2_NO_START_OPTIMIZE | PCRE2_NO_AUTO_POSSESS |     \
     PCRE2_NO_DOTSTAR_ANCHOR)

struct pattern {
    const pcre2_code *code;
    struct text translated;
    /* Their products with a text's length can pass 32 bits. */
    uint64_t tests_for_a_byte, tests_for_a_callout, tests_for_a_choice;
};

/* Where PCRE2 gets its memory: the stack while that lasts, and then the arena. */
struct memory {
    struct cel_evaluation *evaluation;
    char *spare;
    size_t spare_size;
};

struct matcher {
    struct memory memory;
    const struct pattern *pattern;
    struct text subject;
    pcre2_match_context *context;
    pcre2_match_data *data;
    size_t position, unpaid_tests;
    struct cel_value failure;
};

enum wish {
    WHETHER,
    FIRST,
    ALL,
};

static void *allocate(size_t size, void *user)
{
    struct memory *memory = user;

    size = (size + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
    if (size > memory->spare_size)
        return cel_allocate(memory->evaluation, size, 1);
    memory->spare_size -= size;
    return memory->spare + memory->spare_size;
}

static void release(UNUSED void *block, UNUSED void *user)
{
}

static const char *compile_problem(int code)
{
    return code == PCRE2_ERROR_UNKNOWN_UNICODE_PROPERTY
               ? "it has an unknown Unicode category or script"
               : "it is too large";
}

/* NULL, or what is wrong. The code keeps the address of `memory`, which no match of ours uses. */
static const char *compile_translated(struct cel_evaluation *evaluation, struct pattern *pattern)
{
    struct memory memory = {.evaluation = evaluation};
    pcre2_general_context *general = pcre2_general_context_create(allocate, release, &memory);
    pcre2_compile_context *context = general ? pcre2_compile_context_create(general) : NULL;
    PCRE2_SIZE offset;
    int code = 0;

    if (context) {
        pcre2_set_newline(context, PCRE2_NEWLINE_LF);
        pattern->code =
            pcre2_compile((PCRE2_SPTR)pattern->translated.data, pattern->translated.length,
                          COMPILE_OPTIONS, &code, &offset, context);
    }
    return pattern->code ? NULL : compile_problem(code);
}

/* Only an error is worth returning. */
static struct cel_value compile(struct cel_evaluation *evaluation, struct cel_value source,
                                struct pattern *pattern)
{
    AUTO(buffer) out = {0};
    struct re2_translation translation = {.out = &out};

    if (!cel_spend(evaluation, STEPS_TO_COMPILE + (size_t)source.length * STEPS_TO_COMPILE_A_BYTE))
        return cel_over_budget();
    const char *problem = re2_translate(cel_text(source), &translation);
    *pattern = (struct pattern){.translated = arena_copy(evaluation->arena, buffer_text(&out)),
                                .tests_for_a_byte = translation.widest_class,
                                .tests_for_a_callout = (1 + (uint64_t)translation.longest_run) *
                                                           translation.widest_class +
                                                       translation.most_nested,
                                .tests_for_a_choice = translation.alternatives};
    if (!problem &&
        cel_spend(evaluation, out.length + translation.folded / CHARACTERS_FOLDED_IN_A_STEP))
        problem = compile_translated(evaluation, pattern);
    if (problem)
        return cel_fail(evaluation, "%s is not a valid pattern: %s", cel_shown(evaluation, source),
                        problem);
    return pattern->code ? cel_null() : cel_over_budget();
}

/*
 * An item such as [a-z]* may run far before the next callout pays for it. That is safe, since no
 * run is longer than the subject, and the search began by paying for one of that length.
 */
static int pay_for_callout(pcre2_callout_block *block, void *user)
{
    struct matcher *matcher = user;
    const struct pattern *pattern = matcher->pattern;
    char item = pattern->translated.data[block->pattern_position];
    uint64_t tests = matcher->unpaid_tests + pattern->tests_for_a_callout;

    if (item == '(' || item == '|')
        tests += pattern->tests_for_a_choice;
    if (block->current_position > matcher->position)
        tests += (block->current_position - matcher->position) * pattern->tests_for_a_byte;
    matcher->position = block->current_position;
    matcher->unpaid_tests = tests % TESTS_IN_A_STEP;
    return cel_spend(matcher->memory.evaluation, STEPS_FOR_A_CALLOUT + tests / TESTS_IN_A_STEP)
               ? 0
               : PCRE2_ERROR_CALLOUT;
}

static bool open_matcher(struct matcher *matcher)
{
    struct cel_evaluation *evaluation = matcher->memory.evaluation;
    pcre2_general_context *general =
        pcre2_general_context_create(allocate, release, &matcher->memory);

    matcher->context = general ? pcre2_match_context_create(general) : NULL;
    matcher->data = general ? pcre2_match_data_create(1, general) : NULL;
    if (!matcher->context || !matcher->data ||
        !cel_spend(evaluation,
                   matcher->subject.length * matcher->pattern->tests_for_a_byte / TESTS_IN_A_STEP))
        return false;
    pcre2_set_callout(matcher->context, pay_for_callout, matcher);
    pcre2_set_heap_limit(matcher->context, HEAP_LIMIT_IN_KIB);
    return cel_is_utf8(evaluation, matcher->subject);
}

/* The first match from the offset on. Absent if there is none, or `failure` has been set. */
static struct text next_match(struct matcher *matcher, size_t offset)
{
    struct cel_evaluation *evaluation = matcher->memory.evaluation;

    matcher->position = offset;
    int outcome = !cel_spend(evaluation, STEPS_TO_START)
                      ? PCRE2_ERROR_CALLOUT
                      : pcre2_match(matcher->pattern->code, (PCRE2_SPTR)matcher->subject.data,
                                    matcher->subject.length, offset, PCRE2_NO_UTF_CHECK,
                                    matcher->data, matcher->context);
    if (outcome < 0 && outcome != PCRE2_ERROR_NOMATCH)
        matcher->failure = cel_fail(evaluation, "the pattern takes too much memory on this string");
    if (outcome < 0)
        return NO_TEXT;
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(matcher->data);
    return (struct text){matcher->subject.data + bounds[0], bounds[1] - bounds[0]};
}

/* A negative limit is none. As in Go, an empty match right after another doesn't count. */
static struct cel_value all_matches(struct matcher *matcher, int64_t limit)
{
    struct cel_evaluation *evaluation = matcher->memory.evaluation;
    struct text rest = matcher->subject, match;
    const char *last_end = NULL;
    struct cel_items found = {0};

    while ((int64_t)found.count != limit &&
           (match = next_match(matcher, matcher->subject.length - rest.length)).data) {
        if (match.length || match.data != last_end)
            cel_append(evaluation, &found, cel_string(match));
        last_end = match.data + match.length;
        rest = text_from(rest, (size_t)(last_end - rest.data));
        if (!match.length && !rest.length)
            break;
        if (!match.length)
            utf8_take(&rest);
    }
    return cel_list_of(evaluation, &found);
}

static struct cel_value search_with(struct cel_evaluation *evaluation, const struct cel_call *call,
                                    const struct pattern *pattern)
{
    _Alignas(max_align_t) char first_memory[FIRST_MEMORY];
    struct matcher matcher = {{evaluation, first_memory, sizeof(first_memory)},
                              pattern,
                              .subject = cel_text(call->operands[0])};
    struct cel_value result;

    if (!open_matcher(&matcher))
        return cel_fail(evaluation,
                        "a pattern can't be matched against a string that isn't valid UTF-8");
    if (call->variant == ALL) {
        result = all_matches(&matcher, call->count > 2 ? call->operands[2].integer : -1);
    } else {
        struct text match = next_match(&matcher, 0);
        result = call->variant == WHETHER ? cel_bool(match.data) : cel_string(match);
    }
    return cel_is_error(matcher.failure) ? matcher.failure : result;
}

static struct cel_value search(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct pattern pattern;

    if (call->prepared)
        return search_with(evaluation, call, call->prepared);
    struct cel_value outcome = compile(evaluation, call->operands[1], &pattern);
    return cel_is_error(outcome) ? outcome : search_with(evaluation, call, &pattern);
}

static struct cel_value prepare(struct cel_evaluation *evaluation, struct cel_node *call)
{
    if (!cel_node_is_text(call->operands[1]))
        return cel_null();
    struct pattern *pattern = ARENA_NEW(evaluation->arena, pattern);
    call->prepared = pattern;
    return compile(evaluation, call->operands[1]->constant, pattern);
}

const struct cel_overload cel_pattern_functions[] = {
    METHOD("matches", (STRING, STRING), BOOL, search, .variant = WHETHER, .prepare = prepare),
    FUNCTION("matches", (STRING, STRING), BOOL, search, .variant = WHETHER, .prepare = prepare),
    METHOD("find", (STRING, STRING), STRING, search, .variant = FIRST, .prepare = prepare),
    METHOD("findAll", (STRING, STRING), LIST(STRING), search, .variant = ALL, .prepare = prepare),
    METHOD("findAll", (STRING, STRING, INT), LIST(STRING), search, .variant = ALL,
           .prepare = prepare),
    {0},
};
