#include "net/child.h"
#include "base/buffer.h"
#include "suite.h"

#include <event2/event.h>
#include <unistd.h>

static const struct {
    const char *script;
    double timeout;
    const char *expected;
} cases[] = {
    {"printf %s \"$HOME\"; cat", 60, "second"},
    {"true >&9 || printf closed", 60, "closed"},
    {"exit 3", 60, "exited with status 3"},
    {"kill -PIPE $$", 60, "was ended by signal 13"},
    {"exec yes", 60, "printed more than 200000 bytes"}, /* which is more than a pipe holds */
    {"exec sleep 600", 0.05, "did not finish in time"},
};

static void on_done(void *context, struct text output, const char *failure)
{
    buffer_add_text(context, failure ? text_of(failure) : output);
}

START_TEST(reports_the_output_or_the_failure)
{
    struct event_base *loop = loop_new();
    struct text command[] = {text_of("sh"), text_of("-c"), text_of(cases[_i].script)};
    struct text variables[] = {text_of("HOME=first"), text_of("HOME=second")};
    const struct child_options options = {
        .command = {.items = command, .count = COUNT_OF(command)},
        .variables = {.items = variables, .count = COUNT_OF(variables)},
        .most_output = 200000,
        .timeout = cases[_i].timeout,
    };
    AUTO(buffer) result = {0};

    ck_assert_int_eq(dup2(STDERR_FILENO, 9), 9);
    struct child *child = child_start(loop, &options, on_done, &result, NULL);
    event_base_dispatch(loop);
    ck_assert_str_eq(buffer_string(&result), cases[_i].expected);
    child_free(child);
    event_base_free(loop);
}

SUITE(child)
{
    tcase_add_loop_test(tests, reports_the_output_or_the_failure, 0, COUNT_OF(cases));
}
