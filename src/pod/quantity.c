#include "pod/quantity.h"

#include "pod/exact_amount.h"

#include <math.h>

enum {
    THOUSANDTHS = -3, /* as an exponent */
    /* No real amount is written with more. */
    MOST_DIGITS = 15,
    LARGEST_EXPONENT = 18,
};

static struct text spelling_of(const struct slice *value)
{
    return slice_is(value, SLICE_NUMBER) ? value->raw : slice_string(value);
}

bool quantity_lacks_digits(const struct slice *quantity)
{
    struct text written = text_trim(spelling_of(quantity));
    struct quantity parts;
    struct exact_amount zero;

    return quantity_split(written, &parts) && !quantity_has_digits(&parts) &&
           exact_amount_parse(written, &zero);
}

double quantity_amount(const struct slice *quantity)
{
    struct quantity parts;

    if (!quantity_split(text_trim(spelling_of(quantity)), &parts) || !quantity_has_digits(&parts))
        return NAN;
    AUTO_FREE char *number = text_copy(parts.number);
    return strtod(number, NULL) * pow(parts.binary ? 1024 : 1000, parts.steps);
}

static struct text stored_spelling(struct arena *arena, struct exact_amount amount)
{
    AUTO(buffer) out = {0};

    amount = exact_amount_rounded_up(amount, THOUSANDTHS);
    exact_amount_write(&out, &amount);
    return arena_copy(arena, buffer_text(&out));
}

struct text quantity_spelled(struct arena *arena, double thousandths, const struct slice *like)
{
    struct quantity parts;

    if (!(thousandths >= 0 && thousandths < (double)INT64_MAX) ||
        !quantity_split(spelling_of(like), &parts))
        return NO_TEXT;
    return stored_spelling(arena, (struct exact_amount){wide_of((int64_t)thousandths), THOUSANDTHS,
                                                        quantity_notation(&parts)});
}

static bool is_ordinary(const struct quantity *parts)
{
    int64_t exponent = 0;
    bool has_sign = parts->whole.data != parts->number.data;

    if (parts->exponent.length && !text_to_integer(parts->exponent, &exponent))
        return false;
    return !has_sign && quantity_has_digits(parts) &&
           parts->whole.length + parts->fraction.length <= MOST_DIGITS &&
           exponent >= -LARGEST_EXPONENT && exponent <= LARGEST_EXPONENT;
}

struct text quantity_canonical(struct arena *arena, const struct slice *quantity)
{
    struct text written = spelling_of(quantity);
    struct quantity parts;
    struct exact_amount amount;

    if (!quantity_split(written, &parts) || !is_ordinary(&parts) ||
        !exact_amount_parse(written, &amount))
        return NO_TEXT;
    return stored_spelling(arena, amount);
}
