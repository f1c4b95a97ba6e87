#include "base/clock.h"
#include "net/transfer.h"
#include "script.h"
#include "suite.h"

#include <math.h>

/* "STATUS FAILURE" once the call is done. */
static const char *outcome;

static void on_done(UNUSED void *context, const struct kube_reply *reply)
{
    outcome =
        arena_printf(&script.arena, "%d %s", reply->status, reply->failure ? reply->failure : "ok")
            .data;
}

static void start(struct kube_request request)
{
    outcome = NULL;
    kube_send(script.client, &request, on_done, NULL);
    ck_assert_ptr_null(outcome);
}

static const char *finish(void)
{
    RUN_UNTIL(outcome);
    return outcome;
}

static const char *call(struct kube_request request)
{
    start(request);
    return finish();
}

START_TEST(names_are_escaped_and_writes_name_their_manager)
{
    struct kube_request request = {KUBE_APPLY, RESOURCE_JOB, text_of("a b"),       text_of("c?d"),
                                   "status",   "dryRun=All", .body = text_of("{}")};

    SCRIPT_REPLY(201);
    ck_assert_str_eq(call(request), "201 ok");
    script_expect(0, "PATCH /apis/batch/v1/namespaces/a%20b/jobs/c%3Fd/status"
                     "?fieldManager=podmutator&force=true&dryRun=All {}");
    request.name = text_of("../secrets");
    ck_assert_str_eq(call(request), "0 \"../secrets\" cannot be the name of an object");
    ck_assert_uint_eq(script.requests.count, 1);
}

static const struct {
    enum kube_verb verb;
    struct scripted_reply reply;
    size_t requests;
    const char *outcome;
} retries[] = {
    {KUBE_GET, {.status = 500}, 4, "500 the API server answered with status 500"},
    {KUBE_GET, {.status = 403, .body = "{\"message\":\"no\"}"}, 1, "403 no"},
    {KUBE_GET, {.status = 401, .body = "{\"message\":\"who\"}"}, 1, "401 who"},
    {KUBE_GET, {.status = 200, .body = "<html>"}, 1, "0 cannot read the reply"},
    {KUBE_CREATE, {.status = 500}, 1, "500"},
    {KUBE_CREATE, {.status = 429}, 4, "429"},
    {KUBE_CREATE, {.status = 429, .retry_after = "3600"}, 1, "429"},
};

START_TEST(repeats_only_what_is_safe_and_fits_the_deadline)
{
    for (int i = 0; i < 5; i++)
        VECTOR_PUSH(&script.arena, &script.replies, retries[_i].reply);
    call((struct kube_request){.verb = retries[_i].verb});
    ck_assert_msg(text_starts_with(text_of(outcome), text_of(retries[_i].outcome)), "%s", outcome);
    ck_assert_uint_eq(script.requests.count, retries[_i].requests);
}

START_TEST(waits_as_long_as_the_server_asks)
{
    double started = clock_monotonic();

    SCRIPT_REPLY(503, .retry_after = "1");
    SCRIPT_REPLY(200);
    ck_assert_str_eq(call((struct kube_request){.verb = KUBE_UPDATE}), "200 ok");
    ck_assert_double_ge(clock_monotonic() - started, 0.99);
}

START_TEST(gives_up_on_silence)
{
    ck_assert_str_eq(call((struct kube_request){.timeout = 0.5}),
                     "0 no reply from the API server: timed out");
}

START_TEST(only_the_background_lane_is_limited)
{
    for (int i = 0; i < 101; i++)
        SCRIPT_REPLY(200);
    for (int i = 0; i < 100; i++)
        ck_assert_str_eq(call((struct kube_request){0}), "200 ok");
    ck_assert_str_eq(call((struct kube_request){.timeout = 0.05}),
                     "0 timed out while waiting to be sent to the API server");
    ck_assert_str_eq(call((struct kube_request){.lane = KUBE_LANE_URGENT}), "200 ok");
}

