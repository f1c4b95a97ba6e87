#include "controller/reconciler/status/conditions.h"

#include "base/clock.h"
#include "policy/edition.h"

#define INCOMPLETE_CONDITION "InstallationIncomplete"

enum {
    MOST_MESSAGE_PARTS = 8
};

const char *const coverage_fields[COVERAGE_COUNT] = {
    [COVERAGE_NEEDS_RECREATION] = "needsRecreation",
    [COVERAGE_PENDING] = "pending",
    [COVERAGE_SKIPPED] = "skipped",
    [COVERAGE_UP_TO_DATE] = "upToDate",
};

struct text join_parts(const struct texts *parts, size_t total, struct arena *arena)
{
    AUTO(buffer) message = {0};
    size_t shown = 0;

    for (; shown < parts->count && shown < MOST_MESSAGE_PARTS; shown++) {
        buffer_add(&message, shown ? "; " : "");
        buffer_add_text(&message, finding_printable(arena, parts->items[shown]));
    }
    if (total > shown)
        buffer_printf(&message, "; and %zu more", total - shown);
    return arena_copy(arena, buffer_text(&message));
}

bool condition_holds(struct condition condition)
{
    return strcmp(condition.status, "True") == 0;
}

static const struct slice *stored_condition(const struct status_facts *facts, const char *type)
{
    return slice_find_by(slice_get(facts->stored, "conditions"), "type", text_of(type));
}

bool status_has_news_of_ready(const struct status_facts *facts)
{
    const struct slice *stored = stored_condition(facts, "Ready");

    return slice_integer(slice_get(stored, "observedGeneration"), 0) != facts->generation ||
           !text_is(slice_get_string(stored, "reason"), facts->ready.reason) ||
           !text_equal(slice_get_string(stored, "message"), facts->ready.message);
}

static struct condition condition_unknown(const char *type)
{
    return (struct condition){type, "Unknown", "NotReady", text_of("pods haven't been counted")};
}

/* Whether the policy has changed no matched pod, and has no change outstanding either. */
static bool changes_no_pod(const struct report *report)
{
    return !report->changed_pods && !report->pods[COVERAGE_PENDING] &&
           !report->pods[COVERAGE_NEEDS_RECREATION];
}

#define CHANGES_NONE "the policy changes none of the pods that it matches"

static const char *synced_message(const struct report *report)
{
    if (!report_matched_pods(report))
        return "the policy matches no pod";
    if (!changes_no_pod(report))
        return "no matched pod is pending or needs recreation";
    if (report->pods[COVERAGE_SKIPPED])
        return CHANGES_NONE "; the findings say why";
    return report->pods_that_kept_own ? CHANGES_NONE "; some keep their own values, as Keep says"
                                      : CHANGES_NONE "; its rules have nothing to give them";
}

static struct text unsynced_message(const struct status_facts *facts, struct arena *arena)
{
    const struct report *report = facts->report;
    const struct shortlist *failures =
        findings_count(&report->findings, FINDING_WRITE_FAILED)
            ? finding_groups_spread(report->findings.sets[FINDING_WRITE_FAILED])
            : &(struct shortlist){0};
    size_t leftover = report_leftover_pods(report);
    struct texts parts = {0};

    VECTOR_PUSH(
        arena, &parts,
        arena_printf(arena, "pods pending: %zu, needing recreation: %zu%s",
                     report->pods[COVERAGE_PENDING], report->pods[COVERAGE_NEEDS_RECREATION],
                     leftover ? arena_printf(arena, ", with a leftover: %zu", leftover).data : ""));
    if (facts->audit)
        VECTOR_PUSH(arena, &parts, text_of("Audit mode changes nothing"));
    if (failures->count)
        VECTOR_PUSH(arena, &parts, finding_group_message(failures->items[0]));
    return join_parts(&parts, parts.count, arena);
}

/* NULL if the pods are in line. */
static const char *unsynced_reason(const struct report *report)
{
    if (report->pods[COVERAGE_NEEDS_RECREATION])
        return "NeedsRecreation";
    if (report->pods[COVERAGE_PENDING])
        return "Pending";
    return report_leftover_pods(report) ? "Leftover" : NULL;
}

static struct condition condition_synced(const struct status_facts *facts, struct arena *arena)
{
    const char *reason = unsynced_reason(facts->report);

    if (reason)
        return (struct condition){"Synced", "False", reason, unsynced_message(facts, arena)};
    return (struct condition){"Synced", "True", "UpToDate", text_of(synced_message(facts->report))};
}

static struct condition condition_conflict(const struct report *report, struct arena *arena)
{
    struct shortlist first = group_set_first(&report->conflicts);
    struct texts parts = {0};

    if (!first.count)
        return (struct condition){"Conflict", "False", "NoConflict",
                                  text_of("no other policy wins anything that this one wants")};
    for (size_t i = 0; i < first.count; i++)
        VECTOR_PUSH(arena, &parts, map_key(((const struct group *)first.items[i])->entry));
    return (struct condition){"Conflict", "True", "Outranked",
                              join_parts(&parts, report->conflicts.groups.count, arena)};
}

