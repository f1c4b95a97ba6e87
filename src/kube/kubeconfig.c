#include "kube/kubeconfig.h"

#include "base/escape.h"
#include "base/map.h"
#include "yaml/yaml.h"

#include <ctype.h>

#define EXEC_GROUP "client.authentication.k8s.io"

/* One named cluster, user or context. Reading goes on after a fault, and keeps the first. */
struct entry {
    struct arena *arena;
    const char *kind, *name;
    const char *path; /* of its file */
    const struct slice *body;
    const char *fault;
};

static const char *const type_names[] = {
    [SLICE_BOOLEAN] = "true or false",
    [SLICE_STRING] = "a string",
    [SLICE_ARRAY] = "a list",
    [SLICE_OBJECT] = "a mapping",
};

PRINTF_LIKE(2, 3) static void fault(struct entry *entry, const char *format, ...)
{
    AUTO_FREE char *cause = FORMAT_ARGUMENTS(format);

    if (!entry->fault)
        entry->fault = arena_copy(entry->arena, text_of(cause)).data;
}

static bool entry_sound(const struct entry *entry, struct error **error)
{
    return !entry->fault || error_set(error, "kubeconfig: %s: %s \"%s\": %s", entry->path,
                                      entry->kind, entry->name, entry->fault);
}

static const struct slice *typed(struct entry *entry, const struct slice *value, const char *field,
                                 enum slice_type type)
{
    if (!value || value->type == type)
        return value;
    fault(entry, "%s must be %s", field, type_names[type]);
    return NULL;
}

static const struct slice *get(struct entry *entry, const char *field, enum slice_type type)
{
    return typed(entry, slice_at(entry->body, field), field, type);
}

/* Terminated, and never absent. */
static struct text string_of(struct entry *entry, const struct slice *value, const char *field)
{
    struct text text = slice_string(typed(entry, value, field, SLICE_STRING));

    if (text.length && memchr(text.data, '\0', text.length))
        fault(entry, "%s has a NUL character", field);
    return text.length ? arena_copy(entry->arena, text) : text_of("");
}

/* NULL if it is absent or empty. */
static const char *get_string(struct entry *entry, const char *field)
{
    struct text text = string_of(entry, slice_at(entry->body, field), field);

    return text.length ? text.data : NULL;
}

static const char *beside_file(const struct entry *entry, const char *path)
{
    const char *slash = strrchr(entry->path, '/');

    if (!path || path[0] == '/' || !slash)
        return path;
    return arena_printf(entry->arena, "%.*s/%s", (int)(slash - entry->path), entry->path, path)
        .data;
}

static struct material get_material(struct entry *entry, const char *field)
{
    const char *data_field = arena_printf(entry->arena, "%s-data", field).data;
    const char *encoded = get_string(entry, data_field);
    struct material material = {.path = beside_file(entry, get_string(entry, field))};
    AUTO(buffer) decoded = {0};

    if (!encoded)
        return material;
    if (material.path)
        fault(entry, "give only one of %s and %s", field, data_field);
    if (!base64_decode(&decoded, text_of(encoded)))
        fault(entry, "%s is not base64", data_field);
    material.data = arena_copy(entry->arena, buffer_text(&decoded));
    return material;
}

static void read_cluster(struct entry *cluster, struct kube_settings *settings)
{
    AUTO(error) *error = NULL;
    const struct slice *extensions = get(cluster, "extensions", SLICE_ARRAY);

    settings->server = get_string(cluster, "server");
    settings->server_name = get_string(cluster, "tls-server-name");
    settings->proxy = get_string(cluster, "proxy-url");
    settings->insecure = slice_is_true(get(cluster, "insecure-skip-tls-verify", SLICE_BOOLEAN));
    settings->authority = get_material(cluster, "certificate-authority");
    settings->plugin.cluster_extension =
        slice_get(slice_find_by(extensions, "name", text_of(EXEC_GROUP "/exec")), "extension");
    if (settings->insecure && material_given(&settings->authority))
        fault(cluster, "give only one of certificate-authority and insecure-skip-tls-verify");
    if (!settings->server)
        fault(cluster, "server is missing");
    else if (!route_plan(cluster->arena, settings->server, settings->server_name, settings->proxy,
                         &settings->route, &error))
        fault(cluster, "%s", error->message);
}

static void add_header(struct entry *user, struct texts *headers, const char *name,
                       const struct slice *value, const char *field)
{
    struct text text = string_of(user, value, field);

    for (size_t i = 0; i < text.length; i++)
        if (iscntrl((unsigned char)text.data[i]))
            fault(user, "%s has a control character", field);
    if (text.length)
        VECTOR_PUSH(user->arena, headers, arena_printf(user->arena, "%s: %s", name, text.data));
}

