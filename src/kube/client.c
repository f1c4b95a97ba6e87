/*
 * Requests use HTTP/1.1, in separate lanes, so that one kind of work or one dead connection can't
 * hold up another. Their time limits are:
 *
 *     background  the reconciler's writes and Events: --kube-api-timeout
 *     urgent      what a review waits for: 70% of its timeout, for all of them together
 *     verdict     15 s for a policy's dry run, and 5 s to store its generation
 *     lease       half of --leader-elect-renew-deadline
 *     list        --kube-api-timeout of silence
 *     watch       see feed.c
 */
#include "base/clock.h"
#include "kube/client_private.h"
#include "kube/find_settings.h"
#include "net/transfer.h"

#include <math.h>

/* The most requests under way at once, each on a connection of its own. */
static const int lane_capacities[KUBE_LANE_COUNT] = {
    [KUBE_LANE_BACKGROUND] = 16, [KUBE_LANE_URGENT] = 32, [KUBE_LANE_VERDICT] = 96,
    [KUBE_LANE_LEASE] = 1,       [KUBE_LANE_LIST] = 4,    [KUBE_LANE_WATCH] = 4096,
};

static bool has_credentials(struct lane *queue)
{
    struct kube_client *client = CONTAINER_OF(queue, struct client_lane, queue)->client;

    return credentials_get(client->credentials, clock_monotonic(), &client->identity);
}

static void on_credentials_done(void *context, const char *failure)
{
    struct kube_client *client = context;

    for (size_t i = 0; i < KUBE_LANE_COUNT; i++) {
        struct lane *queue = &client->lanes[i].queue;
        while (failure && !TAILQ_EMPTY(&queue->waiting))
            call_turn_away(TAILQ_FIRST(&queue->waiting), failure);
        lane_wake(queue);
    }
}

static void open_lanes(struct kube_client *client, const struct kube_client_options *options)
{
    struct client_lane *lanes = client->lanes;

    for (size_t i = 0; i < KUBE_LANE_COUNT; i++) {
        lanes[i] = (struct client_lane){
            .queue = {.capacity = lane_capacities[i], .open = has_credentials, .admit = call_admit},
            .pool = i == KUBE_LANE_LIST ? NULL : pool_new(client->loop, lane_capacities[i]),
            .client = client,
        };
        lane_init(&lanes[i].queue, client->loop);
    }
    /* A watch takes over the connection of the list before it. */
    lanes[KUBE_LANE_LIST].pool = lanes[KUBE_LANE_WATCH].pool;
    lanes[KUBE_LANE_BACKGROUND].queue.limit =
        (struct rate_limit){.rate = options->qps, .burst = options->burst};
}

struct kube_client *kube_client_new(struct event_base *loop,
                                    const struct kube_client_options *options, struct error **error)
{
    AUTO(kube_client) *client = NEW(kube_client);

    client->loop = loop;
    client->timeout = options->timeout > 0 ? options->timeout : KUBE_DEFAULT_TIMEOUT_SECONDS;
    client->leading_until = INFINITY;
    if (!settings_find(&client->arena, options->kubeconfig, options->context, &client->settings,
                       error))
        return NULL;
    client->credentials =
        credentials_new(loop, &client->settings, on_credentials_done, client, error);
    if (!client->credentials)
        return NULL;
    open_lanes(client, options);
    return MOVE(client);
}

void kube_client_free(struct kube_client *client)
{
    if (!client)
        return;
    while (!LIST_EMPTY(&client->calls))
        kube_cancel(LIST_FIRST(&client->calls));
    for (size_t i = 0; i < KUBE_LANE_COUNT; i++) {
        lane_cleanup(&client->lanes[i].queue);
        if (i != KUBE_LANE_LIST)
            pool_free(client->lanes[i].pool);
    }
    credentials_free(client->credentials);
    arena_cleanup(&client->arena);
    free(client);
}

struct event_base *kube_client_loop(const struct kube_client *client)
{
    return client->loop;
}

const char *kube_client_namespace(const struct kube_client *client)
{
    return client->settings.namespace ? client->settings.namespace : "default";
}

double kube_client_timeout(const struct kube_client *client)
{
    return client->timeout;
}

double kube_client_qps(const struct kube_client *client)
{
    return client->lanes[KUBE_LANE_BACKGROUND].queue.limit.rate;
}

void kube_client_lead_until(struct kube_client *client, double time)
{
    client->leading_until = time;
}
