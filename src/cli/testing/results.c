#include "cli/testing/results.h"

#include "base/escape.h"
#include "cli/terminal/terminal.h"

static const struct {
    const char *label, *element;
    enum style style;
} forms[CASE_VERDICT_COUNT] = {
    [CASE_PASSED] = {"ok    ", NULL, STYLE_GREEN},
    [CASE_FAILED] = {"FAIL  ", "failure", STYLE_RED},
    [CASE_BROKEN] = {"ERROR ", "error", STYLE_RED},
};

void results_add(struct results *results, struct case_result result, enum exit_status status)
{
    struct arena *arena = &results->arena;
    struct texts lines = {0};

    VECTOR_EACH(line, &result.lines)
        VECTOR_PUSH(arena, &lines, arena_copy(arena, *line));
    result.lines = lines;
    result.file = arena_copy(arena, result.file);
    result.test = arena_copy(arena, result.test);
    result.name = arena_copy(arena, result.name);
    VECTOR_PUSH(arena, results, result);
    results->counts[result.verdict]++;
    if (status > results->status)
        results->status = status;
}

void results_print(const struct results *results, FILE *stream)
{
    size_t broken = results->counts[CASE_BROKEN];
    AUTO(buffer) errors = {0};

    VECTOR_EACH(result, results) {
        print_styled(stream, forms[result->verdict].style, text_of(forms[result->verdict].label));
        print_line(stream, STYLE_PLAIN, "%s%s%.*s", result->test.data,
                   result->name.data ? ": " : "", TEXT_ARGS(result->name));
        if (result->verdict == CASE_FAILED)
            VECTOR_EACH(line, &result->lines)
                print_line(stream, STYLE_PLAIN, "      %s", line->data);
    }
    if (broken)
        buffer_printf(&errors, ", %zu %s", broken, plural(broken, "error", "errors"));
    print_line(stream, STYLE_BOLD, "%zu passed, %zu failed%s", results->counts[CASE_PASSED],
               results->counts[CASE_FAILED], buffer_string(&errors));
}

static void add_attribute(struct buffer *out, const char *name, struct text value)
{
    buffer_printf(out, " %s=\"", name);
    escape_xml(out, value);
    buffer_add_byte(out, '"');
}

static void open_counted(struct buffer *out, const char *element, struct text name,
                         const struct case_result *first, const struct case_result *end)
{
    size_t counts[CASE_VERDICT_COUNT] = {0};

    for (const struct case_result *result = first; result < end; result++)
        counts[result->verdict]++;
    buffer_add(out, element);
    add_attribute(out, "name", name);
    buffer_printf(out, " tests=\"%td\" failures=\"%zu\" errors=\"%zu\">\n", end - first,
                  counts[CASE_FAILED], counts[CASE_BROKEN]);
}

static void write_case(struct buffer *out, const struct case_result *result)
{
    const char *element = forms[result->verdict].element;

    buffer_add(out, "    <testcase");
    add_attribute(out, "classname", result->test);
    add_attribute(out, "name", result->name.data ? result->name : result->file);
    add_attribute(out, "file", result->file);
    if (result->line)
        buffer_printf(out, " line=\"%u\"", result->line);
    if (!element) {
        buffer_add(out, "/>\n");
        return;
    }
    buffer_printf(out, ">\n      <%s", element);
    add_attribute(out, "message", result->lines.count ? result->lines.items[0] : NO_TEXT);
    buffer_add_byte(out, '>');
    VECTOR_EACH(line, &result->lines) {
        escape_xml(out, *line);
        buffer_add_byte(out, '\n');
    }
    buffer_printf(out, "</%s>\n    </testcase>\n", element);
}

void results_write_junit(struct buffer *out, const struct results *results)
{
    const struct case_result *result = results->items, *end = result + results->count;

    buffer_add(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    open_counted(out, "<testsuites", text_of(PACKAGE_NAME), result, end);
    while (result < end) {
        const struct case_result *next_suite = result;
        while (next_suite < end && next_suite->suite == result->suite)
            next_suite++;
        open_counted(out, "  <testsuite", result->test, result, next_suite);
        for (; result < next_suite; result++)
            write_case(out, result);
        buffer_add(out, "  </testsuite>\n");
    }
    buffer_add(out, "</testsuites>\n");
}

void results_cleanup(struct results *results)
{
    arena_cleanup(&results->arena);
}
