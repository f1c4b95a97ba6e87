/* Signed integers of 128 bits, which compilers lack on 32-bit machines. Callers avoid overflow. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* In two's complement. */
struct wide {
    uint64_t high, low;
};

static inline struct wide wide_of(int64_t integer)
{
    return (struct wide){integer < 0 ? UINT64_MAX : 0, (uint64_t)integer};
}

static inline bool wide_is_zero(struct wide number)
{
    return !number.high && !number.low;
}

static inline bool wide_is_negative(struct wide number)
{
    return number.high > INT64_MAX;
}

/* False if it doesn't fit. */
static inline bool wide_to_integer(struct wide number, int64_t *integer)
{
    if (number.high != wide_of((int64_t)number.low).high)
        return false;
    *integer = (int64_t)number.low;
    return true;
}

/* -1, 0 or 1. */
static inline int wide_compare(struct wide a, struct wide b)
{
    if (a.high != b.high)
        return (int64_t)a.high < (int64_t)b.high ? -1 : 1;
    return (a.low > b.low) - (a.low < b.low);
}

static inline struct wide wide_add(struct wide a, struct wide b)
{
    uint64_t low = a.low + b.low;

    return (struct wide){a.high + b.high + (low < a.low), low};
}

static inline struct wide wide_negate(struct wide number)
{
    return wide_add((struct wide){~number.high, ~number.low}, wide_of(1));
}

static inline struct wide wide_magnitude(struct wide number)
{
    return wide_is_negative(number) ? wide_negate(number) : number;
}

static inline struct wide wide_multiply(struct wide number, uint32_t factor)
{
    uint64_t middle = (number.low >> 32) * factor + ((number.low & UINT32_MAX) * factor >> 32);

    return (struct wide){number.high * factor + (middle >> 32), number.low * factor};
}

struct wide_division {
    struct wide quotient; /* rounded toward zero */
    uint32_t remainder;   /* without the sign */
};

/* Long division, by digits of 32 bits. Inline, a constant divisor needs only multiplications. */
static inline struct wide_division wide_divide(struct wide number, uint32_t divisor)
{
    struct wide size = wide_magnitude(number);
    uint64_t middle = size.high % divisor << 32 | size.low >> 32;
    uint64_t last = middle % divisor << 32 | (size.low & UINT32_MAX);
    struct wide quotient = {size.high / divisor, middle / divisor << 32 | last / divisor};

    return (struct wide_division){wide_is_negative(number) ? wide_negate(quotient) : quotient,
                                  (uint32_t)(last % divisor)};
}

/* Divides it only if that leaves no remainder, and tells whether it did. */
static inline bool wide_divide_evenly(struct wide *number, uint32_t divisor)
{
    struct wide_division division = wide_divide(*number, divisor);

    if (!division.remainder)
        *number = division.quotient;
    return !division.remainder;
}

/* For a number that isn't negative. */
static inline struct wide wide_divide_up(struct wide number, uint32_t divisor)
{
    return wide_divide(wide_add(number, wide_of(divisor - 1)), divisor).quotient;
}
