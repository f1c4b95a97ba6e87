#include "base/clock.h"

#include "base/memory.h"
#include "base/system.h"

#include <math.h>
#include <openssl/crypto.h>
#include <stdio.h>

/* OpenSSL's calendar goes on after 2038, where a time_t of 32 bits ends. */
static const struct tm EPOCH = {.tm_year = 70, .tm_mday = 1};

static double read_clock(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double clock_monotonic(void)
{
    /* A suspension must count, since a lease runs out during one. */
    return read_clock(system_steady_clock());
}

double clock_wall(void)
{
    return read_clock(CLOCK_REALTIME);
}

double clock_processor(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

double clock_from_calendar(const struct tm *fields)
{
    int days = 0, seconds = 0;

    OPENSSL_gmtime_diff(&days, &seconds, &EPOCH, fields);
    return (double)days * SECONDS_IN_A_DAY + seconds;
}

static struct timestamp format_timestamp(double wall, bool microseconds)
{
    struct timestamp result = {{0}};
    int64_t whole = (int64_t)floor(wall);
    struct tm fields = EPOCH;

    OPENSSL_gmtime_adj(&fields, (int)(whole / SECONDS_IN_A_DAY), (long)(whole % SECONDS_IN_A_DAY));
    size_t used = strftime(result.string, sizeof(result.string), "%Y-%m-%dT%H:%M:%S", &fields);
    if (microseconds)
        snprintf(result.string + used, sizeof(result.string) - used, ".%06dZ",
                 (int)((wall - (double)whole) * 1e6));
    else
        result.string[used] = 'Z';
    return result;
}

struct timestamp timestamp_seconds(double wall)
{
    return format_timestamp(wall, false);
}

struct timestamp timestamp_microseconds(double wall)
{
    return format_timestamp(wall, true);
}

/* Takes digits with an optional fraction. strtod() would also take signs, exponents and "inf". */
static bool take_decimal(struct text *rest, double *result)
{
    struct text whole = take_digits(rest, 10, SIZE_MAX);
    struct text fraction = take_prefix(rest, ".") ? take_digits(rest, 10, SIZE_MAX) : NO_TEXT;
    double value = 0, scale = 1;

    for (size_t i = 0; i < whole.length; i++)
        value = value * 10 + digit_value(whole.data[i]);
    for (size_t i = 0; i < fraction.length; i++) {
        value = value * 10 + digit_value(fraction.data[i]);
        scale *= 10;
    }
    *result = value / scale;
    return (whole.length || fraction.length) && isfinite(*result);
}

static bool take_two_digits(struct text *rest, int64_t most, int64_t *number)
{
    struct text digits = take_digits(rest, 10, 2);

    return digits.length == 2 && text_to_integer(digits, number) && *number <= most;
}

/* Z, +01:30, +0130 or +01. Only glibc's strptime() reads them all. */
static bool read_zone(struct text zone, double *seconds_ahead)
{
    int64_t hours = 0, minutes = 0;
    bool is_behind = take_prefix(&zone, "-");

    if (!is_behind && !take_prefix(&zone, "+"))
        return text_is(zone, "Z");
    if (!take_two_digits(&zone, 24, &hours))
        return false;
    if ((take_prefix(&zone, ":") || zone.length) && !take_two_digits(&zone, 59, &minutes))
        return false;
    *seconds_ahead = (double)(hours * 60 + minutes) * (is_behind ? -60 : 60);
    return !zone.length;
}

bool timestamp_parse(struct text text, double *wall)
{
    AUTO_FREE char *string = text_copy(text);
    struct tm fields = {0};
    double fraction = 0, ahead = 0;
    const char *end = strptime(string, "%Y-%m-%dT%H:%M:%S", &fields);

    if (!end)
        return false;
    struct text rest = text_from(text, (size_t)(end - string));
    if ((*end == '.' && !take_decimal(&rest, &fraction)) || !read_zone(rest, &ahead))
        return false;
    *wall = clock_from_calendar(&fields) - ahead + fraction;
    return true;
}

static bool take_unit(struct text *rest, double *seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6}, {"ms", 1e-3},
                 {"s", 1},     {"m", 60},    {"h", 3600}};

    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (take_prefix(rest, units[i].name)) {
            *seconds = units[i].seconds;
            return true;
        }
    }
    return false;
}

bool duration_parse(struct text text, double *seconds)
{
    struct text rest = text_is(text, "0") ? text_of("0s") : text;
    double total = 0;

    do {
        double amount, unit;
        if (!take_decimal(&rest, &amount) || !take_unit(&rest, &unit))
            return false;
        total += amount * unit;
    } while (rest.length);
    *seconds = total;
    return true;
}
