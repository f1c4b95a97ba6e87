#include "controller/webhook_config/webhook_config.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/log.h"
#include "controller/webhook_config/configuration.h"
#include "controller/webhook_config/published.h"
#include "kube/lacks.h"

#define NO_CERTIFICATE "there is no certificate yet"
/* Tells the next leader, since the workloads' webhook may be all that restarts need for now. */
#define RESTARTS_ANNOTATION POLICY_GROUP "/restarts"

#define NO_VALIDATION                                                              \
    "the operator may not get, list, watch, create and patch the "                 \
    "ValidatingWebhookConfiguration " REGISTRATION_NAME ", so a bad policy isn't " \
    "refused when it is applied"
#define NO_OWNERSHIP                                                                    \
    "the operator may not correct the owner of its webhook configuration, which takes " \
    "the permission to delete that, so an uninstall may leave it behind"
#define LEFT_OPEN                                                                            \
    "failurePolicy: Fail has no effect, as the webhook configuration has no room for these " \
    "namespaces after those of other policies; use globs in place of names"

/* Whether workloads need the webhook for a mark of ours. */
struct mark_need {
    bool is_known; /* since we took the lead */
    bool is_needed;
    struct marked_workloads *watch; /* while no policy gives the mark */
};

struct webhook_config {
    struct cache *cache;
    struct webhook_config_options options;
    struct cache_observer observer;
    struct registration_owner owner;
    struct configuration *mutating, *validating;
    char *bundle; /* in base64 */
    char *why_no_bundle;

    bool leading;
    struct timer *review;
    bool reviewed; /* the mutating one's state is about the rules as they are now */
    struct tenant_calls tenants;
    struct timer *lapse; /* runs while some of those linger */
    struct mark_need marks[MARK_COUNT];
    struct map left_open; /* by name, the policies that ask to fail closed and don't */
};

static void review_soon(void *context)
{
    struct webhook_config *config = context;

    config->reviewed = false;
    timer_start(config->review, 0);
}

static struct slice *parse_stored(const struct configuration *configuration, struct arena *arena)
{
    return singleton_parse(configuration_stored(configuration), arena);
}

static struct text bundle_of(const struct slice *webhook)
{
    return slice_string_at(webhook, "clientConfig.caBundle");
}

static struct text bundle_for(const struct webhook_config *config, const struct slice *stored)
{
    return *config->bundle ? text_of(config->bundle)
                           : bundle_of(slice_first(slice_get(stored, "webhooks")));
}

static bool was_needed(const struct slice *stored, enum workload_mark mark)
{
    if (mark == MARK_JOB_ANNOTATIONS)
        return slice_find_by(slice_get(stored, "webhooks"), "name", text_of(JOB_HOOK_NAME));
    return text_is(slice_get_string(slice_at(stored, "metadata.annotations"), RESTARTS_ANNOTATION),
                   "true");
}

/* Only a policy begins the need, so that an idle operator needn't list workloads. */
static bool needs_mark(struct webhook_config *config, enum workload_mark mark,
                       const struct slice *stored)
{
    struct mark_need *need = &config->marks[mark];
    bool is_given =
        rules_give_mark(cache_rules(config->cache), mark) ||
        (mark == MARK_RESTART && config->tenants.namespaces[TENANT_CALL_RESTARTS].count);
    bool may_remain = !is_given && (need->is_known ? need->is_needed : was_needed(stored, mark));

    if (may_remain && !need->watch)
        need->watch = marked_workloads_watch(
            cache_client(config->cache), config->options.hooks.scope, mark, review_soon, config);
    may_remain = may_remain && marked_workloads_may_remain(need->watch);
    if (!may_remain)
        marked_workloads_free(MOVE(need->watch));
    need->is_known = true;
    need->is_needed = is_given || may_remain;
    return need->is_needed;
}

static void note_left_open(struct webhook_config *config, const struct policy_list *policies)
{
    struct map before = config->left_open;

    config->left_open = (struct map){0};
    VECTOR_EACH(policy, policies) {
        map_insert(&config->left_open, (*policy)->name);
        if (!map_find(&before, (*policy)->name))
            log_warn("a policy can't fail closed", "policy", (*policy)->name.data, "detail",
                     LEFT_OPEN);
    }
    map_cleanup(&before);
}

