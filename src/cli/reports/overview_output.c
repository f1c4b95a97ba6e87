#include "cli/reports/overview_output.h"

#include "cli/preview/verdicts.h"
#include "cli/reports/survey_output.h"
#include "cli/terminal/json_output.h"

#define NOTHING_AMISS "stale, pending, skipped or left over"

static const struct {
    const char *name, *total;
    enum style style;
} states[STATE_COUNT] = {
    [STATE_NEEDS_RECREATION] = {"needsRecreation", "in need of recreation", STYLE_RED},
    [STATE_PENDING] = {"pending", "pending", STYLE_CYAN},
    [STATE_SKIPPED] = {"skipped", "skipped by a rule", STYLE_YELLOW},
    [STATE_LEFTOVER] = {"leftover", "with something left over", STYLE_RED},
    [STATE_TEMPLATE_OUTDATED] = {"templateOutdated", NULL, STYLE_CYAN},
    [STATE_ROLLOUT] = {"rollout", NULL, STYLE_PLAIN},
    [STATE_TROUBLE] = {"trouble", NULL, STYLE_RED},
};

struct readiness {
    struct text status, reason, message;
};

static struct readiness readiness_of(const struct live_policy *policy)
{
    const struct slice *ready = live_policy_ready(policy);

    if (!ready)
        return (struct readiness){
            text_of("Unknown"), text_of("NoStatus"),
            text_of("the operator hasn't reported on this generation; is it running?")};
    return (struct readiness){slice_get_string(ready, "status"), slice_get_string(ready, "reason"),
                              slice_get_string(ready, "message")};
}

static void add_generation(struct table *table, const struct live_policy *policy)
{
    long long enforced = policy->enforced_generation, latest = policy->latest->generation;

    if (!enforced)
        table_add(table, STYLE_RED, text_of("none"));
    else if (enforced == latest)
        table_add(table, STYLE_PLAIN, arena_printf(&table->arena, "%lld", enforced));
    else
        table_add(table, STYLE_RED, arena_printf(&table->arena, "%lld of %lld", enforced, latest));
}

static void add_policy(struct table *table, const struct policy_overview *policy)
{
    table_add(table, STYLE_PLAIN, policy->tally.policy);
    if (policy->installed) {
        struct readiness ready = readiness_of(policy->installed);
        table_add(table, text_is(ready.status, "True") ? STYLE_GREEN : STYLE_RED,
                  arena_printf(&table->arena, "%.*s (%.*s)", TEXT_ARGS(ready.status),
                               TEXT_ARGS(ready.reason)));
        add_generation(table, policy->installed);
    } else {
        table_add(table, STYLE_RED, text_of("deleted"));
        table_add(table, STYLE_PLAIN, text_of("none"));
    }
    if (policy->is_counted)
        tally_add_cells(table, &policy->tally);
    while (table->cells.count % table->columns)
        table_add(table, STYLE_PLAIN, text_of("-"));
}

static void print_policy_remarks(const struct policy_overview *policy)
{
    const struct live_policy *installed = policy->installed;
    const char *name = policy->tally.policy.data;

    if (!installed)
        return;
    struct readiness ready = readiness_of(installed);
    if (installed->remark.data)
        live_policy_print(installed);
    if (!text_is(ready.status, "True") && !text_is(ready.reason, "Invalid") && !installed->place) {
        putchar('\n');
        print_line(stdout, STYLE_RED, "%s: %.*s", name, TEXT_ARGS(ready.message));
    }
    reported_print(policy->tally.policy, &policy->reported);
}

static void print_policies(const struct overview *overview)
{
    AUTO(table) table = {0};

    table_add_headings(&table, "POLICY,READY,GENERATION," TALLY_HEADINGS);
    VECTOR_EACH(policy, &overview->policies)
        add_policy(&table, policy);
    table_print(&table);
    VECTOR_EACH(policy, &overview->policies)
        print_policy_remarks(policy);
    putchar('\n');
}

