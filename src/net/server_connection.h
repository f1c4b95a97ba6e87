/*
 * What evhttp doesn't do for a server's connections: deadlines that dripped bytes can't extend,
 * and limits on their number and their memory. Room is made by closing the worst offender, so that
 * a client who hoards either can't keep the others out.
 */
#pragma once

#include "net/loop.h"

#include <sys/queue.h>

struct evhttp_request;
struct ssl_st;

enum phase {
    PHASE_HANDSHAKE,
    PHASE_IDLE,
    PHASE_RECEIVING,
    PHASE_HANDLING, /* the only one in which we never close it */
    PHASE_SENDING,
};

struct exchange {
    struct evhttp_request *request;
};

struct connection {
    struct exchange exchange; /* HTTP/1.1 has one at a time */
    struct connections *all;
    struct bufferevent *stream;     /* NULL once it has closed */
    struct evhttp_connection *http; /* NULL until evhttp has made it */
    struct ssl_st *tls;
    struct event *wake;
    enum phase phase;
    double phase_started;
    size_t buffered;
    TAILQ_ENTRY(connection) link;
};

/* Fill in the first group of members, and then call connections_start(). */
struct connections {
    struct event_base *loop;
    const char *name; /* the server's */
    size_t most_connections, most_buffered;
    size_t bytes_each; /* what a connection takes with nothing buffered */

    TAILQ_HEAD(, connection) list; /* the least recently used first */
    struct connection **by_descriptor;
    size_t descriptor_count;
    size_t count;
    size_t buffered;
    size_t largest_footprint; /* since memory was last returned */
    struct timer *sweep;
    struct event *overdrawn;
    void (*emptied)(void *context);
    void *context;
};

void connections_start(struct connections *all);

/* The stream for a connection that evhttp is accepting. Takes ownership of `tls`, or NULL. */
struct bufferevent *connections_accept(struct connections *all, struct ssl_st *tls);

/* Gives up a descriptor, if some connection isn't being answered. */
void connections_make_room(struct connections *all);

/* Closes each as it falls idle, and calls `emptied` after the last. */
void connections_drain(struct connections *all, void (*emptied)(void *context), void *context);

/* Closes them all. None may be in PHASE_HANDLING. */
void connections_cleanup(struct connections *all);

/* Starts the exchange for a request that has arrived whole. */
struct exchange *connections_begin_exchange(struct connections *all,
                                            struct evhttp_request *request);

/* Sends the headers and the body that the exchange's request now holds. */
void connection_send(struct connection *connection, int status);