static void read_impersonation(struct entry *user, struct texts *headers)
{
    add_header(user, headers, "Impersonate-User", slice_get(user->body, "as"), "as");
    add_header(user, headers, "Impersonate-Uid", slice_get(user->body, "as-uid"), "as-uid");
    SLICE_EACH(group, get(user, "as-groups", SLICE_ARRAY))
        add_header(user, headers, "Impersonate-Group", group, "each of as-groups");
    SLICE_EACH(extra, get(user, "as-user-extra", SLICE_OBJECT)) {
        AUTO(buffer) name = {0};
        buffer_add(&name, "Impersonate-Extra-");
        escape_url(&name, extra->key);
        SLICE_EACH(value, typed(user, extra, "each of as-user-extra", SLICE_ARRAY))
            add_header(user, headers, buffer_string(&name), value, "each value in as-user-extra");
    }
}

/* Whether there is one. */
static bool read_password(struct entry *user, struct kube_settings *settings)
{
    const char *name = get_string(user, "username");
    const char *password = get_string(user, "password");
    AUTO(buffer) header = {0};

    if (!name)
        return false;
    if (material_given(&settings->token))
        fault(user, "give only one of a token and a username");
    buffer_add(&header, "Authorization: Basic ");
    base64_encode(&header, arena_printf(user->arena, "%s:%s", name, password ? password : ""));
    VECTOR_PUSH(user->arena, &settings->headers, arena_copy(user->arena, buffer_text(&header)));
    return true;
}

static void read_plugin_protocol(struct entry *user, struct plugin_settings *plugin)
{
    struct text mode = text_of(get_string(user, "exec.interactiveMode"));

    plugin->api_version = get_string(user, "exec.apiVersion");
    bool beta = text_is(text_of(plugin->api_version), EXEC_GROUP "/v1beta1");
    if (!beta && !text_is(text_of(plugin->api_version), EXEC_GROUP "/v1"))
        fault(user, "exec.apiVersion must be " EXEC_GROUP "/v1 or " EXEC_GROUP "/v1beta1");
    if (text_is(mode, "Never"))
        plugin->interaction = PLUGIN_NEVER;
    else if (text_is(mode, "Always"))
        plugin->interaction = PLUGIN_ALWAYS;
    else if (!text_is(mode, "IfAvailable") && (mode.length || !beta))
        fault(user, "exec.interactiveMode must be Never, IfAvailable or Always");
    plugin->wants_cluster = slice_is_true(get(user, "exec.provideClusterInfo", SLICE_BOOLEAN));
}

static void read_plugin(struct entry *user, struct plugin_settings *plugin)
{
    const char *program = get_string(user, "exec.command");

    if (!program)
        fault(user, "exec.command is missing");
    else if (strchr(program, '/'))
        program = beside_file(user, program);
    VECTOR_PUSH(user->arena, &plugin->command, text_of(program));
    SLICE_EACH(argument, get(user, "exec.args", SLICE_ARRAY))
        VECTOR_PUSH(user->arena, &plugin->command, string_of(user, argument, "each of exec.args"));
    SLICE_EACH(variable, get(user, "exec.env", SLICE_ARRAY)) {
        struct text name = string_of(user, slice_get(variable, "name"), "each name in exec.env");
        struct text value = string_of(user, slice_get(variable, "value"), "each value in exec.env");
        if (!name.length)
            fault(user, "each of exec.env needs a name");
        VECTOR_PUSH(user->arena, &plugin->variables,
                    arena_printf(user->arena, "%s=%s", name.data, value.data));
    }
    plugin->install_hint = get_string(user, "exec.installHint");
    read_plugin_protocol(user, plugin);
}

static void read_user(struct entry *user, struct kube_settings *settings)
{
    settings->token.data = text_of(get_string(user, "token"));
    settings->token.path = beside_file(user, get_string(user, "tokenFile"));
    settings->certificate = get_material(user, "client-certificate");
    settings->key = get_material(user, "client-key");
    if (material_given(&settings->certificate) != material_given(&settings->key))
        fault(user, "client-certificate and client-key must be given together");
    if (slice_get(user->body, "auth-provider"))
        fault(user, "auth-provider is not supported: use an exec plugin");
    bool has_password = read_password(user, settings);
    read_impersonation(user, &settings->headers);
    if (get(user, "exec", SLICE_OBJECT))
        read_plugin(user, &settings->plugin);
    if (has_password || material_given(&settings->token) || material_given(&settings->key))
        settings->plugin.command.count = 0;
}

