/* An HTTP or HTTPS server on evhttp, with limits on everything that a client controls. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "net/loop.h"

enum {
    SERVER_BYTES_PER_CONNECTION = 32 * 1024, /* roughly, with TLS */
};

struct server;
struct ssl_ctx_st;

/* One request and its reply. It stays valid until server_reply(), even if the client hangs up. */
struct exchange;

/* Must lead to exactly one server_reply(), now or later. */
typedef void server_handler(void *context, struct exchange *exchange);

struct text exchange_body(struct exchange *exchange);

/* Absent if the request has no such header, or no such query parameter. Not decoded. */
struct text exchange_header(struct exchange *exchange, const char *name);
struct text exchange_query(struct exchange *exchange, const char *name);

/* Whether the client has hung up, as the API server does when its time-out passes. */
bool exchange_is_abandoned(const struct exchange *exchange);

/* Copies `body`, and ends the exchange. */
void server_reply(struct exchange *exchange, int status, const char *content_type,
                  struct text body);

/* A table of these ends with {0}. Other paths get 404, and other methods 405. */
struct server_route {
    const char *path;
    bool is_post; /* else GET */
    server_handler *handle;
    void *context;
};

struct server_options {
    const char *name;                  /* a literal, for logs and metrics */
    const char *address;               /* HOST:PORT, [HOST]:PORT, or :PORT for every interface */
    bool tls;                          /* handshakes fail until server_use_tls() */
    const struct server_route *routes; /* copied, but not their paths */
    size_t largest_body;
    size_t most_buffered; /* bytes of requests and replies, over all connections */
    size_t most_connections;
};

/* Listens at once. */
struct server *server_new(struct event_base *loop, const struct server_options *options,
                          struct error **error);

/* For connections from now on. Takes ownership. */
void server_use_tls(struct server *server, struct ssl_ctx_st *tls);

/* From now on each reply closes its connection, so that clients move to another replica. */
void server_end_keep_alive(struct server *server);

/* Also stops listening, and calls `done` from the loop when the last request has been answered. */
void server_drain(struct server *server, void (*done)(void *context), void *context);

/* Ends the exchanges that are still open, so their handlers must have forgotten them. */
void server_free(struct server *server);
