#include "cli/input/manifests.h"

#include "base/file.h"
#include "cli/terminal/terminal.h"
#include "engine/engine.h"
#include "json/draft.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static const char STANDARD_INPUT_NAME[] = "<stdin>";
static const char LIST_SUFFIX[] = "List";

void manifest_report(const struct manifest *manifest, struct text field, const char *format, ...)
{
    struct yaml_position position = yaml_locate(&manifest->document, field);
    AUTO_FREE char *cause = FORMAT_ARGUMENTS(format);

    print_line(stderr, STYLE_PLAIN, "%s:%u:%u: %.*s%s%s", manifest->file, position.line,
               position.column, TEXT_ARGS(field), field.length ? ": " : "", cause);
}

bool objection_is_warning(const struct objection *objection, int kubernetes)
{
    return objection->kind == OBJECTION_INVALID ? kubernetes > NEWEST_KUBERNETES
                                                : objection->kind != OBJECTION_UNREADABLE;
}

static struct text group_of(struct text api_version)
{
    struct text group = NO_TEXT;

    text_split(&api_version, '/', &group);
    return api_version.data ? group : NO_TEXT;
}

enum resource manifest_resource(const struct slice *object)
{
    struct text group = group_of(slice_get_string(object, "apiVersion"));
    enum resource resource = 0;

    for (; resource < RESOURCE_COUNT; resource++)
        if (text_is(slice_get_string(object, "kind"), resources[resource].kind) &&
            text_equal(group, group_of(text_of(resources[resource].api_version))))
            break;
    return resource;
}

static bool has_string(const struct manifest *manifest, const char *field)
{
    const struct slice *value = slice_get(manifest->document.root, field);

    if (slice_string(value).length)
        return true;
    manifest_report(manifest, text_of(field), "%s",
                    value ? "must be a string that isn't empty" : "is required");
    return false;
}

/* The items of a PodList are Pods, even if they don't say so. */
static void inherit_type(struct arena *arena, struct slice *item, const struct slice *list)
{
    struct draft draft = {.arena = arena};
    struct text kind = slice_get_string(list, "kind");

    if (!slice_is(item, SLICE_OBJECT) || slice_get(item, "kind") || slice_get(item, "apiVersion") ||
        !slice_get(list, "apiVersion"))
        return;
    if (text_ends_with(kind, text_of(LIST_SUFFIX)))
        kind.length -= strlen(LIST_SUFFIX);
    draft_put(&draft, item, text_of("apiVersion"), slice_get(list, "apiVersion"));
    draft_put(&draft, item, text_of("kind"), DRAFT_STRING(kind));
}

static bool add_items(struct arena *arena, const struct manifest *list, struct manifests *manifests)
{
    const struct slice *array = slice_get(list->document.root, "items");
    struct yaml_documents items = {0};
    bool complete = true;

    if (array && !slice_is(array, SLICE_ARRAY)) {
        manifest_report(list, text_of("items"), "must be a list");
        return false;
    }
    yaml_split(arena, &list->document, &items);
    VECTOR_EACH(item, &items) {
        inherit_type(arena, item->root, list->document.root);
        complete &= manifests_add(arena, (struct manifest){list->file, *item}, manifests);
    }
    return complete;
}

bool manifests_add(struct arena *arena, struct manifest manifest, struct manifests *manifests)
{
    if (!slice_is(manifest.document.root, SLICE_OBJECT)) {
        manifest_report(&manifest, NO_TEXT,
                        "expected a Kubernetes object, with an apiVersion and a kind");
        return false;
    }
    bool has_kind = has_string(&manifest, "kind");
    if (has_kind && slice_member(manifest.document.root, text_of("items")))
        return add_items(arena, &manifest, manifests);
    if (!has_string(&manifest, "apiVersion") || !has_kind)
        return false;
    VECTOR_PUSH(arena, manifests, manifest);
    return true;
}

static bool read_bytes(const char *path, struct buffer *bytes, struct error **error)
{
    if (strcmp(path, STANDARD_INPUT) != 0)
        return file_read(path, YAML_LARGEST_FILE, bytes, error);
    return file_read_descriptor(STDIN_FILENO, YAML_LARGEST_FILE, bytes, error) ||
           error_wrap(error, "%s", STANDARD_INPUT_NAME);
}