static void add_row(struct row_table *rows, const struct row *row)
{
    row_table_open(rows, row, states[state_of(row->topic)].style, finding_name(row->topic));
    if (row->remark.data)
        row_table_add_cause(rows, row->remark);
    VECTOR_EACH(note, &row->notes) {
        AUTO(buffer) line = {0};
        note_describe_briefly(&line, note);
        row_table_add_cause(rows, buffer_text(&line));
        row_table_add_differences(rows, row, &note->differences);
    }
}

static void print_rows(const struct overview *overview)
{
    AUTO(row_table) rows = {0};

    table_add_headings(&rows.table, "NAMESPACE,WORKLOAD,POLICY,REASON,PODS,WHY");
    VECTOR_EACH(row, &overview->survey.rows)
        add_row(&rows, *row);
    table_print(&rows.table);
    putchar('\n');
}

static void print_totals(const struct overview *overview)
{
    size_t pods = overview->survey.pods;
    const char *noun = plural(pods, "pod", "pods");
    AUTO(buffer) counts = {0};

    for (enum state state = 0; state < STATE_COUNT; state++)
        if (overview->pods_by_state[state])
            buffer_printf(&counts, "%s%zu %s", counts.length ? ", " : "",
                          overview->pods_by_state[state], states[state].total);
    if (overview_is_well(overview))
        print_line(stdout, STYLE_GREEN, "All is well: of %zu %s, none is " NOTHING_AMISS ".", pods,
                   noun);
    else
        print_line(stdout, STYLE_BOLD, "Of %zu %s, %s%s.", pods, noun,
                   counts.length ? buffer_string(&counts) : "none was found " NOTHING_AMISS,
                   overview->lacks_policies ? ", as far as you can see" : "");
}

void overview_print(const struct overview *overview)
{
    if (overview->policies.count)
        print_policies(overview);
    else
        puts(no_policy_remark(overview->lacks_policies));
    if (overview->survey.rows.count)
        print_rows(overview);
    print_totals(overview);
}

static void build_installed(struct json_object *entry, const struct live_policy *policy)
{
    struct readiness readiness = readiness_of(policy);
    struct json_object *ready = build_set(entry, "ready", build_object());

    build_set_text(ready, "status", readiness.status);
    build_set_text(ready, "reason", readiness.reason);
    build_set_text(ready, "message", readiness.message);
    if (policy->in_force)
        build_set_string(entry, "mode", policy->in_force->audit ? "Audit" : "Enforce");
    live_policy_build(entry, policy);
}

static void build_policy(struct json_object *entry, const struct policy_overview *policy)
{
    build_set_text(entry, "name", policy->tally.policy);
    if (policy->installed)
        build_installed(entry, policy->installed);
    else
        build_set(entry, "deleted", build_boolean(true));
    if (policy->is_counted)
        build_set(entry, "pods", tally_build(&policy->tally));
    build_set_texts(entry, "reported", &policy->reported);
}

static void build_finding(struct json_object *entry, const struct row *row)
{
    build_set_string(entry, "state", states[state_of(row->topic)].name);
    build_set_string(entry, "reason", finding_name(row->topic));
    build_set_if_present(entry, "message", row->remark);
    row_build(entry, row);
    build_set_texts(entry, "podNames", &row->pods);
}

/* A workload's rows are next to each other. */
static void build_workloads(struct json_object *workloads, const struct rows *rows)
{
    struct json_object *findings = NULL;

    VECTOR_EACH(row, rows) {
        if (!findings || subject_compare(&row[-1]->subject, &(*row)->subject) != 0) {
            struct json_object *workload = build_push(workloads, build_object());
            subject_build(workload, &(*row)->subject);
            findings = build_set(workload, "findings", build_array());
        }
        build_finding(build_push(findings, build_object()), *row);
    }
}

void overview_print_json(const struct overview *overview)
{
    AUTO(json_object) *root = build_object();

    build_set(root, "allIsWell", build_boolean(overview_is_well(overview)));
    struct json_object *policies = build_set(root, "policies", build_array());
    VECTOR_EACH(policy, &overview->policies)
        build_policy(build_push(policies, build_object()), policy);
    build_workloads(build_set(root, "workloads", build_array()), &overview->survey.rows);
    survey_build(root, &overview->survey);
    print_built_json(root);
}
