#include "kube/lease.h"
#include "base/clock.h"
#include "script.h"
#include "suite.h"

/* Its renewTime is long past, which must count for nothing. */
static const char held_by_another[] =
    "{\"metadata\":{\"resourceVersion\":\"7\",\"labels\":{\"a\":\"b\"}},\"spec\":{"
    "\"holderIdentity\":\"another\",\"leaseDurationSeconds\":1,\"leaseTransitions\":3,"
    "\"renewTime\":\"2001-01-01T00:00:00.000000Z\"}}";

static bool leading;

static void on_change(UNUSED void *context, bool now_leading)
{
    ck_assert(now_leading != leading);
    leading = now_leading;
}

static struct election *stand(double renew_deadline, double retry_period)
{
    const struct election_options options = {"home",         "lock",       100,
                                             renew_deadline, retry_period, NULL};

    return election_start(script.client, &options, on_change, NULL);
}

START_TEST(waits_out_a_claim_by_its_own_clock)
{
    double started = clock_monotonic();

    struct election *election = stand(60, 30);
    size_t last = 0;
    /* A timer may fire a moment early, which costs one more read. */
    for (;; last++) {
        SCRIPT_REPLY(200, .body = held_by_another);
        script_expect(last, " /apis/coordination.k8s.io/v1/namespaces/home/leases/lock");
        if (text_starts_with(script.requests.items[last], text_of("PUT")))
            break;
    }
    script_expect(last, "\"resourceVersion\":\"7\",\"labels\":{\"a\":\"b\"}");
    script_expect(last, "\"leaseDurationSeconds\":100,\"leaseTransitions\":4");
    ck_assert_double_ge(clock_monotonic() - started, 1);
    ck_assert(!leading);
    election_free(election);
}

START_TEST(loses_the_lead_to_silence_or_to_another_holder)
{
    bool deposed = _i;

    SCRIPT_REPLY(404);
    SCRIPT_REPLY(201);
    if (deposed) {
        SCRIPT_REPLY(409);
        SCRIPT_REPLY(200, .body = held_by_another);
    }
    struct election *election = stand(deposed ? 600 : 2, 0.05);
    RUN_UNTIL(leading);
    script_expect(1, "POST");
    RUN_UNTIL(!leading);
    election_free(election);
}

SUITE(lease)
{
    tcase_add_checked_fixture(tests, script_set_up, script_tear_down);
    tcase_add_test(tests, waits_out_a_claim_by_its_own_clock);
    tcase_add_loop_test(tests, loses_the_lead_to_silence_or_to_another_holder, 0, 2);
}
