#include "net/server_connection.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/system.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <event2/bufferevent_struct.h>
#include <event2/event.h>
#include <event2/http.h>
#include <limits.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/param.h>

#define SWEEP_SECONDS 1.0
#define DRAINING_SWEEP_SECONDS 0.05
/* For a handshake, a whole request or a whole reply. The API server waits no longer for ours. */
#define TRANSFER_SECONDS 10.0
/* The API server keeps an idle connection for 90 s, and doesn't retry on one that we closed. */
#define IDLE_SECONDS 180.0

enum {
    /*
     * evhttp removes a header from the input in two steps, and keeps it in three allocations.
     * Charging for each step keeps thousands of tiny headers from taking memory that isn't counted.
     */
    BYTES_PER_REMOVAL = 64,
    BYTES_WORTH_RETURNING = 4 * 1024 * 1024,
};

struct refusal {
    const char *reason;
    const char *reply;
};

#define LAST_REPLY(status, text) \
    "HTTP/1.1 " status "\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n" text "\n"

static const struct refusal TOO_SLOW = {
    "slow", LAST_REPLY("408 Request Timeout", "the request took too long to arrive")};
static const struct refusal NO_MEMORY = {
    "memory", LAST_REPLY("503 Service Unavailable", "too many large requests at once")};
static const struct refusal NO_ROOM = {
    "connections", LAST_REPLY("503 Service Unavailable", "too many connections")};
static const struct refusal NOT_TLS = {"tls",
                                       LAST_REPLY("400 Bad Request", "this port speaks HTTPS")};

static struct metric open_connections = {.name = "podmutator_http_connections",
                                         .help = "Connections that are open.",
                                         .type = METRIC_GAUGE,
                                         .labels = {"server"}};
static struct metric dropped_connections = {
    .name = "podmutator_http_connections_dropped_total",
    .help = "Connections that were closed for passing a limit, or for a failed TLS handshake.",
    .type = METRIC_COUNTER,
    .labels = {"server", "reason"}};

static void enter_phase(struct connection *connection, enum phase phase)
{
    connection->phase = phase;
    connection->phase_started = clock_monotonic();
}

static size_t footprint(const struct connections *all)
{
    return all->buffered + all->count * all->bytes_each;
}

static void set_buffered(struct connection *connection, size_t bytes)
{
    struct connections *all = connection->all;

    all->largest_footprint = MAX(all->largest_footprint, footprint(all));
    all->buffered += bytes - connection->buffered;
    connection->buffered = bytes;
}

static void set_count(struct connections *all, size_t count)
{
    all->count = count;
    metric_set(&open_connections, (double)count, LABELS(all->name));
}

static void count_refusal(const struct connection *connection, const struct refusal *refusal,
                          const char *detail)
{
    const char *server = connection->all->name;
    const char *client = NULL;
    ev_uint16_t port = 0;

    /* libevent 2.1 declares the address without const, and 2.2 with it. */
    evhttp_connection_get_peer(connection->http, (void *)&client, &port);
    metric_add(&dropped_connections, 1, LABELS(server, refusal->reason));
    log_debug("dropped a connection", "server", server, "client", client, "reason", refusal->reason,
              "error", detail);
}

static void send_in_clear(const struct connection *connection, const char *reply)
{
    send(bufferevent_getfd(connection->stream), reply, strlen(reply), MSG_DONTWAIT);
}

/* The reply is written only if the socket takes it at once. */
static void refuse(struct connection *connection, const struct refusal *refusal)
{
    if (connection->phase == PHASE_RECEIVING && connection->tls) {
        SSL_write(connection->tls, refusal->reply, (int)strlen(refusal->reply));
        ERR_clear_error();
    } else if (connection->phase == PHASE_RECEIVING) {
        send_in_clear(connection, refusal->reply);
    }
    count_refusal(connection, refusal, NULL);
    evhttp_connection_free(connection->http);
}

static void explain_failed_handshake(const struct connection *connection)
{
    unsigned long code = bufferevent_get_openssl_error(connection->stream);

    if (ERR_GET_LIB(code) != ERR_LIB_SSL)
        return;
    if (ERR_GET_REASON(code) == SSL_R_HTTP_REQUEST)
        send_in_clear(connection, NOT_TLS.reply);
    count_refusal(connection, &NOT_TLS, ERR_reason_error_string(code));
}

static bool may_close(const struct connection *connection)
{
    return connection->http && connection->phase != PHASE_HANDLING;
}

void connections_make_room(struct connections *all)
{
    struct connection *oldest = TAILQ_FIRST(&all->list);

    while (oldest && !may_close(oldest))
        oldest = TAILQ_NEXT(oldest, link);
    if (oldest)
        refuse(oldest, &NO_ROOM);
}

