#include "pod/quantity.h"

#include "base/names.h"
#include "base/wide.h"

#include <inttypes.h>
#include <math.h>

enum {
    DECIMAL_STEP = 1000,
    BINARY_STEP = 1024,
    DIGITS_IN_STEP = 3,
    PLAIN_DECIMAL = 3,            /* the index of "" among the decimal suffixes */
    LAST_STEP = 6,                /* E and Ei */
    LAST_STEP_WITHOUT_DIGITS = 4, /* "Ti" alone is read, and "Pi" isn't */
    /* With these, every amount that is spelled fits in 128 bits. */
    MOST_DIGITS = 15,
    LARGEST_EXPONENT = 18,
};

#define DIGITS "0123456789"

static const char *const decimal_suffixes[] = {"n", "u", "m", "",  "k", "M",
                                               "G", "T", "P", "E", NULL};
static const char *const binary_suffixes[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei", NULL};

static struct text spelling_of(const struct slice *value)
{
    return slice_is(value, SLICE_NUMBER) ? value->raw : slice_string(value);
}

/* Takes up to `most` characters of `set` off `rest`. */
static struct text take(struct text *rest, const char *set, size_t most)
{
    struct text taken = {rest->data, 0};

    while (taken.length < rest->length && taken.length < most && rest->data[taken.length] &&
           strchr(set, rest->data[taken.length]))
        taken.length++;
    *rest = text_from(*rest, taken.length);
    return taken;
}

/* With a minus sign, if it has one. An E that no digit follows is a suffix, and isn't taken. */
static struct text take_exponent(struct text *rest)
{
    struct text after = *rest;

    if (!take(&after, "eE", 1).length)
        return NO_TEXT;
    struct text sign = take(&after, "+-", 1), digits = take(&after, DIGITS, SIZE_MAX);
    if (!digits.length)
        return NO_TEXT;
    *rest = after;
    return text_is(sign, "-") ? (struct text){sign.data, digits.length + 1} : digits;
}

bool quantity_split(struct text written, struct quantity *quantity)
{
    struct text rest = written;

    take(&rest, "+-", 1);
    quantity->whole = take(&rest, DIGITS, SIZE_MAX);
    quantity->fraction = take(&rest, ".", 1).length ? take(&rest, DIGITS, SIZE_MAX) : NO_TEXT;
    quantity->exponent = take_exponent(&rest);
    quantity->number = (struct text){written.data, written.length - rest.length};

    int decimal = name_index(decimal_suffixes, rest), binary = name_index(binary_suffixes, rest);
    quantity->binary = binary > 0;
    quantity->steps = quantity->binary ? binary : decimal - PLAIN_DECIMAL;
    /* The server takes an exponent or a suffix, but not both. */
    return quantity->exponent.length ? !rest.length : decimal >= 0 || binary >= 0;
}

const char *quantity_suffix(bool binary, int steps)
{
    return binary ? binary_suffixes[steps] : decimal_suffixes[PLAIN_DECIMAL + steps];
}

static bool has_digits(const struct quantity *quantity)
{
    return quantity->whole.length + quantity->fraction.length;
}

bool quantity_lacks_digits(const struct slice *quantity)
{
    struct text written = text_trim(spelling_of(quantity));
    struct quantity parts;

    return written.length && quantity_split(written, &parts) && !has_digits(&parts) &&
           !(parts.binary && parts.steps > LAST_STEP_WITHOUT_DIGITS);
}

double quantity_amount(const struct slice *quantity)
{
    struct quantity parts;

    if (!quantity_split(text_trim(spelling_of(quantity)), &parts) || !has_digits(&parts))
        return NAN;
    AUTO_FREE char *number = text_copy(parts.number);
    return strtod(number, NULL) * pow(parts.binary ? BINARY_STEP : DECIMAL_STEP, parts.steps);
}

static struct wide with_digits(struct wide amount, struct text digits)
{
    for (size_t i = 0; i < digits.length; i++)
        amount = wide_add(wide_multiply(amount, 10), wide_of(digits.data[i] - '0'));
    return amount;
}

static struct wide thousandths_of(const struct quantity *quantity, int64_t exponent)
{
    struct wide amount = with_digits(with_digits(wide_of(0), quantity->whole), quantity->fraction);

    if (quantity->binary)
        for (int step = 0; step < quantity->steps; step++)
            amount = wide_multiply(amount, BINARY_STEP);
    else
        exponent += (int64_t)quantity->steps * DIGITS_IN_STEP;
    exponent -= (int64_t)quantity->fraction.length;
    for (; exponent > -DIGITS_IN_STEP; exponent--)
        amount = wide_multiply(amount, 10);
    for (; exponent < -DIGITS_IN_STEP; exponent++)
        amount = wide_divide_up(amount, 10);
    return amount;
}

/* The server keeps to the notation that it was given. */
static struct text spell(struct arena *arena, struct wide amount, const struct quantity *given)
{
    int step = -1;
    int64_t number;

    if (wide_is_zero(amount))
        return text_of("0");
    if (wide_divide_evenly(&amount, DECIMAL_STEP))
        step = 0;
    bool binary = given->binary && step == 0 && wide_compare(amount, wide_of(BINARY_STEP)) >= 0;
    while (step < LAST_STEP && wide_divide_evenly(&amount, binary ? BINARY_STEP : DECIMAL_STEP))
        step++;
    if (!wide_to_integer(amount, &number))
        return NO_TEXT;
    if (given->exponent.length && step)
        return arena_printf(arena, "%" PRId64 "e%d", number, step * DIGITS_IN_STEP);
    return arena_printf(arena, "%" PRId64 "%s", number, quantity_suffix(binary, step));
}

struct text quantity_spelled(struct arena *arena, double thousandths, const struct slice *like)
{
    struct quantity parts;

    if (!(thousandths >= 0 && thousandths < (double)INT64_MAX) ||
        !quantity_split(spelling_of(like), &parts))
        return NO_TEXT;
    return spell(arena, wide_of((int64_t)thousandths), &parts);
}

struct text quantity_canonical(struct arena *arena, const struct slice *quantity)
{
    struct quantity parts;
    int64_t exponent = 0;

    if (!quantity_split(spelling_of(quantity), &parts) || !has_digits(&parts) ||
        parts.whole.data != parts.number.data ||
        parts.whole.length + parts.fraction.length > MOST_DIGITS)
        return NO_TEXT;
    if (parts.exponent.length && (!text_to_integer(parts.exponent, &exponent) ||
                                  exponent > LARGEST_EXPONENT || exponent < -LARGEST_EXPONENT))
        return NO_TEXT;
    return spell(arena, thousandths_of(&parts, exponent), &parts);
}
