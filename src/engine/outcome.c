#include "engine/outcome.h"

#include "base/names.h"
#include "base/sort.h"
#include "pod/containers.h"
#include "json/draft.h"

#define ELLIPSIS "..."
#define HIDDEN_VALUE "(hidden)"

const struct reason_info reasons[REASON_COUNT] = {
    [REASON_NO_MATCH] = {"NoMatch", COVERAGE_UP_TO_DATE, false},
    [REASON_UP_TO_DATE] = {"UpToDate", COVERAGE_UP_TO_DATE, false},
    [REASON_COMPUTED] = {"Computed", COVERAGE_UP_TO_DATE, false},
    [REASON_CHANGED] = {"Changed", COVERAGE_UP_TO_DATE, false},
    [REASON_PENDING] = {"Pending", COVERAGE_PENDING, false},
    [REASON_REVERT] = {"Revert", COVERAGE_PENDING, false},
    [REASON_NEEDS_RECREATION] = {"NeedsRecreation", COVERAGE_NEEDS_RECREATION, false},
    [REASON_LEFTOVER] = {"Leftover", COVERAGE_UP_TO_DATE, false},
    [REASON_TEMPLATE_OUTDATED] = {"TemplateOutdated", COVERAGE_PENDING, false},
    [REASON_QOS_CHANGED] = {"QoSChanged", COVERAGE_UP_TO_DATE, true},
    [REASON_MAY_NEVER_END] = {"MayNeverEnd", COVERAGE_UP_TO_DATE, true},
    [REASON_MAY_HIDE_ENV_FROM] = {"MayHideEnvFrom", COVERAGE_UP_TO_DATE, true},
    [REASON_VALUE_KEPT] = {"ValueKept", COVERAGE_SKIPPED, false},
    [REASON_SCHEDULER_CHOSEN] = {"SchedulerChosen", COVERAGE_SKIPPED, false},
    [REASON_OUTRANKED] = {"Outranked", COVERAGE_SKIPPED, false},
    [REASON_NAME_TAKEN] = {"NameTaken", COVERAGE_SKIPPED, true},
    [REASON_PATH_TAKEN] = {"PathTaken", COVERAGE_SKIPPED, true},
    [REASON_READ_ONLY_PARENT] = {"ReadOnlyParent", COVERAGE_SKIPPED, true},
    [REASON_POD_SECURITY] = {"PodSecurity", COVERAGE_SKIPPED, true},
    [REASON_WINDOWS] = {"Windows", COVERAGE_SKIPPED, true},
    [REASON_REQUEST_ABOVE_LIMIT] = {"RequestAboveLimit", COVERAGE_SKIPPED, true},
    [REASON_LIMIT_RANGE] = {"LimitRange", COVERAGE_SKIPPED, true},
    [REASON_PRIVILEGE_CONFLICT] = {"PrivilegeConflict", COVERAGE_SKIPPED, true},
    [REASON_SETTING_CONFLICT] = {"SettingConflict", COVERAGE_SKIPPED, true},
    [REASON_INVALID_VALUE] = {"InvalidValue", COVERAGE_SKIPPED, true},
    [REASON_EXPRESSION_FAILED] = {"ExpressionFailed", COVERAGE_SKIPPED, true},
    [REASON_TOO_LARGE] = {"TooLarge", COVERAGE_SKIPPED, true},
    [REASON_SELECTOR_KEY] = {"SelectorKey", COVERAGE_SKIPPED, true},
    [REASON_UNKNOWN_CONTROLLER] = {"UnknownController", COVERAGE_SKIPPED, true},
    [REASON_DRIVER_UNKNOWN] = {"DriverUnknown", COVERAGE_SKIPPED, true},
    [REASON_LOOKUP_FAILED] = {"LookupFailed", COVERAGE_SKIPPED, true},
};

