#include "cli/testing/expectations.h"

#include "cli/terminal/diff.h"
#include "cli/testing/absence.h"
#include "cli/testing/likeness.h"
#include "json/draft.h"

static struct text field_of(struct misses *misses, const struct test_case *test, const char *name)
{
    return arena_printf(misses->arena, "%s.%s", test->field.data, name);
}

/* Sorted, and each once. */
static struct texts skip_reasons(struct arena *arena, const struct admitted_pod *pod,
                                 bool only_warnings)
{
    struct texts names = {0};

    VECTOR_EACH(step, &pod->steps)
        VECTOR_EACH(verdict, &step->outcome.verdicts)
            VECTOR_EACH(note, &verdict->notes) {
                const struct reason_info *reason = &reasons[note->reason];
                if (reason->coverage == COVERAGE_SKIPPED && (reason->warns || !only_warnings))
                    VECTOR_PUSH(arena, &names, text_of(reason->name));
            }
    texts_sort_uniquely(&names);
    return names;
}

static struct text listed(struct arena *arena, const struct texts *names)
{
    AUTO(buffer) out = {0};

    VECTOR_EACH(name, names)
        buffer_printf(&out, "%s%.*s", out.length ? ", " : "", TEXT_ARGS(*name));
    return arena_printf(arena, "[%s]", buffer_string(&out));
}

/* A case needn't list the skips that a policy's author has asked for, as with onConflict: Keep. */
static void check_skips(struct misses *misses, const struct test_case *test,
                        const struct admitted_pod *pod)
{
    struct texts found = skip_reasons(misses->arena, pod, !test->expect_skipped), expected = {0};

    SLICE_EACH(name, test->expect_skipped)
        VECTOR_PUSH(misses->arena, &expected, slice_string(name));
    texts_sort_uniquely(&expected);
    struct text wanted = listed(misses->arena, &expected), given = listed(misses->arena, &found);
    if (!text_equal(wanted, given))
        miss_add(misses, field_of(misses, test, "expectSkipped"), text_of("skipped rules"),
                 test->expect_skipped ? wanted : text_of("(none, as there is no expectSkipped)"),
                 given);
}

/* The record only tells of the changes, and would drown them in a diff. */
static const struct slice *without_record(struct arena *arena, const struct slice *pod)
{
    struct draft draft = {.arena = arena};
    struct slice *copy = slice_copy(arena, pod);
    struct slice *annotations = slice_at(copy, "metadata.annotations");

    draft_remove(&draft, annotations, text_of(RECORD_ANNOTATION));
    if (!slice_first(annotations))
        draft_remove_item(&draft, annotations);
    return copy;
}

static void check_change(struct misses *misses, const struct test_case *test,
                         const struct admitted_pod *pod)
{
    static const char *const words[] = {"(a change)", "(no change)"};
    const struct slice *before = without_record(misses->arena, pod->before);
    const struct slice *after = without_record(misses->arena, pod->after);
    bool is_unchanged = slice_equal(before, after);

    if (is_unchanged != slice_is_true(test->expect_unchanged))
        miss_add(misses, field_of(misses, test, "expectUnchanged"), text_of("the pod"),
                 text_of(words[!is_unchanged]), text_of(words[is_unchanged]))
            ->details = diff_as_yaml(misses->arena, before, after);
}

struct misses find_misses(struct arena *arena, const struct test_case *test,
                          const struct admitted_pod *pod)
{
    const struct slice *after = slice_copy(arena, pod->after);
    struct misses misses = {.arena = arena};

    if (test->expect)
        check_likeness(&misses, field_of(&misses, test, "expect"), test->expect, after);
    VECTOR_EACH(path, &test->expect_absent)
        check_absence(&misses, path, pod->before, after);
    check_skips(&misses, test, pod);
    if (test->expect_unchanged)
        check_change(&misses, test, pod);
    return misses;
}

static void add_cause(struct arena *arena, struct texts *lines, const struct verdict *verdict,
                      const char *words)
{
    struct text line = arena_printf(arena, "policy %.*s: %s", TEXT_ARGS(verdict->name), words);

    if (!texts_contain(lines, line))
        VECTOR_PUSH(arena, lines, line);
}

static void add_causes(struct arena *arena, struct texts *lines, const struct verdict *verdict)
{
    if (verdict->matched && verdict->policy->audit)
        add_cause(arena, lines, verdict, "it is in Audit mode, so it changes nothing");
    VECTOR_EACH(note, &verdict->notes) {
        AUTO(buffer) words = {0};
        if (note->reason != REASON_NO_MATCH && reasons[note->reason].coverage != COVERAGE_SKIPPED)
            continue;
        buffer_printf(&words, "%s: ", reasons[note->reason].name);
        note_describe(&words, note);
        add_cause(arena, lines, verdict, buffer_string(&words));
    }
}

static bool is_bound(const struct admitted_pod *pod)
{
    return slice_string_at(pod->after, "spec.nodeName").length ||
           pod->steps.items[pod->steps.count - 1].moment == MOMENT_BINDING;
}

struct texts find_causes(struct arena *arena, const struct admitted_pod *pod)
{
    struct texts lines = {0};
    size_t verdicts = 0;

    if (!pod->steps.count)
        VECTOR_PUSH(arena, &lines, text_of("the operator leaves this namespace alone"));
    VECTOR_EACH(step, &pod->steps)
        VECTOR_EACH(verdict, &step->outcome.verdicts) {
            /* Why a policy doesn't match is said once, for the pod's creation. */
            if (verdict->matched || step->moment == MOMENT_CREATE)
                add_causes(arena, &lines, verdict);
            if (verdict->matched && verdict->policy->needs.bindings && !is_bound(pod))
                add_cause(arena, &lines, verdict, "the case has no node, to take labels from");
            verdicts++;
        }
    if (pod->steps.count && !verdicts)
        VECTOR_PUSH(arena, &lines, text_of("none of the policies is for the pod's namespace"));
    return lines;
}
