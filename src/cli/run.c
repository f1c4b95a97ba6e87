/* `podmutator run`: the operator's flags. */
#include "base/log.h"
#include "base/names.h"
#include "cli/options/command.h"
#include "cli/options/option.h"
#include "controller/webhook_config/hooks.h"
#include "net/server_listener.h"
#include "operator/operator.h"
#include "policy/compile/compile.h"
#include "policy/syntax.h"

#include <event2/http.h>

#define OFF "off"

/* Certificates count whole seconds. */
#define SHORTEST_LIFETIME_SECONDS 2.0
#define LONGEST_LIFETIME_SECONDS (100 * 365 * 24 * 3600.0)
#define LONGEST_WAIT_SECONDS (24 * 3600.0)
#define SHORTEST_STALL_SECONDS 1.0
#define LONGEST_STALL_SECONDS (30 * 24 * 3600.0)

DEFINE_AUTO(evhttp_uri, evhttp_uri_free)

struct run_settings {
    struct operator_settings direct; /* what needs no translation */
    const char *config;
    struct texts controllers;
    int default_pod_security, failure_policy, log_level, log_format;
};

static const char *const FAILURE_POLICIES[] = {"Ignore", "Fail", NULL};

static const char *const CONTROLLER_NAMES[CONTROLLER_COUNT + 1] = {
    [CONTROLLER_PODS] = "pods",
    [CONTROLLER_WORKLOADS] = "workloads",
    [CONTROLLER_STATUS] = "status",
    [CONTROLLER_CERTIFICATES] = "certificates",
    [CONTROLLER_WEBHOOK_CONFIG] = "webhook-config",
};

static bool check_namespace(struct text name, struct error **error)
{
    const char *fault = name.length ? dns_label_fault(name) : NULL;

    return !fault || error_set(error, "'%.*s' is not a namespace: %s", TEXT_ARGS(name), fault);
}

static bool check_namespace_glob(struct text glob, struct error **error)
{
    if (!text_is_glob(glob))
        return check_namespace(glob, error);
    const char *fault = name_glob_fault(glob);
    return !fault || error_set(error, "'%.*s' %s", TEXT_ARGS(glob), fault);
}

static bool check_address(struct text address, struct error **error)
{
    struct text host, port;

    return address_split(address, &host, &port, error);
}

static bool check_address_or_off(struct text address, struct error **error)
{
    return text_is(address, OFF) || check_address(address, error);
}

static bool check_controller(struct text item, struct error **error)
{
    struct text name = text_from(item, text_starts_with(item, text_of("-")) ? 1 : 0);
    AUTO(buffer) valid = {0};

    if (name_index(CONTROLLER_NAMES, name) >= 0 || text_is(item, "*"))
        return true;
    option_join(&valid, CONTROLLER_NAMES, ", ");
    return error_set(error, "unknown controller '%.*s'; the controllers are: %s", TEXT_ARGS(name),
                     buffer_string(&valid));
}

/* The URL isn't repeated, in case it holds a password. */
static bool check_url(struct text url, struct error **error)
{
    AUTO_FREE char *string = text_copy(url);
    AUTO(evhttp_uri) *parts = evhttp_uri_parse(string);
    struct text path = parts ? text_of(evhttp_uri_get_path(parts)) : NO_TEXT;

    if (!url.length)
        return true;
    return (parts && text_is(text_of(evhttp_uri_get_scheme(parts)), "https") &&
            text_of(evhttp_uri_get_host(parts)).length && evhttp_uri_get_port(parts) != 0 &&
            !evhttp_uri_get_userinfo(parts) && !evhttp_uri_get_query(parts) &&
            !evhttp_uri_get_fragment(parts) &&
            (!path.length || text_is(path, "/") || text_is(path, WEBHOOK_PATH))) ||
           error_set(error, "must have the form https://HOST:PORT");
}

#define OWN(member) .offset = offsetof(struct run_settings, member)
#define AT(member) OWN(direct.member)

