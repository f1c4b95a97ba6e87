#include "cache/policies/policies.h"

#include "base/clock.h"
#include "base/log.h"
#include "cache/policies/revision_sweeper.h"
#include "policy/dry_run/dry_run.h"
#include "policy/edition.h"
#include "policy/scope.h"

#include <inttypes.h>

/* From the first list. With the start before it, a replica is unready for under ten seconds. */
#define LONGEST_WAIT_FOR_VERDICTS_SECONDS 6.0

struct policies {
    struct kube_client *client;
    struct policies_options options;
    struct informer *informer;
    struct tenants *tenants;
    struct map installed, unsettled;
    size_t count_of_tenants;
    struct ruleset rules;

    struct check_queue *checks;
    struct revisions *revisions;
    struct revision_writer *writer;
    struct revision_sweeper *sweeper; /* NULL unless we lead */
    enum revision_role role;

    struct timer *review, *deadline; /* of readiness */
    bool listed, ready;
};

static void notify(const struct installed_policy *installed, bool rules_changed)
{
    const struct policies_options *options = &installed->owner->options;

    options->changed(options->context, installed->latest->name,
                     rules_changed ? POLICY_RULES_CHANGED : POLICY_OBJECT_CHANGED);
}

static void on_health_changed(void *context)
{
    const struct policies *policies = context;

    policies->options.health_changed(policies->options.context, RESOURCE_POLICY);
}

static void on_reconnected(void *context)
{
    const struct policies *policies = context;

    policies->options.reconnected(policies->options.context);
}

/* Until then no generation is judged, since a stored verdict would make that needless. */
static bool has_looked_for_revisions(const struct policies *policies)
{
    return policies->listed && revisions_access(policies->revisions) != REVISIONS_AWAITED;
}

/* Whether the status shows that the other replicas do without the newest generation too. */
static bool is_known_to_lag(const struct installed_policy *installed)
{
    AUTO(arena) arena = {0};
    const struct slice *status = slice_parse(&arena, text_of(installed->status), NULL);
    struct text reason =
        slice_get_string(ready_condition(status, installed->latest->generation), "reason");

    return text_is(reason, "Invalid") || (text_is(reason, "CannotCheck") && installed->in_force);
}

static void ask_for_verdict(struct installed_policy *installed)
{
    const struct policies *policies = installed->owner;
    const struct generation *candidate = installed->generations.candidate;

    if (installed->check.policy != installed->candidate)
        check_queue_leave(&installed->check);
    if (candidate && !installed->check.policy && dry_run_count(candidate->policy) &&
        has_looked_for_revisions(policies) && (policies->ready || !is_known_to_lag(installed)))
        check_queue_join(policies->checks, &installed->check, candidate->policy);
    installed->check_failure = installed->check.failure;
}

static void keep_stored(struct installed_policy *installed)
{
    struct revision_writer *writer = installed->owner->writer;
    struct text name = installed->latest->name;

    revision_writer_keep(writer, name, installed->generations.in_force);
    installed->being_stored = revision_writer_is_awaited(writer, name);
}

static const struct policy *policy_of(const struct generation *generation)
{
    return generation ? generation->policy : NULL;
}

static void put_in_force(struct installed_policy *installed)
{
    const struct policy *policy = installed->in_force;
    struct ruleset *rules = &installed->owner->rules;

    if (policy) {
        AUTO_FREE char *generation = xasprintf("%" PRId64, policy->generation);
        ruleset_put(rules, policy);
        log_info("policy loaded", "policy", policy->name.data, "generation", generation);
    } else {
        ruleset_remove(rules, installed->latest->name);
    }
}

static void log_invalid(const struct policy *policy)
{
    log_warn("policy is invalid", "policy", policy->name.data, "field",
             policy->problems.items[0].field.data, "cause", policy->problems.items[0].cause.data);
}

static void set_unsettled(struct policies *policies, struct text name,
                          struct installed_policy *installed)
{
    struct map_entry *entry = map_insert(&policies->unsettled, name);

    entry->value = installed;
    if (!installed)
        map_remove(&policies->unsettled, entry);
}

