#include "pod/walk.h"

#include "base/escape.h"

#include <ctype.h>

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
    return key.length && key.length <= LONGEST_QUOTED_NAME;
}

/* No valid key is as long, and paths end up in a policy's status. */
static void add_key(struct buffer *path, struct text key)
{
    buffer_add_byte(path, '[');
    escape_json(path, text_truncate(key, LONGEST_QUOTED_NAME));
    buffer_add_byte(path, ']');
}

void path_add_member(struct buffer *path, struct text name)
{
    if (is_plain(name))
        buffer_printf(path, "%s%.*s", path->length ? "." : "", TEXT_ARGS(name));
    else
        add_key(path, name);
}

void path_add_item(struct buffer *path, const struct schema *holder, const struct slice *item,
                   size_t index)
{
    if (item->parent->type == SLICE_ARRAY)
        buffer_printf(path, "[%zu]", index);
    else if (holder && holder->form == FORM_MAP)
        add_key(path, item->key);
    else
        path_add_member(path, item->key);
}

static void descend(struct walk *walk, const struct visit *outer, const struct schema *field,
                    const struct slice *value)
{
    struct visit visit = {value, field, outer, buffer_text(&walk->path)};
    size_t index = 0;

    if (!value || value->type == SLICE_NULL || (field && field->type == SCHEMA_FieldsV1))
        return;
    if (!walk->visitor(walk->context, &visit) || !field || value->type != schema_json_type(field))
        return;
    SLICE_EACH(item, value) {
        path_add_item(&walk->path, field, item, index++);
        descend(walk, &visit, schema_item(field, item), item);
        walk->path.length = visit.path.length;
    }
}

void pod_walk_from(const struct visit *start, pod_visitor *visitor, void *context)
{
    struct walk walk = {.visitor = visitor, .context = context};

    buffer_add_text(&walk.path, start->path);
    descend(&walk, start->outer, start->field, start->value);
    buffer_cleanup(&walk.path);
}

void pod_walk(const struct schema *field, const struct slice *value, struct text path,
              pod_visitor *visitor, void *context)
{
    pod_walk_from(&(struct visit){value, field, NULL, path}, visitor, context);
}
