#include "controller/reconciler/troubles/redaction.h"

#include "base/escape.h"
#include "base/names.h"
#include "pod/containers.h"

#include <ctype.h>

enum {
    LONGEST_MESSAGE = 2048,
    /* Shorter values, such as 1 or prod, turn up in other text by chance. */
    SHORTEST_WORD = 4,
    SHORTEST_ANYWHERE = 8,
    /* A long value may be quoted only in part, so it is known by its start. */
    TELLING_START = 24,
    RANDOM_END = 5,
    LONGEST_GENERATE_NAME = 58,
};

enum treatment {
    SHOWN,
    HIDDEN,
    DROPPED,
};

struct sheet {
    struct text message;
    unsigned char *treatments; /* one for each byte */
};

/* Outside the message, also just before it, there is a space. */
static int byte_at(const struct sheet *sheet, size_t offset)
{
    return offset < sheet->message.length ? (unsigned char)sheet->message.data[offset] : ' ';
}

/* The first offset from `start` on, or else the message's length. */
static size_t find(const struct sheet *sheet, size_t start, struct text sought)
{
    struct text rest = text_from(sheet->message, start);
    const char *found = memmem(rest.data, rest.length, sought.data, sought.length);

    return found ? (size_t)(found - sheet->message.data) : sheet->message.length;
}

#define EACH_PLACE(at, sheet, sought)                                      \
    for (size_t at = find(sheet, 0, sought); at < (sheet)->message.length; \
         at = find(sheet, at + (sought).length, sought))

static bool is_quote(int byte)
{
    return byte == '"' || byte == '\'' || byte == '`';
}

static bool is_quoting_it(const struct sheet *sheet, size_t at, size_t length)
{
    int before = byte_at(sheet, at - 1), after = byte_at(sheet, at + length);

    if (length < SHORTEST_WORD)
        return is_quote(before) && is_quote(after);
    return length >= SHORTEST_ANYWHERE || (!isalnum(before) && !isalnum(after));
}

static void hide_spelling(struct sheet *sheet, struct text value)
{
    struct text start = text_truncate(value, TELLING_START);

    EACH_PLACE(at, sheet, start)
    {
        size_t length = start.length;
        while (length < value.length && at + length < sheet->message.length &&
               sheet->message.data[at + length] == value.data[length])
            length++;
        if (is_quoting_it(sheet, at, length))
            memset(sheet->treatments + at, HIDDEN, length);
    }
}

static void hide_value(struct sheet *sheet, struct text value)
{
    AUTO(buffer) quoted = {0};

    if (!value.length)
        return;
    hide_spelling(sheet, value);
    escape_json(&quoted, value);
    hide_spelling(sheet, (struct text){quoted.data + 1, quoted.length - 2});
}

static void hide_values_of(struct sheet *sheet, const struct slice *pod)
{
    for (const char *const *list = container_lists; *list; list++) {
        SLICE_EACH(container, slice_get(slice_get(pod, "spec"), *list)) {
            SLICE_EACH(variable, slice_get(container, "env"))
                hide_value(sheet, slice_get_string(variable, "value"));
            SLICE_EACH(word, slice_get(container, "args"))
                hide_value(sheet, slice_string(word));
            SLICE_EACH(word, slice_get(container, "command"))
                hide_value(sheet, slice_string(word));
        }
    }
}

static size_t first_mention_of_secrets(const struct sheet *sheet)
{
    size_t first = sheet->message.length;

    for (const char *const *name = secret_fields; *name; name++)
        EACH_PLACE(at, sheet, text_of(*name))
    if (at < first && (isspace(byte_at(sheet, at - 1)) || byte_at(sheet, at - 1) == '.') &&
        !isalnum(byte_at(sheet, at + strlen(*name))))
        first = at;
    return first;
}

/* The value may be one that we can't know: another webhook's, or an earlier generation's. */
static void hide_what_is_quoted_of_secrets(struct sheet *sheet)
{
    bool is_inside = false, is_escaped = false;
    size_t first = first_mention_of_secrets(sheet);

    for (size_t at = 0; at < sheet->message.length; at++) {
        char byte = sheet->message.data[at];
        if (byte == '"' && !is_escaped)
            is_inside = !is_inside;
        else if (is_inside && at > first)
            sheet->treatments[at] = HIDDEN;
        is_escaped = byte == '\\' && !is_escaped;
    }
}

static void drop_random_ends(struct sheet *sheet, struct text prefix)
{
    if (!prefix.length)
        return;
    EACH_PLACE(at, sheet, prefix)
    {
        size_t length = 0;
        while (isalnum(byte_at(sheet, at + prefix.length + length)))
            length++;
        if (length == RANDOM_END)
            memset(sheet->treatments + at + prefix.length, DROPPED, length);
    }
}

struct text redact(struct text message, const struct slice *template, const struct slice *pod,
                   struct arena *arena)
{
    struct sheet sheet = {.message = text_truncate(message, LONGEST_MESSAGE)};
    AUTO_FREE unsigned char *treatments = sheet.treatments = xcalloc(1, sheet.message.length + 1);
    AUTO(buffer) shown = {0};

    drop_random_ends(&sheet, text_truncate(slice_string_at(pod, "metadata.generateName"),
                                           LONGEST_GENERATE_NAME));
    drop_random_ends(&sheet, text_of("kube-api-access-"));
    hide_values_of(&sheet, template);
    hide_values_of(&sheet, pod);
    hide_what_is_quoted_of_secrets(&sheet);
    for (size_t at = 0; at < sheet.message.length; at++) {
        if (treatments[at] == SHOWN)
            buffer_add_byte(&shown, sheet.message.data[at]);
        else if (treatments[at] == HIDDEN && (!at || treatments[at - 1] != HIDDEN))
            buffer_add(&shown, "***");
    }
    return arena_copy(arena, buffer_text(&shown));
}
