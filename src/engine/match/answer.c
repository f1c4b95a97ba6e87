#include "engine/match/answer.h"

enum {
    MOST_ENTRIES_DESCRIBED = 8
};

static void add_failed_test(struct buffer *out, const struct failed_test *failed);

static void add_quoted(struct buffer *out, const struct texts *values)
{
    VECTOR_EACH(value, values)
        buffer_printf(out, "%s\"%.*s\"", value == values->items ? " " : ", ", TEXT_ARGS(*value));
}

static void add_requirement(struct buffer *out, const struct requirement *requirement,
                            struct text found)
{
    buffer_printf(out, "wants %.*s %s", TEXT_ARGS(requirement->key),
                  selector_operator_names[requirement->comparison]);
    add_quoted(out, &requirement->values);
    if (found.data)
        buffer_printf(out, ", but it is \"%.*s\"", NAME_ARGS(found));
    else
        buffer_add(out, ", but there is no such key");
}

static void add_alternatives(struct buffer *out, const struct failed_test *any_of)
{
    size_t count = any_of->of_entries ? any_of->entries->count : 0;

    buffer_add(out, "anyOf: no entry holds");
    for (size_t i = 0; i < count && i < MOST_ENTRIES_DESCRIBED; i++) {
        buffer_printf(out, "%s [%zu] ", i ? ";" : ":", i);
        add_failed_test(out, &any_of->of_entries[i]);
    }
    if (count > MOST_ENTRIES_DESCRIBED)
        buffer_printf(out, "; and %zu more", count - MOST_ENTRIES_DESCRIBED);
}

static void add_exclusion(struct buffer *out, const struct failed_test *exclude)
{
    struct test_names tests = match_test_names(&exclude->entries->items[exclude->entry]);

    buffer_printf(out, "exclude[%zu]: %s", exclude->entry,
                  tests.count ? "takes the pod out by " : "has no test, so it takes every pod out");
    for (size_t i = 0; i < tests.count; i++)
        buffer_printf(out, "%s%s", !i ? "" : i + 1 < tests.count ? ", " : " and ", tests.items[i]);
}

static void add_plain_test(struct buffer *out, const struct failed_test *failed)
{
    if (failed->condition.data) {
        buffer_printf(out, "%s is false: %s", failed->name, failed->condition.data);
        return;
    }
    buffer_printf(out, "%s: ", failed->name);
    if (failed->listed) {
        buffer_add(out, "lists");
        add_quoted(out, failed->listed);
        buffer_add(out, "; ");
    }
    if (failed->requirement)
        add_requirement(out, failed->requirement, failed->found);
    else if (failed->workload)
        buffer_printf(out, "takes numbers below %d, but %.*s %.*s has %d", failed->percent,
                      NAME_ARGS(failed->workload->kind), NAME_ARGS(failed->workload->name),
                      failed->number);
    else
        buffer_printf(out, "%s%s%.*s", failed->subject, failed->found.data ? " " : "",
                      NAME_ARGS(failed->found));
}

static void add_failed_test(struct buffer *out, const struct failed_test *failed)
{
    if (!failed->entries)
        add_plain_test(out, failed);
    else if (strcmp(failed->name, "anyOf") == 0)
        add_alternatives(out, failed);
    else
        add_exclusion(out, failed);
}

const char *describe_failed_test(struct arena *arena, const struct failed_test *failed)
{
    AUTO(buffer) out = {0};

    add_failed_test(&out, failed);
    return arena_copy(arena, buffer_text(&out)).data;
}

const char *describe_doubt(struct arena *arena, const struct doubt *doubt)
{
    const char *entry =
        doubt->list ? arena_printf(arena, "%s[%zu].", doubt->list, doubt->entry).data : "";

    return arena_printf(arena, "%s%s: %s", entry, doubt->test, doubt->problem.data).data;
}