START_TEST(a_call_whose_turn_comes_too_late_is_not_sent)
{
    const struct kube_request silent = {.lane = KUBE_LANE_LEASE};
    struct kube_call *ahead = kube_send(script.client, &silent, on_done, NULL);
    struct timeval most_of_it = {.tv_usec = 800000};

    script_expect(0, "GET");
    start((struct kube_request){.lane = KUBE_LANE_LEASE, .timeout = 1});
    event_base_loopexit(script.loop, &most_of_it);
    event_base_dispatch(script.loop);
    kube_cancel(ahead);
    ck_assert_str_eq(finish(), "0 timed out while waiting to be sent to the API server");
    ck_assert_uint_eq(script.requests.count, 1);
}

/* The lead is lost: while the call is queued; while it connects; before its retry. */
START_TEST(a_write_of_the_leader_is_withheld_once_the_lead_is_lost)
{
    SCRIPT_REPLY(429);
    SCRIPT_REPLY(200);
    kube_client_lead_until(script.client, INFINITY);
    start((struct kube_request){.verb = KUBE_UPDATE, .leader_only = true});
    if (_i == 1)
        event_base_loop(script.loop, EVLOOP_ONCE);
    if (_i == 2)
        script_expect(0, "PUT");
    kube_client_lead_until(script.client, clock_monotonic());
    ck_assert_str_eq(finish(), "0 not sent: this replica is not the leader");
    ck_assert_uint_eq(script.requests.count, _i == 2);
    ck_assert_str_eq(call((struct kube_request){.verb = KUBE_UPDATE}), "200 ok");
}

static void on_opened(UNUSED void *context)
{
}

static bool read_slowly(void *context, struct text *bytes)
{
    size_t *total = context;

    if (bytes->length > TRANSFER_MOST_PENDING)
        ck_abort_msg("%zu bytes are held", bytes->length);
    *bytes = text_from(*bytes, 1);
    ++*total;
    return true;
}

START_TEST(a_stream_waits_for_a_slow_reader)
{
    static const struct kube_reader reader = {on_opened, read_slowly, on_done};
    const int size = 8 * TRANSFER_MOST_PENDING;
    size_t total = 0;

    SCRIPT_REPLY(200, .body = arena_printf(&script.arena, "%*s", size, "").data);
    outcome = NULL;
    kube_stream(script.client, &(struct kube_request){.lane = KUBE_LANE_LIST}, &reader, &total);
    ck_assert_str_eq(finish(), "200 ok");
    ck_assert_uint_eq(total, size);
}

START_TEST(the_queue_of_urgent_calls_is_bounded)
{
    const struct kube_request request = {.resource = RESOURCE_NODE, .lane = KUBE_LANE_URGENT};
    struct kube_call *last = NULL;

    for (int i = 0; i < 4096; i++)
        last = kube_send(script.client, &request, on_done, NULL);
    ck_assert_ptr_nonnull(strstr(call(request), "too many requests are waiting"));
    kube_cancel(last);
    SCRIPT_REPLY(200);
    ck_assert_str_eq(call(request), "200 ok");
}

SUITE(client)
{
    tcase_add_checked_fixture(tests, script_set_up, script_tear_down);
    tcase_add_test(tests, names_are_escaped_and_writes_name_their_manager);
    tcase_add_loop_test(tests, repeats_only_what_is_safe_and_fits_the_deadline, 0,
                        COUNT_OF(retries));
    tcase_add_test(tests, waits_as_long_as_the_server_asks);
    tcase_add_test(tests, gives_up_on_silence);
    tcase_add_test(tests, only_the_background_lane_is_limited);
    tcase_add_test(tests, a_call_whose_turn_comes_too_late_is_not_sent);
    tcase_add_loop_test(tests, a_write_of_the_leader_is_withheld_once_the_lead_is_lost, 0, 3);
    tcase_add_test(tests, a_stream_waits_for_a_slow_reader);
    tcase_add_test(tests, the_queue_of_urgent_calls_is_bounded);
}
