#include "controller/reconciler/reports.h"

#include "base/intern.h"
#include "cache/policies/policy_request.h"

const struct installed_policy *report_policy(const struct report *report)
{
    return policies_find(cache_policies(report->reconciler->cache), text_of(report->name));
}

static void move_to(struct report *report, struct report_list *list)
{
    if (report->list == list)
        return;
    if (report->list)
        TAILQ_REMOVE(report->list, report, link);
    report->list = list;
    if (!list)
        return;
    TAILQ_INSERT_TAIL(list, report, link);
    timer_ensure(report->reconciler->queue.turn, 0);
}

void report_review(struct report *report)
{
    move_to(report, &report->reconciler->changed_reports);
}

struct report *reports_next(struct report_list *list)
{
    struct report *first = TAILQ_FIRST(list);

    if (first)
        move_to(first, NULL);
    return first;
}

bool report_is_caught_up(const struct report *report)
{
    const struct reconciler *reconciler = report->reconciler;

    return reconciler->caught_up && !map_find(&reconciler->behind, scope_of(text_of(report->name)));
}

static void on_finding(void *report, UNUSED const struct group *group)
{
    report_review(report);
}

static void on_stale_pod(void *context, const struct group *group)
{
    const struct report *report = context;

    if (group->count <= 1)
        group_visit(&report->reconciler->dependents, map_key(group->entry), requeue);
}

static void on_rollout(void *context, UNUSED const struct group *group)
{
    struct reconciler *reconciler = ((const struct report *)context)->reconciler;

    reconciler->rollouts_changed = true;
    timer_ensure(reconciler->queue.turn, 0);
}

static bool already_reported(const struct installed_policy *installed)
{
    AUTO(arena) arena = {0};
    const struct slice *status = slice_parse(&arena, text_of(installed->status), NULL);

    return slice_get(status, "pods") && slice_integer(slice_get(status, "observedGeneration"), 0) ==
                                            installed->latest->generation;
}

struct report *report_of(struct reconciler *reconciler, struct text name)
{
    struct map_entry *entry = map_insert(&reconciler->reports, name);

    if (entry->value)
        return entry->value;
    struct report *report = entry->value = NEW(report);
    report->reconciler = reconciler;
    report->name = entry->key;
    report->conflicts = (struct group_set){.changed = on_finding, .context = report};
    report->stale = (struct group_set){.changed = on_stale_pod, .context = report};
    report->rollouts = (struct group_set){.changed = on_rollout, .context = report};
    report->inherited = report_policy(report) && already_reported(report_policy(report));
    return report;
}

struct group_set *report_findings(struct report *report, unsigned finding)
{
    struct group_set **set = &report->findings.sets[finding];

    if (!*set) {
        *set = NEW(group_set);
        **set = (struct group_set){.changed = on_finding, .context = report};
    }
    return *set;
}

static void report_free(struct report *report)
{
    findings_cleanup(&report->findings);
    free(report);
}

static void add_counts(struct text counts, int amount)
{
    for (size_t offset = 0; offset < counts.length; offset += sizeof(struct count)) {
        struct count count;
        memcpy(&count, counts.data + offset, sizeof(count));
        count.report->pods[count.coverage] += amount;
        count.report->changed_pods += count.changed ? amount : 0;
        count.report->pods_that_kept_own += count.kept_own ? amount : 0;
        report_review(count.report);
    }
}

void reports_count(struct reconciler *reconciler, struct tracked *pod, struct counts counts)
{
    struct text before = pod->counted ? map_key(pod->counted) : NO_TEXT;
    struct text now = {(const char *)counts.items, counts.count * sizeof(struct count)};

    if (text_equal(before, now))
        return;
    add_counts(before, -1);
    add_counts(now, 1);
    intern_release(&reconciler->counted, pod->counted);
    pod->counted = counts.count ? intern(&reconciler->counted, now) : NULL;
}

size_t report_matched_pods(const struct report *report)
{
    size_t matched = 0;

    for (enum coverage coverage = 0; coverage < COVERAGE_COUNT; coverage++)
        matched += report->pods[coverage];
    return matched;
}

size_t report_leftover_pods(const struct report *report)
{
    return group_size(&report->reconciler->leftovers, text_of(report->name));
}

void reports_review(struct reconciler *reconciler)
{
    MAP_EACH(entry, policies_installed(cache_policies(reconciler->cache))) {
        struct report *report = report_of(reconciler, map_key(entry));

        if (!scope_of(map_key(entry)).data)
            report_review(report);
        else if (!report->list)
            move_to(report, &reconciler->backlog);
    }
}

static bool report_is_empty(const struct report *report)
{
    size_t total = report_matched_pods(report) + report->conflicts.groups.count +
                   report->stale.groups.count + report->rollouts.groups.count;

    for (unsigned finding = 0; finding < FINDING_COUNT; finding++)
        total += findings_count(&report->findings, finding);
    return total == 0;
}

void report_depart(struct report *report)
{
    map_insert(&report->reconciler->departed, text_of(report->name))->value = report;
}

static void drop_departed(struct reconciler *reconciler)
{
    MAP_EACH(entry, &reconciler->departed) {
        struct report *report = entry->value;
        bool is_back = report_policy(report);

        if (!is_back && !report_is_empty(report))
            continue;
        if (!is_back) {
            move_to(report, NULL);
            map_remove(&reconciler->reports, map_find(&reconciler->reports, map_key(entry)));
            report_free(report);
        }
        map_remove(&reconciler->departed, entry);
    }
}

void reports_catch_up(struct reconciler *reconciler, struct text namespace)
{
    drop_departed(reconciler);
    if (!namespace.data) {
        MAP_EACH(entry, &reconciler->reports)
            ((struct report *)entry->value)->inherited = false;
        reports_review(reconciler);
        return;
    }
    VECTOR_EACH(policy, &ruleset_tenant(cache_rules(reconciler->cache), namespace)->policies) {
        struct report *report = report_of(reconciler, (*policy)->name);

        report->inherited = false;
        report_review(report);
    }
}

struct event_recorder *report_recorder(const struct report *report)
{
    const struct reconciler *reconciler = report->reconciler;

    return scope_of(text_of(report->name)).data ? reconciler->tenants_events : reconciler->events;
}

void reports_cleanup(struct reconciler *reconciler)
{
    MAP_EACH(entry, &reconciler->reports)
        report_free(entry->value);
    map_cleanup(&reconciler->reports);
    map_cleanup(&reconciler->departed);
    map_cleanup(&reconciler->counted);
    map_cleanup(&reconciler->subjects);
    map_cleanup(&reconciler->sketches);
}

void report_event(const struct report *report, enum event_type type, const char *reason,
                  struct text message)
{
    const struct installed_policy *installed = report_policy(report);
    AUTO(arena) arena = {0};

    if (!installed)
        return;
    struct event_subject subject = {
        resource_of_policy(installed->latest->name), installed->latest->namespace,
        name_within_scope(installed->latest->name), installed->latest->uid};
    event_record(report_recorder(report), &subject, type, reason,
                 finding_printable(&arena, message));
}
