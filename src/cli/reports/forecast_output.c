#include "cli/reports/forecast_output.h"

#include "cli/reports/survey_output.h"
#include "cli/terminal/json_output.h"

static const struct {
    const char *name, *total;
    enum style style;
} actions[ACTION_COUNT] = {
    [ACTION_PATCH] = {"patch", "to patch", STYLE_GREEN},
    [ACTION_REVERT] = {"revert", "to revert", STYLE_CYAN},
    [ACTION_ROLL] = {"roll", "to roll", STYLE_RED},
    [ACTION_RECREATE] = {"recreate", "in need of recreation", STYLE_RED},
    [ACTION_REPORT] = {"report", "only reported", STYLE_PLAIN},
    [ACTION_SKIP] = {"skip", "skipped by a rule", STYLE_YELLOW},
};

static bool share_a_line(const struct note *a, const struct note *b)
{
    return a == b || (a->rule.data && text_equal(a->rule, b->rule) &&
                      (a->reason == REASON_LEFTOVER) == (b->reason == REASON_LEFTOVER));
}

/* Each path once, with the values that the first pod has there. */
static void add_differences(struct row_table *rows, const struct row *row, const struct note *first)
{
    AUTO(arena) arena = {0};
    AUTO(map) paths = {0};
    struct differences shown = {0};

    VECTOR_EACH(note, &row->notes)
        if (share_a_line(note, first))
            VECTOR_EACH(difference, &note->differences)
                if (!map_insert(&paths, difference->path)->count++)
                    VECTOR_PUSH(&arena, &shown, *difference);
    row_table_add_differences(rows, row, &shown);
}

/* One line for a rule, at its first note: its pods may each get another value. */
static void add_rule(struct row_table *rows, const struct row *row, const struct note *note)
{
    AUTO(buffer) line = {0};
    size_t others = 0;

    VECTOR_EACH(other, &row->notes) {
        if (other < note && share_a_line(other, note))
            return;
        others += other > note && share_a_line(other, note);
    }
    if (note->reason == REASON_LEFTOVER)
        buffer_printf(&line, "%s: ", reasons[note->reason].name);
    note_describe_briefly(&line, note);
    if (others)
        buffer_printf(&line, " (and %s%zu more)", row->has_more_notes ? "at least " : "", others);
    row_table_add_cause(rows, buffer_text(&line));
    add_differences(rows, row, note);
}

static void print_rows(const struct forecast *forecast)
{
    AUTO(row_table) rows = {0};

    table_add_headings(&rows.table, "NAMESPACE,WORKLOAD,POLICY,ACTION,PODS,WHY");
    VECTOR_EACH(each, &forecast->survey.rows) {
        const struct row *row = *each;
        row_table_open(&rows, row, actions[row->topic].style, actions[row->topic].name);
        if (row->remark.data)
            row_table_add_cause(
                &rows, arena_printf(&rows.table.arena, "not rolled: %s", row->remark.data));
        VECTOR_EACH(note, &row->notes)
            add_rule(&rows, row, note);
    }
    table_print(&rows.table);
    putchar('\n');
}

static void print_tallies(const struct forecast *forecast)
{
    AUTO(table) table = {0};

    table_add_headings(&table, "POLICY," TALLY_HEADINGS);
    VECTOR_EACH(policy, &forecast->listed) {
        const struct tally tally = survey_tally(&forecast->survey, (*policy)->name);
        table_add(&table, STYLE_PLAIN, tally.policy);
        tally_add_cells(&table, &tally);
    }
    table_print(&table);
    putchar('\n');
}

/* A workload's rows are next to each other. */
static size_t count_rolled(const struct forecast *forecast)
{
    const struct subject *last = NULL;
    size_t count = 0;

    VECTOR_EACH(each, &forecast->survey.rows) {
        const struct row *row = *each;
        if (row->topic != ACTION_ROLL || row->audit)
            continue;
        count += !last || subject_compare(last, &row->subject) != 0;
        last = &row->subject;
    }
    return count;
}

static void print_totals(const struct forecast *forecast)
{
    AUTO(buffer) counts = {0};
    size_t pods = forecast->survey.pods, rolled = count_rolled(forecast);

    for (enum action action = 0; action < ACTION_COUNT; action++)
        if (forecast->pods_by_action[action])
            buffer_printf(&counts, "%s%zu %s", counts.length ? ", " : "",
                          forecast->pods_by_action[action], actions[action].total);
    print_line(stdout, STYLE_BOLD, "Of %zu %s, %s. %zu %s %s.", pods, plural(pods, "pod", "pods"),
               counts.length ? buffer_string(&counts) : "none to change", rolled,
               plural(rolled, "workload", "workloads"), actions[ACTION_ROLL].total);
}

void forecast_print(const struct forecast *forecast)
{
    if (forecast->survey.rows.count)
        print_rows(forecast);
    if (forecast->listed.count)
        print_tallies(forecast);
    print_totals(forecast);
}

static void build_change(struct json_object *entry, const struct row *row)
{
    subject_build(entry, &row->subject);
    build_set_string(entry, "action", actions[row->topic].name);
    build_set_if_present(entry, "notRolled", row->remark);
    row_build(entry, row);
    if (row->has_more_notes)
        build_set(entry, "moreNotes", build_boolean(true));
}

void forecast_print_json(const struct forecast *forecast)
{
    AUTO(json_object) *root = build_object();
    struct json_object *changes = build_set(root, "changes", build_array());
    struct json_object *policies = build_set(root, "policies", build_array());

    VECTOR_EACH(row, &forecast->survey.rows)
        build_change(build_push(changes, build_object()), *row);
    VECTOR_EACH(policy, &forecast->listed) {
        const struct tally tally = survey_tally(&forecast->survey, (*policy)->name);
        struct json_object *entry = build_push(policies, build_object());
        build_set_text(entry, "name", tally.policy);
        build_set(entry, "pods", tally_build(&tally));
    }
    survey_build(root, &forecast->survey);
    print_built_json(root);
}