static void keep_mutating(struct webhook_config *config)
{
    const struct hook_settings *settings = &config->options.hooks;
    AUTO(arena) arena = {0};
    const struct slice *stored = parse_stored(config->mutating, &arena);
    const struct ruleset *rules = cache_rules(config->cache);
    struct published published = {*settings->scope,
                                  text_is(text_of(settings->failure_policy), "Fail")};
    struct hook_needs needs = {
        .rules = rules, .tenants = &config->tenants, .closed = closed_namespaces_of(&arena, rules)};

    for (enum workload_mark mark = 0; mark < MARK_COUNT; mark++)
        needs.marks[mark] = needs_mark(config, mark, stored);
    note_left_open(config, &needs.closed.left_out);
    struct configuration_content content = {
        mutating_webhooks(&needs, settings, bundle_for(config, stored)), build_object()};
    build_set_text(content.annotations, SETTINGS_ANNOTATION, published_write(&arena, &published));
    build_set_string(content.annotations, RESTARTS_ANNOTATION,
                     needs.marks[MARK_RESTART] ? "true" : "false");
    configuration_keep(config->mutating, content);
    config->reviewed = true;
}

/* A CA injector may have been told of the mutating configuration alone. */
static void keep_validating(struct webhook_config *config)
{
    AUTO(arena) arena = {0};
    struct text bundle = bundle_for(config, parse_stored(config->mutating, &arena));

    if (!bundle.length)
        bundle = bundle_for(config, parse_stored(config->validating, &arena));
    configuration_keep(config->validating,
                       (struct configuration_content){
                           .webhooks = validating_webhooks(&config->options.hooks, bundle)});
}

static bool is_readable(const struct configuration *configuration)
{
    const struct singleton *stored = configuration_stored(configuration);

    return singleton_synced(stored) && !singleton_denied(stored);
}

static void report_lacks(const struct webhook_config *config)
{
    const struct configuration_state *validating = configuration_state(config->validating);
    bool may_not_validate =
        singleton_denied(configuration_stored(config->validating)) || validating->is_forbidden;
    bool may_not_own =
        validating->owner_refusal || configuration_state(config->mutating)->owner_refusal;

    lack_set(LACK_VALIDATING_WEBHOOK, may_not_validate ? NO_VALIDATION : NULL);
    lack_set(LACK_OWNERSHIP, may_not_own ? NO_OWNERSHIP : NULL);
}

static void review(void *context)
{
    struct webhook_config *config = context;
    bool may_write = config->leading && config->bundle;

    if (may_write && is_readable(config->mutating) && cache_ready(config->cache))
        keep_mutating(config);
    if (may_write && is_readable(config->validating))
        keep_validating(config);
    else
        configuration_rest(config->validating);
    report_lacks(config);
    if (config->leading)
        config->options.changed(config->options.context);
}

static void let_tenant_calls_lapse(void *context)
{
    struct webhook_config *config = context;

    if (tenant_calls_expire(&config->tenants, clock_monotonic()))
        review_soon(config);
    if (config->tenants.lingering)
        timer_start(config->lapse, TENANT_CALLS_LINGER_SECONDS);
}

static void on_policy_changed(void *context, struct text name, enum policy_change change)
{
    struct webhook_config *config = context;
    struct text tenant = scope_of(name);

    if (change != POLICY_RULES_CHANGED)
        return;
    if (!tenant.data || tenant_calls_follow(&config->tenants, cache_rules(config->cache), tenant,
                                            clock_monotonic()))
        review_soon(config);
    if (config->tenants.lingering)
        timer_ensure(config->lapse, TENANT_CALLS_LINGER_SECONDS);
}

static void on_health_changed(void *context, enum resource resource)
{
    if (resource == RESOURCE_POLICY)
        review_soon(context);
}

static struct configuration *watch(struct webhook_config *config, enum resource resource)
{
    struct configuration_options options = {.resource = resource,
                                            .optional =
                                                resource == RESOURCE_VALIDATING_CONFIGURATION,
                                            .owner = &config->owner,
                                            .changed = review_soon,
                                            .context = config};

    return configuration_watch(cache_client(config->cache), &options);
}

