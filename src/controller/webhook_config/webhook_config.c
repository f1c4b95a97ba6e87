#include "controller/webhook_config/webhook_config.h"

#include "base/backoff.h"
#include "base/clock.h"
#include "base/escape.h"
#include "base/log.h"
#include "base/metrics.h"
#include "controller/singleton.h"
#include "controller/webhook_config/annotated_jobs.h"

#include <math.h>

/* Of the configuration, and of the ClusterRole that owns it. */
#define NAME "podmutator"
#define NO_CERTIFICATE "there is no certificate yet"

/* The pause between writes of one content. It grows while they fail, or are undone. */
static const struct backoff WRITE_PAUSE = {.first = 0.05, .longest = 10};
#define CALM_SECONDS 1.0

struct webhook_config {
    struct cache *cache;
    struct webhook_config_options options;
    struct cache_observer observer;
    struct singleton *stored;
    struct annotated_jobs *earlier_jobs; /* while only they keep their webhook registered */
    char *bundle;                        /* in base64 */
    char *why_no_bundle;
    char *owner_uid;
    bool leading;
    bool owner_checked; /* since we took the lead */

    struct timer *review;
    struct kube_call *call;
    bool registered;
    char *failure;

    struct buffer attempted; /* the webhooks that we last set out to write */
    struct buffer accepted;  /* what the API server made of them, if that was something else */
    bool replacing;          /* the write under way is the fallback */
    double next_attempt;
    int repeats;
};

static struct metric writes = {.name = "podmutator_webhook_config_writes_total",
                               .help = "Attempts to write the webhook configuration.",
                               .type = METRIC_COUNTER,
                               .labels = {"result"}};

static struct text bundle_of(const struct slice *webhook)
{
    return slice_string_at(webhook, "clientConfig.caBundle");
}

static struct text owner_of(const struct slice *object)
{
    const struct slice *owners = slice_at(object, "metadata.ownerReferences");

    SLICE_EACH(owner, owners)
        if (text_is(slice_get_string(owner, "kind"), resources[RESOURCE_CLUSTER_ROLE].kind) &&
            text_is(slice_get_string(owner, "name"), NAME))
            return slice_get_string(owner, "uid");
    return NO_TEXT;
}

/* The server drops an empty list. */
static bool has_webhooks(const struct slice *object, const struct buffer *json)
{
    AUTO(arena) arena = {0};
    const struct slice *wanted = slice_parse(&arena, buffer_text(json), NULL);
    const struct slice *webhooks = slice_get(object, "webhooks");

    if (!object || !wanted)
        return false;
    return slice_first(wanted) ? slice_equal(webhooks, wanted) : !slice_first(webhooks);
}

static void conclude(struct webhook_config *config, bool registered)
{
    config->registered = registered;
    if (registered)
        free(MOVE(config->failure));
    config->options.changed(config->options.context);
}

static void fail(struct webhook_config *config, const char *action, const char *cause)
{
    AUTO_FREE char *failure = xasprintf("cannot %s: %s", action, cause);

    if (string_set(&config->failure, text_of(failure)))
        log_error("cannot register the webhook", "error", failure);
    metric_add(&writes, 1, LABELS("failed"));
    timer_start(config->review, 0);
    conclude(config, false);
}

static void send_call(struct webhook_config *config, struct kube_request request, kube_done *done)
{
    request.name = text_of(NAME);
    request.lane = KUBE_LANE_URGENT;
    request.leader_only = true;
    config->call = kube_send(cache_client(config->cache), &request, done, config);
}

static struct json_object *build_owners(const char *uid)
{
    struct json_object *owners = build_array();
    struct json_object *owner = build_push(owners, build_object());

    build_set_string(owner, "apiVersion", resources[RESOURCE_CLUSTER_ROLE].api_version);
    build_set_string(owner, "kind", resources[RESOURCE_CLUSTER_ROLE].kind);
    build_set_string(owner, "name", NAME);
    build_set_string(owner, "uid", uid);
    return owners;
}

static void on_written(void *context, const struct kube_reply *reply);

