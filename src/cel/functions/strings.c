/* The functions of strings. Indexes count characters. */
#include "base/utf8.h"
#include "cel/functions/function.h"

enum {
    NOT_FOUND = -1
};

static bool occurs_at(struct cel_evaluation *evaluation, const char *place, struct text part)
{
    return cel_spend_reading(evaluation, part.length) && memcmp(place, part.data, part.length) == 0;
}

/*
 * The offset of `part`, from the offset `from` on. The caller pays for one pass over the text, and
 * this for each false start: memmem() would hide how long those take.
 */
static ptrdiff_t search(struct cel_evaluation *evaluation, struct text text, struct text part,
                        size_t from)
{
    if (!part.length)
        return (ptrdiff_t)from;
    for (; from + part.length <= text.length && !cel_is_spent(evaluation); from++) {
        const char *start =
            memchr(text.data + from, part.data[0], text.length - part.length - from + 1);
        if (!start)
            break;
        from = (size_t)(start - text.data);
        if (occurs_at(evaluation, start, part))
            return (ptrdiff_t)from;
    }
    return NOT_FOUND;
}

/* The same backwards, for a part that isn't empty. */
static ptrdiff_t search_back(struct cel_evaluation *evaluation, struct text text, struct text part,
                             size_t from)
{
    ptrdiff_t last = (ptrdiff_t)text.length - (ptrdiff_t)part.length;

    for (ptrdiff_t at = (ptrdiff_t)from < last ? (ptrdiff_t)from : last; at >= 0; at--)
        if (text.data[at] == part.data[0] && occurs_at(evaluation, text.data + at, part))
            return at;
    return NOT_FOUND;
}

static struct cel_value contains(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct text text = cel_text(call->operands[0]);

    return cel_bool(cel_spend_reading(evaluation, text.length) &&
                    search(evaluation, text, cel_text(call->operands[1]), 0) != NOT_FOUND);
}

/* The variant says whether at the end. */
static struct cel_value has_end(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct text text = cel_text(call->operands[0]), part = cel_text(call->operands[1]);

    return cel_bool(
        part.length <= text.length &&
        occurs_at(evaluation, text.data + (call->variant ? text.length - part.length : 0), part));
}

/* Gives an error, or else the offset of the character that an operand is the index of. */
static struct cel_value offset_of(struct cel_evaluation *evaluation, const struct cel_call *call,
                                  size_t operand)
{
    struct text text = cel_text(call->operands[0]);
    int64_t index = call->operands[operand].integer;
    size_t passed = index >= 0 && index < (int64_t)text.length / UTF8_LONGEST
                        ? (size_t)index * UTF8_LONGEST
                        : text.length;
    ptrdiff_t offset =
        cel_spend_decoding(evaluation, passed) ? utf8_offset(text, index) : NOT_FOUND;

    if (offset == NOT_FOUND)
        return cel_fail(evaluation, "%s is out of range as an index of the string",
                        cel_shown(evaluation, call->operands[operand]));
    return cel_int(offset);
}

/* The length of the character that starts the text, or 0 if that is empty. */
static size_t first_length(struct text text)
{
    return text.length ? (size_t)utf8_offset(text, 1) : 0;
}

static struct cel_value char_at(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cel_value start = offset_of(evaluation, call, 1);

    if (cel_is_error(start))
        return start;
    struct text rest = text_from(cel_text(call->operands[0]), start.natural);
    return cel_string((struct text){rest.data, first_length(rest)});
}

static struct cel_value substring(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cel_value start = offset_of(evaluation, call, 1);
    struct cel_value end =
        call->count > 2 ? offset_of(evaluation, call, 2) : cel_int(call->operands[0].length);

    if (cel_is_error(start) || cel_is_error(end))
        return cel_is_error(start) ? start : end;
    if (start.integer > end.integer)
        return cel_fail(evaluation, "the substring would end before it starts");
    return cel_string(
        (struct text){call->operands[0].data + start.integer, end.natural - start.natural});
}

/* The variant says whether the last. As in Kubernetes, from the very end only "" is found. */
static struct cel_value index_of(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct text text = cel_text(call->operands[0]), part = cel_text(call->operands[1]);
    struct cel_value from = call->count > 2 ? offset_of(evaluation, call, 2)
                                            : cel_uint(call->variant ? text.length : 0);

    if (cel_is_error(from))
        return from;
    if (!cel_spend_decoding(evaluation, text.length) ||
        (call->count > 2 && part.length && from.natural == text.length))
        return cel_int(NOT_FOUND);
    ptrdiff_t found = call->variant && part.length
                          ? search_back(evaluation, text, part, from.natural)
                          : search(evaluation, text, part, from.natural);
    return cel_int(
        found == NOT_FOUND ? found : (int64_t)utf8_count((struct text){text.data, (size_t)found}));
}

/* The variant is the first letter of the case that changes. */
static struct cel_value change_case(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct text text = cel_text(call->operands[0]);
    char *changed = cel_spend_scanning(evaluation, text.length)
                        ? cel_allocate(evaluation, text.length, 1)
                        : NULL;

    if (!changed)
        return cel_over_budget();
    for (size_t i = 0; i < text.length; i++)
        changed[i] =
            (char)(text.data[i] ^ ((unsigned)(text.data[i] - call->variant) <= 'z' - 'a') * ' ');
    return cel_string((struct text){changed, text.length});
}

/* A text that is being cut at each `separator`. An empty one is found after each character. */
struct cutter {
    struct text rest, separator;
    int64_t cuts_left; /* negative for no limit */
};

