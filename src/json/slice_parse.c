#include "json/slice.h"

#include "base/utf8.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

struct slicer {
    struct arena *arena;
    const char *cursor;
    const char *end;
    size_t values_left;
    bool skips_field_sets;
    const char *problem;
};

static bool fail(struct slicer *slicer, const char *problem)
{
    slicer->problem = slicer->cursor < slicer->end ? problem : "the text ends too soon";
    return false;
}

/* The next byte, or NUL at the end, which is valid nowhere. */
static inline char peek(const struct slicer *slicer)
{
    if (slicer->cursor == slicer->end)
        return '\0';
    return *slicer->cursor;
}

static inline bool take(struct slicer *slicer, char byte)
{
    if (peek(slicer) != byte)
        return false;
    slicer->cursor++;
    return true;
}

static inline void skip_space(struct slicer *slicer)
{
    char byte;

    while ((byte = peek(slicer)) <= ' ' &&
           (byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r'))
        slicer->cursor++;
}

/*
 * The first quote, backslash or control character. Strings are most of a pod's bytes. The
 * compilers' portable vectors have no mask of the bytes that matched, and are slower for it.
 */
static inline const char *skip_plain_bytes(const char *cursor, const char *end)
{
#ifdef __SSE2__
    for (; end - cursor >= (ptrdiff_t)sizeof(__m128i); cursor += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)cursor);
        __m128i control = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(' ' - 1)), bytes);
        __m128i quote = _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"'));
        __m128i backslash = _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'));
        int found = _mm_movemask_epi8(_mm_or_si128(control, _mm_or_si128(quote, backslash)));
        if (found)
            return cursor + __builtin_ctz((unsigned)found);
    }
#endif
    while (cursor < end && *cursor != '"' && *cursor != '\\' && (unsigned char)*cursor >= ' ')
        cursor++;
    return cursor;
}

static bool read_code_unit(struct slicer *slicer, uint32_t *unit)
{
    *unit = 0;
    for (int i = 0; i < 4; i++, slicer->cursor++) {
        unsigned digit = digit_value(peek(slicer));
        if (digit >= 16)
            return fail(slicer, "\\u needs four hexadecimal digits");
        *unit = *unit * 16 + digit;
    }
    return true;
}

/* After "\u". */
static bool decode_unicode(struct slicer *slicer, char **out)
{
    uint32_t unit, next;

    if (!read_code_unit(slicer, &unit))
        return false;
    struct slicer ahead = *slicer;
    bool has_next = take(&ahead, '\\') && take(&ahead, 'u') && read_code_unit(&ahead, &next);
    struct utf16_character character = utf16_decode(unit, has_next ? next : 0);
    if (character.is_pair)
        slicer->cursor = ahead.cursor;
    *out += utf8_encode(*out, character.code);
    return true;
}

/* After a backslash. */
static bool decode_escape(struct slicer *slicer, char **out)
{
    static const char meanings[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                       ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};

    if (take(slicer, 'u'))
        return decode_unicode(slicer, out);
    char meaning = meanings[(unsigned char)peek(slicer)];
    if (!meaning)
        return fail(slicer, "unknown escape in a string");
    slicer->cursor++;
    *(*out)++ = meaning;
    return true;
}

/* The slow way, for a string with escapes. Decoding never makes one longer. */
static bool decode_string(struct slicer *slicer, struct text *result)
{
    const char *close = slicer->cursor;

    while (close < slicer->end && *close != '"')
        close += *close == '\\' && close + 1 < slicer->end ? 2 : 1;
    char *decoded = arena_allocate(slicer->arena, (size_t)(close - slicer->cursor)), *out = decoded;
    for (;;) {
        size_t plain = (size_t)(skip_plain_bytes(slicer->cursor, slicer->end) - slicer->cursor);
        memcpy(out, slicer->cursor, plain);
        out += plain;
        slicer->cursor += plain;
        if (take(slicer, '"'))
            break;
        if (!take(slicer, '\\'))
            return fail(slicer, "control character in a string");
        if (!decode_escape(slicer, &out))
            return false;
    }
    *result = (struct text){decoded, (size_t)(out - decoded)};
    return true;
}

/* After the opening quote. */
static inline bool read_string(struct slicer *slicer, struct text *result)
{
    const char *stop = skip_plain_bytes(slicer->cursor, slicer->end);

    if (stop == slicer->end || *stop != '"')
        return decode_string(slicer, result);
    *result = (struct text){slicer->cursor, (size_t)(stop - slicer->cursor)};
    slicer->cursor = stop + 1;
    return true;
}

static bool read_digits(struct slicer *slicer)
{
    const char *start = slicer->cursor;

    while (peek(slicer) >= '0' && peek(slicer) <= '9')
        slicer->cursor++;
    return slicer->cursor > start || fail(slicer, "expected a value");
}

static bool read_number(struct slicer *slicer)
{
    take(slicer, '-');
    if (!take(slicer, '0') && !read_digits(slicer))
        return false;
    if (take(slicer, '.') && !read_digits(slicer))
        return false;
    if (!take(slicer, 'e') && !take(slicer, 'E'))
        return true;
    if (!take(slicer, '+'))
        take(slicer, '-');
    return read_digits(slicer);
}