/* Shows what has become of its generations. True if that concerns the rules. */
static bool publish(struct installed_policy *installed)
{
    const struct generations *generations = &installed->generations;
    const struct installed_policy before = *installed;
    enum revisions_access access = revisions_access(installed->owner->revisions);

    installed->in_force = policy_of(generations->in_force);
    installed->latest = generations->latest->policy;
    installed->state = generations->latest->state;
    installed->candidate = policy_of(generations->candidate);
    installed->may_recall =
        !installed->in_force && (access == REVISIONS_AWAITED || access == REVISIONS_OVERDUE);
    bool has_news = installed->latest != before.latest || installed->state != before.state;
    if (installed->in_force != before.in_force)
        put_in_force(installed);
    if (has_news && installed->state == POLICY_INVALID)
        log_invalid(installed->latest);
    set_unsettled(installed->owner, installed->latest->name,
                  installed->candidate || installed->may_recall ? installed : NULL);
    ask_for_verdict(installed);
    keep_stored(installed);
    return has_news || installed->in_force != before.in_force ||
           installed->candidate != before.candidate || installed->may_recall != before.may_recall;
}

/* Takes every step that needs no dry run. True if the rules have changed. */
static bool advance(struct installed_policy *installed)
{
    struct policies *policies = installed->owner;
    struct generations *generations = &installed->generations;
    if (installed->dormancy) {
        installed->latest = generations->latest->policy;
        return false;
    }
    bool changed = publish(installed);
    timer_ensure(policies->review, 0);
    if (!has_looked_for_revisions(policies))
        return changed;
    generations_recall(generations, revisions_of(policies->revisions, installed->latest->uid));
    if (generations->candidate && !dry_run_count(generations->candidate->policy))
        generations_judge(generations, clock_wall());
    generations_drop_lost(generations);
    return publish(installed) || changed;
}

static void advance_all(struct policies *policies)
{
    MAP_EACH(entry, &policies->installed)
        if (advance(entry->value))
            notify(entry->value, true);
    timer_ensure(policies->review, 0);
}

static void on_check_attempted(struct check_ticket *ticket)
{
    struct installed_policy *installed = CONTAINER_OF(ticket, struct installed_policy, check);

    if (!ticket->failure)
        generations_judge(&installed->generations, clock_wall());
    notify(installed, advance(installed));
}

static void on_revisions_changed(void *context, struct text name, struct text uid)
{
    struct policies *policies = context;
    struct installed_policy *installed = map_get(&policies->installed, name);

    if (!name.data)
        advance_all(policies);
    else if (installed && advance(installed))
        notify(installed, true);
    revision_writer_review(policies->writer, name);
    revision_sweeper_review(policies->sweeper, uid);
}

static void on_storing_changed(void *context, struct text name)
{
    const struct policies *policies = context;
    struct installed_policy *installed = map_get(&policies->installed, name);

    installed->being_stored = revision_writer_is_awaited(policies->writer, name);
    revision_sweeper_review(policies->sweeper, installed->latest->uid);
    notify(installed, false);
}

static void become_ready(void *context)
{
    struct policies *policies = context;

    policies->ready = true;
    timer_stop(policies->deadline);
    advance_all(policies);
    on_health_changed(policies);
}

static void review_readiness(void *context)
{
    struct policies *policies = context;

    if (policies->ready || !has_looked_for_revisions(policies) ||
        (policies->options.has_tenants && !tenants_are_loaded(policies->tenants)))
        return;
    MAP_EACH(entry, &policies->unsettled) {
        const struct installed_policy *installed = entry->value;
        if (installed->check.policy && !installed->check_failure)
            return;
    }
    become_ready(policies);
}

static void installed_policy_free(struct installed_policy *installed)
{
    check_queue_leave(&installed->check);
    generations_cleanup(&installed->generations);
    free(installed->resource_version);
    free(installed->status);
    free(installed);
}

static void remove_policy(struct policies *policies, struct map_entry *entry)
{
    if (!entry)
        return;
    struct installed_policy *installed = entry->value;
    ruleset_remove(&policies->rules, map_key(entry));
    revision_writer_keep(policies->writer, map_key(entry), NULL);
    set_unsettled(policies, map_key(entry), NULL);
    map_remove(&policies->installed, entry);
    policies->count_of_tenants -= is_tenants(installed->latest);
    log_info("policy removed", "policy", installed->latest->name.data);
    notify(installed, true);
    revision_sweeper_review(policies->sweeper, installed->latest->uid);
    installed_policy_free(installed);
    timer_ensure(policies->review, 0);
}

