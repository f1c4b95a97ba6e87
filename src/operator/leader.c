#include "operator/leader.h"

#include "base/log.h"
#include "base/metrics.h"
#include "controller/reconciler/reconciler.h"

#define LEASE_NAME "podmutator"

struct leader {
    const struct operator_settings *settings;
    struct cache *cache;
    struct webhook_config *registration;
    struct election *election; /* NULL if we lead without one */
    struct reconciler *reconciler;
    bool leading;
};

static struct metric leading_gauge = {.name = "podmutator_leader",
                                      .help = "1 on the replica that reconciles, 0 on the others.",
                                      .type = METRIC_GAUGE};

/* If the registration is somebody else's job, it is taken as done. */
static const char *registration_problem(void *registration, bool *in_progress)
{
    return registration ? webhook_config_problem(registration, in_progress) : NULL;
}

static struct text registration_warning(void *registration, const struct policy *policy,
                                        struct arena *arena)
{
    return registration ? webhook_config_warning(registration, policy, arena) : NO_TEXT;
}

static void start_work(struct leader *leader)
{
    const bool *controllers = leader->settings->controllers;
    struct reconciler_options options = {.pods = controllers[CONTROLLER_PODS],
                                         .workloads = controllers[CONTROLLER_WORKLOADS],
                                         .status = controllers[CONTROLLER_STATUS],
                                         .stall_timeout = leader->settings->rollout_stall_timeout,
                                         .registration_problem = registration_problem,
                                         .registration_warning = registration_warning,
                                         .context = leader->registration};

    if (options.pods || options.workloads || options.status)
        leader->reconciler = reconciler_start(leader->cache, &options);
}

/*
 * A list of controllers that has neither of these asks us to write nothing about policies. A
 * replica that is cut off from the election may be out of date, and writes nothing either.
 */
static enum revision_role role_of(const struct leader *leader)
{
    const bool *controllers = leader->settings->controllers;

    if (!controllers[CONTROLLER_STATUS] && !controllers[CONTROLLER_WEBHOOK_CONFIG])
        return ROLE_READER;
    if (leader->leading)
        return ROLE_LEADER;
    return leader->election && election_has_other_leader(leader->election) ? ROLE_FOLLOWER
                                                                           : ROLE_READER;
}

static void take_role(void *context)
{
    const struct leader *leader = context;

    policies_set_role(cache_policies(leader->cache), role_of(leader));
}

static void set_leading(void *context, bool leading)
{
    struct leader *leader = context;

    if (leading == leader->leading)
        return;
    leader->leading = leading;
    metric_set(&leading_gauge, leading, NULL);
    log_info(leading ? "started the leader's work" : "stopped the leader's work");
    take_role(leader);
    if (leader->registration)
        webhook_config_lead(leader->registration, leading);
    if (leading)
        start_work(leader);
    else
        reconciler_free(MOVE(leader->reconciler));
}

struct leader *leader_start(const struct operator_settings *settings, struct cache *cache,
                            struct webhook_config *registration, struct owner *owner)
{
    struct leader *leader = NEW(leader);
    struct election_options options = settings->election;

    *leader = (struct leader){.settings = settings, .cache = cache, .registration = registration};
    metric_set(&leading_gauge, 0, NULL);
    options.namespace = settings->scope.namespace;
    options.name = LEASE_NAME;
    options.owner = owner;
    if (settings->leader_elect) {
        leader->election = election_start(cache_client(cache), &options, set_leading, leader);
        election_observe(leader->election, take_role);
    } else {
        set_leading(leader, true);
    }
    return leader;
}

void leader_registration_changed(struct leader *leader)
{
    if (leader->reconciler)
        reconciler_registration_changed(leader->reconciler);
}

void leader_resign(struct leader *leader, void (*done)(void *context), void *context)
{
    set_leading(leader, false);
    if (leader->election)
        election_resign(leader->election, done, context);
    else
        done(context);
}

void leader_free(struct leader *leader)
{
    if (!leader)
        return;
    set_leading(leader, false);
    election_free(leader->election);
    free(leader);
}
