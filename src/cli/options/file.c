#include "cli/options/file.h"

#include "base/file.h"
#include "yaml/yaml.h"

#include <ctype.h>

enum {
    LARGEST_FILE = 1024 * 1024
};

static char *key_of(const struct option *option)
{
    AUTO(buffer) key = {0};

    for (const char *letter = option->name; *letter; letter++)
        buffer_add_byte(&key, (char)(*letter == '-' ? toupper(*++letter) : *letter));
    return buffer_take(&key);
}

static const struct option *find_by_key(const struct option *table, struct text wanted,
                                        struct error **error)
{
    AUTO(buffer) valid = {0};

    for (const struct option *option = table; option->name; option++) {
        AUTO_FREE char *key = key_of(option);
        if (strcmp(option->name, CONFIG_OPTION) == 0)
            continue;
        if (text_is(wanted, key))
            return option;
        buffer_printf(&valid, "%s%s", valid.length ? ", " : "", key);
    }
    error_format(error, "unknown key '%.*s'; the keys are: %s", TEXT_ARGS(wanted),
                 buffer_string(&valid));
    return NULL;
}

/* YAML has already turned an unquoted `no` or `010` into something else, so it can't be a name. */
static bool assign_scalar(const struct option *option, const struct slice *value,
                          struct invocation *invocation, struct error **error)
{
    AUTO(buffer) written = {0};

    if (slice_is(value, SLICE_STRING))
        return option_assign(option, slice_string(value), invocation, error);
    if (slice_is_collection(value))
        return error_set(error, "must be a single value");
    if (option->type == OPTION_ADDRESS && slice_is(value, SLICE_BOOLEAN) && !slice_is_true(value))
        return option_assign(option, text_of("off"), invocation, error);
    slice_write(&written, value);
    if (option->type == OPTION_STRING || option->type == OPTION_RELEASE || option_is_list(option))
        return error_set(error, "must be a string, but YAML reads it as %s: put it in quotes",
                         buffer_string(&written));
    return option_assign(option, buffer_text(&written), invocation, error);
}

static bool assign_member(const struct option *option, const struct slice *member,
                          struct invocation *invocation, struct error **error)
{
    if (slice_is(member, SLICE_NULL))
        return true;
    option_reset(option, invocation);
    if (!option_is_list(option) || !slice_is(member, SLICE_ARRAY))
        return assign_scalar(option, member, invocation, error);
    SLICE_EACH(item, member)
        if (!assign_scalar(option, item, invocation, error))
            return false;
    return true;
}

bool options_read_file(const struct option *table, const char *path, struct invocation *invocation,
                       struct error **error)
{
    AUTO(buffer) bytes = {0};
    AUTO(arena) arena = {0};
    struct yaml_documents documents = {0};

    if (!file_read(path, LARGEST_FILE, &bytes, error) ||
        !yaml_read(&arena, path, buffer_text(&bytes), &documents, error))
        return false;
    if (!documents.count)
        return true;
    if (documents.count > 1 || !slice_is(documents.items[0].root, SLICE_OBJECT))
        return error_set(error, "%s: must be one document of keys and values", path);
    SLICE_EACH(member, documents.items[0].root) {
        const struct option *option = find_by_key(table, member->key, error);
        if (!option)
            return error_wrap(error, "%s", path);
        if (!assign_member(option, member, invocation, error))
            return error_wrap(error, "%s: %.*s", path, TEXT_ARGS(member->key));
    }
    return true;
}
