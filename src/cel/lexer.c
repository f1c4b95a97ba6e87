#include "cel/lexer.h"

#include "base/spelling.h"
#include "base/utf8.h"
#include "cel/failure.h"
#include "cel/number.h"

struct lexer {
    struct arena *arena, *scratch;
    struct text rest;
    const char *counted; /* how far `position` has got */
    struct cel_position position;
    struct error **error;
};

/* Each comes before those that it starts with. */
static const char *const symbols[] = {"==", "!=", "<=", ">=", "&&", "||", "<", ">", "!",
                                      "+",  "-",  "*",  "/",  "%",  "?",  ":", ".", ",",
                                      "(",  ")",  "[",  "]",  "{",  "}",  NULL};

static struct cel_position here(struct lexer *lexer)
{
    for (; lexer->counted < lexer->rest.data; lexer->counted++)
        if (*lexer->counted == '\n' && lexer->position.line)
            lexer->position = (struct cel_position){lexer->position.line + 1, 1};
        else if (!utf8_continues(*lexer->counted))
            lexer->position.column++;
    return lexer->position;
}

static char peek(const struct lexer *lexer, size_t ahead)
{
    return (char)(ahead < lexer->rest.length ? lexer->rest.data[ahead] : 0);
}

static void skip(struct lexer *lexer, size_t count)
{
    lexer->rest = text_from(lexer->rest, count);
}

static bool is_one_of(char character, const char *set)
{
    return character && strchr(set, character);
}

static bool take_one_of(struct lexer *lexer, const char *set)
{
    bool is_next = is_one_of(peek(lexer, 0), set);

    skip(lexer, is_next);
    return is_next;
}

static void skip_blanks(struct lexer *lexer)
{
    for (;;)
        if (take_prefix(&lexer->rest, "//"))
            while (lexer->rest.length && peek(lexer, 0) != '\n')
                skip(lexer, 1);
        else if (!take_one_of(lexer, " \t\n\r\f"))
            return;
}

static struct text taken_since(const struct lexer *lexer, const char *start)
{
    return (struct text){start, (size_t)(lexer->rest.data - start)};
}

static bool is_digit_at(const struct lexer *lexer, size_t ahead)
{
    return digit_value(peek(lexer, ahead)) < 10;
}

/* What follows the whole part of a double. False if there is none. */
static bool take_fraction_and_exponent(struct lexer *lexer)
{
    const char *start = lexer->rest.data;

    if (is_digit_at(lexer, 1) && take_one_of(lexer, "."))
        take_digits(&lexer->rest, 10, SIZE_MAX);
    if (is_digit_at(lexer, 1 + is_one_of(peek(lexer, 1), "+-")) && take_one_of(lexer, "eE")) {
        take_one_of(lexer, "+-");
        take_digits(&lexer->rest, 10, SIZE_MAX);
    }
    return lexer->rest.data > start;
}

static bool read_number(struct lexer *lexer, struct cel_token *token)
{
    unsigned base = digit_value(peek(lexer, 2)) < 16 && take_prefix(&lexer->rest, "0x") ? 16 : 10;
    struct text digits = take_digits(&lexer->rest, base, SIZE_MAX);
    struct cel_value *number = &token->literal;
    bool fits;

    if (base == 10 && take_fraction_and_exponent(lexer)) {
        number->kind = CEL_DOUBLE;
        fits = cel_parse_double(taken_since(lexer, digits.data), &number->real);
    } else {
        number->kind = take_one_of(lexer, "uU") ? CEL_UINT : CEL_INT;
        fits = cel_parse_digits(digits, base, &number->natural);
    }
    if (is_word_character((unsigned char)peek(lexer, 0)) &&
        !text_starts_with(lexer->rest, text_of("in")))
        return cel_refuse(
            lexer->error, token->position,
            "a number can't end in letters; an amount is written as quantity(\"1Gi\")");
    return fits || cel_refuse(lexer->error, token->position, "the number is too large for %s",
                              cel_a_kind(number->kind));
}

/* The digits of an escape, after its backslash. */
static bool read_code(struct lexer *lexer, bool is_bytes, uint64_t *code)
{
    size_t count = 3;
    unsigned base = 16;

    if (take_one_of(lexer, "xX"))
        count = 2;
    else if (!is_bytes && take_one_of(lexer, "u"))
        count = 4;
    else if (!is_bytes && take_one_of(lexer, "U"))
        count = 8;
    else if (is_one_of(peek(lexer, 0), "0123"))
        base = 8;
    else
        return false;
    struct text digits = take_digits(&lexer->rest, base, count);
    return digits.length == count && cel_parse_digits(digits, base, code) &&
           utf8_can_encode((uint32_t)*code);
}

static bool read_escape(struct lexer *lexer, bool is_bytes, struct buffer *out)
{
    static const char letters[] = "abfnrtv\\?\"'`", meanings[] = "\a\b\f\n\r\t\v\\?\"'`";
    struct cel_position position = here(lexer);
    char letter = peek(lexer, 1);
    uint64_t code;

    skip(lexer, 1);
    if (take_one_of(lexer, letters))
        code = (uint64_t)meanings[strchr(letters, letter) - letters];
    else if (!read_code(lexer, is_bytes, &code))
        return cel_refuse(
            lexer->error, position,
            "no such escape; a backslash is written as \\\\, or in a raw string, as in r\"\\d+\"");
    if (is_bytes)
        buffer_add_byte(out, (char)code);
    else
        utf8_add(out, (uint32_t)code);
    return true;
}

