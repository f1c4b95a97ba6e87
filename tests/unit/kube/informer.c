#include "kube/informer.h"
#include "kube/client_private.h"
#include "script.h"
#include "suite.h"

#define OBJECT(name, version) \
    "{\"metadata\":{\"name\":\"" name "\",\"resourceVersion\":\"" version "\"}}"
#define PAGE(metadata, items) "{\"metadata\":{" metadata "},\"items\":[" items "]}"
#define LAST_PAGE(items) PAGE("\"resourceVersion\":\"5\"", items)
#define FIRST_PAGE(items) PAGE("\"resourceVersion\":\"5\",\"continue\":\"a/b\"", items)
#define EVENT(type, object) "{\"type\":\"" type "\",\"object\":" object "}\n"

/* Lists are in brackets, "+a" is seen, "-a" is deleted, and "!" and "." are changes of health. */
static struct buffer calls;
static struct informer *informer;

static void list_started(UNUSED void *context, struct text namespace)
{
    buffer_printf(&calls, "[%.*s", TEXT_ARGS(namespace));
}

static void list_finished(UNUSED void *context, UNUSED struct text namespace)
{
    buffer_add(&calls, informer_synced(informer) ? "]" : ")");
}

static void seen(UNUSED void *context, const struct slice *object)
{
    buffer_printf(&calls, "+%.*s", TEXT_ARGS(slice_string_at(object, "metadata.name")));
}

static void deleted(UNUSED void *context, const struct slice *object)
{
    buffer_printf(&calls, "-%.*s", TEXT_ARGS(slice_string_at(object, "metadata.name")));
}

static void health_changed(UNUSED void *context)
{
    buffer_add(&calls, informer_failure(informer) ? "!" : ".");
}

static void start(const struct texts *namespaces)
{
    const struct informer_handler handler = {list_started, list_finished,  seen,
                                             deleted,      health_changed, NULL};
    const struct informer_options options = {.resource = RESOURCE_POD, .namespaces = namespaces};

    informer = informer_start(script.client, &options, &handler, NULL);
}

static void stop(void)
{
    informer_free(MOVE(informer));
    buffer_cleanup(&calls);
    script_tear_down();
}

START_TEST(lists_in_pages_and_resumes_from_the_last_event)
{
    SCRIPT_REPLY(200, .body = FIRST_PAGE(OBJECT("a", "1")));
    SCRIPT_REPLY(500);
    SCRIPT_REPLY(200, .body = LAST_PAGE(OBJECT("b", "2")));
    SCRIPT_REPLY(200,
                 .body = EVENT("DELETED", OBJECT("a", "6")) EVENT("BOOKMARK", OBJECT("", "7")));
    SCRIPT_REPLY(200, .body = EVENT("ADDED", OBJECT("c", "8")) "{\"type\":\"ADDED\",\"obj");
    start(NULL);
    script_expect(0, "GET /api/v1/pods?limit=500 ");
    script_expect(2, "?limit=500&continue=a%2Fb ");
    script_expect(3, "&resourceVersion=5 ");
    script_expect(4, "&resourceVersion=7 ");
    script_expect(5, "&resourceVersion=8 ");
    ck_assert_str_eq(buffer_string(&calls), "[+a!+b].-a+c");
}

START_TEST(an_expired_token_restarts_the_list_in_one_piece)
{
    SCRIPT_REPLY(200, .body = FIRST_PAGE(OBJECT("a", "1")));
    SCRIPT_REPLY(410);
    SCRIPT_REPLY(200, .body = LAST_PAGE(OBJECT("b", "2")));
    SCRIPT_REPLY(200, .body = EVENT("ERROR", "{\"code\":410}"));
    start(NULL);
    script_expect(2, "GET /api/v1/pods ");
    script_expect(4, "GET /api/v1/pods?limit=500 ");
    ck_assert_str_eq(buffer_string(&calls), "[+a[+b]");
}

static const char *const broken_lists[] = {
    "",
    "{}",
    "<html>",
    "{\"metadata\":{\"resourceVersion\":\"5\"},\"items\":[",
};

START_TEST(a_broken_list_is_never_taken_for_an_empty_one)
{
    SCRIPT_REPLY(200, .body = broken_lists[_i]);
    start(NULL);
    script_expect(1, "?limit=500 ");
    ck_assert_str_eq(buffer_string(&calls), "[!");
}

