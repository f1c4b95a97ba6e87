/*
 * Kubeconfig to settings. Reading the files that they name and running plugins are not linked.
 *
 * No credential goes with plain HTTP, and no header has a line break.
 */
#include "support/target.h"

#include "kube/kubeconfig.h"

static bool is_c_string(struct text text)
{
    return text.data && strlen(text.data) == text.length;
}

static bool has_credentials(const struct kube_settings *settings)
{
    return material_given(&settings->token) || material_given(&settings->key) ||
           settings->headers.count || settings->plugin.command.count;
}

static void assert_usable(const struct kube_settings *settings)
{
    const struct route *route = &settings->route;

    assert(text_starts_with(text_of(route->base_url),
                            text_of(route->encrypted ? "https://" : "http://")));
    assert(route->encrypted || !has_credentials(settings));
    assert(!settings->insecure || !material_given(&settings->authority));
    assert(material_given(&settings->certificate) == material_given(&settings->key));
    /* A line break would start a header of the file's own choosing. */
    assert(!strpbrk(route->base_url, "\r\n"));
    assert(!route->host_header || !strpbrk(route->host_header, "\r\n"));
    VECTOR_EACH(header, &settings->headers)
        assert(is_c_string(*header) && !strpbrk(header->data, "\r\n"));
    VECTOR_EACH(word, &settings->plugin.command)
        assert(is_c_string(*word));
    VECTOR_EACH(variable, &settings->plugin.variables)
        assert(is_c_string(*variable) && strchr(variable->data, '='));
}

static void select_context(const struct kubeconfig *config, const char *context)
{
    AUTO(error) *error = NULL;
    struct kube_settings settings;

    if (kubeconfig_select(config, context, &settings, &error))
        assert_usable(&settings);
    else
        assert(strstr(error->message, "folder/config"));
}

FUZZ(file)
{
    AUTO(arena) arena = {0};
    AUTO(error) *error = NULL;
    struct kubeconfig config = {.arena = &arena};

    if (!kubeconfig_add(&config, "folder/config", file, &error)) {
        assert(strstr(error->message, "folder/config"));
        return;
    }
    select_context(&config, NULL);
    select_context(&config, "other");
}