static bool read_word(struct slicer *slicer, const char *word)
{
    for (; *word; word++)
        if (!take(slicer, *word))
            return fail(slicer, "expected a value");
    return true;
}

static bool read_value(struct slicer *slicer, struct slice *value, int depth);

static inline bool read_key(struct slicer *slicer, struct text *key)
{
    skip_space(slicer);
    if (!take(slicer, '"'))
        return fail(slicer, "expected a member's name");
    if (!read_string(slicer, key))
        return false;
    skip_space(slicer);
    return take(slicer, ':') || fail(slicer, "expected ':'");
}

/* After the opening bracket. */
static bool read_items(struct slicer *slicer, struct slice *collection, char close, int depth)
{
    struct slice **link = &collection->first;
    size_t count = 0;

    if (depth == SLICE_DEEPEST_NESTING)
        return fail(slicer, "nested more than 200 deep");
    skip_space(slicer);
    if (take(slicer, close))
        return true;
    do {
        if (--slicer->values_left == 0)
            return fail(slicer, "more than 500000 values");
        struct slice *item = ARENA_NEW(slicer->arena, slice);
        item->parent = collection;
        *link = collection->last = item;
        link = &item->next;
        if ((close == '}' && !read_key(slicer, &item->key)) || !read_value(slicer, item, depth + 1))
            return false;
        skip_space(slicer);
        count++;
    } while (take(slicer, ','));
    if (count > SLICE_MOST_UNINDEXED)
        slice_index_members(slicer->arena, collection);
    return take(slicer, close) || fail(slicer, "expected ',' or a closing bracket");
}

/*
 * The end of an object that holds only such objects, as the API server writes it. NULL for any
 * other value, and for one with the only field that the engine looks up in a pod's.
 */
static const char *end_of_field_set(const char *at, const char *end, int depth)
{
    if (depth == SLICE_DEEPEST_NESTING || end - at < 2 || *at++ != '{')
        return NULL;
    if (*at == '}')
        return at + 1;
    do {
        if (at == end || *at != '"')
            return NULL;
        const char *key = at + 1;
        at = skip_plain_bytes(key, end);
        if (text_is((struct text){key, (size_t)(at - key)}, "f:nodeName"))
            return NULL;
        while (end - at > 2 && at[0] == '\\' && at[1] == '"')
            at = skip_plain_bytes(at + 2, end);
        if (end - at < 2 || at[0] != '"' || at[1] != ':')
            return NULL;
        at = end_of_field_set(at + 2, end, depth + 1);
    } while (at && at < end && *at == ',' && at++);
    return at && at < end && *at == '}' ? at + 1 : NULL;
}

/* After one that can't be skipped, none is tried, so that nothing is read thrice. */
static bool skip_field_set(struct slicer *slicer, struct slice *value, int depth)
{
    const char *end = end_of_field_set(slicer->cursor, slicer->end, depth);

    slicer->skips_field_sets = end;
    slicer->cursor = end ?: slicer->cursor;
    value->type = end ? SLICE_OBJECT : SLICE_NULL;
    return end;
}

static inline bool read_contents(struct slicer *slicer, struct slice *value, int depth)
{
    if (take(slicer, '"')) {
        value->type = SLICE_STRING;
        return read_string(slicer, &value->string);
    }
    if (slicer->skips_field_sets && text_is(value->key, "fieldsV1") &&
        skip_field_set(slicer, value, depth))
        return true;
    if (take(slicer, '{')) {
        value->type = SLICE_OBJECT;
        return read_items(slicer, value, '}', depth);
    }
    if (take(slicer, '[')) {
        value->type = SLICE_ARRAY;
        return read_items(slicer, value, ']', depth);
    }
    if (peek(slicer) == 'n')
        return read_word(slicer, "null");
    if (peek(slicer) == 't' || peek(slicer) == 'f') {
        value->type = SLICE_BOOLEAN;
        return read_word(slicer, peek(slicer) == 't' ? "true" : "false");
    }
    value->type = SLICE_NUMBER;
    return read_number(slicer);
}

static bool read_value(struct slicer *slicer, struct slice *value, int depth)
{
    skip_space(slicer);
    const char *start = slicer->cursor;
    if (!read_contents(slicer, value, depth))
        return false;
    value->raw = (struct text){start, (size_t)(slicer->cursor - start)};
    return true;
}

static struct slice *parse(struct arena *arena, struct text json, bool skips_field_sets,
                           struct error **error)
{
    const char *start = json.data ? json.data : "";
    struct slicer slicer = {arena, start, start + json.length, SLICE_MOST_VALUES, skips_field_sets,
                            NULL};
    struct slice *root = ARENA_NEW(arena, slice);

    if (read_value(&slicer, root, 0)) {
        skip_space(&slicer);
        if (slicer.cursor == slicer.end)
            return root;
        fail(&slicer, "more text after the value");
    }
    error_set(error, "bad JSON at byte %td: %s", slicer.cursor - start, slicer.problem);
    return NULL;
}

struct slice *slice_parse(struct arena *arena, struct text json, struct error **error)
{
    return parse(arena, json, false, error);
}

struct slice *slice_parse_but_field_sets(struct arena *arena, struct text json,
                                         struct error **error)
{
    return parse(arena, json, true, error);
}
