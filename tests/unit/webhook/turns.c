#include "webhook/turns.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "suite.h"

#include <ctype.h>
#include <event2/event.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define COST_SECONDS 0.003

/* Each is costly. In the history its letter is small if it worked, and capital if it was refused.
 */
struct job {
    struct namespace_turn turn;
    char letter;
    double cost, started, ended;
    double gives_up_at; /* or 0, for never */
};

static struct event_base *loop;
static struct turns *turns;
static struct buffer history;

static void work(void *context)
{
    struct job *job = context;

    job->started = clock_monotonic();
    do
        job->ended = clock_monotonic();
    while (job->ended < job->started + job->cost);
    buffer_add_byte(&history, job->letter);
}

static void refuse(void *context, UNUSED const char *reason)
{
    buffer_add_byte(&history, (char)toupper(((struct job *)context)->letter));
}

static bool is_abandoned(void *context)
{
    const struct job *job = context;

    return job->gives_up_at > 0 && clock_monotonic() >= job->gives_up_at;
}

static struct job job_in(const char *namespace, char letter)
{
    return (struct job){
        .turn = {text_of(namespace), 1, is_abandoned, work, refuse, .context = NULL},
        .letter = letter,
        .cost = COST_SECONDS};
}

static void submit(struct job *jobs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        jobs[i].turn.context = &jobs[i];
        turns_take(turns, &jobs[i].turn);
    }
}

static void set_up(void)
{
    loop = loop_new();
    turns = turns_new(loop);
}

static void tear_down(void)
{
    turns_free(turns);
    event_base_free(loop);
    buffer_cleanup(&history);
}

START_TEST(another_namespace_goes_ahead_of_a_costly_one)
{
    struct job jobs[] = {job_in("flood", 'a'), job_in("flood", 'b'), job_in("flood", 'c'),
                         job_in("shop", 's')};

    submit(jobs, COUNT_OF(jobs));
    ck_assert_str_eq(buffer_string(&history), "a");
    event_base_dispatch(loop);
    ck_assert_str_eq(buffer_string(&history), "asbc");
}
END_TEST

START_TEST(a_namespace_rests_for_as_long_as_it_worked)
{
    struct job jobs[] = {job_in("flood", 'a'), job_in("flood", 'b'), job_in("flood", 'c')};

    submit(jobs, 2);
    event_base_dispatch(loop);
    ck_assert_double_ge(jobs[1].started - jobs[0].ended, fmin(jobs[0].ended - jobs[0].started, 1));
    submit(&jobs[2], 1);
    ck_assert_str_eq(buffer_string(&history), "abc");
}
END_TEST

START_TEST(even_cheap_work_can_earn_a_rest)
{
    struct job jobs[] = {job_in("hasty", 'a'), job_in("hasty", 'b'), job_in("shop", 's')};

    jobs[0].cost = 0;
    jobs[0].turn.least_rest = COST_SECONDS;
    submit(jobs, COUNT_OF(jobs));
    event_base_dispatch(loop);
    ck_assert_str_eq(buffer_string(&history), "asb");
    ck_assert_double_ge(jobs[1].started - jobs[0].ended, COST_SECONDS);
}
END_TEST

/* Among this many namespaces, the long job would earn a rest of 20 s. */
START_TEST(a_rest_is_bounded)
{
    char names[100][4];
    struct job others[COUNT_OF(names)];
    struct job jobs[] = {job_in("paused", 'a'), job_in("paused", 'b')};

    for (size_t i = 0; i < COUNT_OF(others); i++) {
        snprintf(names[i], sizeof(names[i]), "%zu", i);
        others[i] = job_in(names[i], 'o');
    }
    jobs[0].cost = 0.2;
    jobs[1].gives_up_at = clock_monotonic() + 15;
    submit(others, COUNT_OF(others));
    submit(jobs, COUNT_OF(jobs));
    event_base_dispatch(loop);
    ck_assert_ptr_nonnull(strchr(buffer_string(&history), 'b'));
}
END_TEST

START_TEST(no_work_is_done_for_a_caller_that_has_given_up)
{
    struct job jobs[] = {job_in("flood", 'a'), job_in("flood", 'b'), job_in("flood", 'c')};

    jobs[1].gives_up_at = clock_monotonic() + COST_SECONDS;
    submit(jobs, COUNT_OF(jobs));
    event_base_dispatch(loop);
    ck_assert_str_eq(buffer_string(&history), "aBc");
}
END_TEST

START_TEST(the_namespace_that_holds_most_makes_room)
{
    struct job jobs[] = {job_in("flood", 'a'), job_in("shop", 's'), job_in("flood", 'b'),
                         job_in("flood", 'c'), job_in("shop", 't')};

    jobs[2].turn.bytes = jobs[3].turn.bytes = TURNS_MOST_WAITING_BYTES / 2 - 1;
    jobs[4].turn.bytes = 2;
    submit(jobs, COUNT_OF(jobs));
    ck_assert_str_eq(buffer_string(&history), "aB");
    event_base_dispatch(loop);
    ck_assert_uint_eq(history.length, COUNT_OF(jobs));
}
END_TEST

SUITE(turns)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, another_namespace_goes_ahead_of_a_costly_one);
    tcase_add_test(tests, a_namespace_rests_for_as_long_as_it_worked);
    tcase_add_test(tests, even_cheap_work_can_earn_a_rest);
    tcase_add_test(tests, a_rest_is_bounded);
    tcase_add_test(tests, no_work_is_done_for_a_caller_that_has_given_up);
    tcase_add_test(tests, the_namespace_that_holds_most_makes_room);
}
