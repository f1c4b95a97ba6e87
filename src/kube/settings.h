/* Where the API server is, and who we are to it. No error here repeats a credential. */
#pragma once

#include "base/vector.h"
#include "net/route.h"
#include "json/slice.h"

/* A credential, given in place or by its file. Both are absent if there is none. */
struct material {
    struct text data;
    const char *path;
};

enum plugin_interaction {
    PLUGIN_IF_AVAILABLE,
    PLUGIN_NEVER,
    PLUGIN_ALWAYS,
};

struct plugin_settings {
    struct texts command; /* empty if there is no plugin */
    struct texts variables;
    const char *api_version, *install_hint;
    enum plugin_interaction interaction;
    bool wants_cluster;
    const struct slice *cluster_extension;
};

/* Every string is terminated, and lives in the arena that the settings were read into. */
struct kube_settings {
    const char *origin; /* for errors: "kubeconfig /home/a/.kube/config" */
    const char *server, *server_name, *proxy;
    struct route route;
    bool insecure;
    struct material authority, certificate, key, token;
    struct texts headers; /* for impersonation and basic authentication */
    struct plugin_settings plugin;
    const char *namespace;
};

static inline bool material_given(const struct material *material)
{
    return material->path || material->data.length;
}