/* A deleted policy, which has no place in the order, goes last. */
static int compare_verdicts(const void *first, const void *second)
{
    const struct verdict *a = first, *b = second;

    if (a->policy == b->policy)
        return text_compare(a->name, b->name);
    if (a->policy && b->policy)
        return policy_runs_before(a->policy, b->policy) ? -1 : 1;
    return a->policy ? -1 : 1;
}

void outcome_sort(struct outcome *outcome)
{
    sort_stably(outcome->verdicts.items, outcome->verdicts.count, sizeof(struct verdict),
                compare_verdicts);
}

const struct verdict *outcome_find(const struct outcome *outcome, const struct ruleset *rules,
                                   struct text policy)
{
    struct verdict wanted = {.name = policy, .policy = ruleset_find(rules, policy)};

    return outcome->verdicts.count
               ? bsearch(&wanted, outcome->verdicts.items, outcome->verdicts.count, sizeof(wanted),
                         compare_verdicts)
               : NULL;
}

bool verdict_has_reason(const struct verdict *verdict, enum reason reason)
{
    VECTOR_EACH(note, &verdict->notes)
        if (note->reason == reason)
            return true;
    return false;
}

void note_describe(struct buffer *out, const struct note *note)
{
    buffer_add_text(out, note->rule);
    if (note->rule.length && note->detail.length)
        buffer_add(out, ": ");
    buffer_add_text(out, note->detail);
}

/* How much of two long values to pass over, so that the place where they part is shown. */
static size_t common_start(struct text a, struct text b, size_t longest)
{
    size_t common = 0;

    if (a.length <= longest && b.length <= longest)
        return 0;
    while (common < a.length && common < b.length && a.data[common] == b.data[common])
        common++;
    return common > longest / 2 ? text_truncate(a, common - longest / 3).length : 0;
}

static void add_value(struct buffer *out, struct text value, size_t start, size_t longest)
{
    struct text rest = text_from(value, start), shown = text_truncate(rest, longest);

    buffer_add(out, start ? ELLIPSIS : "");
    buffer_add_text(out, value.data ? shown : text_of("(none)"));
    buffer_add(out, shown.length < rest.length ? ELLIPSIS : "");
}

void difference_describe(struct buffer *out, const struct difference *difference, size_t longest)
{
    size_t start = common_start(difference->before, difference->after, longest);

    buffer_add_text(out, difference->path);
    buffer_add(out, ": ");
    add_value(out, difference->before, start, longest);
    buffer_add(out, " -> ");
    if (difference->after_is_unknown)
        buffer_add(out, "(the author's own)");
    else
        add_value(out, difference->after, start, longest);
}

static bool hide_secret_fields(struct draft *draft, struct slice *value)
{
    bool found = false;

    SLICE_EACH(item, value) {
        bool is_secret = name_index(secret_fields, item->key) >= 0;
        if (is_secret)
            draft_replace(draft, item, DRAFT_STRING(text_of(HIDDEN_VALUE)));
        found |= is_secret || hide_secret_fields(draft, item);
    }
    return found;
}

/* False if it has no such field. */
static bool hide_secret_fields_in(struct text *json, struct arena *arena)
{
    struct slice *value = json->data ? slice_parse(arena, *json, NULL) : NULL;
    AUTO(buffer) shown = {0};

    if (!hide_secret_fields(&(struct draft){.arena = arena}, value))
        return false;
    slice_write(&shown, value);
    *json = arena_copy(arena, buffer_text(&shown));
    return true;
}

struct difference difference_without_secrets(const struct difference *difference,
                                             struct arena *arena)
{
    struct difference shown = *difference;

    if (!shown.may_be_secret)
        return shown;
    bool holds_them = hide_secret_fields_in(&shown.before, arena);
    holds_them |= hide_secret_fields_in(&shown.after, arena);
    /* If neither value has such a field, their place is itself inside one. */
    if (!holds_them) {
        shown.before = shown.before.data ? text_of(HIDDEN_VALUE) : NO_TEXT;
        shown.after = shown.after.data ? text_of(HIDDEN_VALUE) : NO_TEXT;
    }
    return shown;
}
