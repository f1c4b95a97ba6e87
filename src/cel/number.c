#include "cel/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum {
    /* Beyond any double, even after all the digits that the budget lets a text have. */
    LARGEST_EXPONENT = 2000 * 1000 * 1000,
    BITS_IN_A_HEX_DIGIT = 4,
    STEPS_TO_PRINT_A_DOUBLE = 40,
};

bool cel_parse_digits(struct text digits, unsigned base, uint64_t *result)
{
    uint64_t number = 0;

    for (size_t i = 0; i < digits.length; i++) {
        unsigned digit = digit_value(digits.data[i]);
        if (digit >= base || __builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, digit, &number))
            return false;
    }
    *result = number;
    return digits.length;
}

bool cel_signed(uint64_t magnitude, bool is_negative, int64_t *result)
{
    return !__builtin_mul_overflow(magnitude, is_negative ? -1 : 1, result);
}

/* Takes any sign off the text. */
static bool take_minus(struct text *text)
{
    return !take_prefix(text, "+") && take_prefix(text, "-");
}

bool cel_parse_int(struct text text, int64_t *result)
{
    bool is_negative = take_minus(&text);
    uint64_t magnitude;

    return cel_parse_digits(text, 10, &magnitude) && cel_signed(magnitude, is_negative, result);
}

static bool is_word(struct text text, const char *word)
{
    return text_equal_in_any_case(text, text_of(word));
}

/* Moves digits from the text to `out`, and counts them. An underscore may stand between two. */
static size_t move_digits(struct text *text, unsigned base, struct buffer *out)
{
    size_t start = out->length;

    do
        buffer_add_text(out, take_digits(text, base, SIZE_MAX));
    while (out->length > start && text->length > 1 && digit_value(text->data[1]) < base &&
           take_prefix(text, "_"));
    return out->length - start;
}

static bool parse_exponent(struct text text, bool is_hex, int64_t *exponent)
{
    AUTO(buffer) digits = {0};
    uint64_t magnitude;

    if (!text.length)
        return !is_hex;
    if ((text.data[0] | ' ') != (is_hex ? 'p' : 'e'))
        return false;
    text = text_from(text, 1);
    bool is_negative = take_minus(&text);
    if (!move_digits(&text, 10, &digits) || text.length)
        return false;
    if (!cel_parse_digits(buffer_text(&digits), 10, &magnitude) || magnitude > LARGEST_EXPONENT)
        magnitude = LARGEST_EXPONENT;
    return cel_signed(magnitude, is_negative, exponent);
}

/* strtod() gets the number without its point, which is all that a locale would change. */
static bool parse_magnitude(struct text text, double *result)
{
    bool is_hex = take_prefix(&text, "0x") || take_prefix(&text, "0X");
    unsigned base = is_hex ? 16 : 10;
    AUTO(buffer) plain = {0};
    int64_t exponent = 0;

    buffer_add(&plain, is_hex ? "0x" : "");
    size_t whole = move_digits(&text, base, &plain);
    size_t fraction = take_prefix(&text, ".") ? move_digits(&text, base, &plain) : 0;
    if (whole + fraction == 0 || !parse_exponent(text, is_hex, &exponent))
        return false;
    buffer_printf(&plain, "%c%" PRId64, is_hex ? 'p' : 'e',
                  exponent - (int64_t)fraction * (is_hex ? BITS_IN_A_HEX_DIGIT : 1));
    *result = strtod(buffer_string(&plain), NULL);
    return isfinite(*result);
}

bool cel_parse_double(struct text text, double *result)
{
    *result = NAN;
    if (is_word(text, "nan"))
        return true;
    bool is_negative = take_minus(&text);
    *result = INFINITY;
    bool is_read =
        is_word(text, "inf") || is_word(text, "infinity") || parse_magnitude(text, result);
    if (is_negative)
        *result = -*result;
    return is_read;
}

bool cel_write_integer(struct cel_evaluation *evaluation, struct buffer *out,
                       struct cel_value value, unsigned base)
{
    bool is_negative = value.kind == CEL_INT && value.integer < 0;
    uint64_t rest = is_negative ? -value.natural : value.natural;
    char digits[sizeof("-") + 64], *end = digits + sizeof(digits), *start = end;

    do
        *--start = "0123456789abcdef"[rest % base];
    while (rest /= base);
    if (is_negative)
        *--start = '-';
    /* A division for each digit. */
    return cel_spend(evaluation, (size_t)(end - start) / 2) &&
           cel_write(evaluation, out, (struct text){start, (size_t)(end - start)});
}

