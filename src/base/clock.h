/* Time, in seconds, and the forms in which Kubernetes and its users write it. */
#pragma once

#include "base/text.h"

#include <time.h>

enum {
    SECONDS_IN_A_DAY = 24 * 60 * 60
};

/* For deadlines and intervals: it never jumps. */
double clock_monotonic(void);

/* Since 1970, for timestamps that others read. */
double clock_wall(void);

/* How long this process has computed, with the kernel's work for it. */
double clock_processor(void);

/* The wall time of a date and time in UTC. */
double clock_from_calendar(const struct tm *fields);

struct timestamp {
    char string[sizeof("-2147483648-12-31T23:59:59.000000Z")];
};

/* metav1.Time: 2025-01-02T03:04:05Z */
struct timestamp timestamp_seconds(double wall);

/* metav1.MicroTime, which must have exactly six decimals. */
struct timestamp timestamp_microseconds(double wall);

/* RFC 3339, with any fraction and zone. */
bool timestamp_parse(struct text text, double *wall);

/* Go's form, without a sign: "1h30m", "2.5s", "250ms", "0". */
bool duration_parse(struct text text, double *seconds);
