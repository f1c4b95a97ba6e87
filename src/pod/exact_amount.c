#include "pod/exact_amount.h"

#include "base/names.h"

#include <inttypes.h>

enum {
    SMALLEST_EXPONENT = -9,
    LARGEST_EXPONENT = 1000 * 1000 * 1000,
    DIGITS_IN_A_STEP = 3,
    BINARY_STEP = 1024,
    PLAIN_DECIMAL = 3,            /* the index of "" among the decimal suffixes */
    LAST_STEP = 6,                /* E and Ei */
    LAST_STEP_WITHOUT_DIGITS = 4, /* "Ti" alone is read, and "Pi" isn't */
    HALF_OF_THE_DIGITS = EXACT_AMOUNT_DIGITS / 2,
};

#define BILLION 1000000000

/* 10^EXACT_AMOUNT_DIGITS */
static const struct wide LIMIT = {0xC097CE7BC90715, 0xB34B9F1000000000};

static const char *const decimal_suffixes[] = {"n", "u", "m", "",  "k", "M",
                                               "G", "T", "P", "E", NULL};
static const char *const binary_suffixes[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei", NULL};

static bool take_either(struct text *rest, const char *one, const char *other)
{
    return take_prefix(rest, one) || take_prefix(rest, other);
}

/* With a minus sign, if it has one. An E that no digit follows is a suffix, and isn't taken. */
static struct text take_exponent(struct text *rest)
{
    struct text after = *rest;

    if (!take_either(&after, "e", "E"))
        return NO_TEXT;
    bool is_negative = !take_prefix(&after, "+") && take_prefix(&after, "-");
    struct text digits = take_digits(&after, 10, SIZE_MAX);
    if (!digits.length)
        return NO_TEXT;
    *rest = after;
    return (struct text){digits.data - is_negative, digits.length + is_negative};
}

bool quantity_split(struct text written, struct quantity *quantity)
{
    struct text rest = written;

    take_either(&rest, "+", "-");
    quantity->whole = take_digits(&rest, 10, SIZE_MAX);
    quantity->fraction = take_prefix(&rest, ".") ? take_digits(&rest, 10, SIZE_MAX) : NO_TEXT;
    quantity->exponent = take_exponent(&rest);
    quantity->number = (struct text){written.data, written.length - rest.length};

    int decimal = name_index(decimal_suffixes, rest), binary = name_index(binary_suffixes, rest);
    quantity->binary = binary > 0;
    quantity->steps = quantity->binary ? binary : decimal - PLAIN_DECIMAL;
    /* The server takes an exponent or a suffix, but not both. */
    return quantity->exponent.length ? !rest.length : decimal >= 0 || binary >= 0;
}

enum exact_amount_notation quantity_notation(const struct quantity *quantity)
{
    if (quantity->binary)
        return EXACT_AMOUNT_BINARY;
    return quantity->exponent.length ? EXACT_AMOUNT_EXPONENT : EXACT_AMOUNT_DECIMAL;
}

static bool is_within_limit(struct wide digits)
{
    return wide_compare(wide_magnitude(digits), LIMIT) < 0;
}

static struct exact_amount normalized(struct exact_amount amount)
{
    if (wide_is_zero(amount.digits))
        amount.exponent = 0;
    else
        while (wide_divide_evenly(&amount.digits, 10))
            amount.exponent++;
    return amount;
}

/* Multiplies by 10^zeros. False once that has more digits than any amount. */
static bool shift_left(struct wide *digits, int64_t zeros)
{
    for (; zeros > 0 && !wide_is_zero(*digits); zeros--) {
        if (!is_within_limit(*digits))
            return false;
        *digits = wide_multiply(*digits, 10);
    }
    return true;
}

/* The number without its sign or suffix. Zeros wait until a later digit shows that they count. */
static bool read_digits(const struct quantity *parts, struct wide *digits, int64_t *exponent)
{
    size_t whole = parts->whole.length;
    int64_t zeros = 0;

    for (size_t i = 0; i < whole + parts->fraction.length; i++) {
        int digit = (i < whole ? parts->whole.data[i] : parts->fraction.data[i - whole]) - '0';
        zeros++;
        if (!digit)
            continue;
        if (!shift_left(digits, zeros) || !is_within_limit(*digits))
            return false;
        *digits = wide_add(*digits, wide_of(digit));
        zeros = 0;
    }
    *exponent += zeros - (int64_t)parts->fraction.length;
    return true;
}

/* One that overflows is beyond the cap, unless it has more decimals than anybody writes. */
static bool apply_binary_suffix(struct wide *digits, int64_t *exponent, int steps)
{
    struct wide too_many = wide_multiply(LIMIT, 100);

    for (int step = 0; step < steps; step++)
        too_many = wide_divide(too_many, BINARY_STEP).quotient;
    if (wide_compare(*digits, too_many) < 0) {
        for (int step = 0; step < steps; step++)
            *digits = wide_multiply(*digits, BINARY_STEP);
        return true;
    }
    *digits = wide_of(INT64_MAX);
    bool is_beyond_the_cap = *exponent >= -HALF_OF_THE_DIGITS;
    *exponent = 0;
    return is_beyond_the_cap;
}

struct exact_amount exact_amount_rounded_up(struct exact_amount amount, int exponent)
{
    for (; amount.exponent < exponent && wide_compare(amount.digits, wide_of(1)) > 0;
         amount.exponent++)
        amount.digits = wide_divide_up(amount.digits, 10);
    if (amount.exponent < exponent)
        amount.exponent = exponent;
    return normalized(amount);
}

static bool read_exponent(const struct quantity *parts, int64_t *exponent)
{
    *exponent = parts->binary ? 0 : parts->steps * DIGITS_IN_A_STEP;
    if (parts->exponent.length && (!text_to_integer(parts->exponent, exponent) ||
                                   *exponent > LARGEST_EXPONENT || *exponent < -LARGEST_EXPONENT))
        return false;
    /* Kubernetes takes a missing number for 0 only on its fast path. */
    return quantity_has_digits(parts) || (parts->binary ? parts->steps <= LAST_STEP_WITHOUT_DIGITS
                                                        : *exponent >= SMALLEST_EXPONENT);
}

bool exact_amount_parse(struct text text, struct exact_amount *amount)
{
    const struct exact_amount cap = {.digits = wide_of(INT64_MAX)};
    struct quantity parts;
    struct wide digits = {0};
    int64_t exponent;

    if (!text.length || !quantity_split(text, &parts) || !read_exponent(&parts, &exponent) ||
        !read_digits(&parts, &digits, &exponent) ||
        (parts.binary && !apply_binary_suffix(&digits, &exponent, parts.steps)))
        return false;
    *amount = exact_amount_rounded_up((struct exact_amount){digits, .exponent = (int)exponent},
                                      SMALLEST_EXPONENT);
    if (parts.binary && exact_amount_compare(amount, &cap) > 0)
        *amount = cap;
    if (text.data[0] == '-')
        amount->digits = wide_negate(amount->digits);
    amount->notation = quantity_notation(&parts);
    return true;
}

struct exact_amount exact_amount_of(int64_t integer)
{
    return normalized((struct exact_amount){.digits = wide_of(integer)});
}

bool exact_amount_add(struct exact_amount a, struct exact_amount b, struct exact_amount *sum)
{
    if (wide_is_zero(a.digits) || wide_is_zero(b.digits)) {
        *sum = wide_is_zero(a.digits) ? b : a;
        return true;
    }
    int exponent = a.exponent < b.exponent ? a.exponent : b.exponent;
    if (!shift_left(&a.digits, a.exponent - exponent) ||
        !shift_left(&b.digits, b.exponent - exponent))
        return false;
    *sum = normalized((struct exact_amount){wide_add(a.digits, b.digits), exponent, a.notation});
    return is_within_limit(sum->digits);
}

int exact_amount_compare(const struct exact_amount *a, const struct exact_amount *b)
{
    struct wide left = a->digits, right = b->digits;

    /* A shift that stops short has already made that side the larger in magnitude. */
    shift_left(&left, (int64_t)a->exponent - b->exponent);
    shift_left(&right, (int64_t)b->exponent - a->exponent);
    return wide_compare(left, right);
}

static bool to_whole(const struct exact_amount *amount, struct wide *whole)
{
    *whole = amount->digits;
    return amount->exponent >= 0 && shift_left(whole, amount->exponent);
}

bool exact_amount_to_int(const struct exact_amount *amount, int64_t *integer)
{
    struct wide whole;

    return to_whole(amount, &whole) && wide_to_integer(whole, integer);
}

static void write_digits(struct buffer *out, struct wide digits)
{
    int64_t integer;

    if (wide_to_integer(digits, &integer)) {
        buffer_printf(out, "%" PRId64, integer);
        return;
    }
    struct wide_division billions = wide_divide(digits, BILLION);
    write_digits(out, billions.quotient);
    buffer_printf(out, "%09" PRIu32, billions.remainder);
}

double exact_amount_to_double(const struct exact_amount *amount)
{
    AUTO(buffer) text = {0};

    write_digits(&text, amount->digits);
    buffer_printf(&text, "e%d", amount->exponent);
    return strtod(buffer_string(&text), NULL);
}

/* False for a fraction and for less than 1Ki, which are written in decimal. */
static bool write_binary(struct buffer *out, const struct exact_amount *amount)
{
    struct wide whole;
    int steps = 0;

    if (!to_whole(amount, &whole) || !is_within_limit(whole) ||
        wide_compare(wide_magnitude(whole), wide_of(BINARY_STEP)) < 0)
        return false;
    while (steps < LAST_STEP && wide_divide_evenly(&whole, BINARY_STEP))
        steps++;
    write_digits(out, whole);
    buffer_add(out, binary_suffixes[steps]);
    return true;
}

void exact_amount_write(struct buffer *out, const struct exact_amount *amount)
{
    int steps = (amount->exponent - SMALLEST_EXPONENT) / DIGITS_IN_A_STEP +
                SMALLEST_EXPONENT / DIGITS_IN_A_STEP;
    bool has_suffix = amount->notation != EXACT_AMOUNT_EXPONENT && steps <= 2 * LAST_STEP;

    if (amount->notation == EXACT_AMOUNT_BINARY && write_binary(out, amount))
        return;
    if (has_suffix && steps > LAST_STEP)
        steps = LAST_STEP;
    write_digits(out, amount->digits);
    for (int zeros = amount->exponent - steps * DIGITS_IN_A_STEP; zeros > 0; zeros--)
        buffer_add_byte(out, '0');
    if (has_suffix)
        buffer_add(out, decimal_suffixes[PLAIN_DECIMAL + steps]);
    else if (steps)
        buffer_printf(out, "e%d", steps * DIGITS_IN_A_STEP);
}
