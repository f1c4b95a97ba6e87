#include "engine/path.h"

#include "base/names.h"
#include "engine/list_index.h"

static void add_name(struct buffer *path, struct text name)
{
    buffer_add_text(path, text_truncate(name, LONGEST_QUOTED_NAME));
}

static void add_qualifier(struct buffer *path, struct text qualifier)
{
    if (!qualifier.length || text_is(qualifier, POD_DEFAULT_PROTOCOL))
        return;
    buffer_add_byte(path, ' ');
    add_name(path, qualifier);
}

static void add_qualifiers(struct buffer *path, const struct schema *list,
                           const struct slice *entry)
{
    const struct schema *second_key = schema_key(list, 1);

    if (second_key)
        add_qualifier(path, slice_string(slice_find(entry, second_key->name)));
    if (list->type == SCHEMA_Toleration) {
        add_qualifier(path, slice_get_string(entry, "value"));
    } else if (list->type == SCHEMA_ResourceClaim) {
        add_qualifier(path, slice_get_string(entry, "request"));
    } else if (list->type == SCHEMA_EnvFromSource) {
        add_qualifier(path, text_of(slice_get(entry, "secretRef") ? "secret" : NULL));
        add_qualifier(path, slice_get_string(entry, "prefix"));
    }
}

static bool is_one_word(struct text key)
{
    return !memchr(key.data, '.', key.length) && !memchr(key.data, '/', key.length);
}

/* An argument is its own key, and may be a secret. */
static struct text shown_key(const struct schema *list, const struct slice *entry)
{
    bool is_argument = name_index(NAMES("args", "command"), entry->parent->key) >= 0;

    return is_argument ? text_of("*") : list_entry_key(list, entry);
}

struct text path_first_key(const struct schema *list, struct text written)
{
    struct text first = written;

    if (schema_key(list, 1) || list->type == SCHEMA_ResourceClaim ||
        list->type == SCHEMA_EnvFromSource)
        text_split(&written, ' ', &first);
    return first;
}

const struct schema *path_add_step(struct buffer *path, const struct schema *collection,
                                   const struct slice *item, enum path_style style)
{
    bool is_member = item->parent->type == SLICE_OBJECT;
    bool is_field = is_member && is_one_word(item->key);

    buffer_add_byte(path, is_field ? '.' : '[');
    add_name(path, is_member ? item->key : shown_key(collection, item));
    if (!is_member && collection && style == PATH_EXACT)
        add_qualifiers(path, collection, item);
    buffer_add(path, is_field ? "" : "]");
    return is_member ? schema_member(collection, item->key) : collection;
}

static const struct schema *add_path(struct buffer *path, const struct slice *pod,
                                     const struct slice *place, enum path_style style)
{
    if (place->parent && place->parent->parent && place->parent != pod)
        return path_add_step(path, add_path(path, pod, place->parent, style), place, style);
    buffer_add_text(path, place->key);
    return text_is(place->key, "spec") ? pod_spec_schema : NULL;
}

struct text path_to(struct arena *arena, const struct slice *pod, const struct slice *place,
                    enum path_style style)
{
    AUTO(buffer) path = {0};

    add_path(&path, pod, place, style);
    return arena_copy(arena, buffer_text(&path));
}

const struct schema *path_schema(const struct slice *pod, const struct slice *place)
{
    if (!place->parent || !place->parent->parent || place->parent == pod)
        return text_is(place->key, "spec") ? pod_spec_schema : NULL;
    const struct schema *outer = path_schema(pod, place->parent);
    return place->parent->type == SLICE_OBJECT ? schema_member(outer, place->key) : outer;
}

struct text path_writer_reach(struct path_writer *writer, const struct slice *pod,
                              const struct slice *place)
{
    if (place->parent != writer->collection) {
        writer->path.length = 0;
        writer->collection = place->parent;
        writer->schema = add_path(&writer->path, pod, place->parent, PATH_EXACT);
        writer->length = writer->path.length;
    }
    writer->path.length = writer->length;
    path_add_step(&writer->path, writer->schema, place, PATH_EXACT);
    return buffer_text(&writer->path);
}

void path_writer_cleanup(struct path_writer *writer)
{
    buffer_cleanup(&writer->path);
}
