/* Plain words for the syntax errors that come of editors, chats and web pages. */
#include "yaml/node.h"

static const char NO_BREAK_SPACE[] = "\xC2\xA0";

/* Sets `*offset` to where it is. */
static const char *typo_in(struct text line, size_t *offset)
{
    struct text content = line;

    *offset = take_any_of(&content, " \t").length;
    const char *space = memmem(line.data, line.length, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE));

    if (text_starts_with(content, text_of("```")))
        return "this is a Markdown fence; remove the line";
    if (text_starts_with(content, text_of("//")) || text_starts_with(content, text_of("/*")))
        return "JSON has no comments, and YAML's start with #";
    if (!space || text_starts_with(content, text_of("#")))
        return NULL;
    *offset = (size_t)(space - line.data);
    return "this is a no-break space (U+00A0); use a plain one";
}

const char *yaml_likely_typo(struct text document, unsigned first_line,
                             struct yaml_position *position)
{
    struct text line;

    for (unsigned number = first_line;
         number <= position->line && text_split(&document, '\n', &line); number++) {
        /* A line that passes for text shows as an error on the next one, or if first, later. */
        if (number > first_line && number + 1 < position->line)
            continue;
        struct text content = line;
        size_t offset = take_any_of(&content, " ").length;
        if (number == position->line && position->column == offset + 1 &&
            take_prefix(&content, "\t"))
            return "a tab can't indent YAML; use spaces";
        const char *typo = typo_in(line, &offset);
        if (typo) {
            *position =
                yaml_advance((struct yaml_position){number, 1}, (struct text){line.data, offset});
            return typo;
        }
    }
    return NULL;
}
