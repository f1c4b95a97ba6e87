#include "cli/preview/verdicts.h"

#include "cli/terminal/json_output.h"
#include "cli/terminal/table.h"
#include "controller/reconciler/conditions.h"
#include "controller/reconciler/decisions.h"

struct result {
    const char *words;
    enum style style;
};

static const struct result coverages[COVERAGE_COUNT] = {
    [COVERAGE_NEEDS_RECREATION] = {"needs recreation", STYLE_RED},
    [COVERAGE_PENDING] = {"pending", STYLE_CYAN},
    [COVERAGE_SKIPPED] = {"skipped", STYLE_YELLOW},
    [COVERAGE_UP_TO_DATE] = {"up to date", STYLE_GREEN},
};

static struct result result_of(const struct verdict *verdict)
{
    bool applies = false;

    if (!verdict->matched)
        return (struct result){verdict->undecided ? "undecided" : "no match", STYLE_PLAIN};
    VECTOR_EACH(note, &verdict->notes) {
        if (note->reason == REASON_CHANGED)
            return (struct result){"changes it", STYLE_GREEN};
        applies |= note->reason != REASON_NO_MATCH;
    }
    return applies ? coverages[verdict->coverage]
                   : (struct result){"matches, but no rule applies", STYLE_PLAIN};
}

static void print_heading(struct text policy, bool audit, struct result result)
{
    putchar('\n');
    print_styled(stdout, STYLE_BOLD, policy);
    fputs(audit ? " (Audit: nothing is written): " : ": ", stdout);
    print_line(stdout, result.style, "%s", result.words);
}

void print_verdict(const struct verdict *verdict)
{
    AUTO(table) table = {.columns = 3, .indent = "  "};
    AUTO(arena) arena = {0};

    print_heading(verdict->name, verdict->policy && verdict->policy->audit, result_of(verdict));
    VECTOR_EACH(note, &verdict->notes) {
        const struct reason_info *reason = &reasons[note->reason];
        bool no_match = note->reason == REASON_NO_MATCH;
        if (no_match && !note->rule.data) {
            print_line(stdout, STYLE_PLAIN, "%s%s", table.indent, note->detail.data);
            continue;
        }
        table_add(&table, STYLE_PLAIN, note->rule.data ? note->rule : text_of("-"));
        table_add(&table, no_match ? STYLE_PLAIN : coverages[reason->coverage].style,
                  text_of(reason->name));
        table_add(&table, STYLE_PLAIN, note_as_reported(verdict, note, &arena).detail);
    }
    table_print(&table);
}

void print_invalid_policy(const struct policy *policy)
{
    print_heading(policy->name, false, (struct result){"invalid, so not applied", STYLE_RED});
    VECTOR_EACH(problem, &policy->problems)
        print_line(stdout, STYLE_PLAIN, "  %s%s%s", problem->field.data,
                   problem->field.length ? ": " : "", problem->cause.data);
}

struct json_object *build_note(const struct note *note)
{
    struct json_object *item = build_object();

    build_set_if_present(item, "rule", note->rule);
    build_set_string(item, "reason", reasons[note->reason].name);
    build_set_if_present(item, "detail", note->detail);
    build_set_if_present(item, "winner", note->winner);
    return item;
}

void build_verdict(struct json_object *entry, const struct verdict *verdict)
{
    const char *unmatched = verdict->undecided ? "undecided" : "noMatch";

    build_set_text(entry, "name", verdict->name);
    build_set_string(entry, "result",
                     verdict->matched ? coverage_fields[verdict->coverage] : unmatched);
    if (verdict->policy)
        build_set_string(entry, "mode", verdict->policy->audit ? "Audit" : "Enforce");
    struct json_object *notes = build_set(entry, "notes", build_array());
    VECTOR_EACH(note, &verdict->notes)
        build_push(notes, build_note(note));
}

void build_invalid_policy(struct json_object *entry, const struct policy *policy)
{
    build_set_text(entry, "name", policy->name);
    build_set_string(entry, "result", "invalid");
    struct json_object *problems = build_set(entry, "problems", build_array());
    VECTOR_EACH(problem, &policy->problems) {
        struct json_object *item = build_push(problems, build_object());
        build_set_if_present(item, "field", problem->field);
        build_set_text(item, "cause", problem->cause);
    }
}
