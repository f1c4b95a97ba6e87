#include "kube/events.h"
#include "script.h"
#include "suite.h"

static void record(struct event_recorder *recorder, const char *name, const char *message)
{
    const struct event_subject subject = {RESOURCE_POLICY, NO_TEXT, text_of(name), text_of("id")};

    event_record(recorder, &subject, EVENT_WARNING, "Reason", text_of(message));
}

START_TEST(repeats_are_counted_on_one_event_until_it_expires)
{
    struct event_recorder *recorder = event_recorder_new(script.client, EVENTS_MOST_WAITING);

    SCRIPT_REPLY(201);
    SCRIPT_REPLY(404);
    record(recorder, "a", "same");
    record(recorder, "a", "same");
    script_expect(0, "POST /api/v1/namespaces/default/events?");
    script_expect(0, "\"count\":2");
    record(recorder, "a", "same");
    script_expect(1, "PATCH /api/v1/namespaces/default/events/a.");
    script_expect(1, "{\"count\":3");
    script_expect(2, "POST");
    event_recorder_free(recorder);
}

START_TEST(each_object_has_a_limit_of_its_own)
{
    struct event_recorder *recorder = event_recorder_new(script.client, EVENTS_MOST_WAITING);

    for (int i = 0; i < 30; i++) {
        SCRIPT_REPLY(201);
        record(recorder, "noisy", arena_printf(&script.arena, "message %d", i).data);
    }
    record(recorder, "quiet", "message");
    script_expect(24, "message 24");
    script_expect(25, "quiet");
    event_recorder_free(recorder);
}

START_TEST(a_namespace_gets_only_its_share_of_the_queue)
{
    struct event_recorder *recorder = event_recorder_new(script.client, 2);
    struct event_subject subject = {RESOURCE_POD, text_of("noisy"), .uid = text_of("id")};

    for (int i = 0; i < 5; i++) {
        SCRIPT_REPLY(201);
        subject.name = arena_printf(&script.arena, "pod-%d", i);
        event_record(recorder, &subject, EVENT_WARNING, "Reason", text_of("message"));
    }
    record(recorder, "quiet", "message");
    script_expect(1, "pod-1");
    script_expect(2, "quiet");
    event_record(recorder, &subject, EVENT_WARNING, "Reason", text_of("later"));
    script_expect(3, "later");
    event_recorder_free(recorder);
}

SUITE(events)
{
    tcase_add_checked_fixture(tests, script_set_up, script_tear_down);
    tcase_add_test(tests, repeats_are_counted_on_one_event_until_it_expires);
    tcase_add_test(tests, each_object_has_a_limit_of_its_own);
    tcase_add_test(tests, a_namespace_gets_only_its_share_of_the_queue);
}