const char *manifests_file_name(const char *path)
{
    return strcmp(path, STANDARD_INPUT) == 0 ? STANDARD_INPUT_NAME : path;
}

bool manifests_read_documents(struct arena *arena, const char *path,
                              struct yaml_documents *documents)
{
    const char *name = manifests_file_name(path);
    AUTO(error) *error = NULL;
    AUTO(buffer) bytes = {0};

    if (!read_bytes(path, &bytes, &error) ||
        !yaml_read(arena, name, buffer_text(&bytes), documents, &error))
        print_line(stderr, STYLE_PLAIN, "%s", error->message);
    else if (documents->invalid_utf8.line)
        print_line(
            stderr, STYLE_PLAIN,
            "%s:%u:%u: warning: this isn't UTF-8, so it is read as U+FFFD, as kubectl reads it",
            name, documents->invalid_utf8.line, documents->invalid_utf8.column);
    return !error;
}

static bool read_file(struct arena *arena, const char *path, struct manifests *manifests)
{
    struct yaml_documents documents = {0};
    bool complete = manifests_read_documents(arena, path, &documents);

    VECTOR_EACH(document, &documents) {
        struct manifest whole = {manifests_file_name(path), *document};
        VECTOR_PUSH(arena, &manifests->documents, whole);
        complete &= manifests_add(arena, whole, manifests);
    }
    return complete;
}

static bool is_folder(const char *path)
{
    struct stat status;

    return strcmp(path, STANDARD_INPUT) != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool has_manifest_extension(const char *name)
{
    struct text extension = text_of(strrchr(name, '.'));

    return text_is(extension, ".yaml") || text_is(extension, ".yml") || text_is(extension, ".json");
}

/* As in kubectl, a link to a folder isn't followed, so no walk goes round in a circle. */
static bool is_subfolder(const char *path, const char *name)
{
    struct stat status;

    return strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && lstat(path, &status) == 0 &&
           S_ISDIR(status.st_mode);
}

/* Appends the paths of a folder's manifests, by name. */
static bool find_files(struct arena *arena, const char *folder, bool recursive, struct texts *files)
{
    const char *separator = text_ends_with(text_of(folder), text_of("/")) ? "" : "/";
    AUTO_FREE struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    bool complete = count >= 0;

    if (!complete)
        print_line(stderr, STYLE_PLAIN, "%s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        struct text path = arena_printf(arena, "%s%s%s", folder, separator, name);
        if (recursive && is_subfolder(path.data, name))
            complete &= find_files(arena, path.data, recursive, files);
        else if (has_manifest_extension(name) && !is_folder(path.data))
            VECTOR_PUSH(arena, files, path);
        free(entries[i]);
    }
    return complete;
}

bool manifests_list_files(struct arena *arena, struct text path, bool recursive,
                          struct texts *files)
{
    if (!is_folder(path.data)) {
        VECTOR_PUSH(arena, files, path);
        return true;
    }
    bool complete = find_files(arena, path.data, recursive, files);
    if (complete && !files->count)
        print_line(stderr, STYLE_PLAIN, "%s: the folder has no .yaml, .yml or .json file%s",
                   path.data, recursive ? "" : "; -R reads subfolders too");
    return complete && files->count;
}

bool manifests_check_path(struct text path, struct error **error)
{
    if (text_starts_with(path, text_of("https://")) || text_starts_with(path, text_of("http://")))
        return error_set(error, "a URL isn't fetched; pipe it in, and give - for standard input");
    return path.length || error_set(error, "the path is empty");
}

bool manifests_read(struct arena *arena, const struct texts *paths, bool recursive,
                    struct manifests *manifests)
{
    bool complete = true;

    VECTOR_EACH(path, paths) {
        struct texts files = {0};
        complete &= manifests_list_files(arena, *path, recursive, &files);
        VECTOR_EACH(file, &files)
            complete &= read_file(arena, file->data, manifests);
    }
    return complete;
}