static struct installed_policy *find_or_add(struct policies *policies, const struct slice *resource,
                                            enum dormancy dormancy)
{
    AUTO(arena) arena = {0};
    struct text name = scoped_name(&arena, resource);
    struct map_entry *entry = map_find(&policies->installed, name);

    if (entry) {
        struct installed_policy *namesake = entry->value;
        if (text_equal(namesake->latest->uid, slice_string_at(resource, "metadata.uid")) &&
            namesake->dormancy == dormancy)
            return namesake;
        remove_policy(policies, entry);
    }
    struct installed_policy *installed = NEW(installed_policy);
    installed->owner = policies;
    installed->dormancy = dormancy;
    map_insert(&policies->installed, name)->value = installed;
    policies->count_of_tenants += scope_of(name).data != NULL;
    return installed;
}

static void see(void *context, const struct slice *resource, enum dormancy dormancy)
{
    struct policies *policies = context;
    const struct slice *metadata = slice_get(resource, "metadata");
    struct installed_policy *installed = find_or_add(policies, resource, dormancy);
    enum sighting sighting = generations_see(&installed->generations, resource);
    AUTO(buffer) status = {0};

    slice_write(&status, slice_get(resource, "status"));
    free(installed->status);
    installed->status = text_copy(buffer_text(&status));
    free(installed->resource_version);
    installed->resource_version = text_copy(slice_get_string(metadata, "resourceVersion"));
    installed->unseen = false;
    /* The revisions have gone back too, which their watch may never tell. */
    if (sighting == SIGHTING_RESTORED)
        revisions_relist(policies->revisions);
    bool has_changed = advance(installed);
    if (sighting != SIGHTING_SAME)
        revision_sweeper_review(policies->sweeper, installed->latest->uid);
    notify(installed, has_changed);
}

static void forget(void *context, struct text name)
{
    struct policies *policies = context;

    remove_policy(policies, map_find(&policies->installed, name));
}

static void on_seen(void *context, const struct slice *resource)
{
    see(context, resource, DORMANCY_NONE);
}

static void on_deleted(void *context, const struct slice *resource)
{
    forget(context, slice_string_at(resource, "metadata.name"));
}

static bool covers(void *context, struct text namespace)
{
    const struct policies *policies = context;

    return policies->options.covers(policies->options.context, namespace);
}

static void on_tenants_health_changed(void *context)
{
    struct policies *policies = context;

    timer_ensure(policies->review, 0);
    revision_sweeper_review(policies->sweeper, NO_TEXT);
    if (policies->options.has_tenants)
        policies->options.health_changed(policies->options.context, RESOURCE_TENANT_POLICY);
}

static void on_list_started(void *context, UNUSED struct text namespace)
{
    struct policies *policies = context;

    MAP_EACH(entry, &policies->installed)
        ((struct installed_policy *)entry->value)->unseen = !scope_of(map_key(entry)).data;
}

/* A dormant policy keeps its revisions, for when it wakes. */
static bool find_latest(void *context, const struct revision *revision,
                        const struct policy **latest)
{
    const struct policies *policies = context;
    struct text name = text_of(revision->policy_name);
    const struct installed_policy *installed = policies_find(policies, name);

    *latest = installed ? installed->latest : NULL;
    if (installed)
        return !installed->dormancy || !text_is(installed->latest->uid, revision->policy_uid);
    return !scope_of(name).data ||
           (informer_synced(tenants_informer(policies->tenants)) &&
            !tenants_have(policies->tenants, name, text_of(revision->policy_uid)));
}

static void adjust_sweeper(struct policies *policies)
{
    revision_sweeper_free(MOVE(policies->sweeper));
    if (policies->role == ROLE_LEADER && policies->listed)
        policies->sweeper =
            revision_sweeper_new(policies->client, policies->options.namespace, policies->revisions,
                                 policies->writer, find_latest, policies);
}