/* printf() works on all of a double's exact digits, of which a large or a tiny one has hundreds. */
static size_t steps_to_print(double real, char conversion, int precision)
{
    int exponent;

    frexp(real, &exponent);
    size_t size = (size_t)abs(exponent);
    size_t digits = (size_t)precision + (conversion == 'f' && exponent > 0 ? size / 3 : 0);
    return STEPS_TO_PRINT_A_DOUBLE + size / 32 + digits * (1 + size / 256);
}

bool cel_write_rounded(struct cel_evaluation *evaluation, struct buffer *out, double real,
                       char conversion, int precision)
{
    AUTO(buffer) printed = {0};

    if (!cel_spend(evaluation, steps_to_print(real, conversion, precision)))
        return false;
    buffer_printf(&printed, conversion == 'f' ? "%.*f" : "%.*e", precision, real);

    /* What follows the whole part is the locale's point. */
    struct text rest = buffer_text(&printed);
    buffer_add(out, take_prefix(&rest, "-") ? "-" : "");
    buffer_add_text(out, take_digits(&rest, 10, SIZE_MAX));
    while (precision && rest.length && digit_value(rest.data[0]) >= 10)
        rest = text_from(rest, 1);
    buffer_add(out, precision ? "." : "");
    buffer_add_text(out, rest);
    return true;
}

/* digits x 10^exponent */
struct decimal {
    uint64_t digits;
    int exponent;
};

static struct decimal rounded(struct cel_evaluation *evaluation, double real, int count)
{
    AUTO(buffer) printed = {0};
    struct decimal decimal = {0};
    int64_t exponent = 0;
    struct text digits;

    if (!cel_write_rounded(evaluation, &printed, real, 'e', count - 1))
        return decimal;
    struct text rest = buffer_text(&printed);
    text_split(&rest, 'e', &digits);
    for (size_t i = 0; i < digits.length; i++)
        if (digits.data[i] != '.')
            decimal.digits = decimal.digits * 10 + digit_value(digits.data[i]);
    cel_parse_int(rest, &exponent);
    decimal.exponent = (int)exponent - (count - 1);
    return decimal;
}

static bool reads_as(struct cel_evaluation *evaluation, struct decimal decimal, double real)
{
    AUTO(buffer) text = {0};

    buffer_printf(&text, "%" PRIu64 "e%d", decimal.digits, decimal.exponent);
    return !cel_spend(evaluation, cel_steps_to_parse_double(0)) ||
           strtod(buffer_string(&text), NULL) == real;
}

/* Of a positive double. Rounding to DBL_DIG digits shows any shorter form, but for a subnormal. */
static struct decimal shortest(struct cel_evaluation *evaluation, double real)
{
    int exponent;
    bool is_power_of_two = frexp(real, &exponent) == 0.5;

    for (int count = real < DBL_MIN ? 1 : DBL_DIG;; count++) {
        struct decimal decimal = rounded(evaluation, real, count);
        if (count == DBL_DECIMAL_DIG || reads_as(evaluation, decimal, real))
            return decimal;
        /* The gap above a power of two is twice that below, so the farther neighbour may do. */
        decimal.digits++;
        if (is_power_of_two && reads_as(evaluation, decimal, real))
            return decimal;
    }
}

/* `point` counts the digits before the point, and may lie beyond either end of them. */
static void write_positional(struct buffer *out, struct text digits, int point)
{
    int count = (int)digits.length;

    for (int i = point > 0 ? 0 : point - 1; i < count || i < point; i++) {
        if (i == point)
            buffer_add_byte(out, '.');
        buffer_add_byte(out, (char)(i >= 0 && i < count ? digits.data[i] : '0'));
    }
}

bool cel_write_double(struct cel_evaluation *evaluation, struct buffer *out, double real,
                      enum cel_notation notation)
{
    AUTO(buffer) digits = {0};

    if (!isfinite(real))
        return cel_write(evaluation, out,
                         text_of(isnan(real) ? "NaN"
                                 : real > 0  ? "+Inf"
                                             : "-Inf"));
    struct decimal decimal = real == 0 ? (struct decimal){0} : shortest(evaluation, fabs(real));
    for (; decimal.digits && decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    if (!cel_spend(evaluation, STEPS_TO_PRINT_A_DOUBLE / 2))
        return false;
    buffer_add_unsigned(&digits, decimal.digits);
    int exponent = decimal.exponent + (int)digits.length - 1;
    bool is_plain = notation == CEL_NOTATION_GO ? exponent >= -4 && exponent < 6
                                                : exponent >= -6 && exponent < 21;
    buffer_add(out, signbit(real) ? "-" : "");
    write_positional(out, buffer_text(&digits), is_plain ? exponent + 1 : 1);
    if (!is_plain)
        buffer_printf(out, "e%+03d", exponent);
    return true;
}
