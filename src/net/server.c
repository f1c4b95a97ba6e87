/*
 * docs/limits.md has the limits. A body that is too large is refused before it is read, and dripped
 * bytes extend no time limit. The limit on idle time is twice the API server's own. Plain HTTP on a
 * TLS port gets a 400 that says to use HTTPS. With no descriptor free, the server closes its least
 * recently used connection, and tries to accept again after 20 ms. The operator raises its soft
 * limit on descriptors to 4,096.
 */
#include "net/server.h"

#include "base/system.h"
#include "base/vector.h"
#include "net/server_connection.h"
#include "net/server_listener.h"
#include "net/tls.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/http.h>

enum {
    LARGEST_HEADERS = 16 * 1024,
    EVERY_METHOD = UINT16_MAX,
};

struct server {
    VECTOR(struct server_route) routes;
    struct evhttp *http;
    struct listener *listener; /* NULL while draining */
    SSL_CTX *tls;
    struct connections connections;
    bool keep_alive;
};

struct text exchange_body(struct exchange *exchange)
{
    struct evbuffer *body = evhttp_request_get_input_buffer(exchange->request);
    size_t length = evbuffer_get_length(body);

    return (struct text){length ? allocated(evbuffer_pullup(body, -1)) : "", length};
}

struct text exchange_header(struct exchange *exchange, const char *name)
{
    return text_of(evhttp_find_header(evhttp_request_get_input_headers(exchange->request), name));
}

struct text exchange_query(struct exchange *exchange, const char *name)
{
    struct text rest =
        text_of(evhttp_uri_get_query(evhttp_request_get_evhttp_uri(exchange->request)));

    for (struct text value, key; text_split(&rest, '&', &value);)
        if (text_split(&value, '=', &key) && text_is(key, name))
            return value;
    return NO_TEXT;
}

/* evhttp doesn't read while a request is being handled, so only the kernel knows. */
bool exchange_is_abandoned(const struct exchange *exchange)
{
    struct bufferevent *stream = CONTAINER_OF(exchange, struct connection, exchange)->stream;

    return !stream || system_peer_has_closed(bufferevent_getfd(stream));
}

static void add_header(struct exchange *exchange, const char *name, const char *value)
{
    evhttp_add_header(evhttp_request_get_output_headers(exchange->request), name, value);
}

/* evhttp would work it out for each reply. */
static const char *http_date(void)
{
    static char date[sizeof("Thu, 01 Jan 1970 00:00:00 GMT")];
    static time_t made;

    if (made != time(NULL)) {
        made = time(NULL);
        evutil_date_rfc1123(date, sizeof(date), NULL);
    }
    return date;
}

void server_reply(struct exchange *exchange, int status, const char *content_type, struct text body)
{
    struct connection *connection = CONTAINER_OF(exchange, struct connection, exchange);
    const struct server *server = CONTAINER_OF(connection->all, struct server, connections);

    add_header(exchange, "Content-Type", content_type);
    add_header(exchange, "Date", http_date());
    if (!server->keep_alive)
        add_header(exchange, "Connection", "close");
    if (body.length && evhttp_request_get_command(exchange->request) != EVHTTP_REQ_HEAD)
        evbuffer_add(evhttp_request_get_output_buffer(exchange->request), body.data, body.length);
    connection_send(connection, status);
}

static void follow_route(const struct server_route *route, struct exchange *exchange)
{
    if (evhttp_request_get_command(exchange->request) ==
        (route->is_post ? EVHTTP_REQ_POST : EVHTTP_REQ_GET)) {
        route->handle(route->context, exchange);
        return;
    }
    add_header(exchange, "Allow", route->is_post ? "POST" : "GET");
    server_reply(exchange, HTTP_BADMETHOD, "text/plain",
                 text_of(route->is_post ? "use POST\n" : "use GET\n"));
}

static void on_request(struct evhttp_request *request, void *context)
{
    struct server *server = context;
    struct exchange *exchange = connections_begin_exchange(&server->connections, request);
    struct text path = text_of(evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request)));

    VECTOR_EACH(route, &server->routes) {
        if (text_is(path, route->path)) {
            follow_route(route, exchange);
            return;
        }
    }
    server_reply(exchange, HTTP_NOTFOUND, "text/plain", text_of("no such path\n"));
}

/* Never NULL, which evhttp would take as leave to serve in the clear. */
static struct bufferevent *on_accept(UNUSED struct event_base *loop, void *context)
{
    struct server *server = context;

    /* At the limit they come one to a turn of the loop, so that each can displace another. */
    if (server->connections.count >= server->connections.most_connections)
        listener_pause(server->listener, 0);
    return connections_accept(&server->connections,
                              server->tls ? allocated(SSL_new(server->tls)) : NULL);
}

static void on_starved(void *context)
{
    connections_make_room(context);
}

struct server *server_new(struct event_base *loop, const struct server_options *options,
                          struct error **error)
{
    struct server *server = NEW(server);

    for (const struct server_route *route = options->routes; route->path; route++)
        VECTOR_PUSH(NULL, &server->routes, *route);
    server->keep_alive = true;
    server->tls = options->tls ? tls_context_new_empty() : NULL;
    server->connections = (struct connections){.loop = loop,
                                               .name = options->name,
                                               .most_connections = options->most_connections,
                                               .most_buffered = options->most_buffered,
                                               .bytes_each = SERVER_BYTES_PER_CONNECTION};
    connections_start(&server->connections);

    server->http = allocated(evhttp_new(loop));
    evhttp_set_allowed_methods(server->http, EVERY_METHOD);
    evhttp_set_max_headers_size(server->http, LARGEST_HEADERS);
    evhttp_set_max_body_size(server->http, (ev_ssize_t)options->largest_body);
    evhttp_set_bevcb(server->http, on_accept, server);
    evhttp_set_gencb(server->http, on_request, server);
    server->listener =
        listener_new(loop, server->http, options->address, on_starved, &server->connections, error);
    if (server->listener)
        return server;
    server_free(server);
    return NULL;
}

void server_use_tls(struct server *server, SSL_CTX *tls)
{
    SSL_CTX_free(server->tls);
    server->tls = tls;
}

void server_end_keep_alive(struct server *server)
{
    server->keep_alive = false;
}

void server_drain(struct server *server, void (*done)(void *context), void *context)
{
    server_end_keep_alive(server);
    listener_free(MOVE(server->listener));
    connections_drain(&server->connections, done, context);
}

void server_free(struct server *server)
{
    if (!server)
        return;
    for (struct connection *each = TAILQ_FIRST(&server->connections.list), *next; each;
         each = next) {
        next = TAILQ_NEXT(each, link);
        if (each->phase == PHASE_HANDLING)
            server_reply(&each->exchange, HTTP_SERVUNAVAIL, "text/plain", NO_TEXT);
    }
    listener_free(server->listener);
    connections_cleanup(&server->connections);
    evhttp_free(server->http);
    SSL_CTX_free(server->tls);
    free(server->routes.items);
    free(server);
}