static const char *all_paths(const struct kubeconfig *config)
{
    AUTO(buffer) paths = {0};

    VECTOR_EACH(file, &config->files)
        buffer_printf(&paths, "%s%s", paths.length ? ", " : "", file->path);
    return arena_copy(config->arena, buffer_text(&paths)).data;
}

static bool find_entry(const struct kubeconfig *config, const char *kind, const char *name,
                       struct entry *entry, struct error **error)
{
    const char *list = arena_printf(config->arena, "%ss", kind).data;

    VECTOR_EACH(file, &config->files) {
        const struct slice *found =
            slice_find_by(slice_get(file->root, list), "name", text_of(name));
        if (!found)
            continue;
        *entry = (struct entry){config->arena, kind, name, file->path, found, NULL};
        entry->body = get(entry, kind, SLICE_OBJECT);
        return true;
    }
    return error_set(error, "kubeconfig: %s: there is no %s named \"%s\"", all_paths(config), kind,
                     name);
}

static const char *current_context(const struct kubeconfig *config)
{
    VECTOR_EACH(file, &config->files) {
        struct text name = slice_get_string(file->root, "current-context");
        if (name.length)
            return arena_copy(config->arena, name).data;
    }
    return NULL;
}

static bool select_user(const struct kubeconfig *config, const char *name,
                        struct kube_settings *settings, struct error **error)
{
    struct entry user;

    if (!find_entry(config, "user", name, &user, error))
        return false;
    if (settings->route.encrypted) /* Credentials never travel in the clear. */
        read_user(&user, settings);
    return entry_sound(&user, error);
}

bool kubeconfig_select(const struct kubeconfig *config, const char *context,
                       struct kube_settings *settings, struct error **error)
{
    struct entry chosen, cluster;

    *settings = (struct kube_settings){
        .origin = arena_printf(config->arena, "kubeconfig: %s", all_paths(config)).data,
    };
    if (!context && !(context = current_context(config)))
        return error_set(error, "%s: there is no current-context: set it, or give --context",
                         settings->origin);
    if (!find_entry(config, "context", context, &chosen, error))
        return false;
    const char *cluster_name = get_string(&chosen, "cluster");
    const char *user_name = get_string(&chosen, "user");
    settings->namespace = get_string(&chosen, "namespace");
    if (!cluster_name)
        fault(&chosen, "cluster is missing");
    if (!entry_sound(&chosen, error) ||
        !find_entry(config, "cluster", cluster_name, &cluster, error))
        return false;
    read_cluster(&cluster, settings);
    return entry_sound(&cluster, error) &&
           (!user_name || select_user(config, user_name, settings, error));
}

/* YAML takes an unquoted password that starts with * for the name of an anchor. */
static void hide_anchor_name(struct error **error)
{
    char *name = error ? strstr((*error)->message, " &") : NULL;

    if (!name)
        return;
    const char *rest = name + 1 + strcspn(name + 1, " ");
    memmove(name, rest, strlen(rest) + 1);
}

static void check_names(struct entry *file, const char *list)
{
    AUTO(map) names = {0};

    SLICE_EACH(item, get(file, list, SLICE_ARRAY)) {
        struct text name = slice_get_string(item, "name");
        if (map_insert(&names, name)->count++)
            fault(file, "two of %s are named \"%.*s\"", list, TEXT_ARGS(name));
    }
}

bool kubeconfig_add(struct kubeconfig *config, const char *path, struct text bytes,
                    struct error **error)
{
    struct yaml_documents documents = {0};

    if (!yaml_read(config->arena, path, bytes, &documents, error)) {
        hide_anchor_name(error);
        return false;
    }
    struct entry file = {.arena = config->arena};
    file.body = typed(&file, documents.count ? documents.items[0].root : NULL, "the document",
                      SLICE_OBJECT);
    const char *kind = get_string(&file, "kind");
    if (kind && strcmp(kind, "Config") != 0)
        fault(&file, "kind must be Config");
    get(&file, "current-context", SLICE_STRING);
    check_names(&file, "clusters");
    check_names(&file, "users");
    check_names(&file, "contexts");
    if (file.fault)
        return error_set(error, "%s: %s", path, file.fault);
    VECTOR_PUSH(config->arena, &config->files,
                (struct kubeconfig_file){arena_copy(config->arena, text_of(path)).data, file.body});
    return true;
}
