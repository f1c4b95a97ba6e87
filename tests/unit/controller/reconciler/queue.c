#include "controller/reconciler/queue.h"
#include "base/clock.h"
#include "suite.h"

#include <event2/event.h>

enum {
    OBJECTS = 3,
    QPS = 10,
};

static struct queue queue;
static struct tracked tracked[OBJECTS];

static void take_turn(UNUSED void *context)
{
}

static struct stored_object *stored_as(const char *key)
{
    struct stored_object *stored = xcalloc(1, sizeof(*stored) + strlen(key) + 1);

    memcpy(stored->entry.key, key, stored->entry.key_length = (uint32_t)strlen(key));
    return stored;
}

static void add(struct tracked *object, const char *name)
{
    queue_add(&queue, object, RESOURCE_POD, stored_as(name));
}

static void drop(struct tracked *object)
{
    queue_remove(object);
    ck_assert_ptr_null(tracked_of(object->object));
    free(object->object);
}

static void start(void)
{
    struct event_base *loop = loop_new();

    queue_init(&queue, loop, timer_new(loop, take_turn, NULL), QPS);
    for (size_t i = 0; i < OBJECTS; i++)
        add(&tracked[i], "shop/web");
}

static void finish(void)
{
    for (size_t i = 0; i < OBJECTS; i++)
        drop(&tracked[i]);
    ck_assert_uint_eq(queue.districts.count + queue.awaited, 0);
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        ck_assert_uint_eq(queue.counts[stage], 0);
    timer_free(queue.turn);
    event_base_free(queue.loop);
}

/* Lets all that are queued rest, and checks their order. */
static void assert_queued(const char *expected)
{
    AUTO(buffer) order = {0};

    ck_assert_uint_eq(queue.counts[STAGE_QUEUED], strlen(expected));
    for (struct tracked *next; (next = queue_first(&queue, STAGE_QUEUED));) {
        buffer_printf(&order, "%td", next - tracked);
        queue_move(next, STAGE_RESTING);
    }
    ck_assert_str_eq(buffer_string(&order), expected);
    timer_stop(queue.turn);
}

START_TEST(an_object_is_queued_once_and_keeps_its_place)
{
    assert_queued("012");
    requeue(&tracked[2]);
    ck_assert(timer_running(queue.turn));
    requeue(&tracked[0]);
    requeue(&tracked[2]);
    requeue(NULL);
    assert_queued("20");
}

START_TEST(everything_is_queued_behind_what_waits_already)
{
    assert_queued("012");
    requeue(&tracked[2]);
    queue_move(&tracked[1], STAGE_WRITABLE);
    queue_everything(&queue, SWEEP_ALL);
    requeue(&tracked[1]);
    ck_assert_ptr_null(queue_first(&queue, STAGE_WRITABLE));
    assert_queued("210");
    /* They are then removed in a stage that they were never moved to one by one. */
    queue_everything(&queue, SWEEP_ALL);
    ck_assert(timer_running(queue.turn));
}

START_TEST(only_an_object_at_rest_may_be_passed_over_after_an_edit)
{
    assert_queued("012");
    queue_move(&tracked[1], STAGE_WRITABLE);
    queue_everything(&queue, SWEEP_IF_CONCERNED);
    requeue(&tracked[2]);
    for (size_t i = 0; i < OBJECTS; i++)
        ck_assert(tracked_is_queued_if_concerned(&tracked[i]) == (i == 0));

    queue_namespace(&queue, text_of("shop"));
    queue_everything(&queue, SWEEP_IF_CONCERNED);
    ck_assert(!tracked_is_queued_if_concerned(&tracked[0]));
    assert_queued("102");
    ck_assert(!tracked_is_queued_if_concerned(&tracked[0]));
    queue_everything(&queue, SWEEP_IF_CONCERNED);
    ck_assert(tracked_is_queued_if_concerned(&tracked[0]));
}

START_TEST(unread_pods_are_waited_for_and_read_one_at_a_time_once_the_rest_are_assessed)
{
    queue_move(&tracked[0], STAGE_UNREAD);
    queue_move(&tracked[1], STAGE_UNREAD);
    ck_assert_ptr_null(queue_first(&queue, STAGE_UNREAD));
    assert_queued("2");
    ck_assert(!queue_is_drained(&queue) && !queue_is_drained_in(&queue, text_of("shop")));
    ck_assert_ptr_eq(queue_first(&queue, STAGE_UNREAD), &tracked[0]);

    queue_begin_read(&tracked[0]);
    ck_assert_ptr_null(queue_first(&queue, STAGE_UNREAD));
    queue_end_read(&queue, text_of("shop"), NO_TEXT, false);
    ck_assert_ptr_null(queue_first(&queue, STAGE_UNREAD));
    timer_stop(queue.turn);
    event_base_loop(queue.loop, EVLOOP_ONCE);
    ck_assert_ptr_eq(queue_first(&queue, STAGE_UNREAD), &tracked[1]);
}

