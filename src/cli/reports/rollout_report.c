#include "cli/reports/rollout_report.h"

#include "controller/reconciler/rollouts/standing.h"

struct rollout_report rollout_report_of(const struct rollout_question *question,
                                        struct arena *arena)
{
    const struct policy *policy = question->policy->in_force;
    enum workload_kind kind = workload_kind_named(question->subject.kind);
    struct record record = record_read(arena, slice_get(question->workload, "metadata"));
    struct standing standing =
        standing_of(question->rules, policy, question->workload, kind, &record);
    bool is_needed = (question->has_pods_to_replace && policy_restarts(policy, kind)) ||
                     (question->template && verdict_calls_for(question->template, ACTION_ROLL));
    struct rollout_remark remark = standing_remark(&standing, policy, is_needed);
    /* How long a workload has made no progress is something that only the operator has seen. */
    struct text stall =
        remark.finding == FINDING_ROLLING
            ? reported_finding(question->policy, FINDING_ROLLOUT_STALLED, &question->subject)
            : NO_TEXT;

    if (stall.data)
        return (struct rollout_report){FINDING_ROLLOUT_STALLED, stall, standing.is_present};
    return (struct rollout_report){remark.finding, text_of(remark.message), standing.is_present};
}
