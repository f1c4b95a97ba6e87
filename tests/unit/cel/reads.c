/* That what a program reads is no more than it needs. cases.h checks that it is enough. */
#include "cel/cases.h"

/* A member that is whole ends with `*`. The paths are in the order of their names. */
static const struct example paths[] = {
    {"1 + 1", ""},
    {"object", "object*"},
    {"object.spec.hostNetwork && variables.limit > 1", "object.spec.hostNetwork* variables.limit*"},
    {"has(object.spec.affinity) || object.spec.?os.hasValue()",
     "object.spec.affinity object.spec.os"},
    {"object.metadata.?labels['team'].orValue(workload.name)",
     "object.metadata.labels.team* workload.name*"},
    {"workload.labels[?'a'].value() == '' || 'b' in workload.labels",
     "workload.labels.a* workload.labels.b"},
    {"workload.labels[variables.zone]", "workload.labels* variables.zone*"},
    {"size(workload.labels) + size(object.spec.containers)",
     "object.spec.containers workload.labels*"},
    {"'-v' in object.spec.containers[0].args", "object.spec.containers.args*"},
    {"object.spec.containers[variables.limit].name",
     "object.spec.containers.name* variables.limit*"},
    {"object.spec.containers.exists(c, c.image == 'x')", "object.spec.containers.image*"},
    {"dyn(object.spec).containers.all(i, c, c.env.all(e, has(e.value)))",
     "object.spec.containers.env.value"},
    {"object.spec.containers.filter(c, c.tty).first().name",
     "object.spec.containers.name* object.spec.containers.tty*"},
    {"object.spec.containers.map(c, c)", "object.spec.containers*"},
    {"(object.spec.containers + object.spec.?initContainers.orValue([])).map(c, c.name)",
     "object.spec.containers.name* object.spec.initContainers.name*"},
    {"object.spec.?os.optMap(os, os.name)", "object.spec.os.name*"},
    {"(true ? data.a : data.b).c", "data.a.c* data.b.c*"},
    {"workload.labels.exists(k, true)", "workload.labels*"},
    /* These may be maps. */
    {"data.rows.all(row, true) && size(data.numbers) > 0", "data.numbers* data.rows*"},
    {"[object.spec][0].hostname", "object.spec*"},
};

static void write_paths(struct arena *arena, struct buffer *out, const char *path,
                        const struct subset *subset)
{
    if (subset->is_whole || !subset->first) {
        buffer_printf(out, "%s%s%s", out->length ? " " : "", path, subset->is_whole ? "*" : "");
        return;
    }
    for (struct text last = NO_TEXT;;) {
        const struct subset *least = NULL;
        for (const struct subset *member = subset->first; member; member = member->next)
            if (text_compare(member->name, last) > 0 &&
                (!least || text_compare(member->name, least->name) < 0))
                least = member;
        if (!least)
            return;
        last = least->name;
        write_paths(arena, out, arena_printf(arena, "%s.%.*s", path, TEXT_ARGS(last)).data, least);
    }
}

START_TEST(the_usual_forms_read_only_their_paths)
{
    AUTO(buffer) wrong = {0};
    AUTO(arena) arena = {0};
    struct sample *sample = sample_new(&arena);

    for (const struct example *example = paths; example < paths + COUNT_OF(paths); example++) {
        const struct cel_program *program =
            cel_compile(&arena, with_quotes(&arena, example->expression), &sample->context, NULL);
        AUTO(buffer) found = {0};
        ck_assert_msg(program, "%s doesn't compile", example->expression);
        for (size_t i = 0; i < SAMPLE_COUNT; i++)
            if (program->reads[i])
                write_paths(&arena, &found, sample->variables[i].name, program->reads[i]);
        if (!text_is(buffer_text(&found), example->expected))
            buffer_printf(&wrong, "\n%s\n    reads %s", example->expression, buffer_string(&found));
    }
    assert_none_wrong(&wrong);
}
END_TEST

/* dyn() lets each follow any other. $ is the expression so far. */
static const char *const starts[] = {"object.spec",
                                     "object.spec.containers",
                                     "object.spec.containers[0]",
                                     "object.metadata.labels",
                                     "object.spec.?initContainers",
                                     "data",
                                     "data.rows"};
static const char *const forms[] = {
    "$.containers",
    "$.?env",
    "$.?name",
    "$['team']",
    "$[?'rows']",
    "$[0]",
    "$[?2]",
    "$.?tolerations",
    "$[variables.limit - 3]",
    "has($.nothing)",
    "has($.name)",
    "'name' in $",
    "size($)",
    "$.last()",
    "$.value()",
    "$.hasValue()",
    "optional.of($)",
    "$.orValue(data.numbers)",
    "$.optMap(x, x.?name)",
    "$.filter(x, has(x.env))",
    "$.map(x, x.?name)",
    "$.sortBy(x, x.name)",
    "$.exists(k, v, has(v.a))",
    "$.transformMap(k, v, size(v))",
    "$ + dyn(object.spec.initContainers)",
    "[$][0]",
    "type($)",
    "(data.half > 0 ? $ : data)",
    "optional.ofNonZeroValue($).hasValue()",
    "$ == data.numbers",
};

/* Grows expressions at random, keeping each step that gives a value. */
START_TEST(what_is_read_is_enough)
{
    enum {
        CHAINS = 300,
        TRIES = 12
    };
    unsigned seed = 1;
    size_t values = 0;

    for (size_t chain = 0; chain < CHAINS; chain++) {
        AUTO(arena) arena = {0};
        struct sample *sample = sample_new(&arena);
        const char *expression = starts[chain % COUNT_OF(starts)];
        for (size_t i = 0; i < TRIES; i++) {
            const char *longer = filled(&arena, forms[(size_t)rand_r(&seed) % COUNT_OF(forms)],
                                        filled(&arena, "dyn($)", expression));
            char first = outcome_of(sample, with_quotes(&arena, longer), CEL_JSON_SHOWN).data[0];
            ck_assert_msg(first != '?', "%s doesn't compile", longer);
            values += first != '!';
            if (first == '[' || first == '{')
                expression = longer;
        }
    }
    ck_assert_uint_gt(values, CHAINS * TRIES / 3);
}
END_TEST

START_TEST(too_many_paths_make_a_value_whole)
{
    AUTO(buffer) members = {0}, choices = {0};
    AUTO(arena) arena = {0};
    struct sample *sample = sample_new(&arena);

    for (int i = 0; i < 100; i++) {
        buffer_printf(&members, "has(data.m%d) || ", i);
        buffer_printf(&choices, "data.?m%d.orValue(", i % 10);
    }
    buffer_add(&members, "has(data.half)");
    buffer_printf(&choices, "%s[0][1]", repeated(&arena, "", "data.rows", ")", 100));
    assert_text_eq(outcome_of(sample, buffer_text(&members), CEL_JSON_SHOWN), "true");
    assert_text_eq(outcome_of(sample, buffer_text(&choices), CEL_JSON_SHOWN), "2");
}
END_TEST

SUITE(cel_reads)
{
    tcase_add_test(tests, the_usual_forms_read_only_their_paths);
    tcase_add_test(tests, what_is_read_is_enough);
    tcase_add_test(tests, too_many_paths_make_a_value_whole);
}
