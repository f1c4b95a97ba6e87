/*
 * We ask at start, after the watch of policies has been interrupted, and every ten minutes. A new
 * answer is logged, and every pod is evaluated again. Readiness waits up to 3 s for the first.
 * Without one we log a warning, apply the oldest release's rules and keep asking, and for about
 * half a minute start no rollout. A later failure leaves the last answer in use.
 */
#include "kube/version.h"

#include "base/backoff.h"
#include "base/log.h"

/* Readiness waits for an attempt. */
#define TIMEOUT_SECONDS 3.0
/* Of several API servers, the one that told us may be upgraded while our watches are on another. */
#define REFRESH_SECONDS 600.0

static const struct backoff RETRY = {.first = 0.5, .longest = REFRESH_SECONDS};

enum {
    MOST_DIGITS = 4,
    FAILURES_UNTIL_SETTLED = 7, /* about half a minute */
};

struct version_tracker {
    struct kube_client *client;
    void (*answered)(void *context, bool is_new);
    void *context;
    struct timer *next;
    struct kube_call *call;
    int minor;
    int failures; /* in a row */
};

/* Vendors add to the number, as in "34+". */
static int leading_number(struct text text)
{
    const struct text digits = take_digits(&text, 10, SIZE_MAX);
    int64_t number = 0;

    return digits.length <= MOST_DIGITS && text_to_integer(digits, &number) ? (int)number : 0;
}

int version_minor(const struct slice *reply)
{
    struct text tag = slice_get_string(reply, "gitVersion");
    int minor = leading_number(slice_get_string(reply, "emulationMinor"));

    if (!minor)
        minor = leading_number(slice_get_string(reply, "minor"));
    /* Some builds fill in nothing else. */
    if (!minor && take_prefix(&tag, "v1."))
        minor = leading_number(tag);
    return minor;
}

static void note_failure(struct version_tracker *tracker, const char *failure)
{
    if (!tracker->minor && !tracker->failures)
        log_warn("cannot learn the API server's release; will keep trying", "error", failure);
    timer_start(tracker->next, backoff_pause(RETRY, tracker->failures++));
}

static void note_answer(struct version_tracker *tracker, int minor)
{
    AUTO_FREE char *release = xasprintf("1.%d", minor);

    if (minor != tracker->minor)
        log_info("following the API server's release", "kubernetes", release);
    tracker->minor = minor;
    tracker->failures = 0;
    timer_start(tracker->next, REFRESH_SECONDS);
}

static void on_reply(void *context, const struct kube_reply *reply)
{
    struct version_tracker *tracker = context;
    int before = tracker->minor, minor = reply->failure ? 0 : version_minor(reply->body);
    bool was_settled = version_tracker_settled(tracker);

    tracker->call = NULL;
    if (minor)
        note_answer(tracker, minor);
    else
        note_failure(tracker, reply->failure ? reply->failure : "/version does not name one");
    tracker->answered(tracker->context,
                      tracker->minor != before || version_tracker_settled(tracker) != was_settled);
}

static void ask(void *context)
{
    struct version_tracker *tracker = context;
    const struct kube_request request = {
        .resource = RESOURCE_VERSION, .lane = KUBE_LANE_URGENT, .timeout = TIMEOUT_SECONDS};

    tracker->call = kube_send(tracker->client, &request, on_reply, tracker);
}

struct version_tracker *version_tracker_start(struct kube_client *client,
                                              void (*answered)(void *context, bool is_new),
                                              void *context)
{
    struct version_tracker *tracker = NEW(version_tracker);

    *tracker = (struct version_tracker){.client = client, .answered = answered, .context = context};
    tracker->next = timer_new(kube_client_loop(client), ask, tracker);
    ask(tracker);
    return tracker;
}

void version_tracker_free(struct version_tracker *tracker)
{
    if (!tracker)
        return;
    kube_cancel(tracker->call);
    timer_free(tracker->next);
    free(tracker);
}

void version_tracker_refresh(struct version_tracker *tracker)
{
    if (tracker->call)
        return;
    timer_stop(tracker->next);
    ask(tracker);
}

bool version_tracker_awaited(const struct version_tracker *tracker)
{
    return !tracker->minor && tracker->call;
}

bool version_tracker_settled(const struct version_tracker *tracker)
{
    return tracker->minor || tracker->failures >= FAILURES_UNTIL_SETTLED;
}

int version_tracker_minor(const struct version_tracker *tracker)
{
    return tracker->minor;
}