/* clang-format off */
static const struct option OPTIONS[] = {
    {.name = "config", OWN(config), .placeholder = "FILE",
     .help = "A YAML file of settings."},
    {.name = "kubeconfig", AT(client.kubeconfig), .placeholder = "FILE",
     .help = "By default it is found as kubectl does, and then in-cluster credentials are used."},
    {.name = "context", AT(client.context), .placeholder = "NAME",
     .help = "The kubeconfig's context, if not its current one."},
    {.name = "namespace", AT(scope.namespace), .placeholder = "NAME", .check = check_namespace,
     .help = "Holds the Lease and the certificate Secret. By default, the operator's own."},
    {.name = "webhook-listen", .type = OPTION_ADDRESS, AT(webhook_listen),
     .placeholder = "HOST:PORT", .fallback = ":9443", .check = check_address,
     .help = "Serves POST /mutate and /validate."},
    {.name = "webhook-url", AT(webhook_url), .placeholder = "https://HOST:PORT", .check = check_url,
     .help = "Registered instead of the Service, to run outside the cluster."},
    {.name = "metrics-listen", .type = OPTION_ADDRESS, AT(metrics_listen),
     .placeholder = "HOST:PORT", .fallback = ":8080", .check = check_address_or_off,
     .help = "Serves /metrics, /healthz and /readyz; off for none."},
    {.name = "tls-cert-file", AT(tls.certificate), .placeholder = "FILE",
     .help = "The webhook's certificate. By default it issues and rotates its own."},
    {.name = "tls-key-file", AT(tls.key), .placeholder = "FILE",
     .help = "That certificate's key."},
    {.name = "tls-ca-file", AT(tls.authority), .placeholder = "FILE",
     .help = "That certificate's CA, which is registered as the bundle."},
    {.name = "tls-client-ca-file", AT(tls.client_authority), .placeholder = "FILE",
     .help = "Admit only clients with a certificate from this CA."},
    {.name = "cert-lifetime", .type = OPTION_DURATION, AT(certificate_lifetime),
     .placeholder = "DURATION", .fallback = "8760h",
     .help = "Of the certificates that it issues. They are renewed halfway."},
    {.name = "controllers", .type = OPTION_LIST, OWN(controllers),
     .placeholder = "LIST", .fallback = "*", .check = check_controller,
     .help = "Of pods, workloads, status, certificates, webhook-config. *,-pods is all but one."},
    {.name = "watch-namespaces", .type = OPTION_LIST, AT(scope.watch_namespaces),
     .placeholder = "LIST", .check = check_namespace,
     .help = "Change pods only in these. By default, in all."},
    {.name = "exclude-namespaces", .type = OPTION_LIST, AT(scope.exclude_namespaces),
     .placeholder = "LIST", .fallback = "kube-system", .check = check_namespace_glob,
     .help = "Never change pods in these names or globs. The operator's own is always left out."},
    {.name = "default-pod-security", .type = OPTION_CHOICE, OWN(default_pod_security),
     .choices = pod_security_names, .fallback = "privileged",
     .help = "The Pod Security level of namespaces without the label."},
    {.name = "failure-policy", .type = OPTION_CHOICE, OWN(failure_policy),
     .choices = FAILURE_POLICIES, .fallback = "Ignore",
     .help = "What happens to a pod while the webhook is down. Fail overrides policies' Ignore."},
    {.name = "tenant-policies", .type = OPTION_BOOLEAN, AT(scope.tenancy.is_on),
     .fallback = "false",
     .help = "Apply NamespacedPodMutationPolicies, which teams write themselves."},
    {.name = "tenant-node-labels", .type = OPTION_LIST, AT(scope.tenancy.node_labels),
     .placeholder = "GLOBS", .fallback = DEFAULT_TENANT_NODE_LABELS,
     .check = tenancy_check_node_label,
     .help = "The labels of nodes that those policies may read."},
    {.name = "rollout-stall-timeout", .type = OPTION_DURATION, AT(rollout_stall_timeout),
     .placeholder = "DURATION", .fallback = "10m",
     .help = "How long a StatefulSet's or DaemonSet's rollout may make no progress."},
    {.name = "leader-elect", .type = OPTION_BOOLEAN, AT(leader_elect), .fallback = "true",
     .help = "Elect one replica to reconcile. Set it to false only for a single replica."},
    {.name = "leader-elect-lease-duration", .type = OPTION_DURATION, AT(election.lease_duration),
     .placeholder = "DURATION", .fallback = "15s",
     .help = "How long the others wait for a silent leader."},
    {.name = "leader-elect-renew-deadline", .type = OPTION_DURATION, AT(election.renew_deadline),
     .placeholder = "DURATION", .fallback = "10s",
     .help = "How long a leader goes on when it can't renew the Lease."},
    {.name = "leader-elect-retry-period", .type = OPTION_DURATION, AT(election.retry_period),
     .placeholder = "DURATION", .fallback = "2s",
     .help = "How often the Lease is renewed, or tried for."},
    {.name = "kube-api-qps", .type = OPTION_NUMBER, AT(client.qps),
     .placeholder = "NUMBER", .fallback = "100",
     .help = "The reconciler's requests a second; 0 for no limit."},
    {.name = "kube-api-burst", .type = OPTION_INTEGER, AT(client.burst),
     .placeholder = "NUMBER", .fallback = "200",
     .help = "How many it may send at once after a quiet time."},
    {.name = "kube-api-timeout", .type = OPTION_DURATION, AT(client.timeout),
     .placeholder = "DURATION", .fallback = "1m",
     .help = "How long a request may take, or a list stay silent. It also scales watches."},
    {.name = "shutdown-delay", .type = OPTION_DURATION, AT(shutdown_delay),
     .placeholder = "DURATION", .fallback = "5s",
     .help = "How long it keeps serving, unready, after SIGTERM."},
    {.name = "log-level", .type = OPTION_CHOICE, OWN(log_level),
     .choices = log_level_names, .fallback = "info",
     .help = "The least severe that is logged."},
    {.name = "log-format", .type = OPTION_CHOICE, OWN(log_format),
     .choices = log_format_names, .fallback = "text",
     .help = "Of the lines on standard error."},
    {0},
};
/* clang-format on */

