/* What an unquoted scalar means. */
#include "yaml/node.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>

static const char DIGITS[] = "0123456789";

/* Go writes the floats in this range without an exponent. */
static const double SMALLEST_DECIMAL = 1e-6, LARGEST_DECIMAL = 1e21;

static bool is_one_of(struct text plain, const char *words)
{
    struct text rest = text_of(words), word;

    while (text_split(&rest, ' ', &word))
        if (text_equal(word, plain))
            return true;
    return false;
}

static const char *skip_sign(const char *number)
{
    return number + (*number == '-' || *number == '+');
}

/* Takes a prefix such as 0x off `digits`. */
static int take_base(const char **digits)
{
    if ((*digits)[0] != '0')
        return 10;
    int letter = tolower((unsigned char)(*digits)[1]);
    if (letter != 'x' && letter != 'o' && letter != 'b')
        return 8;
    *digits += 2;
    return letter == 'x' ? 16 : letter == 'o' ? 8 : 2;
}

static struct text resolve_integer(struct arena *arena, const char *number)
{
    const char *digits = skip_sign(number);
    int base = take_base(&digits);
    const char *alphabet = base == 16 ? "0123456789abcdefABCDEF" : DIGITS;
    char *end;

    if (!*digits || digits[strspn(digits, alphabet)])
        return NO_TEXT;
    errno = 0;
    unsigned long long magnitude = strtoull(digits, &end, base);
    bool negative = *number == '-' && magnitude;
    if (*end || errno || (negative && magnitude - 1 > INT64_MAX))
        return NO_TEXT;
    return arena_printf(arena, "%s%llu", negative ? "-" : "", magnitude);
}

/* The fewest digits that read back as `value`. */
static struct text format_float(struct arena *arena, double value)
{
    AUTO(arena) scratch = {0};
    struct text shortest;
    int decimals = -1;

    do
        shortest = arena_printf(&scratch, "%.*e", ++decimals, value);
    while (decimals < DBL_DECIMAL_DIG && strtod(shortest.data, NULL) != value);
    if (fabs(value) < SMALLEST_DECIMAL || fabs(value) >= LARGEST_DECIMAL)
        return value == 0 ? text_of("0") : arena_copy(arena, shortest);
    decimals -= (int)strtol(strchr(shortest.data, 'e') + 1, NULL, 10);
    return arena_printf(arena, "%.*f", decimals > 0 ? decimals : 0, value);
}

static struct text resolve_float(struct arena *arena, const char *number)
{
    char *end;

    /* This keeps out the hexadecimal floats and the words that strtod() also takes. */
    if (number[strspn(number, "0123456789+-.eE")])
        return NO_TEXT;
    double value = strtod(number, &end);
    return end == number || *end || isinf(value) ? NO_TEXT : format_float(arena, value);
}

/* The number as JSON, or absent. */
static struct text resolve_number(struct arena *arena, struct text plain)
{
    AUTO(buffer) number = {0};

    if (!strchr("0123456789+-.", plain.data[0]) || memchr(plain.data, '\0', plain.length) ||
        text_starts_with(plain, text_of("._")))
        return NO_TEXT;
    for (size_t i = 0; i < plain.length; i++)
        if (plain.data[i] != '_')
            buffer_add_byte(&number, plain.data[i]);
    struct text integer = resolve_integer(arena, buffer_string(&number));
    return integer.data ? integer : resolve_float(arena, buffer_string(&number));
}

static bool resolved(struct yaml_node *node, enum slice_type type, struct text text)
{
    node->type = type;
    node->text = text;
    return true;
}

bool yaml_resolve(struct arena *arena, struct text plain, struct yaml_node *node)
{
    if (!plain.length || is_one_of(plain, "~ null Null NULL"))
        return resolved(node, SLICE_NULL, text_of("null"));
    if (is_one_of(plain, "y Y yes Yes YES on On ON true True TRUE"))
        return resolved(node, SLICE_BOOLEAN, text_of("true"));
    if (is_one_of(plain, "n N no No NO off Off OFF false False FALSE"))
        return resolved(node, SLICE_BOOLEAN, text_of("false"));
    if (is_one_of(plain, ".nan .NaN .NAN .inf .Inf .INF +.inf +.Inf +.INF -.inf -.Inf -.INF"))
        return false;
    struct text number = resolve_number(arena, plain);
    return number.data ? resolved(node, SLICE_NUMBER, number) : resolved(node, SLICE_STRING, plain);
}
