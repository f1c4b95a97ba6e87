#include "operator/operator.h"

#include "base/log.h"
#include "base/metrics.h"
#include "operator/heap.h"
#include "operator/leader.h"
#include "operator/process.h"
#include "webhook/webhook.h"

#include <event2/event.h>
#include <event2/http.h>
#include <signal.h>
#include <sys/param.h>

/* With the default delay, this is well inside a pod's default grace period of 30 s. */
#define LONGEST_DRAIN_SECONDS 15.0
#define PLAIN_TEXT "text/plain; charset=utf-8"
#define PROMETHEUS_TEXT "text/plain; version=0.0.4; charset=utf-8"

enum {
    MEBIBYTE = 1024 * 1024,
    LARGEST_REVIEW = 7 * MEBIBYTE,
    MOST_REVIEW_BYTES = 32 * MEBIBYTE,
    /* The page of metrics counts, and each policy can add a kilobyte or two to it. */
    MOST_METRICS_BYTES = 16 * MEBIBYTE,
    MOST_WEBHOOK_CONNECTIONS = 1024,
    MOST_METRICS_CONNECTIONS = 64,
    /* The servers' shares of the descriptors, which leave the API client enough. */
    WEBHOOK_DESCRIPTOR_DIVISOR = 2,
    METRICS_DESCRIPTOR_DIVISOR = 16,
};

static const int STOP_SIGNALS[] = {SIGTERM, SIGINT};

struct replica {
    struct operator_settings settings;
    struct arena arena;
    struct event_base *loop;
    struct heap *heap;
    struct kube_client *client;
    struct owner *owner;
    struct cache *cache;
    struct webhook *webhook;
    struct server *webhook_server, *metrics_server;
    struct certificates *certificates;
    struct webhook_config *registration;
    struct leader *leader;

    struct event *signals[COUNT_OF(STOP_SIGNALS)];
    struct timer *delay, *deadline;
    bool stopping, resigned, drained;
};

/* The API server being away is no reason: reviews are answered from the caches meanwhile. */
static const char *why_unready(const struct replica *replica)
{
    if (replica->stopping)
        return "stopping\n";
    if (!cache_ready(replica->cache))
        return "the policies have not loaded\n";
    return certificates_ready(replica->certificates) ? NULL : "there is no certificate\n";
}

static void serve_readiness(void *context, struct exchange *exchange)
{
    const char *reason = why_unready(context);

    server_reply(exchange, reason ? HTTP_SERVUNAVAIL : HTTP_OK, PLAIN_TEXT,
                 text_of(reason ? reason : "ok\n"));
}

/* There is one loop, so an answer shows that all of the process is running. */
static void serve_health(UNUSED void *context, struct exchange *exchange)
{
    server_reply(exchange, HTTP_OK, PLAIN_TEXT, text_of("ok\n"));
}

static void serve_metrics(void *context, struct exchange *exchange)
{
    const struct replica *replica = context;
    AUTO(buffer) page = {0};

    cache_update_metrics(replica->cache);
    process_update_metrics();
    metrics_write(&page);
    server_reply(exchange, HTTP_OK, PROMETHEUS_TEXT, buffer_text(&page));
}

static bool start_servers(struct replica *replica, struct error **error)
{
    size_t descriptors = process_raise_descriptor_limit();
    const struct server_route webhook_routes[] = {
        {WEBHOOK_PATH, true, webhook_mutate, replica->webhook},
        {VALIDATION_PATH, true, webhook_validate, replica->webhook},
        {0}};
    const struct server_route metrics_routes[] = {{"/metrics", false, serve_metrics, replica},
                                                  {"/healthz", false, serve_health, replica},
                                                  {"/readyz", false, serve_readiness, replica},
                                                  {0}};
    struct server_options webhook = {
        .name = "webhook",
        .address = replica->settings.webhook_listen,
        .tls = true,
        .routes = webhook_routes,
        .largest_body = LARGEST_REVIEW,
        .most_buffered = MOST_REVIEW_BYTES,
        .most_connections =
            MIN(MOST_WEBHOOK_CONNECTIONS, descriptors / WEBHOOK_DESCRIPTOR_DIVISOR)};
    struct server_options metrics = {
        .name = "metrics",
        .address = replica->settings.metrics_listen,
        .routes = metrics_routes,
        .most_buffered = MOST_METRICS_BYTES,
        .most_connections =
            MIN(MOST_METRICS_CONNECTIONS, descriptors / METRICS_DESCRIPTOR_DIVISOR)};

    replica->webhook_server = server_new(replica->loop, &webhook, error);
    if (!replica->webhook_server)
        return error_wrap(error, "--webhook-listen");
    if (metrics.address && !(replica->metrics_server = server_new(replica->loop, &metrics, error)))
        return error_wrap(error, "--metrics-listen");
    return true;
}

static void start_webhook(struct replica *replica)
{
    const struct operator_settings *settings = &replica->settings;
    struct installation installation = {
        .namespace = settings->scope.namespace,
        .watch_namespaces = settings->scope.watch_namespaces,
        .exclude_namespaces = settings->scope.exclude_namespaces,
        .fails_closed = strcmp(settings->failure_policy, "Fail") == 0,
        .tenancy = settings->scope.tenancy,
    };

    replica->webhook = webhook_new(replica->cache, &installation);
}

static void on_registration_changed(void *context)
{
    leader_registration_changed(((struct replica *)context)->leader);
}