static void write_configuration(struct webhook_config *config, enum kube_verb verb)
{
    const struct resource_info *resource = &resources[RESOURCE_WEBHOOK_CONFIGURATION];
    AUTO(json_object) *object = build_object();
    struct json_object *metadata = build_set(object, "metadata", build_object());

    build_set_string(object, "apiVersion", resource->api_version);
    build_set_string(object, "kind", resource->kind);
    build_set_string(metadata, "name", NAME);
    build_set_string(build_set(metadata, "labels", build_object()), "app.kubernetes.io/name", NAME);
    if (config->owner_uid)
        build_set(metadata, "ownerReferences", build_owners(config->owner_uid));
    build_set(object, "webhooks", allocated(json_tokener_parse(buffer_string(&config->attempted))));
    config->replacing = verb == KUBE_MERGE_PATCH;
    send_call(config,
              (struct kube_request){.verb = verb,
                                    .resource = RESOURCE_WEBHOOK_CONFIGURATION,
                                    .body = build_json(object)},
              on_written);
}

/*
 * An apply leaves whatever another manager added, such as a match condition, or fails on it. Then
 * the list is replaced whole. If even that comes back changed, writing again would not help.
 */
static void on_written(void *context, const struct kube_reply *reply)
{
    struct webhook_config *config = context;
    AUTO(arena) arena = {0};
    bool differs = !reply->failure && !has_webhooks(reply->body, &config->attempted);

    config->call = NULL;
    if (!config->replacing &&
        (differs || (reply->status == KUBE_INVALID && singleton_parse(config->stored, &arena)))) {
        write_configuration(config, KUBE_MERGE_PATCH);
        return;
    }
    if (reply->failure) {
        fail(config, "write the MutatingWebhookConfiguration", reply->failure);
        return;
    }
    if (differs) {
        log_warn("the API server stored the webhook configuration with changes");
        config->accepted.length = 0;
        slice_write(&config->accepted, slice_get(reply->body, "webhooks"));
    }
    log_info("registered the webhook");
    singleton_note_write(config->stored, reply->body);
    metric_add(&writes, 1, LABELS("ok"));
    free(MOVE(config->failure));
    timer_start(config->review, 0);
}

static bool is_right(const struct webhook_config *config, const struct slice *stored)
{
    return (has_webhooks(stored, &config->attempted) || has_webhooks(stored, &config->accepted)) &&
           (!config->owner_uid || text_is(owner_of(stored), config->owner_uid));
}

/* Once the role is gone we are being uninstalled, and a registration must not outlive us. */
static void on_owner_read(void *context, const struct kube_reply *reply)
{
    struct webhook_config *config = context;
    AUTO(arena) arena = {0};
    bool never_owned = reply->status == KUBE_NOT_FOUND && !config->owner_uid;

    config->call = NULL;
    if (reply->failure && !never_owned && reply->status != KUBE_FORBIDDEN) {
        fail(config, "read the ClusterRole that owns the registration", reply->failure);
        return;
    }
    if (!reply->failure)
        string_set(&config->owner_uid, slice_string_at(reply->body, "metadata.uid"));
    else if (!config->owner_uid && !config->owner_checked)
        log_warn("the registration has no owner, so an uninstall will leave it behind", "error",
                 reply->failure);
    config->owner_checked = true;
    if (is_right(config, singleton_parse(config->stored, &arena)))
        timer_start(config->review, 0);
    else
        write_configuration(config, KUBE_APPLY);
}

static void review_soon(void *context);

static bool needs_hook_for_earlier_jobs(struct webhook_config *config, const struct slice *stored)
{
    if (rules_annotate_jobs(cache_rules(config->cache)) ||
        !slice_find_by(slice_get(stored, "webhooks"), "name", text_of(JOB_HOOK_NAME))) {
        annotated_jobs_free(MOVE(config->earlier_jobs));
        return false;
    }
    if (!config->earlier_jobs)
        config->earlier_jobs = annotated_jobs_watch(
            cache_client(config->cache), config->options.hooks.scope, review_soon, config);
    return annotated_jobs_may_remain(config->earlier_jobs);
}

/* New content goes out at once. */
static void update_wanted(struct webhook_config *config, const struct slice *stored)
{
    struct text bundle = *config->bundle ? text_of(config->bundle)
                                         : bundle_of(slice_first(slice_get(stored, "webhooks")));
    AUTO(json_object) *webhooks = webhooks_for(cache_rules(config->cache), &config->options.hooks,
                                               bundle, needs_hook_for_earlier_jobs(config, stored));
    struct text wanted = build_json(webhooks);

    if (text_equal(wanted, buffer_text(&config->attempted)))
        return;
    buffer_set(&config->attempted, wanted);
    config->accepted.length = 0;
    config->next_attempt = -INFINITY;
}