static struct json_object *add_condition(struct json_object *conditions,
                                         const struct status_facts *facts,
                                         struct condition condition)
{
    const struct slice *stored = stored_condition(facts, condition.type);
    struct text since = slice_get_string(stored, "lastTransitionTime");
    struct timestamp now = timestamp_seconds(facts->now);
    struct json_object *object = build_push(conditions, build_object());

    if (!since.length || !text_is(slice_get_string(stored, "status"), condition.status))
        since = text_of(now.string);
    build_set_string(object, "type", condition.type);
    build_set_string(object, "status", condition.status);
    build_set_string(object, "reason", condition.reason);
    build_set_text(object, "message", condition.message);
    build_set(object, "observedGeneration", build_integer(facts->generation));
    build_set_text(object, "lastTransitionTime", since);
    return object;
}

/* Only a generation's first status brings the number, so a CRD that prunes it causes no rewrite. */
static void add_edition(struct json_object *ready, const struct status_facts *facts)
{
    int edition = edition_in_status(facts->stored, facts->generation, THIS_EDITION);

    if (edition > FIRST_EDITION)
        build_set(ready, EDITION_MEMBER, build_integer(edition));
}

/* While Ready says Invalid, it tells the same itself. */
static void add_awaiting_edit(struct json_object *conditions, const struct status_facts *facts)
{
    if (!edition_found_invalid(facts->stored, facts->generation) ||
        text_is(text_of(facts->ready.reason), "Invalid"))
        return;
    add_condition(conditions, facts,
                  (struct condition){AWAITING_EDIT_CONDITION, "True", "InvalidBeforeUpgrade",
                                     text_of("an earlier release found the policy invalid, so it "
                                             "starts no rollout until its next edit")});
}

static void add_incomplete(struct json_object *conditions, const struct status_facts *facts,
                           struct arena *arena)
{
    const struct slice *stored = stored_condition(facts, INCOMPLETE_CONDITION);
    struct condition incomplete = {
        INCOMPLETE_CONDITION, "True",
        facts->lacks[LACK_CURRENT_CRD] ? "OutdatedCRD" : "MissingPermission", NO_TEXT};
    struct texts parts = {0};

    for (enum lack lack = 0; lack < LACK_COUNT; lack++)
        if (facts->lacks[lack])
            VECTOR_PUSH(arena, &parts, text_of(facts->lacks[lack]));
    if (stored && !facts->lacks_are_known) {
        incomplete.reason = arena_copy(arena, slice_get_string(stored, "reason")).data;
        incomplete.message = slice_get_string(stored, "message");
    } else if (parts.count) {
        incomplete.message = join_parts(&parts, parts.count, arena);
    } else {
        return;
    }
    add_condition(conditions, facts, incomplete);
}

/* One word for `kubectl get`: the worst trouble, or else whether the policy does anything. */
static const char *summary_of(const struct status_facts *facts)
{
    const struct report *report = facts->report;

    if (!condition_holds(facts->ready) || !report)
        return facts->ready.reason;
    const char *obstacle = findings_obstacle(&report->findings);
    if (obstacle)
        return obstacle;
    if (!report_matched_pods(report))
        return "MatchesNoPod";
    return changes_no_pod(report) ? "ChangesNoPod" : facts->ready.reason;
}

static void set_count(struct json_object *counts, const char *field, size_t count)
{
    build_set(counts, field, build_integer((int64_t)count));
}

static struct json_object *build_counts(const struct report *report)
{
    struct json_object *counts = build_object();

    for (enum coverage coverage = 0; coverage < COVERAGE_COUNT; coverage++)
        set_count(counts, coverage_fields[coverage], report->pods[coverage]);
    set_count(counts, "matched", report_matched_pods(report));
    set_count(counts, "changed", report->changed_pods);
    set_count(counts, "keptOwn", report->pods_that_kept_own);
    set_count(counts, "leftover", report_leftover_pods(report));
    return counts;
}

static struct json_object *build_findings(const struct report *report, struct arena *arena)
{
    struct texts lines = findings_choose(&report->findings, report->name, arena);
    struct json_object *findings = lines.count ? build_array() : NULL;

    VECTOR_EACH(line, &lines)
        build_push(findings, build_text(*line));
    return findings;
}

struct json_object *status_build(const struct status_facts *facts)
{
    const struct report *report = facts->report;
    AUTO(arena) arena = {0};
    struct json_object *status = build_object();
    struct json_object *conditions = build_set(status, "conditions", build_array());

    build_set(status, "observedGeneration", build_integer(facts->generation));
    build_set(status, "enforcedGeneration",
              facts->enforced_generation ? build_integer(facts->enforced_generation) : NULL);
    build_set_string(status, "summary", summary_of(facts));
    add_edition(add_condition(conditions, facts, facts->ready), facts);
    add_condition(conditions, facts,
                  report ? condition_synced(facts, &arena) : condition_unknown("Synced"));
    add_condition(conditions, facts,
                  report ? condition_conflict(report, &arena) : condition_unknown("Conflict"));
    add_awaiting_edit(conditions, facts);
    add_incomplete(conditions, facts, &arena);
    build_set(status, "pods", report ? build_counts(report) : NULL);
    build_set(status, "findings", report ? build_findings(report, &arena) : NULL);
    return status;
}
