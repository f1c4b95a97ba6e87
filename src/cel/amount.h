/* The exact amounts behind quantity(): up to 36 digits, with any exponent, down to billionths. */
#pragma once

#include "base/buffer.h"
#include "base/wide.h"

enum {
    CEL_AMOUNT_DIGITS = 36,
    /* Each function here takes no more, apart from reading its text. */
    CEL_STEPS_FOR_AN_AMOUNT = 40,
};

enum cel_amount_notation {
    CEL_AMOUNT_DECIMAL,  /* 2k */
    CEL_AMOUNT_BINARY,   /* 2Ki */
    CEL_AMOUNT_EXPONENT, /* 2e3 */
};

/* digits x 10^exponent. The digits don't end in 0, so each amount has one form. */
struct cel_amount {
    struct wide digits;
    int exponent;
    enum cel_amount_notation notation;
};

/* As Kubernetes reads it: rounded away from zero, and with a binary suffix capped at 2^63 - 1. */
bool cel_amount_parse(struct text text, struct cel_amount *amount);

struct cel_amount cel_amount_of(int64_t integer);

/* False if the sum has too many digits. It has the notation of `a`, unless that is zero. */
bool cel_amount_add(struct cel_amount a, struct cel_amount b, struct cel_amount *sum);

/* -1, 0 or 1. */
int cel_amount_compare(const struct cel_amount *a, const struct cel_amount *b);

/* False if it isn't whole, or an int can't hold it. */
bool cel_amount_to_int(const struct cel_amount *amount, int64_t *integer);

/* The nearest one. */
double cel_amount_to_double(const struct cel_amount *amount);

/* Appends its canonical spelling. */
void cel_amount_write(struct buffer *out, const struct cel_amount *amount);
