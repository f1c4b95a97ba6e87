#include "cli/reports/survey_output.h"

#include "cli/preview/verdicts.h"
#include "cli/terminal/json_output.h"
#include "controller/reconciler/status/conditions.h"

enum {
    /* Enough for a usual sidecar. JSON and explain have the values whole. */
    LONGEST_VALUE = 400,
    MOST_REPEATED_DIFFERENCES = 3,
};

void tally_add_cells(struct table *table, const struct tally *tally)
{
    table_add_count(table, tally->matched);
    for (enum coverage coverage = 0; coverage < COVERAGE_COUNT; coverage++)
        table_add_count(table, tally->pods[coverage]);
    table_add_count(table, tally->changed);
    table_add_count(table, tally->kept_own);
    table_add_count(table, tally->leftover);
}

struct json_object *tally_build(const struct tally *tally)
{
    struct json_object *pods = build_object();

    build_set_count(pods, "matched", tally->matched);
    for (enum coverage coverage = 0; coverage < COVERAGE_COUNT; coverage++)
        build_set_count(pods, coverage_fields[coverage], tally->pods[coverage]);
    build_set_count(pods, "changed", tally->changed);
    build_set_count(pods, "keptOwn", tally->kept_own);
    build_set_count(pods, "leftover", tally->leftover);
    return pods;
}

void row_table_open(struct row_table *rows, const struct row *row, enum style style,
                    const char *topic)
{
    const struct subject *subject = &row->subject;
    struct table *table = &rows->table;

    table_add(table, STYLE_PLAIN, subject->namespace);
    table_add(table, STYLE_PLAIN,
              arena_printf(&table->arena, "%s/%s", subject->kind.data, subject->name.data));
    table_add(table, STYLE_PLAIN, row->policy);
    table_add(table, style,
              arena_printf(&table->arena, "%s%s", topic, row->audit ? " (Audit)" : ""));
    if (row->pods.count)
        table_add_count(table, row->pods.count);
    else
        table_add(table, STYLE_PLAIN, text_of(row->notes.count ? "template" : "-"));
}

void row_table_add_cause(struct row_table *rows, struct text cause)
{
    struct table *table = &rows->table;

    while ((table->cells.count + 1) % table->columns)
        table_add(table, STYLE_PLAIN, NO_TEXT);
    table_add(table, STYLE_PLAIN, cause);
}

/* The row that was first to have these lines, which may be this one. */
static const struct row *first_to_have(struct row_table *rows, const struct row *row,
                                       const struct texts *lines)
{
    AUTO(buffer) key = {0};

    buffer_add_text(&key, row->policy);
    VECTOR_EACH(line, lines)
        buffer_printf(&key, "\n%.*s", TEXT_ARGS(*line));
    struct map_entry *entry = map_insert(&rows->first_shown, buffer_text(&key));
    return entry->value = entry->value ?: (void *)row;
}

void row_table_add_differences(struct row_table *rows, const struct row *row,
                               const struct differences *differences)
{
    AUTO(arena) arena = {0};
    struct texts lines = {0};

    VECTOR_EACH(difference, differences) {
        AUTO(buffer) line = {0};
        difference_describe(&line, difference, LONGEST_VALUE);
        VECTOR_PUSH(&arena, &lines, arena_copy(&arena, buffer_text(&line)));
    }
    const struct row *first =
        lines.count > MOST_REPEATED_DIFFERENCES ? first_to_have(rows, row, &lines) : row;
    if (first != row)
        table_add_line(&rows->table,
                       arena_printf(&arena, "the same %zu changes as for %s/%s in %s", lines.count,
                                    first->subject.kind.data, first->subject.name.data,
                                    first->subject.namespace.data));
    else
        VECTOR_EACH(line, &lines)
            table_add_line(&rows->table, *line);
}

void row_table_cleanup(struct row_table *rows)
{
    table_cleanup(&rows->table);
    map_cleanup(&rows->first_shown);
}

void note_describe_briefly(struct buffer *out, const struct note *note)
{
    if (text_starts_with(note->rule, text_of("labels[")) ||
        text_starts_with(note->rule, text_of("annotations[")))
        buffer_add_text(out, note->detail);
    else
        note_describe(out, note);
}

void survey_build(struct json_object *root, const struct survey *survey)
{
    build_set_count(root, "podsExamined", survey->pods);
    if (survey->is_partial)
        build_set(root, "partial", build_boolean(true));
}

void subject_build(struct json_object *entry, const struct subject *subject)
{
    build_set_text(entry, "namespace", subject->namespace);
    build_set_text(entry, "kind", subject->kind);
    build_set_text(entry, "name", subject->name);
}

void row_build(struct json_object *entry, const struct row *row)
{
    build_set_text(entry, "policy", row->policy);
    build_set_string(entry, "mode", row->audit ? "Audit" : "Enforce");
    build_set_string(entry, "target", row->subject.itself ? "template" : "pods");
    build_set_count(entry, "pods", row->pods.count);
    struct json_object *notes = build_set(entry, "notes", build_array());
    VECTOR_EACH(note, &row->notes)
        build_push(notes, note_build(note));
}
