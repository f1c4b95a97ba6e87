#include "kube/kuberc.h"

#include "base/file.h"
#include "base/names.h"
#include "yaml/yaml.h"

#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define GROUP "kubectl.config.k8s.io"
#define POLICY_FIELD "credentialPluginPolicy"
#define LIST_FIELD "credentialPluginAllowlist"

/* NULL if there is none to follow. Only the usual file may be missing. */
static const char *find_kuberc(struct arena *arena)
{
    const char *named = getenv("KUBERC"), *feature = getenv("KUBECTL_KUBERC");
    const char *home = getenv("HOME");

    if (text_is(text_of(named), "off") || (feature && strcasecmp(feature, "false") == 0))
        return NULL;
    if (named && *named)
        return named;
    const char *usual = home ? arena_printf(arena, "%s/.kube/kuberc", home).data : NULL;
    return usual && !file_is_missing(usual) ? usual : NULL;
}

/* The first of a version that is known. NULL for an empty file. */
static bool read_preference(struct arena *arena, const char *path, const struct slice **preference,
                            struct error **error)
{
    AUTO(buffer) bytes = {0};
    struct yaml_documents documents = {0};

    if (!file_read(path, YAML_LARGEST_FILE, &bytes, error) ||
        !yaml_read(arena, path, buffer_text(&bytes), &documents, error))
        return false;
    VECTOR_EACH(document, &documents)
        if (text_is(slice_get_string(document->root, "kind"), "Preference") &&
            name_index(NAMES(GROUP "/v1beta1", GROUP "/v1alpha1"),
                       slice_get_string(document->root, "apiVersion")) >= 0) {
            *preference = document->root;
            return true;
        }
    return !documents.count || error_set(error, "%s: has no Preference of " GROUP "/v1beta1", path);
}

/* Without empty parts, "." and "a/..". As in kubectl, links aren't followed. */
static struct text shortest_path(struct arena *arena, struct text path)
{
    struct texts parts = {0};
    AUTO(buffer) out = {0};
    bool is_absolute = text_starts_with(path, text_of("/"));

    for (struct text part; text_split(&path, '/', &part);) {
        bool goes_up = text_is(part, "..");
        if (goes_up && parts.count && !text_is(parts.items[parts.count - 1], ".."))
            parts.count--;
        else if (part.length && !text_is(part, ".") && !(goes_up && is_absolute))
            VECTOR_PUSH(arena, &parts, part);
    }
    VECTOR_EACH(part, &parts)
        buffer_printf(&out, "%s%.*s", out.length || is_absolute ? "/" : "", TEXT_ARGS(*part));
    return out.length ? arena_copy(arena, buffer_text(&out)) : text_of(is_absolute ? "/" : ".");
}

/* Absent if it isn't on the PATH. As in kubectl, a relative folder there doesn't count. */
static struct text look_up(struct arena *arena, struct text name)
{
    struct text folders = text_of(getenv("PATH"));
    struct stat file;

    for (struct text folder; text_split(&folders, ':', &folder);) {
        struct text path = arena_printf(
            arena, "%.*s/%.*s", TEXT_ARGS(folder.length ? folder : text_of(".")), TEXT_ARGS(name));
        if (stat(path.data, &file) == 0 && !S_ISDIR(file.st_mode) && access(path.data, X_OK) == 0)
            return path.data[0] == '/' ? shortest_path(arena, path) : NO_TEXT;
    }
    return NO_TEXT;
}

static struct text locate(struct arena *arena, struct text command)
{
    return text_find_last(command, '/') ? command : look_up(arena, command);
}

/* kubectl 1.35 called the field `name`. */
static bool read_entry(struct arena *arena, const struct slice *entry, struct texts *allowed,
                       struct error **error)
{
    struct text command = slice_get_string(entry, "command");
    struct text name = slice_get_string(entry, "name");

