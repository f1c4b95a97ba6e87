/*
 * The text of a quantity, read and written without loss: up to 36 digits, with any exponent, down
 * to billionths.
 */
#pragma once

#include "base/buffer.h"
#include "base/wide.h"

/* The parts of [SIGN] WHOLE [. FRACTION] [e [SIGN] EXPONENT] [SUFFIX]. */
struct quantity {
    struct text number; /* all but the suffix */
    struct text whole, fraction, exponent;
    bool binary;
    int steps; /* the suffix, as a power of 1024 if it is binary, or else of 1000 */
};

/* False if the text lacks that form. It may have no digits. */
bool quantity_split(struct text written, struct quantity *quantity);

static inline bool quantity_has_digits(const struct quantity *quantity)
{
    return quantity->whole.length + quantity->fraction.length;
}

enum {
    EXACT_AMOUNT_DIGITS = 36
};

enum exact_amount_notation {
    EXACT_AMOUNT_DECIMAL,  /* 2k */
    EXACT_AMOUNT_BINARY,   /* 2Ki */
    EXACT_AMOUNT_EXPONENT, /* 2e3 */
};

/* digits x 10^exponent. The digits don't end in 0, so each amount has one form. */
struct exact_amount {
    struct wide digits;
    int exponent;
    enum exact_amount_notation notation;
};

enum exact_amount_notation quantity_notation(const struct quantity *quantity);

/* As Kubernetes reads it: rounded away from zero, and with a binary suffix capped at 2^63 - 1. */
bool exact_amount_parse(struct text text, struct exact_amount *amount);

struct exact_amount exact_amount_of(int64_t integer);

/* Up to a multiple of 10^exponent. `amount` may not be negative, but its digits may end in 0. */
struct exact_amount exact_amount_rounded_up(struct exact_amount amount, int exponent);

/* False if the sum has too many digits. It has the notation of `a`, unless that is zero. */
bool exact_amount_add(struct exact_amount a, struct exact_amount b, struct exact_amount *sum);

/* -1, 0 or 1. */
int exact_amount_compare(const struct exact_amount *a, const struct exact_amount *b);

/* False if it isn't whole, or an int can't hold it. */
bool exact_amount_to_int(const struct exact_amount *amount, int64_t *integer);

/* The nearest one. */
double exact_amount_to_double(const struct exact_amount *amount);

/* Appends its canonical spelling. */
void exact_amount_write(struct buffer *out, const struct exact_amount *amount);
