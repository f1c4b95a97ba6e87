#include "suite.h"

#include "base/clock.h"
#include "base/memory.h"

START_TEST(times_are_read_and_written_as_in_kubernetes)
{
    double seconds = 0;

    ck_assert(timestamp_parse(text_of("2025-01-02T04:04:05.5+01:00"), &seconds));
    struct timestamp precise = timestamp_microseconds(seconds), whole = timestamp_seconds(seconds);
    ck_assert_str_eq(precise.string, "2025-01-02T03:04:05.500000Z");
    ck_assert_str_eq(whole.string, "2025-01-02T03:04:05Z");
    ck_assert(!timestamp_parse(text_of("2025-01-02T03:04:05"), &seconds));
    ck_assert(!timestamp_parse(NO_TEXT, &seconds));
}

static const struct {
    const char *text, *in_utc;
    double seconds;
} times[] = {
    {"1970-01-01T00:00:00Z", "1970-01-01T00:00:00Z", 0},
    {"1969-12-31T23:59:59Z", "1969-12-31T23:59:59Z", -1},
    {"2024-02-29T22:00:00-03:30", "2024-03-01T01:30:00Z", 1709256600},
    {"2024-03-01T03:00:00+0130", "2024-03-01T01:30:00Z", 1709256600},
    {"2024-03-01T03:30:00+02", "2024-03-01T01:30:00Z", 1709256600},
    {"2038-01-19T03:14:08Z", "2038-01-19T03:14:08Z", 2147483648},
    {"9999-12-31T23:59:59Z", "9999-12-31T23:59:59Z", 253402300799},
};

START_TEST(any_zone_and_year_is_read)
{
    double seconds = 0;

    ck_assert(timestamp_parse(text_of(times[_i].text), &seconds));
    ck_assert_double_eq(seconds, times[_i].seconds);
    struct timestamp written = timestamp_seconds(seconds);
    ck_assert_str_eq(written.string, times[_i].in_utc);
}

static const char *const bad_zones[] = {"z", "ZZ", "+", "+1", "+01:", "+01:60", "-01:000", "01:00"};

START_TEST(a_bad_zone_is_refused)
{
    AUTO_FREE char *time = xasprintf("2025-01-02T03:04:05%s", bad_zones[_i]);

    ck_assert(!timestamp_parse(text_of(time), &(double){0}));
}

static const struct {
    const char *text;
    double seconds;
} durations[] = {{"0", 0}, {"1h30m250ms", 5400.25}, {".5s", 0.5}, {"2us", 2e-6}, {"2µs", 2e-6}};

START_TEST(durations_are_read_as_in_go)
{
    double seconds = -1;

    ck_assert(duration_parse(text_of(durations[_i].text), &seconds));
    ck_assert_double_eq_tol(seconds, durations[_i].seconds, 1e-12);
}

static const struct text bad_durations[] = {{"", 0},    {"5", 1},  {"-5s", 3},  {"1d", 2},
                                            {"1 s", 3}, {".s", 2}, {"1e3s", 4}, {"1s\0x", 4}};

START_TEST(a_bad_duration_leaves_the_result_alone)
{
    double seconds = -1;

    ck_assert(!duration_parse(bad_durations[_i], &seconds));
    ck_assert_double_eq(seconds, -1);
}

SUITE(clock)
{
    tcase_add_test(tests, times_are_read_and_written_as_in_kubernetes);
    tcase_add_loop_test(tests, any_zone_and_year_is_read, 0, COUNT_OF(times));
    tcase_add_loop_test(tests, a_bad_zone_is_refused, 0, COUNT_OF(bad_zones));
    tcase_add_loop_test(tests, durations_are_read_as_in_go, 0, COUNT_OF(durations));
    tcase_add_loop_test(tests, a_bad_duration_leaves_the_result_alone, 0, COUNT_OF(bad_durations));
}