static bool close_largest(struct connections *all)
{
    struct connection *largest = NULL;

    for (struct connection *each = TAILQ_FIRST(&all->list); each; each = TAILQ_NEXT(each, link))
        if (may_close(each) && each->buffered > (largest ? largest->buffered : 0))
            largest = each;
    if (largest)
        refuse(largest, &NO_MEMORY);
    return largest != NULL;
}

static void on_overdrawn(UNUSED evutil_socket_t descriptor, UNUSED short events, void *context)
{
    struct connections *all = context;

    while (all->buffered > all->most_buffered && close_largest(all))
        continue;
}

/* Nothing is closed or read inside libevent's own callbacks, but just after them. */
static void charge(struct connection *connection, size_t bytes)
{
    const struct connections *all = connection->all;

    set_buffered(connection, connection->buffered + bytes);
    if (all->buffered > all->most_buffered)
        event_active(all->overdrawn, 0, 0);
}

static void wake_if_read_ahead(const struct connection *connection)
{
    if (connection->tls && SSL_has_pending(connection->tls))
        event_active(connection->wake, 0, 0);
}

/* OpenSSL gathers each message of a handshake whole, and accepts 128 KiB. */
static void on_handshake_record(int sent, UNUSED int version, int type, const void *data,
                                size_t length, SSL *tls, void *connection)
{
    const unsigned char *header = data;

    if (!sent && type == SSL3_RT_HEADER && length == SSL3_RT_HEADER_LENGTH && SSL_in_init(tls))
        charge(connection, (size_t)header[3] << CHAR_BIT | header[4]);
}

static void on_input(UNUSED struct evbuffer *input, const struct evbuffer_cb_info *change,
                     void *context)
{
    struct connection *connection = context;

    if (!change->n_added) {
        charge(connection, BYTES_PER_REMOVAL);
        return;
    }
    /* Only now: a handshake that read ahead would leave the first request where nobody looks. */
    if (connection->tls)
        SSL_set_read_ahead(connection->tls, true);
    if (connection->phase < PHASE_RECEIVING)
        enter_phase(connection, PHASE_RECEIVING);
    charge(connection, change->n_added);
    wake_if_read_ahead(connection);
}

static void connection_free(struct connection *connection)
{
    struct connections *all = connection->all;

    set_buffered(connection, 0);
    TAILQ_REMOVE(&all->list, connection, link);
    set_count(all, all->count - 1);
    event_free(connection->wake);
    free(connection);
}

static void on_close(UNUSED struct evhttp_connection *http, void *context)
{
    struct connection *connection = context;

    if (connection->phase == PHASE_HANDSHAKE)
        explain_failed_handshake(connection);
    evbuffer_remove_cb(bufferevent_get_input(connection->stream), on_input, connection);
    if (connection->tls)
        SSL_set_msg_callback(connection->tls, NULL);
    event_del(connection->wake);
    connection->stream = NULL;
    if (connection->phase != PHASE_HANDLING)
        connection_free(connection);
}

static void index_connection(struct connection *connection)
{
    struct connections *all = connection->all;
    size_t descriptor = (size_t)bufferevent_getfd(connection->stream);

    if (descriptor >= all->descriptor_count) {
        all->descriptor_count = 2 * descriptor + 1;
        all->by_descriptor =
            xreallocarray(all->by_descriptor, all->descriptor_count, sizeof(*all->by_descriptor));
    }
    all->by_descriptor[descriptor] = connection;
}

/* evhttp doesn't announce a new connection, but makes it the context of the stream's callbacks. */
static void adopt(struct connection *connection)
{
    struct bufferevent *stream = connection->stream;
    void *http = NULL;

    bufferevent_getcb(stream, NULL, NULL, NULL, &http);
    connection->http = http;
    if (http) {
        evhttp_connection_set_closecb(http, on_close, connection);
        evbuffer_add_cb(bufferevent_get_input(stream), on_input, connection);
        index_connection(connection);
        if (connection->tls) {
            SSL_set_msg_callback(connection->tls, on_handshake_record);
            SSL_set_msg_callback_arg(connection->tls, connection);
        }
    } else {
        connection_free(connection);
    }
    bufferevent_decref(stream);
}

static void on_wake(UNUSED evutil_socket_t descriptor, UNUSED short events, void *context)
{
    struct connection *connection = context;
    struct connections *all = connection->all;

    if (!connection->http) {
        adopt(connection);
        if (all->count > all->most_connections)
            connections_make_room(all);
        return;
    }
    /* libevent waits for the socket, and doesn't know of records that OpenSSL has read ahead. */
    if (event_pending(&connection->stream->ev_read, EV_READ, NULL))
        event_active(&connection->stream->ev_read, EV_READ, 0);
}

struct bufferevent *connections_accept(struct connections *all, struct ssl_st *tls)
{
    struct connection *connection = NEW(connection);

