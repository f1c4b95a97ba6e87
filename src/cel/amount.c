#include "cel/amount.h"

#include "pod/quantity.h"

#include <inttypes.h>

enum {
    SMALLEST_EXPONENT = -9,
    LARGEST_EXPONENT = 1000 * 1000 * 1000,
    DIGITS_IN_A_STEP = 3,
    BITS_IN_A_STEP = 10,
    LAST_STEP = 6,                /* E and Ei */
    LAST_STEP_WITHOUT_DIGITS = 4, /* "Ti" alone is read, and "Pi" isn't */
    HALF_OF_THE_DIGITS = CEL_AMOUNT_DIGITS / 2,
};

#define HALF_LIMIT 1000000000000000000 /* 10^HALF_OF_THE_DIGITS */
#define LIMIT ((cel_wide)HALF_LIMIT * HALF_LIMIT)

static cel_wide magnitude_of(cel_wide digits)
{
    return digits < 0 ? -digits : digits;
}

static struct cel_amount normalized(struct cel_amount amount)
{
    for (; amount.digits && amount.digits % 10 == 0; amount.digits /= 10)
        amount.exponent++;
    if (!amount.digits)
        amount.exponent = 0;
    return amount;
}

/* Multiplies by 10^zeros. False once that has more digits than any amount. */
static bool shift_left(cel_wide *digits, int64_t zeros)
{
    for (; zeros > 0 && *digits; zeros--) {
        if (magnitude_of(*digits) >= LIMIT)
            return false;
        *digits *= 10;
    }
    return true;
}

/* The number without its sign or suffix. Zeros wait until a later digit shows that they count. */
static bool read_digits(const struct quantity *parts, cel_wide *digits, int64_t *exponent)
{
    size_t whole = parts->whole.length;
    int64_t zeros = 0;

    for (size_t i = 0; i < whole + parts->fraction.length; i++) {
        int digit = (i < whole ? parts->whole.data[i] : parts->fraction.data[i - whole]) - '0';
        zeros++;
        if (!digit)
            continue;
        if (!shift_left(digits, zeros) || *digits >= LIMIT)
            return false;
        *digits += digit;
        zeros = 0;
    }
    *exponent += zeros - (int64_t)parts->fraction.length;
    return true;
}

/* One that overflows is beyond the cap, unless it has more decimals than anybody writes. */
static bool apply_binary_suffix(cel_wide *digits, int64_t *exponent, int steps)
{
    int bits = steps * BITS_IN_A_STEP;

    if (*digits < LIMIT * 100 >> bits) {
        *digits <<= bits;
        return true;
    }
    *digits = INT64_MAX;
    bool is_beyond_the_cap = *exponent >= -HALF_OF_THE_DIGITS;
    *exponent = 0;
    return is_beyond_the_cap;
}

static struct cel_amount rounded_up(cel_wide digits, int64_t exponent)
{
    for (; exponent < SMALLEST_EXPONENT && digits > 1; exponent++)
        digits = (digits + 9) / 10;
    return normalized((struct cel_amount){
        digits, .exponent = exponent < SMALLEST_EXPONENT ? SMALLEST_EXPONENT : (int)exponent});
}

static bool read_exponent(const struct quantity *parts, int64_t *exponent)
{
    *exponent = parts->binary ? 0 : parts->steps * DIGITS_IN_A_STEP;
    if (parts->exponent.length && (!text_to_integer(parts->exponent, exponent) ||
                                   *exponent > LARGEST_EXPONENT || *exponent < -LARGEST_EXPONENT))
        return false;
    /* Kubernetes takes a missing number for 0 only on its fast path. */
    return parts->whole.length || parts->fraction.length ||
           (parts->binary ? parts->steps <= LAST_STEP_WITHOUT_DIGITS
                          : *exponent >= SMALLEST_EXPONENT);
}

