/* A token bucket. Times are monotonic. */
#pragma once

/* Start from `{.rate = ..., .burst = ...}`, which is full. A rate of 0 is no limit. */
struct rate_limit {
    double rate; /* a second */
    double burst;
    double full_at;
};

/* Takes a token and returns 0, or takes nothing and returns the seconds until there is one. */
double rate_limit_take(struct rate_limit *limit, double now);

/* The same, but it only looks. */
static inline double rate_limit_wait(struct rate_limit limit, double now)
{
    return rate_limit_take(&limit, now);
}
