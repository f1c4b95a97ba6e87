#include "cli/terminal/diff.h"

#include "yaml/yaml.h"

enum {
    CONTEXT_LINES = 3,
    /* With more pairs of lines to compare, the changed part is shown as replaced whole. */
    MOST_COMPARISONS = 16 * 1000 * 1000,
};

struct line {
    char mark; /* ' ', '-' or '+' */
    struct text text;
};

struct script {
    struct arena arena;
    VECTOR(struct line) lines;
};

/* A run of a text's lines. */
struct span {
    const struct text *lines;
    size_t count;
};

static struct texts split_lines(struct arena *arena, struct text text)
{
    struct texts lines = {0};
    struct text line;

    while (text.length && text_split(&text, '\n', &line))
        VECTOR_PUSH(arena, &lines, line);
    return lines;
}

static void take_lines(struct script *script, char mark, struct span *span, size_t count)
{
    for (; count; count--, span->count--)
        VECTOR_PUSH(&script->arena, &script->lines, (struct line){mark, *span->lines++});
}

static void take_common_line(struct script *script, struct span *before, struct span *after)
{
    take_lines(script, ' ', before, 1);
    *after = (struct span){after->lines + 1, after->count - 1};
}

/* At [i * (after.count + 1) + j]: the most lines that their last i and last j share. */
static uint16_t *count_common_lines(struct span before, struct span after)
{
    size_t width = after.count + 1;
    uint16_t *common = xcalloc((before.count + 1) * width, sizeof(uint16_t));

    for (size_t i = 1; i <= before.count; i++) {
        for (size_t j = 1; j <= after.count; j++) {
            uint16_t *cell = &common[i * width + j], *above = cell - width;
            if (text_equal(before.lines[before.count - i], after.lines[after.count - j]))
                *cell = (uint16_t)(above[-1] + 1);
            else
                *cell = *above > cell[-1] ? *above : cell[-1];
        }
    }
    return common;
}

/* Until either side runs out. */
static void align(struct script *script, struct span *before, struct span *after)
{
    AUTO_FREE uint16_t *common = count_common_lines(*before, *after);
    size_t width = after->count + 1;

    while (before->count && after->count) {
        const uint16_t *cell = &common[before->count * width + after->count];
        if (text_equal(*before->lines, *after->lines))
            take_common_line(script, before, after);
        else if (*(cell - width) >= cell[-1])
            take_lines(script, '-', before, 1);
        else
            take_lines(script, '+', after, 1);
    }
}

static void compare(struct script *script, struct span before, struct span after)
{
    size_t common_end = 0;

    while (before.count && after.count && text_equal(*before.lines, *after.lines))
        take_common_line(script, &before, &after);
    for (; before.count && after.count; before.count--, after.count--, common_end++)
        if (!text_equal(before.lines[before.count - 1], after.lines[after.count - 1]))
            break;
    if ((uint64_t)before.count * after.count <= MOST_COMPARISONS)
        align(script, &before, &after);
    take_lines(script, '-', &before, before.count);
    take_lines(script, '+', &after, after.count);
    before.count = common_end;
    take_lines(script, ' ', &before, common_end);
}

static bool is_near_change(const struct script *script, size_t index)
{
    size_t first = index > CONTEXT_LINES ? index - CONTEXT_LINES : 0;

    for (size_t i = first; i <= index + CONTEXT_LINES && i < script->lines.count; i++)
        if (script->lines.items[i].mark != ' ')
            return true;
    return false;
}

struct line_counts {
    size_t before, after;
};

/* Returns the index after the hunk, and adds its lines to `passed`. */
static size_t write_hunk(struct buffer *out, const struct script *script, size_t index,
                         struct line_counts *passed)
{
    AUTO(buffer) body = {0};
    struct line_counts size = {0};

    for (; index < script->lines.count && is_near_change(script, index); index++) {
        const struct line *line = &script->lines.items[index];
        size.before += line->mark != '+';
        size.after += line->mark != '-';
        buffer_printf(&body, "%c%.*s\n", line->mark, TEXT_ARGS(line->text));
    }
    buffer_printf(out, "@@ -%zu,%zu +%zu,%zu @@\n%s", passed->before + (size.before > 0),
                  size.before, passed->after + (size.after > 0), size.after, buffer_string(&body));
    *passed = (struct line_counts){passed->before + size.before, passed->after + size.after};
    return index;
}

void diff_write(struct buffer *out, struct text before, struct text after)
{
    struct script script = {0};
    struct line_counts passed = {0};
    struct texts old = split_lines(&script.arena, before), new = split_lines(&script.arena, after);

    compare(&script, (struct span){old.items, old.count}, (struct span){new.items, new.count});
    for (size_t index = 0; index < script.lines.count;) {
        if (is_near_change(&script, index)) {
            index = write_hunk(out, &script, index, &passed);
        } else {
            passed = (struct line_counts){passed.before + 1, passed.after + 1};
            index++;
        }
    }
    arena_cleanup(&script.arena);
}

struct texts diff_as_yaml(struct arena *arena, const struct slice *before,
                          const struct slice *after)
{
    AUTO(buffer) old = {0};
    AUTO(buffer) new = {0};
    AUTO(buffer) hunks = {0};

    yaml_write(&old, before);
    yaml_write(&new, after);
    diff_write(&hunks, buffer_text(&old), buffer_text(&new));
    return split_lines(arena, arena_copy(arena, buffer_text(&hunks)));
}
