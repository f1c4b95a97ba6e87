#include "net/route.h"

#include "base/names.h"
#include "net/proxy_variables.h"

#include <curl/curl.h>

#define KUBECONFIG_SCHEMES "http", "https", "socks5"

DEFINE_AUTO(Curl_URL, curl_url_cleanup)

/* NULL if the URL has no such part. */
static const char *url_part(struct arena *arena, CURLU *url, CURLUPart which)
{
    char *part = NULL;

    curl_url_get(url, which, &part, CURLU_DEFAULT_PORT);
    const char *copy = arena_copy(arena, text_of(part)).data;
    curl_free(part);
    return copy;
}

static bool plan_proxy(struct arena *arena, const char *proxy, const char *const *schemes,
                       struct route *route, struct error **error)
{
    AUTO(Curl_URL) *url = allocated(curl_url());

    if (curl_url_set(url, CURLUPART_URL, proxy, CURLU_NON_SUPPORT_SCHEME))
        return error_set(error, "the proxy's address is not a URL");
    struct text scheme = text_of(url_part(arena, url, CURLUPART_SCHEME));
    if (name_index(schemes, scheme) < 0)
        return error_set(error, "the proxy's URL must start with http://, https:// or socks5://");
    /* As in Go, a SOCKS proxy resolves names, and an HTTP one is on port 80. libcurl tries 1080. */
    if (text_is(scheme, "socks5"))
        curl_url_set(url, CURLUPART_SCHEME, "socks5h", CURLU_NON_SUPPORT_SCHEME);
    route->proxy = url_part(arena, url, CURLUPART_URL);
    return route->proxy || error_set(error, "the proxy's address is not a URL");
}

static bool follow_variables(struct arena *arena, CURLU *url, struct route *route,
                             struct error **error)
{
    struct text host = text_of(url_part(arena, url, CURLUPART_HOST));

    if (text_starts_with(host, text_of("[")))
        host = (struct text){host.data + 1, host.length - 2};
    struct proxy_variable variable =
        proxy_variable_for(route->encrypted, host, text_of(url_part(arena, url, CURLUPART_PORT)));
    if (!variable.value)
        return true;
    const char *proxy = strstr(variable.value, "://")
                            ? variable.value
                            : arena_printf(arena, "http://%s", variable.value).data;
    return plan_proxy(arena, proxy, NAMES(KUBECONFIG_SCHEMES, "socks5h", "socks4", "socks4a"),
                      route, error) ||
           error_wrap(error, "%s", variable.name);
}

static bool rename_host(struct arena *arena, CURLU *url, const char *name, struct route *route,
                        struct error **error)
{
    const char *host = url_part(arena, url, CURLUPART_HOST);
    const char *port = url_part(arena, url, CURLUPART_PORT);

    route->host_header = arena_printf(arena, "Host: %s:%s", host, port).data;
    route->connect_to = arena_printf(arena, "::%s:%s", host, port).data;
    if (strchr(name, ':'))
        name = arena_printf(arena, "[%s]", name).data;
    return curl_url_set(url, CURLUPART_HOST, name, 0) == CURLUE_OK ||
           error_set(error, "the TLS server name is not a host name");
}

static bool parse_server(struct arena *arena, CURLU *url, const char *server, struct route *route,
                         struct error **error)
{
    if (curl_url_set(url, CURLUPART_URL, server, CURLU_DEFAULT_SCHEME | CURLU_NON_SUPPORT_SCHEME))
        return error_set(error, "the server's address is not a URL");
    struct text scheme = text_of(url_part(arena, url, CURLUPART_SCHEME));
    route->encrypted = text_is(scheme, "https");
    if (!route->encrypted && !text_is(scheme, "http"))
        return error_set(error, "the server's URL must start with https:// or http://");
    if (url_part(arena, url, CURLUPART_USER) || url_part(arena, url, CURLUPART_QUERY) ||
        url_part(arena, url, CURLUPART_FRAGMENT))
        return error_set(error, "the server's URL may have no user, query or fragment");
    return true;
}

bool route_plan(struct arena *arena, const char *server, const char *server_name, const char *proxy,
                struct route *route, struct error **error)
{
    AUTO(Curl_URL) *url = allocated(curl_url());

    *route = (struct route){.proxy = ""};
    if (!parse_server(arena, url, server, route, error))
        return false;
    if (proxy ? !plan_proxy(arena, proxy, NAMES(KUBECONFIG_SCHEMES), route, error)
              : !follow_variables(arena, url, route, error))
        return false;
    if (server_name && route->encrypted && !rename_host(arena, url, server_name, route, error))
        return false;
    struct text base = text_of(url_part(arena, url, CURLUPART_URL));
    while (text_ends_with(base, text_of("/")))
        base.length--;
    route->base_url = arena_copy(arena, base).data;
    return true;
}