bool cel_amount_parse(struct text text, struct cel_amount *amount)
{
    const struct cel_amount cap = {.digits = INT64_MAX};
    struct quantity parts;
    cel_wide digits = 0;
    int64_t exponent;

    if (!text.length || !quantity_split(text, &parts) || !read_exponent(&parts, &exponent) ||
        !read_digits(&parts, &digits, &exponent) ||
        (parts.binary && !apply_binary_suffix(&digits, &exponent, parts.steps)))
        return false;
    *amount = rounded_up(digits, exponent);
    if (parts.binary && cel_amount_compare(amount, &cap) > 0)
        *amount = cap;
    if (text.data[0] == '-')
        amount->digits = -amount->digits;
    amount->notation = parts.binary            ? CEL_AMOUNT_BINARY
                       : parts.exponent.length ? CEL_AMOUNT_EXPONENT
                                               : CEL_AMOUNT_DECIMAL;
    return true;
}

struct cel_amount cel_amount_of(int64_t integer)
{
    return normalized((struct cel_amount){.digits = integer});
}

bool cel_amount_add(struct cel_amount a, struct cel_amount b, struct cel_amount *sum)
{
    if (!a.digits || !b.digits) {
        *sum = a.digits ? a : b;
        return true;
    }
    int exponent = a.exponent < b.exponent ? a.exponent : b.exponent;
    if (!shift_left(&a.digits, a.exponent - exponent) ||
        !shift_left(&b.digits, b.exponent - exponent))
        return false;
    *sum = normalized((struct cel_amount){a.digits + b.digits, exponent, a.notation});
    return magnitude_of(sum->digits) < LIMIT;
}

int cel_amount_compare(const struct cel_amount *a, const struct cel_amount *b)
{
    cel_wide left = a->digits, right = b->digits;

    /* A shift that stops short has already made that side the larger in magnitude. */
    shift_left(&left, (int64_t)a->exponent - b->exponent);
    shift_left(&right, (int64_t)b->exponent - a->exponent);
    return (left > right) - (left < right);
}

static bool to_whole(const struct cel_amount *amount, cel_wide *whole)
{
    *whole = amount->digits;
    return amount->exponent >= 0 && shift_left(whole, amount->exponent);
}

bool cel_amount_to_int(const struct cel_amount *amount, int64_t *integer)
{
    cel_wide whole;

    if (!to_whole(amount, &whole) || whole < INT64_MIN || whole > INT64_MAX)
        return false;
    *integer = (int64_t)whole;
    return true;
}

static void write_digits(struct buffer *out, cel_wide digits)
{
    int64_t high = (int64_t)(digits / HALF_LIMIT), low = (int64_t)(digits % HALF_LIMIT);

    if (high)
        buffer_printf(out, "%" PRId64 "%0*" PRId64, high, HALF_OF_THE_DIGITS, low < 0 ? -low : low);
    else
        buffer_printf(out, "%" PRId64, low);
}

double cel_amount_to_double(const struct cel_amount *amount)
{
    AUTO(buffer) text = {0};

    write_digits(&text, amount->digits);
    buffer_printf(&text, "e%d", amount->exponent);
    return strtod(buffer_string(&text), NULL);
}

/* False for a fraction and for less than 1Ki, which are written in decimal. */
static bool write_binary(struct buffer *out, const struct cel_amount *amount)
{
    const int step = 1 << BITS_IN_A_STEP;
    cel_wide whole;
    int steps = 0;

    if (!to_whole(amount, &whole) || magnitude_of(whole) < step || magnitude_of(whole) >= LIMIT)
        return false;
    for (; steps < LAST_STEP && whole % step == 0; steps++)
        whole /= step;
    write_digits(out, whole);
    buffer_add(out, quantity_suffix(true, steps));
    return true;
}

void cel_amount_write(struct buffer *out, const struct cel_amount *amount)
{
    int steps = (amount->exponent - SMALLEST_EXPONENT) / DIGITS_IN_A_STEP +
                SMALLEST_EXPONENT / DIGITS_IN_A_STEP;
    bool has_suffix = amount->notation != CEL_AMOUNT_EXPONENT && steps <= 2 * LAST_STEP;

    if (amount->notation == CEL_AMOUNT_BINARY && write_binary(out, amount))
        return;
    if (has_suffix && steps > LAST_STEP)
        steps = LAST_STEP;
    write_digits(out, amount->digits);
    for (int zeros = amount->exponent - steps * DIGITS_IN_A_STEP; zeros > 0; zeros--)
        buffer_add_byte(out, '0');
    if (has_suffix)
        buffer_add(out, quantity_suffix(false, steps));
    else if (steps)
        buffer_printf(out, "e%d", steps * DIGITS_IN_A_STEP);
}
