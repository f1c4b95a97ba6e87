#include "cache/tally.h"

#include "base/metrics.h"

static struct metric changes = {
    .name = "podmutator_changes_total",
    .help = "Objects that each policy changed, by the moment at which it did.",
    .type = METRIC_COUNTER,
    .labels = {"policy", "moment"},
};

static struct metric skips = {
    .name = "podmutator_skips_total",
    .help = "Rules that were skipped at admission.",
    .type = METRIC_COUNTER,
    .labels = {"policy", "reason"},
};

/* A name that only a record gives could be forged, and would add series without end. */
static bool is_enforced(const struct verdict *verdict)
{
    return verdict->policy && !verdict->policy->audit;
}

bool verdict_changes(const struct verdict *verdict, enum moment moment)
{
    if (!is_enforced(verdict) ||
        (moment == MOMENT_RECONCILE && !verdict->policy->reconcile.patch_pods))
        return false;
    VECTOR_EACH(note, &verdict->notes)
        if (note->reason == REASON_CHANGED || note->reason == REASON_PENDING ||
            note->reason == REASON_REVERT)
            return true;
    return false;
}

void tally_change(const char *policy, enum moment moment)
{
    static const char *const moments[] = {[MOMENT_CREATE] = "create",
                                          [MOMENT_DEBUG] = "debug",
                                          [MOMENT_BINDING] = "binding",
                                          [MOMENT_RECONCILE] = "reconcile",
                                          [MOMENT_TEMPLATE] = "template"};

    metric_add(&changes, 1, LABELS(metric_label_of(text_of(policy)), moments[moment]));
}

void tally_skips(const struct outcome *outcome)
{
    VECTOR_EACH(verdict, &outcome->verdicts)
        VECTOR_EACH(note, &verdict->notes)
            if (is_enforced(verdict) && reasons[note->reason].coverage == COVERAGE_SKIPPED)
                metric_add(&skips, 1,
                           LABELS(metric_label_of(verdict->name), reasons[note->reason].name));
}

void tally_outcome(const struct outcome *outcome, enum moment moment)
{
    VECTOR_EACH(verdict, &outcome->verdicts)
        if (verdict_changes(verdict, moment))
            tally_change(verdict->name.data, moment);
    tally_skips(outcome);
}
