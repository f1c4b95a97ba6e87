#include "kube/find_settings.h"

#include "base/file.h"
#include "kube/kubeconfig.h"
#include "kube/kuberc.h"

#define SERVICE_ACCOUNT "/var/run/secrets/kubernetes.io/serviceaccount"

enum {
    LARGEST_FILE = 16 * 1024 * 1024
};

static bool add_file(struct kubeconfig *config, const char *path, struct error **error)
{
    AUTO(buffer) bytes = {0};

    return (file_read(path, LARGEST_FILE, &bytes, error) &&
            kubeconfig_add(config, path, buffer_text(&bytes), error)) ||
           error_wrap(error, "kubeconfig");
}

static bool add_file_if_present(struct kubeconfig *config, const char *path, struct error **error)
{
    return file_is_missing(path) || add_file(config, path, error);
}

static bool add_usual_files(struct kubeconfig *config, struct error **error)
{
    struct text list = text_of(getenv("KUBECONFIG"));
    const char *home = getenv("HOME");

    if (!list.length && home)
        return add_file_if_present(
            config, arena_printf(config->arena, "%s/.kube/config", home).data, error);
    for (struct text path; text_split(&list, ':', &path);)
        if (!add_file_if_present(config, arena_copy(config->arena, path).data, error))
            return false;
    return true;
}

static const char *service_account_namespace(struct arena *arena)
{
    AUTO(buffer) name = {0};

    if (!file_read(SERVICE_ACCOUNT "/namespace", LARGEST_FILE, &name, NULL) || !name.length)
        return NULL;
    return arena_copy(arena, text_trim(buffer_text(&name))).data;
}

static bool use_service_account(struct arena *arena, struct kube_settings *settings,
                                struct error **error)
{
    const char *host = getenv("KUBERNETES_SERVICE_HOST");
    const char *port = getenv("KUBERNETES_SERVICE_PORT");

    if (!host || !*host || !port || !*port)
        return error_set(error, "found no kubeconfig and not running in a cluster: "
                                "give --kubeconfig, or set KUBECONFIG to a file that exists");
    *settings = (struct kube_settings){
        .origin = "in-cluster credentials",
        .server = strchr(host, ':') ? arena_printf(arena, "https://[%s]:%s", host, port).data
                                    : arena_printf(arena, "https://%s:%s", host, port).data,
        .authority.path = SERVICE_ACCOUNT "/ca.crt",
        .token.path = SERVICE_ACCOUNT "/token",
        .namespace = service_account_namespace(arena),
    };
    return route_plan(arena, settings->server, NULL, NULL, &settings->route, error) ||
           error_wrap(error, "KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT");
}

bool settings_find(struct arena *arena, const char *kubeconfig, const char *context,
                   struct kube_settings *settings, struct error **error)
{
    struct kubeconfig config = {.arena = arena};
    bool named = kubeconfig && *kubeconfig;

    if (context && !*context)
        context = NULL;
    if (!(named ? add_file(&config, kubeconfig, error) : add_usual_files(&config, error)))
        return false;
    if (config.files.count)
        return kubeconfig_select(&config, context, settings, error) &&
               (!settings->plugin.command.count ||
                kuberc_admit_plugin(arena, &settings->plugin.command.items[0], error));
    if (context)
        return error_set(error, "found no kubeconfig to hold the context \"%s\"", context);
    return use_service_account(arena, settings, error);
}