static void on_first_list(struct policies *policies)
{
    policies->listed = true;
    timer_start(policies->deadline, LONGEST_WAIT_FOR_VERDICTS_SECONDS);
    /* The API server may have been away until now. */
    if (revisions_access(policies->revisions) != REVISIONS_KNOWN)
        revisions_relist(policies->revisions);
    adjust_sweeper(policies);
    advance_all(policies);
}

static void on_list_finished(void *context, UNUSED struct text namespace)
{
    struct policies *policies = context;

    MAP_EACH(entry, &policies->installed)
        if (((struct installed_policy *)entry->value)->unseen)
            remove_policy(policies, entry);
    if (!policies->listed)
        on_first_list(policies);
}

struct policies *policies_new(struct kube_client *client, const struct policies_options *options)
{
    static const struct informer_handler handler = {
        on_list_started, on_list_finished, on_seen, on_deleted, on_health_changed, on_reconnected};
    struct policies *policies = NEW(policies);
    struct revision_writer_options writer = {options->namespace, options->owner, on_storing_changed,
                                             policies};

    policies->client = client;
    policies->options = *options;
    policies->review = timer_new(kube_client_loop(client), review_readiness, policies);
    policies->deadline = timer_new(kube_client_loop(client), become_ready, policies);
    policies->checks = check_queue_new(client, options->namespace, on_check_attempted);
    policies->revisions =
        revisions_watch(client, options->namespace, options->owner, on_revisions_changed, policies);
    policies->writer = revision_writer_new(client, policies->revisions, &writer);
    policies->informer = informer_start(
        client, &(struct informer_options){.resource = RESOURCE_POLICY}, &handler, policies);
    policies->tenants =
        tenants_watch(client, &(struct tenants_options){options->has_tenants, covers, see, forget,
                                                        on_tenants_health_changed, policies});
    return policies;
}

void policies_free(struct policies *policies)
{
    if (!policies)
        return;
    informer_free(policies->informer);
    tenants_free(policies->tenants);
    revision_sweeper_free(policies->sweeper);
    revision_writer_free(policies->writer);
    revisions_free(policies->revisions);
    MAP_EACH(entry, &policies->installed)
        installed_policy_free(entry->value);
    check_queue_free(policies->checks);
    timer_free(policies->review);
    timer_free(policies->deadline);
    map_cleanup(&policies->installed);
    map_cleanup(&policies->unsettled);
    ruleset_cleanup(&policies->rules);
    free(policies);
}

void policies_set_role(struct policies *policies, enum revision_role role)
{
    if (role == policies->role)
        return;
    policies->role = role;
    revision_writer_set_role(policies->writer, role);
    adjust_sweeper(policies);
}

void policies_read_editions(struct policies *policies, int fallback)
{
    MAP_EACH(entry, &policies->installed) {
        const struct installed_policy *installed = entry->value;
        AUTO(arena) arena = {0};
        const struct slice *status = slice_parse(&arena, text_of(installed->status), NULL);
        VECTOR_EACH(generation, &installed->generations.all)
            edition_read((*generation)->policy, status,
                         scope_of(map_key(entry)).data ? THIS_EDITION : fallback);
    }
    revision_writer_review(policies->writer, NO_TEXT);
}

bool policies_ready(const struct policies *policies)
{
    return policies->ready;
}

const struct ruleset *policies_rules(const struct policies *policies)
{
    return &policies->rules;
}

const struct installed_policy *policies_find(const struct policies *policies, struct text name)
{
    return map_get(&policies->installed, name);
}

const struct map *policies_installed(const struct policies *policies)
{
    return &policies->installed;
}

const struct map *policies_unsettled(const struct policies *policies)
{
    return &policies->unsettled;
}

size_t policies_count_of_tenants(const struct policies *policies)
{
    return policies->count_of_tenants;
}

bool policies_tenant_must_wait(const struct policies *policies, struct text namespace)
{
    return tenants_must_wait(policies->tenants, namespace);
}

const struct informer *policies_informer(const struct policies *policies, enum resource resource)
{
    return resource == RESOURCE_POLICY ? policies->informer : tenants_informer(policies->tenants);
}