static void attempt(struct webhook_config *config)
{
    double now = clock_monotonic();
    double overdue = now - config->next_attempt;

    if (overdue < 0) {
        timer_start(config->review, -overdue);
        return;
    }
    config->repeats = overdue > CALM_SECONDS ? 0 : config->repeats + 1;
    config->next_attempt = now + backoff_pause(WRITE_PAUSE, config->repeats);
    send_call(config,
              (struct kube_request){
                  .verb = KUBE_GET, .resource = RESOURCE_CLUSTER_ROLE, .metadata_only = true},
              on_owner_read);
}

static void review(void *context)
{
    struct webhook_config *config = context;
    AUTO(arena) arena = {0};
    const struct slice *stored = singleton_parse(config->stored, &arena);

    if (!config->owner_uid)
        string_set(&config->owner_uid, owner_of(stored));
    if (!config->leading || config->call)
        return;
    if (!config->bundle || !cache_ready(config->cache) || !singleton_synced(config->stored)) {
        conclude(config, false);
        return;
    }
    update_wanted(config, stored);
    bool right = config->owner_checked && is_right(config, stored);
    if (!right)
        attempt(config);
    conclude(config, right);
}

static void review_soon(void *context)
{
    struct webhook_config *config = context;

    config->registered = false;
    timer_start(config->review, 0);
}

static void on_policy_changed(void *context, UNUSED struct text name, enum policy_change change)
{
    if (change == POLICY_RULES_CHANGED)
        review_soon(context);
}

static void on_health_changed(void *context, enum resource resource)
{
    if (resource == RESOURCE_POLICY)
        review_soon(context);
}

struct webhook_config *webhook_config_new(struct cache *cache,
                                          const struct webhook_config_options *options)
{
    struct webhook_config *config = NEW(webhook_config);
    struct kube_client *client = cache_client(cache);

    config->cache = cache;
    config->options = *options;
    config->review = timer_new(kube_client_loop(client), review, config);
    config->stored =
        singleton_watch(client, RESOURCE_WEBHOOK_CONFIGURATION, NULL, NAME, review_soon, config);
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

void webhook_config_lead(struct webhook_config *config, bool leading)
{
    kube_cancel(MOVE(config->call));
    free(MOVE(config->failure));
    annotated_jobs_free(MOVE(config->earlier_jobs));
    config->leading = leading;
    config->owner_checked = false;
    config->next_attempt = -INFINITY;
    review_soon(config);
}

const char *webhook_config_problem(const struct webhook_config *config, bool *in_progress)
{
    const char *failure = config->failure ? config->failure : singleton_failure(config->stored);

    *in_progress = !config->registered && !failure && config->bundle;
    if (config->registered)
        return NULL;
    if (failure)
        return failure;
    if (config->bundle)
        return "the webhook is being registered";
    return config->why_no_bundle ? config->why_no_bundle : NO_CERTIFICATE;
}

bool webhook_config_trusts(const struct webhook_config *config, struct text authority)
{
    AUTO(arena) arena = {0};
    const struct slice *stored = singleton_parse(config->stored, &arena);

    SLICE_EACH(webhook, slice_get(stored, "webhooks")) {
        AUTO(buffer) bundle = {0};
        if (!base64_decode(&bundle, bundle_of(webhook)) ||
            !memmem(buffer_string(&bundle), bundle.length, authority.data, authority.length))
            return false;
    }
    return singleton_synced(config->stored);
}

void webhook_config_free(struct webhook_config *config)
{
    if (!config)
        return;
    cache_remove_observer(config->cache, &config->observer);
    kube_cancel(config->call);
    annotated_jobs_free(config->earlier_jobs);
    singleton_free(config->stored);
    timer_free(config->review);
    buffer_cleanup(&config->attempted);
    buffer_cleanup(&config->accepted);
    free(config->bundle);
    free(config->why_no_bundle);
    free(config->owner_uid);
    free(config->failure);
    free(config);
}