struct webhook_config *webhook_config_new(struct cache *cache,
                                          const struct webhook_config_options *options)
{
    struct webhook_config *config = NEW(webhook_config);

    config->cache = cache;
    config->options = *options;
    config->review = timer_new(kube_client_loop(cache_client(cache)), review, config);
    config->lapse =
        timer_new(kube_client_loop(cache_client(cache)), let_tenant_calls_lapse, config);
    config->mutating = watch(config, RESOURCE_WEBHOOK_CONFIGURATION);
    config->validating = watch(config, RESOURCE_VALIDATING_CONFIGURATION);
    config->observer = (struct cache_observer){.policy_changed = on_policy_changed,
                                               .health_changed = on_health_changed,
                                               .context = config};
    cache_add_observer(cache, &config->observer);
    return config;
}

void webhook_config_set_bundle(struct webhook_config *config, struct text bundle)
{
    AUTO(buffer) encoded = {0};

    base64_encode(&encoded, bundle);
    if (config->bundle && text_is(buffer_text(&encoded), config->bundle))
        return;
    free(config->bundle);
    config->bundle = buffer_take(&encoded);
    review_soon(config);
}

void webhook_config_explain_wait(struct webhook_config *config, const char *cause)
{
    if (config->bundle)
        return;
    free(config->why_no_bundle);
    config->why_no_bundle = xasprintf(NO_CERTIFICATE ": %s", cause);
    review_soon(config);
}

static void forget_needs(struct webhook_config *config)
{
    for (enum workload_mark mark = 0; mark < MARK_COUNT; mark++) {
        marked_workloads_free(config->marks[mark].watch);
        config->marks[mark] = (struct mark_need){0};
    }
    map_cleanup(&config->left_open);
}

void webhook_config_lead(struct webhook_config *config, bool leading)
{
    configuration_rest(config->mutating);
    configuration_rest(config->validating);
    forget_needs(config);
    config->leading = leading;
    review_soon(config);
}

const char *webhook_config_problem(const struct webhook_config *config, bool *in_progress)
{
    const struct configuration_state *state = configuration_state(config->mutating);
    const char *hindrance =
        state->failure ?: singleton_failure(configuration_stored(config->mutating));

    *in_progress = false;
    if (config->reviewed && state->works)
        return NULL;
    if (!state->works && hindrance)
        return hindrance;
    if (!config->bundle)
        return config->why_no_bundle ?: NO_CERTIFICATE;
    if (config->reviewed && state->is_held_back)
        return state->fight;
    *in_progress = true;
    return "the webhook is being registered";
}

static void add_warning(struct buffer *out, const char *warning)
{
    if (warning)
        buffer_printf(out, "%s%s", out->length ? "; " : "", warning);
}

struct text webhook_config_warning(const struct webhook_config *config, const struct policy *policy,
                                   struct arena *arena)
{
    const struct configuration_state *mutating = configuration_state(config->mutating);
    const struct configuration_state *validating = configuration_state(config->validating);
    AUTO(buffer) out = {0};

    if (policy && map_find(&config->left_open, policy->name))
        add_warning(&out, LEFT_OPEN);
    if (mutating->works) {
        add_warning(&out, mutating->fight);
        add_warning(&out, mutating->failure);
    }
    add_warning(&out, validating->fight);
    if (!validating->is_forbidden)
        add_warning(&out, validating->failure);
    return out.length ? arena_copy(arena, buffer_text(&out)) : NO_TEXT;
}

static bool trusts(const struct configuration *configuration, struct text authority)
{
    AUTO(arena) arena = {0};

    SLICE_EACH(webhook, slice_get(parse_stored(configuration, &arena), "webhooks")) {
        AUTO(buffer) bundle = {0};
        if (!base64_decode(&bundle, bundle_of(webhook)) ||
            !memmem(buffer_string(&bundle), bundle.length, authority.data, authority.length))
            return false;
    }
    return true;
}

/* The validating one fails open, so it holds up no rotation while it is out of our hands. */
bool webhook_config_trusts(const struct webhook_config *config, struct text authority)
{
    const struct configuration_state *validating = configuration_state(config->validating);
    bool is_in_hand = is_readable(config->validating) && !validating->failure && !validating->fight;

    return is_readable(config->mutating) && trusts(config->mutating, authority) &&
           (!is_in_hand || trusts(config->validating, authority));
}

void webhook_config_free(struct webhook_config *config)
{
    if (!config)
        return;
    cache_remove_observer(config->cache, &config->observer);
    forget_needs(config);
    configuration_free(config->mutating);
    configuration_free(config->validating);
    timer_free(config->review);
    timer_free(config->lapse);
    tenant_calls_cleanup(&config->tenants);
    free(config->bundle);
    free(config->why_no_bundle);
    free(config->owner.uid);
    free(config);
}
