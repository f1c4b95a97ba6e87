/*
 * The life of one call: wait in a lane, send, read, perhaps try again, and answer.
 *
 * Within its time limit, a call is sent again:
 *
 * - up to 10 times after a 429 or 5xx with Retry-After, after that pause;
 * - 3 times after a 429 without it, or with no connection, after up to 0.1, 0.2 and 0.4 s;
 * - 3 times after another 5xx or a broken reply, but only a read or a delete. Another write
 *   may have taken effect, so the reconciler starts afresh from the object's state;
 * - once after a 401 or a failed TLS verification, if the credentials have changed or come from a
 *   plugin.
 */
#include "base/backoff.h"
#include "base/clock.h"
#include "base/metrics.h"
#include "base/random.h"
#include "kube/client_private.h"
#include "kube/message.h"

#include <math.h>
#include <stdio.h>

/* The longest also caps what the server asks for. */
static const struct backoff RETRY = {.first = 0.1, .longest = 60};

/*
 * A call that has queued for this share of its time isn't sent. Otherwise, under overload, each
 * would be sent just too late, and cost a connection.
 */
#define LONGEST_SHARE_IN_QUEUE 0.75
#define NEVER_SENT "timed out while waiting to be sent to the API server"
#define CROWDED_OUT "not sent: too many requests are waiting for the API server"
#define NOT_LEADING "not sent: this replica is not the leader"

enum {
    MOST_RETRIES = 3,
    MOST_INVITED_RETRIES = 10, /* those that the server asks for with Retry-After */
    /* Whoever reaches the webhook can add to that lane, and a call takes over a kilobyte. */
    MOST_URGENT_CALLS_WAITING = 4096,
    LARGEST_REPLY = 32 * 1024 * 1024,
    FIRST_UNSUCCESSFUL_STATUS = 300,
};

static struct metric requests = {
    .name = "podmutator_api_requests_total",
    .help = "Requests to the API server, retries included. The code is none if no reply came.",
    .type = METRIC_COUNTER,
    .labels = {"verb", "resource", "code"},
};

static struct metric durations = {
    .name = "podmutator_api_request_duration_seconds",
    .help = "Time from sending a request to the API server until its reply starts.",
    .type = METRIC_HISTOGRAM,
    .labels = {"verb"},
};

struct kube_call {
    LIST_ENTRY(kube_call) link;
    struct client_lane *lane;
    struct ticket ticket;
    struct message message;
    enum resource resource;
    bool leader_only;
    const struct kube_reader *reader; /* NULL unless it is a stream */
    kube_done *done;
    void *context;

    double timeout, deadline, queued_at;
    struct timer *expiry, *retry;
    char *failure; /* why it will fail when `expiry` fires, if not for lack of time */
    int retries;
    bool credentials_renewed;

    /* The attempt under way. */
    struct transfer *transfer;
    double started_at;
    unsigned credentials_version;
    bool counted;
    struct buffer reply;
};

static void count_attempt(struct kube_call *call, int status)
{
    char code[sizeof("-2147483648")] = "none";

    if (call->counted)
        return;
    call->counted = true;
    if (status != KUBE_NO_REPLY) {
        snprintf(code, sizeof(code), "%d", status);
        metric_observe(&durations, clock_monotonic() - call->started_at,
                       LABELS(call->message.verb));
    }
    metric_add(&requests, 1, LABELS(call->message.verb, resources[call->resource].plural, code));
}

static void end_attempt(struct kube_call *call)
{
    transfer_free(MOVE(call->transfer));
    lane_leave(&call->lane->queue, &call->ticket);
    buffer_cleanup(&call->reply);
}

void kube_cancel(struct kube_call *call)
{
    if (!call)
        return;
    end_attempt(call);
    LIST_REMOVE(call, link);
    timer_free(call->expiry);
    timer_free(call->retry);
    message_cleanup(&call->message);
    free(call->failure);
    free(call);
}

/* The call is gone before `done` runs, so `reply` must borrow nothing from it. */
static void answer(struct kube_call *call, const struct kube_reply *reply)
{
    kube_done *done = call->done;
    void *context = call->context;

    kube_cancel(call);
    done(context, reply);
}

static void fail(struct kube_call *call, const char *failure)
{
    AUTO_FREE char *copy = xstrdup(failure);

    answer(call, &(struct kube_reply){.status = KUBE_NO_REPLY, .failure = copy});
}

