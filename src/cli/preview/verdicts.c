#include "cli/preview/verdicts.h"

#include "cli/terminal/json_output.h"
#include "cli/terminal/table.h"
#include "controller/reconciler/decisions.h"
#include "controller/reconciler/status/conditions.h"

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

bool verdict_applies(const struct verdict *verdict)
{
    VECTOR_EACH(note, &verdict->notes)
        if (note->reason != REASON_NO_MATCH)
            return true;
    return false;
}

static struct result result_of(const struct verdict *verdict)
{
    bool has_leftover = verdict_has_reason(verdict, REASON_LEFTOVER);

    if (!verdict->policy)
        return (struct result){has_leftover ? "deleted, and has left a change behind" : "deleted",
                               has_leftover ? STYLE_RED : STYLE_PLAIN};
    if (has_leftover && !verdict->matched)
        return (struct result){"no match, but has left a change behind", STYLE_RED};
    if (!verdict->matched)
        return (struct result){verdict->undecided ? "undecided" : "no match", STYLE_PLAIN};
    if (verdict_has_reason(verdict, REASON_CHANGED))
        return (struct result){"changes it", STYLE_GREEN};
    if (has_leftover && verdict->coverage == COVERAGE_UP_TO_DATE)
        return (struct result){"has left a change behind", STYLE_RED};
    return verdict_applies(verdict) ? coverages[verdict->coverage]
                                    : (struct result){"matches, but no rule applies", STYLE_PLAIN};
}

static void print_heading(struct text policy, bool audit, struct result result)
{
    putchar('\n');
    print_styled(stdout, STYLE_BOLD, policy);
    fputs(audit ? " (Audit: nothing is written): " : ": ", stdout);
    print_line(stdout, result.style, "%s", result.words);
}

static enum style style_of(enum reason reason)
{
    if (reason == REASON_NO_MATCH)
        return STYLE_PLAIN;
    return reason == REASON_LEFTOVER ? STYLE_RED : coverages[reasons[reason].coverage].style;
}

static void add_note(struct table *table, struct note note)
{
    table_add(table, STYLE_PLAIN, note.rule.data ? note.rule : text_of("-"));
    table_add(table, style_of(note.reason), text_of(reasons[note.reason].name));
    table_add(table, STYLE_PLAIN, note.detail);
    VECTOR_EACH(difference, &note.differences) {
        AUTO(buffer) line = {0};
        difference_describe(&line, difference, SIZE_MAX);
        table_add_line(table, buffer_text(&line));
    }
}

void verdict_print(const struct verdict *verdict)
{
    AUTO(table) table = {.columns = 3, .indent = "  "};

    print_heading(verdict->name, verdict->policy && verdict->policy->audit, result_of(verdict));
    VECTOR_EACH(note, &verdict->notes) {
        if (note->reason == REASON_NO_MATCH && !note->rule.data)
            print_line(stdout, STYLE_PLAIN, "%s%s", table.indent, note->detail.data);
        else
            add_note(&table, note_as_reported(verdict, note, &table.arena));
    }
    table_print(&table);
}

void live_policy_print(const struct live_policy *policy)
{
    print_heading(policy->latest->name, false, (struct result){policy->remark.data, STYLE_RED});
    VECTOR_EACH(problem, &policy->latest->problems)
        print_line(stdout, STYLE_PLAIN, "  %s%s%s", problem->field.data,
                   problem->field.length ? ": " : "", problem->cause.data);
}

void reported_print(struct text policy, const struct texts *lines)
{
    if (lines->count) {
        putchar('\n');
        print_line(stdout, STYLE_RED, "%.*s: the operator reports", TEXT_ARGS(policy));
    }
    VECTOR_EACH(line, lines)
        print_line(stdout, STYLE_PLAIN, "  %.*s", TEXT_ARGS(*line));
}

static void build_value(struct json_object *item, const char *key, struct text json)
{
    if (json.data)
        build_set(item, key, build_parsed(json));
}

static struct json_object *build_difference(const struct difference *difference)
{
    struct json_object *item = build_object();

    build_set_text(item, "path", difference->path);
    build_value(item, "before", difference->before);
    build_value(item, "after", difference->after);
    if (difference->after_is_unknown)
        build_set(item, "afterIsUnknown", build_boolean(true));
    return item;
}

struct json_object *note_build(const struct note *note)
{
    struct json_object *item = build_object();

    build_set_if_present(item, "rule", note->rule);
    build_set_string(item, "reason", reasons[note->reason].name);
    build_set_if_present(item, "detail", note->detail);
    build_set_if_present(item, "winner", note->winner);
    if (!note->differences.count)
        return item;
    struct json_object *differences = build_set(item, "differences", build_array());
    VECTOR_EACH(difference, &note->differences)
        build_push(differences, build_difference(difference));
    return item;
}

static const char *result_field(const struct verdict *verdict)
{
    if (!verdict->policy)
        return "deleted";
    if (!verdict->matched)
        return verdict->undecided ? "undecided" : "noMatch";
    return verdict_has_reason(verdict, REASON_CHANGED) ? "changed"
                                                       : coverage_fields[verdict->coverage];
}

struct json_object *verdict_build(const struct verdict *verdict)
{
    struct json_object *entry = build_object();
    AUTO(arena) arena = {0};

    build_set_text(entry, "name", verdict->name);
    build_set_string(entry, "result", result_field(verdict));
    if (verdict_has_reason(verdict, REASON_LEFTOVER))
        build_set(entry, "leftover", build_boolean(true));
    if (verdict->policy)
        build_set_string(entry, "mode", verdict->policy->audit ? "Audit" : "Enforce");
    struct json_object *notes = build_set(entry, "notes", build_array());
    VECTOR_EACH(note, &verdict->notes) {
        const struct note reported = note_as_reported(verdict, note, &arena);
        build_push(notes, note_build(&reported));
    }
    return entry;
}

void live_policy_build(struct json_object *entry, const struct live_policy *policy)
{
    build_set(entry, "generation", build_integer(policy->latest->generation));
    if (policy->enforced_generation)
        build_set(entry, "enforcedGeneration", build_integer(policy->enforced_generation));
    build_set_if_present(entry, "remark", policy->remark);
    if (!policy->latest->problems.count)
        return;
    struct json_object *problems = build_set(entry, "problems", build_array());
    VECTOR_EACH(problem, &policy->latest->problems) {
        struct json_object *item = build_push(problems, build_object());
        build_set_if_present(item, "field", problem->field);
        build_set_text(item, "cause", problem->cause);
    }
}