static const char *take_opening_quotes(struct lexer *lexer)
{
    static const char *const quotes[] = {"\"\"\"", "'''", "\"", "'"};
    size_t i = 0;

    while (i + 1 < COUNT_OF(quotes) && !text_starts_with(lexer->rest, text_of(quotes[i])))
        i++;
    take_prefix(&lexer->rest, quotes[i]);
    return quotes[i];
}

/* A line break is a line feed, however the text ends its lines. */
static void read_verbatim(struct lexer *lexer, struct buffer *out)
{
    if (take_prefix(&lexer->rest, "\r\n") || take_prefix(&lexer->rest, "\r")) {
        buffer_add_byte(out, '\n');
        return;
    }
    buffer_add_byte(out, peek(lexer, 0));
    skip(lexer, 1);
}

static bool read_string(struct lexer *lexer, struct cel_token *token)
{
    bool is_bytes = take_one_of(lexer, "bB"), is_raw = take_one_of(lexer, "rR");
    const char *quotes = take_opening_quotes(lexer);
    AUTO(buffer) out = {0};

    while (!take_prefix(&lexer->rest, quotes)) {
        if (!lexer->rest.length || (!quotes[1] && is_one_of(peek(lexer, 0), "\r\n")))
            return cel_refuse(lexer->error, token->position, "the string lacks its closing %s",
                              quotes);
        if (is_raw || peek(lexer, 0) != '\\')
            read_verbatim(lexer, &out);
        else if (!read_escape(lexer, is_bytes, &out))
            return false;
    }
    token->literal =
        cel_text_as(is_bytes ? CEL_BYTES : CEL_STRING, arena_copy(lexer->arena, buffer_text(&out)));
    return true;
}

static bool starts_string(const struct lexer *lexer)
{
    size_t prefix = is_one_of(peek(lexer, 0), "bB");

    prefix += is_one_of(peek(lexer, prefix), "rR");
    return is_one_of(peek(lexer, prefix), "\"'");
}

static struct text take_word(struct lexer *lexer, const char *other_characters)
{
    const char *start = lexer->rest.data;

    while (is_word_character((unsigned char)peek(lexer, 0)) ||
           is_one_of(peek(lexer, 0), other_characters))
        skip(lexer, 1);
    return taken_since(lexer, start);
}

static void read_word(struct lexer *lexer, struct cel_token *token)
{
    struct text word = take_word(lexer, "");

    if (text_is(word, "true") || text_is(word, "false"))
        token->literal = cel_bool(text_is(word, "true"));
    else if (!text_is(word, "null"))
        token->kind = text_is(word, "in") ? CEL_TOKEN_SYMBOL : CEL_TOKEN_WORD;
}

static bool read_quoted_field(struct lexer *lexer, struct cel_token *token)
{
    token->kind = CEL_TOKEN_QUOTED_FIELD;
    token->text = take_word(lexer, ".-/ ");
    return (token->text.length && take_one_of(lexer, "`")) ||
           cel_refuse(lexer->error, token->position,
                      "a field in backquotes has only letters, digits, spaces and _.-/");
}

static bool read_symbol(struct lexer *lexer, struct cel_token *token)
{
    const char *start = lexer->rest.data;

    token->kind = CEL_TOKEN_SYMBOL;
    for (const char *const *symbol = symbols; *symbol; symbol++)
        if (take_prefix(&lexer->rest, *symbol))
            return true;
    if (is_one_of(*start, "=&|"))
        return cel_refuse(lexer->error, token->position,
                          "unexpected \"%c\"; did you mean \"%c%c\"?", *start, *start, *start);
    utf8_take(&lexer->rest);
    return cel_refuse(lexer->error, token->position, "unexpected %s",
                      quoted(lexer->scratch, taken_since(lexer, start)));
}

static bool read_token(struct lexer *lexer, struct cel_token *token)
{
    if (is_digit_at(lexer, peek(lexer, 0) == '.'))
        return read_number(lexer, token);
    if (starts_string(lexer))
        return read_string(lexer, token);
    if (take_one_of(lexer, "`"))
        return read_quoted_field(lexer, token);
    if (!is_word_character((unsigned char)peek(lexer, 0)))
        return read_symbol(lexer, token);
    read_word(lexer, token);
    return true;
}

static bool check_source(struct text source, struct error **error)
{
    if (source.length > (size_t)CEL_LONGEST_SOURCE * UTF8_LONGEST ||
        utf8_count(source) > CEL_LONGEST_SOURCE)
        return error_set(error, "the expression is longer than %d characters", CEL_LONGEST_SOURCE);
    return utf8_is_valid(source) || error_set(error, "the expression isn't valid UTF-8");
}

/* YAML's block scalars end with a line break, which makes no second line. */
static struct text without_last_breaks(struct text source)
{
    while (source.length && source.data[source.length - 1] == '\n')
        source.length--;
    return source.length ? source : text_of("");
}

bool cel_tokenize(struct arena *arena, struct arena *scratch, struct text source,
                  struct cel_tokens *tokens, struct error **error)
{
    if (!check_source(source, error))
        return false;
    source = without_last_breaks(source);
    bool has_lines = memchr(source.data, '\n', source.length);
    struct lexer lexer = {arena, scratch, source, source.data, {has_lines, 1}, error};

    for (skip_blanks(&lexer); lexer.rest.length; skip_blanks(&lexer)) {
        struct cel_token token = {CEL_TOKEN_LITERAL, .position = here(&lexer)};
        const char *start = lexer.rest.data;
        if (!read_token(&lexer, &token))
            return false;
        if (!token.text.data)
            token.text = taken_since(&lexer, start);
        VECTOR_PUSH(scratch, tokens, token);
    }
    VECTOR_PUSH(scratch, tokens, (struct cel_token){CEL_TOKEN_END, .position = here(&lexer)});
    return true;
}