    if (!command.length)
        command = name;
    if (!command.length)
        return error_set(error, "each of " LIST_FIELD " needs a command");
    if (name.length && !text_equal(name, command))
        return error_set(error, "in " LIST_FIELD ", give only one of name and command");
    struct text shortest = shortest_path(arena, command);
    if (!text_equal(command, shortest))
        return error_set(error, "in " LIST_FIELD ", write \"%.*s\" as \"%s\"", TEXT_ARGS(command),
                         shortest.data);
    VECTOR_PUSH(arena, allowed, shortest);
    return true;
}

/* A kubeconfig's path is relative to its folder, which kubectl makes absolute. */
static struct text made_absolute(struct arena *arena, struct text command)
{
    if (!text_find_last(command, '/'))
        return command;
    AUTO_FREE char *folder = command.data[0] == '/' ? NULL : getcwd(NULL, 0);
    return shortest_path(arena,
                         folder ? arena_printf(arena, "%s/%s", folder, command.data) : command);
}

static bool check_list(struct arena *arena, const struct slice *list, struct text *command,
                       struct error **error)
{
    struct texts allowed = {0};
    struct text given = made_absolute(arena, *command), program = locate(arena, given);

    if (!slice_is(list, SLICE_ARRAY) || !slice_first(list))
        return error_set(error, "Allowlist needs a list of commands in " LIST_FIELD);
    SLICE_EACH(entry, list)
        if (!read_entry(arena, entry, &allowed, error))
            return false;
    VECTOR_EACH(entry, &allowed)
        if (text_equal(*entry, given) ||
            (program.data && text_equal(locate(arena, *entry), program))) {
            *command = program.data ? program : given;
            return true;
        }
    return error_set(error, "the exec plugin \"%s\" is not in " LIST_FIELD,
                     program.data ? program.data : given.data);
}

/* Other fields may be a newer kubectl's. One about credentials may be a misspelt ban. */
static bool check_field_names(const struct slice *preference, struct error **error)
{
    SLICE_EACH(field, preference) {
        AUTO_FREE char *name = text_copy(field->key);
        if (name_index(NAMES(POLICY_FIELD, LIST_FIELD), field->key) < 0 &&
            text_starts_with(text_lower(name), text_of("cred")))
            return error_set(
                error, "unknown field \"%.*s\"; did you mean " POLICY_FIELD " or " LIST_FIELD "?",
                TEXT_ARGS(field->key));
    }
    return true;
}

static bool check_policy(struct arena *arena, const struct slice *preference, struct text *command,
                         struct error **error)
{
    const struct slice *field = slice_get(preference, POLICY_FIELD);
    const struct slice *list = slice_get(preference, LIST_FIELD);
    struct text policy = slice_string(field);

    if (field && (!slice_is(field, SLICE_STRING) ||
                  name_index(NAMES("", "AllowAll", "DenyAll", "Allowlist"), policy) < 0))
        return error_set(error, POLICY_FIELD " must be AllowAll, DenyAll or Allowlist");
    if (text_is(policy, "Allowlist"))
        return check_list(arena, list, command, error);
    if (list)
        return error_set(error, LIST_FIELD " needs " POLICY_FIELD ": Allowlist");
    return !text_is(policy, "DenyAll") ||
           error_set(error, "the exec plugin \"%s\" may not run, as " POLICY_FIELD " is DenyAll",
                     command->data);
}

/* kubectl only warns if the usual file is broken. A typo would then lift the user's ban. */
bool kuberc_admit_plugin(struct arena *arena, struct text *command, struct error **error)
{
    const char *path = find_kuberc(arena);
    const struct slice *preference = NULL;

    if (!path)
        return true;
    if (!read_preference(arena, path, &preference, error))
        return error_wrap(error, "kuberc");
    return (check_field_names(preference, error) &&
            check_policy(arena, preference, command, error)) ||
           error_wrap(error, "kuberc: %s", path);
}
