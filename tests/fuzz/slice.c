/*
 * The slicer, compared with json-c: both take the same texts, and read the same values in them.
 *
 * The slicer differs on purpose in limiting nesting and the number of values, in keeping a key with
 * a NUL whole, in refusing all that RFC 8259 does, and in reading some surrogate pairs that json-c
 * 0.16 turns into U+FFFD.
 */
#include "support/reference.h"
#include "support/target.h"

#include <regex.h>

#define PUNCTUATION "[][{}:, \t\r\n]"
#define STRING "\"([^\"\\\x01-\x1f]|\\\\[\"\\/bfnrt]|\\\\u[0-9a-fA-F]{4})*\""
#define WORD "(true|false|null|-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]+)?)"

/* The regular expression is compiled on first use. */
static bool matches(regex_t *compiled, const char *pattern, struct text json)
{
    AUTO_FREE char *line = xasprintf("%.*s ", TEXT_ARGS(json));

    if (!compiled->re_nsub) {
        int failure = regcomp(compiled, pattern, REG_EXTENDED | REG_NOSUB);
        assert(!failure);
    }
    return regexec(compiled, line, 0, NULL, 0) == 0;
}

/* Even in strict mode json-c takes tokens that RFC 8259 doesn't, such as NaN, 1. and 'a'. */
static bool has_only_standard_tokens(struct text json)
{
    static regex_t tokens;

    return !memchr(json.data, '\0', json.length) &&
           matches(&tokens, "^(" PUNCTUATION "|" STRING "|" WORD PUNCTUATION ")*$", json);
}

/* json-c 0.16 takes a character such as U+1DD83 for a surrogate, by its low 16 bits. */
static bool has_misread_pair(struct text json)
{
    static regex_t pair;

    return matches(&pair, "(\\\\u[dD][89abAB][37bfBF][67])", json);
}

static void assert_same(const struct slice *ours, struct json_object *theirs);

static void assert_same_elements(const struct slice *ours, struct json_object *theirs)
{
    size_t index = 0;

    assert(slice_count(ours) == json_object_array_length(theirs));
    SLICE_EACH(element, ours)
        assert_same(element, json_object_array_get_idx(theirs, index++));
}

static void assert_same_members(const struct slice *ours, struct json_object *theirs)
{
    int count = 0;

    /* json-c cuts a key short at a NUL. */
    SLICE_EACH(member, ours)
        if (memchr(member->key.data, '\0', member->key.length))
            return;
    SLICE_EACH(member, ours)
        count += slice_member(ours, member->key) == member;
    assert(count == json_object_object_length(theirs));
    json_object_object_foreach(theirs, key, value)
        assert_same(slice_member(ours, text_of(key)), value);
}

static void assert_same(const struct slice *ours, struct json_object *theirs)
{
    static const enum slice_type types[] = {
        [json_type_null] = SLICE_NULL,     [json_type_boolean] = SLICE_BOOLEAN,
        [json_type_double] = SLICE_NUMBER, [json_type_int] = SLICE_NUMBER,
        [json_type_object] = SLICE_OBJECT, [json_type_array] = SLICE_ARRAY,
        [json_type_string] = SLICE_STRING,
    };

    assert(slice_is(ours, types[json_object_get_type(theirs)]));
    if (ours->type == SLICE_OBJECT)
        assert_same_members(ours, theirs);
    else if (ours->type == SLICE_ARRAY)
        assert_same_elements(ours, theirs);
    else if (ours->type == SLICE_STRING)
        assert(text_equal(ours->string, (struct text){json_object_get_string(theirs),
                                                      json_object_get_string_len(theirs)}));
    else if (json_object_is_type(theirs, json_type_double))
        assert(text_is(ours->raw, json_object_get_string(theirs)));
    else if (ours->type == SLICE_NUMBER) /* json-c clamps what doesn't fit, and we fall back. */
        assert(slice_integer(ours, ours->raw.data[0] == '-' ? INT64_MIN : INT64_MAX) ==
               json_object_get_int64(theirs));
    else
        assert(slice_is_true(ours) == json_object_get_boolean(theirs));
}

static void assert_canonical_form_reads_back(struct arena *arena, const struct slice *value)
{
    AUTO(buffer) canonical = {0};

    slice_write_canonical(&canonical, value);
    const struct slice *again = must_parse(arena, buffer_text(&canonical));
    assert(!is_ordinary_json(value) || slice_equal(value, again));
}

FUZZ(json)
{
    AUTO(arena) arena = {0};
    AUTO(error) *error = NULL;
    AUTO(json_object) *theirs = NULL;
    const struct slice *ours = slice_parse(&arena, json, &error);
    bool is_json = reference_parse(json, &theirs) && has_only_standard_tokens(json);

    if (!ours) {
        assert(!is_json || strstr(error->message, "nested more than"));
        return;
    }
    assert(is_json);
    if (!has_misread_pair(json))
        assert_same(ours, theirs);
    assert_canonical_form_reads_back(&arena, ours);
}
