#include "pod/walk.h"

#include "base/escape.h"

#include <ctype.h>

enum {
    /* No valid key is as long, and paths end up in a policy's status. */
    LONGEST_KEY = 320
};

struct walk {
    struct buffer path;
    pod_visitor *visitor;
    void *context;
};

static bool is_plain(struct text key)
{
    for (size_t i = 0; i < key.length; i++)
        if (!isalnum((unsigned char)key.data[i]))
            return false;
    return key.length && key.length <= LONGEST_KEY;
}

static void add_step(struct buffer *path, const struct schema *holder, const struct slice *item,
                     size_t index)
{
    if (holder->form == FORM_LIST) {
        buffer_printf(path, "[%zu]", index);
    } else if (holder->form == FORM_ONE && is_plain(item->key)) {
        buffer_printf(path, "%s%.*s", path->length ? "." : "", TEXT_ARGS(item->key));
    } else {
        buffer_add_byte(path, '[');
        escape_json(path, text_truncate(item->key, LONGEST_KEY));
        buffer_add_byte(path, ']');
    }
}

static void descend(struct walk *walk, const struct schema *holder, const struct schema *field,
                    const struct slice *value)
{
    struct visit visit = {value, field, holder, buffer_text(&walk->path)};
    size_t index = 0;

    if (!value || value->type == SLICE_NULL || (field && field->type == SCHEMA_FieldsV1))
        return;
    if (!walk->visitor(walk->context, &visit) || !field || value->type != schema_json_type(field))
        return;
    SLICE_EACH(item, value) {
        add_step(&walk->path, field, item, index++);
        descend(walk, field, schema_item(field, item), item);
        walk->path.length = visit.path.length;
    }
}

void pod_walk(const struct schema *field, const struct slice *value, struct text path,
              pod_visitor *visitor, void *context)
{
    struct walk walk = {.visitor = visitor, .context = context};

    buffer_add_text(&walk.path, path);
    descend(&walk, NULL, field, value);
    buffer_cleanup(&walk.path);
}
