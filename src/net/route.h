/* How to reach one server: its address, the name on its certificate, and a proxy. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct route {
    const char *base_url;    /* with no final slash; its host is the name that TLS verifies */
    const char *host_header; /* with `connect_to`, the real address if that is another; or NULL */
    const char *connect_to;
    const char *proxy; /* "" for none */
    bool encrypted;
};

/*
 * `server_name` may be NULL, and so may `proxy`, to follow the proxy variables. The strings live in
 * `arena`. URLs can hold passwords, so an error never repeats one.
 */
bool route_plan(struct arena *arena, const char *server, const char *server_name, const char *proxy,
                struct route *route, struct error **error);
