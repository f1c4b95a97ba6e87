#include "controller/reconciler/status/gauges.h"

#include "base/metrics.h"
#include "policy/scope.h"

/* A record can be forged, and name any number of policies that never were. */
enum {
    MOST_LEFTOVER_SERIES = 1000
};

static struct metric pods_gauge = {
    .name = "podmutator_pods",
    .help = "The pods that a policy matches, by coverage. Only the leader reports it.",
    .type = METRIC_GAUGE,
    .labels = {"policy", "coverage"},
};

static struct metric ready_gauge = {
    .name = "podmutator_policy_ready",
    .help = "1 if a policy's Ready condition is True, or else 0. Only the leader reports it.",
    .type = METRIC_GAUGE,
    .labels = {"policy", "reason"},
};

static struct metric older_gauge = {
    .name = "podmutator_policy_older_generation_in_force",
    .help = "1 while an earlier generation of a policy is in force, in place of its newest.",
    .type = METRIC_GAUGE,
    .labels = {"policy"},
};

static struct metric leftover_gauge = {
    .name = "podmutator_leftover_pods",
    .help = "Pods whose spec has a change of a policy, perhaps deleted, that no policy gives now.",
    .type = METRIC_GAUGE,
    .labels = {"policy"},
};

static struct metric tenants_gauge = {
    .name = "podmutator_tenant_policies",
    .help = "NamespacedPodMutationPolicies, by the reason of Ready. Only the leader reports it.",
    .type = METRIC_GAUGE,
    .labels = {"reason"},
};

static void share_pods(struct shown *shown, enum coverage coverage, size_t pods)
{
    if (pods != shown->pods[coverage])
        metric_add(&pods_gauge, (double)pods - (double)shown->pods[coverage],
                   LABELS(ALL_TENANTS, coverage_fields[coverage]));
    shown->pods[coverage] = pods;
}

/* Reasons are constants. */
static void share_reason(struct shown *shown, const char *reason)
{
    if (shown->reason)
        metric_add(&tenants_gauge, -1, LABELS(shown->reason));
    if (reason)
        metric_add(&tenants_gauge, 1, LABELS(reason));
    shown->reason = reason;
}

void gauges_take_back(struct shown *shown)
{
    for (enum coverage coverage = 0; coverage < COVERAGE_COUNT; coverage++)
        share_pods(shown, coverage, 0);
    share_reason(shown, NULL);
}

void gauges_show_pods(const struct report *report, struct shown *shown)
{
    for (enum coverage coverage = 0; coverage < COVERAGE_COUNT; coverage++) {
        if (scope_of(text_of(report->name)).data)
            share_pods(shown, coverage, report->pods[coverage]);
        else
            metric_set(&pods_gauge, (double)report->pods[coverage],
                       LABELS(report->name, coverage_fields[coverage]));
    }
}

void gauges_show_readiness(const struct report *report, const struct status_facts *facts,
                           struct shown *shown)
{
    if (facts->is_tenants) {
        share_reason(shown, facts->ready.reason);
        return;
    }
    const char *const *labels = LABELS(report->name, facts->ready.reason);
    int64_t enforced = facts->enforced_generation;

    if (!metric_has(&ready_gauge, labels))
        metric_forget(&ready_gauge, "policy", report->name);
    metric_set(&ready_gauge, condition_holds(facts->ready), labels);
    metric_set(&older_gauge, enforced && enforced != facts->generation, LABELS(report->name));
}

void gauges_show_leftovers(const struct reconciler *reconciler, struct text policy)
{
    if (scope_of(policy).data)
        return;
    AUTO_FREE char *name = text_copy(policy);
    size_t pods = group_size(&reconciler->leftovers, policy);

    if (!pods)
        metric_remove(&leftover_gauge, LABELS(name));
    else if (leftover_gauge.series.count < MOST_LEFTOVER_SERIES ||
             metric_has(&leftover_gauge, LABELS(name)) ||
             policies_find(cache_policies(reconciler->cache), policy))
        metric_set(&leftover_gauge, (double)pods, LABELS(name));
}

void gauges_clear(void)
{
    metric_clear(&pods_gauge);
    metric_clear(&tenants_gauge);
    metric_clear(&ready_gauge);
    metric_clear(&older_gauge);
    metric_clear(&leftover_gauge);
}
