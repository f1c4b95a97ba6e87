/*
 * An expression, from its text to its value to JSON, over the variables of the unit tests.
 *
 * It gives the same on only the parts that it says it reads. With fewer steps it gives the same or
 * runs out. Its memory is in proportion to its steps, and no error quotes data.
 */
#include "../unit/cel/sample.h"
#include "support/target.h"

enum {
    STEPS = 20 * 1000,
    MOST_BYTES_FOR_A_STEP = 18,
    /* Blocks double, so the last may be as large as all before it, up to this. */
    LARGEST_BLOCK = 64 * 1024,
    FIRST_BLOCKS = 4 * 1024,
};

/* Parsing the variables again for each input would take most of the time. */
static const struct sample *whole_sample(void)
{
    static struct arena arena;
    static const struct sample *sample;

    if (!sample)
        sample = sample_new(&arena);
    return sample;
}

/* `*steps` is what it may spend, and then what it did: one more if that ran out. */
static struct text run(struct arena *arena, struct sample sample, const struct cel_program *program,
                       enum cel_json_form form, ptrdiff_t *steps)
{
    AUTO(arena) own = {0};

    sample.evaluation = (struct cel_evaluation){&own, *steps, .variable = sample_variable};
    struct text outcome = sample_run(&sample, program, form);
    *steps -= sample.evaluation.steps_left;
    size_t paid = (size_t)*steps * MOST_BYTES_FOR_A_STEP;
    assert(arena_size(&own) <=
           paid + FIRST_BLOCKS + 2 * (paid < LARGEST_BLOCK ? paid : LARGEST_BLOCK));
    return arena_copy(arena, outcome);
}

static void check_program(struct arena *arena, struct text input, const struct cel_program *program,
                          enum cel_json_form form)
{
    struct sample sample = *whole_sample();
    ptrdiff_t needed = STEPS;
    struct text outcome = run(arena, sample, program, form, &needed);

    if (outcome.data[0] == '!' && !memmem(input.data, input.length, "unter", strlen("unter")))
        assert(!strstr(outcome.data, SAMPLE_SECRET));
    if (needed > STEPS)
        return;

    ptrdiff_t fewer = (ptrdiff_t)(text_fingerprint(input) % (uint64_t)needed);
    assert(strstr(run(arena, sample, program, form, &fewer).data, "takes more work"));

    ptrdiff_t plenty = SAMPLE_STEPS;
    sample.evaluation.arena = arena;
    sample_cut(&sample, program);
    assert(text_equal(run(arena, sample, program, form, &plenty), outcome));
}

/* The first byte's place among these asks for a type, and is no part of the expression. */
static const struct cel_type *take_wanted(struct text *input)
{
    static const char marks[] = "#$@^~";
    static const enum schema_id fields[] = {SCHEMA_NONE, SCHEMA_PodSpec_containers,
                                            SCHEMA_Container, SCHEMA_ResourceRequirements_limits,
                                            SCHEMA_HTTPGetAction_port};
    const char *mark = input->length ? memchr(marks, input->data[0], COUNT_OF(fields)) : NULL;

    if (!mark)
        return NULL;
    *input = text_from(*input, 1);
    return mark == marks ? &cel_bool_type : cel_schema_type(&schemas[fields[mark - marks]]);
}

FUZZ(input)
{
    AUTO(arena) arena = {0};
    AUTO(error) *error = NULL;
    struct cel_context context = whole_sample()->context;

    context.wanted = take_wanted(&input);
    const struct cel_program *program = cel_compile(&arena, input, &context, &error);
    assert(!program != !error);
    if (program)
        check_program(&arena, input, program, context.wanted ? CEL_JSON_DATA : CEL_JSON_SHOWN);
    else
        assert(!strchr(error->message, '\n'));
}
