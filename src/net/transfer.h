/*
 * One outgoing HTTP/1.1 request. libcurl's callbacks only store the reply, and stop reading once
 * TRANSFER_MOST_PENDING bytes wait. The owner takes them from the loop, at its own pace.
 */
#pragma once

#include "base/vector.h"
#include "net/route.h"

struct event_base;
struct transfer;

/* A pool of connections, driven by the loop. Any beyond `most_connections` close as they idle. */
struct pool *pool_new(struct event_base *loop, int most_connections);

/* Its transfers must have been freed. */
void pool_free(struct pool *pool);

enum {
    TRANSFER_MOST_PENDING = 256 * 1024
};

/* PEM. With no authority, the system's are trusted. */
struct transfer_tls {
    struct text authority, certificate, key;
    bool insecure;
};

/* Everything is copied but `body`, which must outlive the transfer. */
struct transfer_request {
    const struct route *route;
    struct transfer_tls tls;
    const char *method;
    const char *target;   /* the path and query */
    struct texts headers; /* terminated lines: "Name: value" */
    struct text body;     /* absent for none */
    bool mostly_quiet;    /* the reply will trickle in for a long time, so it gets a small buffer */

    /* Asked once connected, just before each sending. It must only answer. */
    bool (*may_send)(void *context);
    /* Called from the loop when the status, bytes or the end have come. May free the transfer. */
    void (*progressed)(void *context);
    void *context;
};

enum transfer_outcome {
    TRANSFER_RUNNING,
    TRANSFER_COMPLETE,
    TRANSFER_WITHHELD, /* by `may_send` */
    TRANSFER_TLS_FAILED,
    TRANSFER_FAILED,
};

struct transfer_progress {
    enum transfer_outcome outcome;
    bool sent;           /* the server may have seen the request */
    int status;          /* 0 until the headers are complete */
    double retry_after;  /* 0 if the server named no time */
    struct text pending; /* what has come of the body, and hasn't been consumed */
    const char *failure; /* holds no secret, and is the same each time for one cause */
};

struct transfer *transfer_start(struct pool *pool, const struct transfer_request *request);

/* Valid until transfer_consume(), or the return to the loop. */
struct transfer_progress transfer_progress(const struct transfer *transfer);

/* Drops the first `size` pending bytes. If some remain, `progressed` is called again. */
void transfer_consume(struct transfer *transfer, size_t size);

/* Closes the connection if the reply is incomplete. */
void transfer_free(struct transfer *transfer);