static bool check_timing(const struct operator_settings *settings, struct error **error)
{
    const struct election_options *election = &settings->election;

    if (settings->certificate_lifetime < SHORTEST_LIFETIME_SECONDS ||
        settings->certificate_lifetime > LONGEST_LIFETIME_SECONDS)
        return error_set(error, "--cert-lifetime must be from 2s to 876000h");
    if (settings->shutdown_delay > LONGEST_WAIT_SECONDS ||
        election->lease_duration > LONGEST_WAIT_SECONDS)
        return error_set(error, "--shutdown-delay and --leader-elect-lease-duration must be at "
                                "most 24h");
    if (settings->client.timeout <= 0 || settings->client.timeout > LONGEST_WAIT_SECONDS)
        return error_set(error, "--kube-api-timeout must be above 0, and at most 24h");
    if (settings->rollout_stall_timeout < SHORTEST_STALL_SECONDS ||
        settings->rollout_stall_timeout > LONGEST_STALL_SECONDS)
        return error_set(error, "--rollout-stall-timeout must be from 1s to 720h");
    if (!settings->leader_elect)
        return true;
    if (election->lease_duration <= election->renew_deadline)
        return error_set(error, "--leader-elect-lease-duration must be longer than "
                                "--leader-elect-renew-deadline");
    if (election->retry_period <= 0 || election->renew_deadline <= election->retry_period)
        return error_set(error, "--leader-elect-retry-period must be above 0, and shorter than "
                                "--leader-elect-renew-deadline");
    return true;
}

static bool check_together(const struct operator_settings *settings, struct error **error)
{
    if (!settings->tls.certificate != !settings->tls.key)
        return error_set(error, "--tls-cert-file and --tls-key-file must be given together");
    if (settings->tls.authority && !settings->tls.certificate)
        return error_set(error, "--tls-ca-file needs --tls-cert-file and --tls-key-file");
    if (settings->client.qps > 0 && settings->client.burst < 1)
        return error_set(error, "--kube-api-burst must be at least 1");
    return check_timing(settings, error);
}

/* A name with a minus is off, wherever it stands. A list of only those starts from all. */
static bool is_on(const struct texts *list, const char *name)
{
    AUTO_FREE char *negated = xasprintf("-%s", name);
    bool only_negated = list->count > 0;

    VECTOR_EACH(item, list)
        only_negated = only_negated && item->data[0] == '-';
    return !texts_contain(list, text_of(negated)) &&
           (only_negated || texts_contain(list, text_of("*")) ||
            texts_contain(list, text_of(name)));
}

static void resolve_url(struct arena *arena, struct operator_settings *settings)
{
    AUTO(evhttp_uri) *parts = allocated(evhttp_uri_parse(settings->webhook_url));
    struct text host = text_of(evhttp_uri_get_host(parts));
    struct text origin = text_of(settings->webhook_url);

    origin.length -= text_of(evhttp_uri_get_path(parts)).length;
    settings->webhook_url = arena_copy(arena, origin).data;
    if (host.data[0] == '[')
        host = (struct text){host.data + 1, host.length - 2};
    settings->webhook_host = arena_copy(arena, host).data;
}

static enum exit_status run(const struct invocation *invocation, struct error **error)
{
    const struct run_settings *given = invocation->settings;
    struct operator_settings settings = given->direct;
    AUTO(arena) arena = {0};

    if (!check_together(&settings, error))
        return EXIT_STATUS_USAGE;
    settings.scope.default_pod_security = (enum pod_security)given->default_pod_security;
    settings.failure_policy = FAILURE_POLICIES[given->failure_policy];
    for (size_t i = 0; i < CONTROLLER_COUNT; i++)
        settings.controllers[i] = is_on(&given->controllers, CONTROLLER_NAMES[i]);
    if (strcmp(settings.metrics_listen, OFF) == 0)
        settings.metrics_listen = NULL;
    if (settings.webhook_url)
        resolve_url(&arena, &settings);
    log_configure((enum log_level)given->log_level, (enum log_format)given->log_format);
    return operator_run(&settings, error) ? EXIT_STATUS_OK : EXIT_STATUS_USAGE;
}

const struct command run_command = {
    .name = "run",
    .summary = "Run the operator: the admission webhook and the reconciler.",
    .synopsis = "[flags]",
    .details = "Flags override variables (PODMUTATOR_LOG_LEVEL), which override the keys of the\n"
               "--config file (logLevel).\n",
    .options = OPTIONS,
    .settings_size = sizeof(struct run_settings),
    .run = run,
};