static void answer_with_body(struct kube_call *call, int status, double retry_after)
{
    AUTO(arena) arena = {0};
    AUTO(error) *error = NULL;
    AUTO(buffer) json = call->reply;
    struct kube_reply reply = {.status = status, .retry_after = retry_after};

    call->reply = (struct buffer){0};
    reply.body = slice_parse(&arena, buffer_text(&json), &error);
    if (status >= FIRST_UNSUCCESSFUL_STATUS) {
        reply.failure = message_refusal(&arena, status, reply.body);
    } else if (!reply.body) {
        reply.status = KUBE_NO_REPLY;
        reply.failure = arena_printf(&arena, "cannot read the reply: %s", error->message).data;
    }
    answer(call, &reply);
}

/* A request with a body is never repeated here if the server may have carried it out. */
static bool worth_repeating(const struct kube_call *call, const struct transfer_progress *progress)
{
    bool harmless = !call->message.content_type;

    if (call->reader || progress->outcome == TRANSFER_TLS_FAILED)
        return false;
    if (progress->outcome == TRANSFER_FAILED)
        return harmless || !progress->sent;
    return progress->status == KUBE_TOO_MANY_REQUESTS ||
           (progress->status >= KUBE_SERVER_ERROR && (harmless || progress->retry_after > 0));
}

static bool renew_credentials(struct kube_call *call, const struct transfer_progress *progress)
{
    bool refused = progress->status == KUBE_UNAUTHORIZED ||
                   (progress->outcome == TRANSFER_TLS_FAILED && !progress->status);

    if (!refused || call->credentials_renewed)
        return false;
    call->credentials_renewed = true;
    return credentials_refused(call->lane->client->credentials, call->credentials_version);
}

/* INFINITY if there is to be none. */
static double pause_before_retry(struct kube_call *call, const struct transfer_progress *progress)
{
    bool invited = progress->retry_after > 0;

    if (renew_credentials(call, progress))
        return 0;
    if (!worth_repeating(call, progress) ||
        ++call->retries > (invited ? MOST_INVITED_RETRIES : MOST_RETRIES))
        return INFINITY;
    if (invited)
        return progress->retry_after + RETRY.first * random_fraction();
    return backoff_pause(RETRY, call->retries - 1) * (1 + random_fraction()) / 2;
}

static void conclude(struct kube_call *call, struct transfer_progress *progress)
{
    if (progress->outcome == TRANSFER_WITHHELD) {
        fail(call, NOT_LEADING);
        return;
    }
    count_attempt(call, KUBE_NO_REPLY);
    progress->retry_after = fmin(progress->retry_after, RETRY.longest);
    double pause = pause_before_retry(call, progress);
    if (clock_monotonic() + pause < call->deadline) {
        end_attempt(call);
        timer_start(call->retry, pause);
    } else if (progress->failure) {
        AUTO_FREE char *failure = xasprintf("no reply from the API server: %s", progress->failure);
        fail(call, failure);
    } else if (call->reader && progress->status == KUBE_OK) {
        answer(call, &(struct kube_reply){.status = KUBE_OK});
    } else {
        answer_with_body(call, progress->status, progress->retry_after);
    }
}

static void set_deadline(struct kube_call *call)
{
    call->deadline = clock_monotonic() + call->timeout;
    timer_start(call->expiry, call->timeout);
}

/* False if the reader has had enough. */
static bool read_for_a_turn(struct kube_call *call, struct text *bytes)
{
    double turn_end = clock_monotonic() + LOOP_TURN_SECONDS;

    while (bytes->length && clock_monotonic() < turn_end)
        if (!call->reader->read(call->context, bytes))
            return false;
    return true;
}

static void on_progress(void *context)
{
    struct kube_call *call = context;
    struct transfer_progress progress = transfer_progress(call->transfer);
    struct text rest = progress.pending;
    bool streaming = call->reader && progress.status == KUBE_OK;

    if (streaming && !call->counted)
        call->reader->opened(call->context);
    if (progress.status)
        count_attempt(call, progress.status);
    if (streaming) {
        set_deadline(call);
        if (!read_for_a_turn(call, &rest)) {
            answer(call, &(struct kube_reply){.status = KUBE_OK});
            return;
        }
    } else {
        buffer_add_text(&call->reply, rest);
        rest.length = 0;
    }
    transfer_consume(call->transfer, progress.pending.length - rest.length);
    if (call->reply.length > LARGEST_REPLY)
        fail(call, "the API server's reply is larger than 32 MiB");
    else if (progress.outcome != TRANSFER_RUNNING && !rest.length)
        conclude(call, &progress);
}