static void start_registration(struct replica *replica)
{
    const struct operator_settings *settings = &replica->settings;
    struct webhook_config_options options = {
        .hooks = {&settings->scope, settings->webhook_url, settings->failure_policy},
        .changed = on_registration_changed,
        .context = replica};

    if (settings->controllers[CONTROLLER_WEBHOOK_CONFIG])
        replica->registration = webhook_config_new(replica->cache, &options);
}

static void on_certificate(void *context, SSL_CTX *tls, struct text bundle)
{
    struct replica *replica = context;

    server_use_tls(replica->webhook_server, tls);
    if (replica->registration)
        webhook_config_set_bundle(replica->registration, bundle);
}

static void on_certificate_hindered(void *context, const char *cause)
{
    const struct replica *replica = context;

    if (replica->registration)
        webhook_config_explain_wait(replica->registration, cause);
}

static bool is_registered(void *context, struct text authority)
{
    return webhook_config_trusts(((struct replica *)context)->registration, authority);
}

static bool start_certificates(struct replica *replica, struct error **error)
{
    const struct operator_settings *settings = &replica->settings;
    struct certificates_options options = {.files = settings->tls,
                                           .namespace = settings->scope.namespace,
                                           .owner = replica->owner,
                                           .issue = settings->controllers[CONTROLLER_CERTIFICATES],
                                           .lifetime = settings->certificate_lifetime,
                                           .changed = on_certificate,
                                           .hindered = on_certificate_hindered,
                                           .is_registered =
                                               replica->registration ? is_registered : NULL,
                                           .context = replica};

    VECTOR_PUSH(&replica->arena, &options.names,
                settings->webhook_host
                    ? text_of(settings->webhook_host)
                    : arena_printf(&replica->arena, WEBHOOK_SERVICE ".%s.svc", options.namespace));
    replica->certificates = certificates_start(replica->client, &options, error);
    return replica->certificates != NULL;
}

static void finish_if_done(struct replica *replica)
{
    if (replica->resigned && replica->drained)
        event_base_loopbreak(replica->loop);
}

static void on_resigned(void *context)
{
    ((struct replica *)context)->resigned = true;
    finish_if_done(context);
}

static void on_drained(void *context)
{
    ((struct replica *)context)->drained = true;
    finish_if_done(context);
}

static void on_delay_over(void *context)
{
    struct replica *replica = context;

    timer_start(replica->deadline, LONGEST_DRAIN_SECONDS);
    server_drain(replica->webhook_server, on_drained, replica);
}

static void stop_at_once(void *context)
{
    log_warn("stopping without waiting any longer");
    event_base_loopbreak(((struct replica *)context)->loop);
}

/* Calls keep coming until the API servers have heard that we are unready, hence the delay. */
static void on_signal(UNUSED evutil_socket_t number, UNUSED short events, void *context)
{
    struct replica *replica = context;

    if (replica->stopping) {
        stop_at_once(replica);
        return;
    }
    log_info("stopping");
    replica->stopping = true;
    server_end_keep_alive(replica->webhook_server);
    timer_start(replica->delay, replica->settings.shutdown_delay);
    leader_resign(replica->leader, on_resigned, replica);
}

static void log_for_libevent(UNUSED int severity, const char *message)
{
    log_warn("libevent reports a problem", "error", message);
}

static void start_loop(struct replica *replica)
{
    event_set_log_callback(log_for_libevent);
    replica->loop = loop_new();
    replica->heap = heap_new(replica->loop);
    replica->delay = timer_new(replica->loop, on_delay_over, replica);
    replica->deadline = timer_new(replica->loop, stop_at_once, replica);
    for (size_t i = 0; i < COUNT_OF(STOP_SIGNALS); i++) {
        replica->signals[i] =
            allocated(evsignal_new(replica->loop, STOP_SIGNALS[i], on_signal, replica));
        evsignal_add(replica->signals[i], NULL);
    }
}

static bool start(struct replica *replica, struct error **error)
{
    struct operator_settings *settings = &replica->settings;

    start_loop(replica);
    replica->client = kube_client_new(replica->loop, &settings->client, error);
    if (!replica->client)
        return false;
    if (!settings->scope.namespace)
        settings->scope.namespace = kube_client_namespace(replica->client);
    replica->owner = owner_watch(replica->client, settings->scope.namespace);
    replica->cache = cache_new(replica->client, replica->owner, &settings->scope);
    start_webhook(replica);
    start_registration(replica);
    if (!start_servers(replica, error) || !start_certificates(replica, error))
        return false;
    log_info("starting", "version", PACKAGE_VERSION, "namespace", settings->scope.namespace,
             "webhook", settings->webhook_listen, "metrics", settings->metrics_listen);
    replica->leader = leader_start(settings, replica->cache, replica->registration, replica->owner);
    return true;
}

static void replica_cleanup(struct replica *replica)
{
    leader_free(replica->leader);
    certificates_free(replica->certificates);
    webhook_config_free(replica->registration);
    webhook_free(replica->webhook);
    server_free(replica->webhook_server);
    server_free(replica->metrics_server);
    cache_free(replica->cache);
    owner_free(replica->owner);
    kube_client_cleanup(&replica->client);
    for (size_t i = 0; i < COUNT_OF(STOP_SIGNALS); i++)
        event_free(replica->signals[i]);
    timer_free(replica->delay);
    timer_free(replica->deadline);
    heap_free(replica->heap);
    event_base_free(replica->loop);
    arena_cleanup(&replica->arena);
}

bool operator_run(const struct operator_settings *settings, struct error **error)
{
    AUTO(replica) replica = {.settings = *settings};

    if (!start(&replica, error))
        return false;
    event_base_dispatch(replica.loop);
    log_info("stopped");
    return true;
}