    connection->all = all;
    connection->tls = tls;
    connection->stream =
        allocated(tls ? bufferevent_openssl_socket_new(
                            all->loop, -1, tls, BUFFEREVENT_SSL_ACCEPTING, BEV_OPT_CLOSE_ON_FREE)
                      : bufferevent_socket_new(all->loop, -1, BEV_OPT_CLOSE_ON_FREE));
    bufferevent_incref(connection->stream);
    connection->wake = allocated(event_new(all->loop, -1, 0, on_wake, connection));
    event_active(connection->wake, 0, 0);
    enter_phase(connection, tls ? PHASE_HANDSHAKE : PHASE_IDLE);
    TAILQ_INSERT_TAIL(&all->list, connection, link);
    set_count(all, all->count + 1);
    timer_ensure(all->sweep, SWEEP_SECONDS);
    return connection->stream;
}

struct exchange *connections_begin_exchange(struct connections *all, struct evhttp_request *request)
{
    struct bufferevent *stream =
        evhttp_connection_get_bufferevent(evhttp_request_get_connection(request));
    struct connection *connection = all->by_descriptor[bufferevent_getfd(stream)];

    connection->phase = PHASE_HANDLING;
    connection->exchange.request = request;
    TAILQ_REMOVE(&all->list, connection, link);
    TAILQ_INSERT_TAIL(&all->list, connection, link);
    return &connection->exchange;
}

static void on_sent(UNUSED struct evhttp_request *request, void *context)
{
    struct connection *connection = context;

    set_buffered(connection, evbuffer_get_length(bufferevent_get_input(connection->stream)));
    enter_phase(connection, connection->buffered ? PHASE_RECEIVING : PHASE_IDLE);
    wake_if_read_ahead(connection);
}

void connection_send(struct connection *connection, int status)
{
    struct evhttp_request *request = MOVE(connection->exchange.request);

    enter_phase(connection, PHASE_SENDING);
    evhttp_request_set_on_complete_cb(request, on_sent, connection);
    evhttp_send_reply(request, status, NULL, NULL);
    if (!connection->stream) {
        connection_free(connection);
        return;
    }
    struct evbuffer *output = bufferevent_get_output(connection->stream);
    /* A small request can have a large reply, and a client need not read it. */
    charge(connection, evbuffer_get_length(output));
    if (connection->tls) {
        /* In one piece it is one record and one write, made without asking the kernel first. */
        evbuffer_pullup(output, -1);
        event_active(&connection->stream->ev_write, EV_WRITE, 0);
    }
}

static void check_deadline(struct connection *connection, double now)
{
    /* The API server dials spare connections, which may idle before their first request. */
    if (connection->phase == PHASE_HANDSHAKE && SSL_is_init_finished(connection->tls))
        enter_phase(connection, PHASE_IDLE);
    double waited = now - connection->phase_started;
    double idle_limit = connection->all->emptied ? DRAINING_SWEEP_SECONDS : IDLE_SECONDS;

    if (connection->phase == PHASE_IDLE && waited > idle_limit)
        evhttp_connection_free(connection->http);
    else if (connection->phase != PHASE_IDLE && waited > TRANSFER_SECONDS)
        refuse(connection, &TOO_SLOW);
}

/* What a burst has freed lies between live allocations, so malloc would keep it. */
static void return_memory(struct connections *all)
{
    if (all->largest_footprint < footprint(all) + BYTES_WORTH_RETURNING)
        return;
    all->largest_footprint = 0;
    system_trim_heap();
}

static void sweep(void *context)
{
    struct connections *all = context;
    double now = clock_monotonic();

    for (struct connection *each = TAILQ_FIRST(&all->list), *next; each; each = next) {
        next = TAILQ_NEXT(each, link);
        if (may_close(each))
            check_deadline(each, now);
    }
    return_memory(all);
    if (all->count)
        timer_start(all->sweep, all->emptied ? DRAINING_SWEEP_SECONDS : SWEEP_SECONDS);
    else if (all->emptied)
        MOVE(all->emptied)(all->context);
}

void connections_start(struct connections *all)
{
    TAILQ_INIT(&all->list);
    all->sweep = timer_new(all->loop, sweep, all);
    /* Ahead of the other sockets that are ready, or a thousand could each overdraw it first. */
    all->overdrawn = allocated(event_new(all->loop, -1, 0, on_overdrawn, all));
    event_priority_set(all->overdrawn, LOOP_PRIORITY_URGENT);
    set_count(all, 0);
}

void connections_drain(struct connections *all, void (*emptied)(void *context), void *context)
{
    all->emptied = emptied;
    all->context = context;
    timer_start(all->sweep, 0);
}

void connections_cleanup(struct connections *all)
{
    for (struct connection *first; (first = TAILQ_FIRST(&all->list));) {
        if (first->http)
            evhttp_connection_free(first->http);
        else
            adopt(first);
    }
    timer_free(all->sweep);
    event_free(all->overdrawn);
    free(all->by_descriptor);
}