START_TEST(the_last_alarm_holds)
{
    assert_queued("012");
    requeue_at(&tracked[0], clock_monotonic());
    requeue_at(&tracked[0], 0);
    requeue_at(&tracked[1], clock_monotonic() + 3600);
    requeue_at(&tracked[1], clock_monotonic());
    requeue_at(&tracked[2], clock_monotonic());
    requeue_at(&tracked[2], clock_monotonic() + 3600);
    event_base_loop(queue.loop, EVLOOP_ONCE);
    assert_queued("1");
}

START_TEST(namespaces_take_turns)
{
    struct tracked other;

    add(&other, "bank/web");
    queue_charge(&tracked[0], LOOP_TURN_SECONDS, false);
    queue_move(&tracked[0], STAGE_RESTING);
    ck_assert_ptr_eq(queue_first(&queue, STAGE_QUEUED), &other);
    drop(&other);
    assert_queued("12");
}

START_TEST(a_tenants_edit_queues_only_its_namespace_and_holds_nobody_up)
{
    struct tracked other;

    assert_queued("012");
    add(&other, "bank/web");
    ck_assert(!queue_is_drained(&queue));
    queue_move(&other, STAGE_RESTING);
    queue_tenant(&queue, text_of("shop"));
    ck_assert(queue_is_drained(&queue));
    ck_assert(queue_is_drained_in(&queue, text_of("bank")));
    ck_assert(!queue_is_drained_in(&queue, text_of("shop")));
    drop(&other);
    queue_everything(&queue, SWEEP_ALL);
    ck_assert(!queue_is_drained(&queue));
    assert_queued("012");
}

START_TEST(a_costly_tenant_rests_and_is_no_longer_waited_for)
{
    const bool is_tenant = _i;

    queue_charge(&tracked[0], 1, is_tenant);
    queue_move(&tracked[0], STAGE_RESTING);
    ck_assert_ptr_eq(queue_first(&queue, STAGE_QUEUED), is_tenant ? NULL : &tracked[1]);
    ck_assert(queue_is_drained(&queue) == is_tenant);
}

START_TEST(a_workload_that_may_be_rolling_goes_first_and_is_waited_for)
{
    struct tracked workload;

    queue_tenant(&queue, text_of("shop"));
    tracked[0].district->patience = 0;
    queue_add(&queue, &workload, RESOURCE_DEPLOYMENT, stored_as("shop/web"));
    ck_assert(!queue_is_drained(&queue));
    ck_assert_ptr_eq(queue_first(&queue, STAGE_QUEUED), &workload);
    queue_note_known(&workload);
    queue_move(&workload, STAGE_RESTING);
    ck_assert(queue_is_drained(&queue));
    drop(&workload);
}

START_TEST(only_the_writes_that_a_tenant_calls_for_are_rationed)
{
    const bool is_tenants_edit = _i;

    if (is_tenants_edit)
        queue_tenant(&queue, text_of("shop"));
    for (int i = 0; i < 100 * QPS; i++)
        queue_charge_write(&tracked[0]);
    ck_assert(queue_lets_write(&tracked[1]) == !is_tenants_edit);
    assert_queued("012");
}

SUITE(queue)
{
    tcase_add_checked_fixture(tests, start, finish);
    tcase_add_test(tests, an_object_is_queued_once_and_keeps_its_place);
    tcase_add_test(tests, everything_is_queued_behind_what_waits_already);
    tcase_add_test(tests, only_an_object_at_rest_may_be_passed_over_after_an_edit);
    tcase_add_test(tests,
                   unread_pods_are_waited_for_and_read_one_at_a_time_once_the_rest_are_assessed);
    tcase_add_test(tests, the_last_alarm_holds);
    tcase_add_test(tests, namespaces_take_turns);
    tcase_add_test(tests, a_tenants_edit_queues_only_its_namespace_and_holds_nobody_up);
    tcase_add_loop_test(tests, a_costly_tenant_rests_and_is_no_longer_waited_for, 0, 2);
    tcase_add_test(tests, a_workload_that_may_be_rolling_goes_first_and_is_waited_for);
    tcase_add_loop_test(tests, only_the_writes_that_a_tenant_calls_for_are_rationed, 0, 2);
}