/* Takes what precedes the next separator, and that too. False if no cut is left to make. */
static bool cut(struct cel_evaluation *evaluation, struct cutter *cutter, struct text *piece)
{
    if (!cutter->cuts_left || !cutter->rest.length || !cel_spend(evaluation, 1))
        return false;
    ptrdiff_t length = cutter->separator.length
                           ? search(evaluation, cutter->rest, cutter->separator, 0)
                           : (ptrdiff_t)first_length(cutter->rest);
    if (length == NOT_FOUND)
        return false;
    *piece = (struct text){cutter->rest.data, (size_t)length};
    cutter->rest = text_from(cutter->rest, piece->length + cutter->separator.length);
    cutter->cuts_left -= cutter->cuts_left > 0;
    return true;
}

static struct cutter cutter_for(struct cel_evaluation *evaluation, const struct cel_call *call,
                                size_t limit_operand)
{
    cel_spend_scanning(evaluation, call->operands[0].length);
    return (struct cutter){cel_text(call->operands[0]), cel_text(call->operands[1]),
                           call->count > limit_operand ? call->operands[limit_operand].integer
                                                       : -1};
}

static struct cel_value replace(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cutter cutter = cutter_for(evaluation, call, 3);
    struct text replacement = cel_text(call->operands[2]), piece;
    AUTO(buffer) out = {0};

    /* "" is also found before the first character. */
    if (!cutter.separator.length && cutter.cuts_left && cel_write(evaluation, &out, replacement))
        cutter.cuts_left -= cutter.cuts_left > 0;
    while (cut(evaluation, &cutter, &piece) && cel_write(evaluation, &out, piece))
        cel_write(evaluation, &out, replacement);
    cel_write(evaluation, &out, cutter.rest);
    return cel_copied(evaluation, buffer_text(&out));
}

/* The limit counts pieces, of which the last has all the rest. */
static struct cel_value split(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct cutter cutter = cutter_for(evaluation, call, 2);
    struct cel_items pieces = {0};
    struct text piece;

    if (!cutter.cuts_left)
        return cel_list_of(evaluation, &pieces);
    cutter.cuts_left -= cutter.cuts_left > 0;
    while (cut(evaluation, &cutter, &piece))
        cel_append(evaluation, &pieces, cel_string(piece));
    if (cutter.rest.length || cutter.separator.length)
        cel_append(evaluation, &pieces, cel_string(cutter.rest));
    return cel_list_of(evaluation, &pieces);
}

static struct cel_value join(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    AUTO(buffer) out = {0};

    CEL_EACH(cursor, evaluation, call->operands[0]) {
        if (cursor.item.kind != CEL_STRING)
            return cel_fail(evaluation, "join() takes strings, but the list has %s",
                            cel_a_kind(cursor.item.kind));
        if (cursor.taken > 1 && call->count > 1)
            cel_write(evaluation, &out, cel_text(call->operands[1]));
        cel_write(evaluation, &out, cel_text(cursor.item));
    }
    return cel_copied(evaluation, buffer_text(&out));
}

/* Unicode's White_Space. */
static bool is_space(uint32_t character)
{
    if (character < 0x80)
        return character == ' ' || (character >= '\t' && character <= '\r');
    return character == 0x85 || character == 0xA0 || character == 0x1680 ||
           (character >= 0x2000 && character <= 0x200A) || character == 0x2028 ||
           character == 0x2029 || character == 0x202F || character == 0x205F || character == 0x3000;
}

static struct cel_value trim(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct text rest = cel_text(call->operands[0]), kept = NO_TEXT;

    if (!cel_spend_decoding(evaluation, rest.length))
        return cel_over_budget();
    while (rest.length) {
        const char *start = rest.data;
        if (is_space(utf8_take(&rest)))
            continue;
        kept.data = kept.data ? kept.data : start;
        kept.length = (size_t)(rest.data - kept.data);
    }
    return cel_string(kept);
}

const struct cel_overload cel_string_functions[] = {
    METHOD("contains", (STRING, STRING), BOOL, contains),
    METHOD("startsWith", (STRING, STRING), BOOL, has_end, .variant = false),
    METHOD("endsWith", (STRING, STRING), BOOL, has_end, .variant = true),
    METHOD("charAt", (STRING, INT), STRING, char_at),
    METHOD("substring", (STRING, INT), STRING, substring),
    METHOD("substring", (STRING, INT, INT), STRING, substring),
    METHOD("indexOf", (STRING, STRING), INT, index_of, .variant = false),
    METHOD("indexOf", (STRING, STRING, INT), INT, index_of, .variant = false),
    METHOD("lastIndexOf", (STRING, STRING), INT, index_of, .variant = true),
    METHOD("lastIndexOf", (STRING, STRING, INT), INT, index_of, .variant = true),
    METHOD("lowerAscii", (STRING), STRING, change_case, .variant = 'A'),
    METHOD("upperAscii", (STRING), STRING, change_case, .variant = 'a'),
    METHOD("replace", (STRING, STRING, STRING), STRING, replace),
    METHOD("replace", (STRING, STRING, STRING, INT), STRING, replace),
    METHOD("split", (STRING, STRING), LIST(STRING), split),
    METHOD("split", (STRING, STRING, INT), LIST(STRING), split),
    METHOD("join", (LIST(STRING)), STRING, join),
    METHOD("join", (LIST(STRING), STRING), STRING, join),
    METHOD("trim", (STRING), STRING, trim),
    {0},
};