START_TEST(an_object_that_cannot_be_read_counts_as_deleted)
{
    AUTO(buffer) deep = {0};

    buffer_add(&deep, "{\"metadata\":{\"name\":\"deep\",\"resourceVersion\":\"6\"},\"spec\":");
    for (int i = 0; i < 4 * SLICE_DEEPEST_NESTING; i++)
        buffer_add_byte(&deep, i < 2 * SLICE_DEEPEST_NESTING ? '[' : ']');
    buffer_add(&deep, "}");
    const char *object = buffer_string(&deep);
    SCRIPT_REPLY(
        200, .body = arena_printf(&script.arena, LAST_PAGE("%s," OBJECT("a", "1")), object).data);
    SCRIPT_REPLY(200, .body = arena_printf(&script.arena, EVENT("MODIFIED", "%s"), object).data);
    start(NULL);
    script_expect(2, "&resourceVersion=6 ");
    ck_assert_str_eq(buffer_string(&calls), "[+a]-deep");
}

START_TEST(a_repeated_failure_is_reported_once_and_leads_to_a_list)
{
    SCRIPT_REPLY(200, .body = LAST_PAGE(""));
    for (int i = 0; i < 5; i++)
        SCRIPT_REPLY(403, .body = "{\"message\":\"cannot watch\"}");
    SCRIPT_REPLY(200, .body = LAST_PAGE(""));
    start(NULL);
    script_expect(5, "watch=true");
    script_expect(7, "watch=true");
    ck_assert_str_eq(buffer_string(&calls), "[]![]");
    ck_assert_str_eq(informer_failure(informer), "cannot watch");
}

START_TEST(once_synced_only_a_refusal_shows_at_once)
{
    SCRIPT_REPLY(200, .body = LAST_PAGE(""));
    SCRIPT_REPLY(500);
    SCRIPT_REPLY(429);
    SCRIPT_REPLY(403, .body = "{\"message\":\"cannot watch\"}");
    start(NULL);
    script_expect(3, "watch=true");
    ck_assert_pstr_eq(informer_failure(informer), NULL);
    script_expect(4, "watch=true");
    ck_assert_pstr_eq(informer_failure(informer), "cannot watch");
}

START_TEST(an_outage_shows_once_it_has_lasted)
{
    SCRIPT_REPLY(200, .body = LAST_PAGE(""));
    for (int i = 0; i < 4; i++)
        SCRIPT_REPLY(500, .body = "{\"message\":\"down\"}");
    start(NULL);
    RUN_UNTIL(informer_synced(informer));
    script.client->timeout = 0.25;
    script_expect(5, "GET");
    ck_assert_pstr_eq(informer_failure(informer), "down");
}

START_TEST(an_outage_outdates_the_position_of_a_watch_or_a_list)
{
    SCRIPT_REPLY(200, .body = _i ? FIRST_PAGE("") : LAST_PAGE(""));
    SCRIPT_REPLY(503);
    SCRIPT_REPLY(503);
    start(NULL);
    script_expect(2, _i ? "continue=" : "watch=true");
    script_expect(3, "GET /api/v1/pods?limit=500 ");
}

START_TEST(is_synced_when_every_namespace_is_and_until_a_restart)
{
    struct text names[] = {text_of("a"), text_of("b"), text_of("a")};

    SCRIPT_REPLY(200, .body = LAST_PAGE(""));
    SCRIPT_REPLY(200, .body = LAST_PAGE(""));
    start(&(struct texts){.items = names, .count = COUNT_OF(names)});
    RUN_UNTIL(informer_synced(informer));
    const char *order = buffer_string(&calls);
    ck_assert_msg(strstr(order, "[a") && strstr(order, "[b") && strchr(order, ')'), "%s", order);
    script_expect(3, "watch=true");
    informer_restart(informer);
    ck_assert(!informer_synced(informer));
    script_expect(5, "/pods?limit=500 ");
}

SUITE(informer)
{
    tcase_add_checked_fixture(tests, script_set_up, stop);
    tcase_add_test(tests, lists_in_pages_and_resumes_from_the_last_event);
    tcase_add_test(tests, an_expired_token_restarts_the_list_in_one_piece);
    tcase_add_loop_test(tests, a_broken_list_is_never_taken_for_an_empty_one, 0,
                        COUNT_OF(broken_lists));
    tcase_add_test(tests, an_object_that_cannot_be_read_counts_as_deleted);
    tcase_add_test(tests, a_repeated_failure_is_reported_once_and_leads_to_a_list);
    tcase_add_test(tests, once_synced_only_a_refusal_shows_at_once);
    tcase_add_test(tests, an_outage_shows_once_it_has_lasted);
    tcase_add_loop_test(tests, an_outage_outdates_the_position_of_a_watch_or_a_list, 0, 2);
    tcase_add_test(tests, is_synced_when_every_namespace_is_and_until_a_restart);
}
