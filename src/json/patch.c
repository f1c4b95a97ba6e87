#include "json/patch.h"

#include "base/escape.h"
#include "base/names.h"
#include "json/draft.h"

enum {
    /* The API server decodes an operation in about the time that it takes to read this much. */
    BYTES_PER_OPERATION = 128,
    MOST_BYTES_REPEATED = 2048,
};

static bool is_cheaper_whole(const struct slice *list)
{
    size_t operations = 0, repeated = 0;

    for (const struct slice *item = list->first; item; item = item->next) {
        operations += draft_changed(item);
        if (item->state == SLICE_UNCHANGED || item->state == SLICE_EDITED_INSIDE)
            repeated += slice_item_size(item);
        if (repeated > MOST_BYTES_REPEATED)
            return false;
    }
    return repeated + BYTES_PER_OPERATION < operations * BYTES_PER_OPERATION;
}

static bool takes_one_operation(const struct slice *item, const char *const *whole_lists)
{
    return item->state != SLICE_EDITED_INSIDE ||
           (item->type == SLICE_ARRAY && name_index(whole_lists, item->key) >= 0 &&
            is_cheaper_whole(item));
}

static void write_operation(struct buffer *out, struct text pointer, const struct slice *item)
{
    if (out->data[out->length - 1] != '[')
        buffer_add_byte(out, ',');
    if (item->state == SLICE_REMOVED)
        buffer_add(out, "{\"op\":\"remove\",\"path\":\"");
    else if (item->state != SLICE_ADDED && item->parent->type == SLICE_ARRAY)
        buffer_add(out, "{\"op\":\"replace\",\"path\":\"");
    else
        buffer_add(out, "{\"op\":\"add\",\"path\":\"");
    buffer_add_text(out, pointer);
    buffer_add_byte(out, '"');
    if (item->state != SLICE_REMOVED) {
        buffer_add(out, ",\"value\":");
        slice_write(out, item);
    }
    buffer_add_byte(out, '}');
}

/* When an element's operation runs, those before it are final, so only the remaining ones count. */
static void write_operations(struct buffer *out, struct buffer *pointer,
                             const struct slice *collection, const char *const *whole_lists)
{
    size_t parent_length = pointer->length, index = 0;

    for (const struct slice *item = collection->first; item;
         index += !slice_is_gone(item), item = item->next) {
        if (!draft_changed(item))
            continue;
        buffer_add_byte(pointer, '/');
        if (collection->type == SLICE_OBJECT)
            escape_json_pointer(pointer, item->key);
        else
            buffer_add_unsigned(pointer, index);
        if (takes_one_operation(item, whole_lists))
            write_operation(out, buffer_text(pointer), item);
        else
            write_operations(out, pointer, item, whole_lists);
        pointer->length = parent_length;
    }
}

void patch_write_with_whole_lists(struct buffer *out, const struct slice *root,
                                  const char *const *keys)
{
    AUTO(buffer) pointer = {0};

    buffer_add_byte(out, '[');
    if (slice_is_collection(root))
        write_operations(out, &pointer, root, keys);
    buffer_add_byte(out, ']');
}

void patch_write(struct buffer *out, const struct slice *root)
{
    patch_write_with_whole_lists(out, root, (const char *const[]){NULL});
}

void patch_write_merge(struct buffer *out, const struct slice *root)
{
    const char *separator = "";

    buffer_add_byte(out, '{');
    for (const struct slice *member = root->first; member; member = member->next) {
        if (!draft_changed(member))
            continue;
        buffer_add(out, separator);
        separator = ",";
        escape_json(out, member->key);
        buffer_add_byte(out, ':');
        if (member->state == SLICE_EDITED_INSIDE && member->type == SLICE_OBJECT)
            patch_write_merge(out, member);
        else
            slice_write(out, member->state == SLICE_REMOVED ? NULL : member);
    }
    buffer_add_byte(out, '}');
}