static bool may_send(void *context)
{
    const struct kube_call *call = context;

    return !call->leader_only || clock_monotonic() < call->lane->client->leading_until;
}

static struct texts gather_headers(struct arena *arena, const struct kube_call *call)
{
    const struct kube_client *client = call->lane->client;
    struct text token = client->identity.token;
    struct texts headers = {0};

    VECTOR_PUSH(arena, &headers, text_of("User-Agent: " PACKAGE_NAME "/" PACKAGE_VERSION));
    VECTOR_PUSH(arena, &headers, text_of(call->message.accept));
    if (call->message.content_type)
        VECTOR_PUSH(arena, &headers, text_of(call->message.content_type));
    if (token.length)
        VECTOR_PUSH(arena, &headers,
                    arena_printf(arena, "Authorization: Bearer %.*s", TEXT_ARGS(token)));
    VECTOR_EACH(header, &client->settings.headers)
        VECTOR_PUSH(arena, &headers, *header);
    return headers;
}

static void fail_later(struct kube_call *call, const char *failure)
{
    end_attempt(call);
    call->failure = xstrdup(failure);
    timer_start(call->expiry, 0);
}

void call_turn_away(struct ticket *ticket, const char *failure)
{
    fail_later(CONTAINER_OF(ticket, struct kube_call, ticket), failure);
}

void call_admit(struct ticket *ticket)
{
    struct kube_call *call = CONTAINER_OF(ticket, struct kube_call, ticket);
    const struct kube_client *client = call->lane->client;
    AUTO(arena) arena = {0};

    if (!may_send(call)) {
        fail_later(call, NOT_LEADING);
        return;
    }
    if (clock_monotonic() - call->queued_at > call->timeout * LONGEST_SHARE_IN_QUEUE) {
        fail_later(call, NEVER_SENT);
        return;
    }
    const struct transfer_request request = {
        .route = &client->settings.route,
        .tls = client->identity.tls,
        .method = call->message.method,
        .target = buffer_string(&call->message.target),
        .headers = gather_headers(&arena, call),
        .body = call->message.content_type ? buffer_text(&call->message.body) : NO_TEXT,
        .mostly_quiet = call->lane == &client->lanes[KUBE_LANE_WATCH],
        .may_send = may_send,
        .progressed = on_progress,
        .context = call,
    };
    call->credentials_version = client->identity.version;
    call->started_at = clock_monotonic();
    call->counted = false;
    call->transfer = transfer_start(call->lane->pool, &request);
    if (call->reader)
        set_deadline(call);
}

static void on_expiry(void *context)
{
    struct kube_call *call = context;

    if (call->failure) {
        fail(call, call->failure);
    } else if (call->transfer) {
        count_attempt(call, KUBE_NO_REPLY);
        answer(call, &(struct kube_reply){.failure = "no reply from the API server: timed out",
                                          .timed_out = true});
    } else {
        fail(call, NEVER_SENT);
    }
}

static void join_lane(void *context)
{
    struct kube_call *call = context;

    call->queued_at = clock_monotonic();
    lane_join(&call->lane->queue, &call->ticket);
}

struct kube_call *kube_send(struct kube_client *client, const struct kube_request *request,
                            kube_done *done, void *context)
{
    struct kube_call *call = NEW(kube_call);
    AUTO(error) *error = NULL;

    *call = (struct kube_call){
        .lane = &client->lanes[request->lane],
        .resource = request->resource,
        .leader_only = request->leader_only,
        .done = done,
        .context = context,
        .timeout = request->timeout > 0 ? request->timeout : client->timeout,
        .expiry = timer_new(client->loop, on_expiry, call),
        .retry = timer_new(client->loop, join_lane, call),
    };
    LIST_INSERT_HEAD(&client->calls, call, link);
    set_deadline(call);
    if (request->lane == KUBE_LANE_URGENT &&
        call->lane->queue.waiting_count >= MOST_URGENT_CALLS_WAITING) {
        fail_later(call, CROWDED_OUT);
        timer_hurry(call->expiry); /* before the next review can add its own */
    } else if (message_compose(&call->message, request, &error)) {
        join_lane(call);
    } else {
        fail_later(call, error->message);
    }
    return call;
}

struct kube_call *kube_stream(struct kube_client *client, const struct kube_request *request,
                              const struct kube_reader *reader, void *context)
{
    struct kube_call *call = kube_send(client, request, reader->done, context);

    call->reader = reader;
    return call;
}
