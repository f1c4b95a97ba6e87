#include "controller/reconciler/status/readiness.h"

#include "controller/reconciler/needed_stores.h"
#include "policy/edition.h"
#include "policy/scope.h"

#include <inttypes.h>

static struct condition condition_ready(bool audit)
{
    if (audit)
        return (struct condition){"Ready", "True", "Auditing",
                                  text_of("the policy is valid, and only reports")};
    return (struct condition){"Ready", "True", "Enforcing",
                              text_of("the policy is valid, and in force")};
}

static struct condition condition_not_ready(const char *reason, struct text message)
{
    return (struct condition){"Ready", "False", reason, message};
}

static struct condition condition_invalid(const struct policy *policy, struct arena *arena)
{
    struct texts parts = {0};

    VECTOR_EACH(problem, &policy->problems)
        VECTOR_PUSH(arena, &parts,
                    arena_printf(arena, "%.*s: %.*s", TEXT_ARGS(problem->field),
                                 TEXT_ARGS(problem->cause)));
    return condition_not_ready("Invalid", join_parts(&parts, parts.count, arena));
}

static struct condition condition_dormant(enum dormancy dormancy)
{
    if (dormancy == DORMANCY_TENANTS_OFF)
        return condition_not_ready(
            "TenantPoliciesOff",
            text_of("the policy does nothing, since the operator runs without --tenant-policies"));
    if (dormancy == DORMANCY_NAMESPACE_EXCLUDED)
        return condition_not_ready(
            "NamespaceExcluded",
            text_of("the policy does nothing, since the operator leaves this namespace alone"));
    return condition_not_ready("TooManyPolicies",
                               text_of("the policy does nothing: only a namespace's oldest 32 are "
                                       "in force, as far as their specs fit in 4 MiB"));
}

/* The operator's own troubles are told in words that name its account, or other namespaces. */
static struct text as_told_to(const struct policy *policy, const char *cause,
                              const char *for_tenant, struct arena *arena)
{
    return is_tenants(policy) ? text_of(for_tenant) : finding_printable(arena, text_of(cause));
}

static struct condition condition_unchecked(const struct installed_policy *installed,
                                            struct arena *arena)
{
    struct text cause =
        arena_printf(arena, "the API server gave no verdict on the policy: %s",
                     is_tenants(installed->latest) ? CAUSE_FOR_A_TENANT : installed->check_failure);

    return condition_not_ready("CannotCheck", finding_printable(arena, cause));
}

static bool judge_in_force(struct status_facts *facts, const struct report *report,
                           const struct policy *policy, struct arena *arena)
{
    const struct reconciler *reconciler = report->reconciler;
    const char *unreadable = needed_stores_failure(reconciler, policy);
    bool in_progress = false;
    const char *unregistered =
        reconciler->options.registration_problem(reconciler->options.context, &in_progress);

    facts->enforced_generation = policy->generation;
    facts->audit = policy->audit;
    facts->report = report_is_caught_up(report) ? report : NULL;
    if (unreadable) {
        facts->ready = condition_not_ready(
            "CannotRead",
            as_told_to(policy, unreadable,
                       "the operator can't read what the policy needs: " CAUSE_FOR_A_TENANT,
                       arena));
        return true;
    }
    facts->ready = unregistered
                       ? condition_not_ready(
                             "NotRegistered",
                             as_told_to(policy, unregistered,
                                        "the webhook isn't registered: " CAUSE_FOR_A_TENANT, arena))
                       : condition_ready(policy->audit);
    return report_is_caught_up(report) && !(unregistered && in_progress);
}

static struct condition condition_newest(const struct installed_policy *installed,
                                         struct arena *arena)
{
    return installed->state == POLICY_INVALID ? condition_invalid(installed->latest, arena)
                                              : condition_unchecked(installed, arena);
}

/* `kubectl get` shows the newest generation's mode. */
static const char *mode_if_other(const struct installed_policy *installed)
{
    if (installed->in_force->audit == installed->latest->audit)
        return "";
    return installed->in_force->audit ? ", in Audit mode" : ", in Enforce mode";
}

/* What is wrong with the newest generation comes first, and then how the one in force fares. */
static struct condition behind(const struct installed_policy *installed, struct condition in_force,
                               struct arena *arena)
{
    struct condition newest = condition_newest(installed, arena);
    bool works = condition_holds(in_force);

    newest.message = arena_printf(
        arena, "%.*s" BEFORE_IN_FORCE "%" PRId64 AFTER_IN_FORCE "%s%s%.*s",
        TEXT_ARGS(newest.message), installed->in_force->generation, mode_if_other(installed),
        works ? "" : ", but: ", TEXT_ARGS(works ? NO_TEXT : in_force.message));
    return newest;
}

static void add_warning(struct condition *ready, const struct reconciler_options *options,
                        const struct policy *policy, struct arena *arena)
{
    struct text warning = options->registration_warning(options->context, policy, arena);

    if (!warning.length)
        return;
    warning = finding_printable(arena, warning);
    ready->message =
        arena_printf(arena, "%.*s; %.*s", TEXT_ARGS(ready->message), TEXT_ARGS(warning));
}

bool readiness_judge(struct status_facts *facts, const struct report *report,
                     const struct installed_policy *installed, struct arena *arena)
{
    if (installed->dormancy) {
        facts->ready = condition_dormant(installed->dormancy);
        return true;
    }
    if (installed->in_force && !judge_in_force(facts, report, installed->in_force, arena))
        return false;
    /* Once a status names a generation as in force, it is so after a restart too. */
    if (installed->being_stored || (installed->candidate && !installed->check_failure))
        return false;
    if (!installed->in_force) {
        facts->ready = condition_newest(installed, arena);
        return true;
    }
    if (installed->state != POLICY_VALID)
        facts->ready = behind(installed, facts->ready, arena);
    if (!facts->is_tenants)
        add_warning(&facts->ready, &report->reconciler->options, installed->in_force, arena);
    return true;
}
