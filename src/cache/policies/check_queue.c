#include "cache/policies/check_queue.h"

#include "base/backoff.h"
#include "base/clock.h"
#include "base/log.h"
#include "policy/scope.h"

/* A check that takes longer may be stuck in somebody's webhook, and lets others go ahead. */
#define BRISK_SECONDS 0.5

enum {
    MOST_BRISK_CHECKS = 3,
    MOST_CHECKS = 16,
    MOST_CHECKS_THAT_CAN_WAIT = 12, /* so that a new edit of the cluster's finds room */
};

static const struct backoff RETRY = {.first = 0.5, .longest = 10};

struct check_queue {
    struct kube_client *client;
    const char *namespace;
    void (*attempted)(struct check_ticket *ticket);
    struct turnstile turnstile;
    TAILQ_HEAD(, check_ticket) tickets;
    struct timer *timer;
};

static void line_up(struct check_ticket *ticket)
{
    if (turnstile_join(&ticket->queue->turnstile, &ticket->pass, ticket->policy->namespace))
        TAILQ_INSERT_TAIL(&ticket->queue->tickets, ticket, link);
    timer_start(ticket->queue->timer, 0);
}

static void step_out(struct check_ticket *ticket)
{
    struct check_queue *queue = ticket->queue;

    if (!pass_is_waiting(&ticket->pass))
        TAILQ_REMOVE(&queue->tickets, ticket, link);
    struct pass *next = turnstile_leave(&queue->turnstile, &ticket->pass);
    if (next)
        TAILQ_INSERT_TAIL(&queue->tickets, CONTAINER_OF(next, struct check_ticket, pass), link);
    timer_start(queue->timer, 0);
}

static void retry_later(struct check_ticket *ticket, const char *failure)
{
    if (!ticket->failures)
        log_warn("cannot get the API server's verdict on a policy", "policy",
                 ticket->policy->name.data, "error", failure);
    free(ticket->failure);
    ticket->failure = xstrdup(failure);
    ticket->not_before = clock_monotonic() + backoff_pause(RETRY, ticket->failures++);
    step_out(ticket);
    line_up(ticket);
}

static void on_checked(void *context, const char *failure)
{
    struct check_ticket *ticket = context;
    struct check_queue *queue = ticket->queue;

    ticket->check = NULL;
    if (failure && !ticket->policy->problems.count)
        retry_later(ticket, failure);
    else
        check_queue_leave(ticket);
    queue->attempted(ticket);
}

/* One that has never been tried has the earliest `not_before`. */
static bool goes_before(const struct check_ticket *a, const struct check_ticket *b, double now)
{
    if (a->not_before <= now && b->not_before <= now &&
        is_tenants(a->policy) != is_tenants(b->policy))
        return is_tenants(b->policy);
    return a->not_before < b->not_before;
}

static size_t most_running_beside(const struct check_ticket *ticket)
{
    return ticket->failures || is_tenants(ticket->policy) ? MOST_CHECKS_THAT_CAN_WAIT : MOST_CHECKS;
}

/* Starts one check a turn. */
static void review(void *context)
{
    struct check_queue *queue = context;
    struct check_ticket *ticket, *next = NULL;
    double now = clock_monotonic(), room_at = INFINITY;
    size_t running = 0, brisk = 0;

    TAILQ_FOREACH(ticket, &queue->tickets, link) {
        running += ticket->check != NULL;
        if (ticket->check && now < ticket->started + BRISK_SECONDS) {
            brisk++;
            room_at = fmin(room_at, ticket->started + BRISK_SECONDS);
        } else if (!ticket->check && (!next || goes_before(ticket, next, now))) {
            next = ticket;
        }
    }
    if (!next || running >= most_running_beside(next))
        return;
    double wait = fmax(next->not_before, brisk < MOST_BRISK_CHECKS ? now : room_at) - now;
    timer_start(queue->timer, wait);
    if (wait > 0)
        return;
    next->started = now;
    next->check =
        policy_check_start(queue->client, queue->namespace, next->policy, on_checked, next);
}

struct check_queue *check_queue_new(struct kube_client *client, const char *namespace,
                                    void (*attempted)(struct check_ticket *ticket))
{
    struct check_queue *queue = NEW(check_queue);

    queue->client = client;
    queue->namespace = namespace;
    queue->attempted = attempted;
    TAILQ_INIT(&queue->tickets);
    queue->timer = timer_new(kube_client_loop(client), review, queue);
    return queue;
}

void check_queue_free(struct check_queue *queue)
{
    if (!queue)
        return;
    timer_free(queue->timer);
    free(queue);
}

void check_queue_join(struct check_queue *queue, struct check_ticket *ticket, struct policy *policy)
{
    *ticket = (struct check_ticket){.policy = policy, .queue = queue};
    line_up(ticket);
}

void check_queue_leave(struct check_ticket *ticket)
{
    if (!ticket->policy)
        return;
    policy_check_cancel(ticket->check);
    step_out(ticket);
    free(ticket->failure);
    *ticket = (struct check_ticket){0};
}
