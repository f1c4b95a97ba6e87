/*
 * Sends HTTPS requests to a loopback port over keep-alive connections. It is in C so that it takes
 * little of the CPU that is being measured. load.py writes its plan and reads what it prints: for
 * each answered request, when that was due and how long it took. SIGTERM ends a run early.
 */
#include "base/clock.h"
#include "base/memory.h"

#include <err.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <event2/http.h>
#include <json-c/json.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <signal.h>

#define LOOPBACK "127.0.0.1"

enum {
    FIRST_FAILING_STATUS = 300,
    TIMEOUT_SECONDS = 60,
    MICROSECONDS = 1000000,
};

struct call {
    struct evhttp_connection *connection;
    double due, answered;
};

static struct {
    struct json_object *plan;
    struct event_base *loop;
    struct event *pace;
    struct evhttp_connection **connections;
    struct call *calls;
    size_t connection_count, count, sent, answered;
    double rate; /* 0 to send on each connection as soon as it is free */
    bool pauses; /* with SIGSTOP, once each connection has had its first reply */
    double started;
} run;

static struct json_object *planned(const char *name)
{
    struct json_object *value = json_object_object_get(run.plan, name);

    if (!value)
        errx(EXIT_FAILURE, "the plan has no %s", name);
    return value;
}

static void send_next(struct evhttp_connection *connection, double due);

static void send_on_each_connection(void)
{
    const double now = clock_monotonic();

    for (size_t i = 0; i < run.connection_count && run.sent < run.count; i++)
        send_next(run.connections[i], now);
}

static void pause_once_connected(void)
{
    if (run.answered < run.connection_count)
        return;
    raise(SIGSTOP);
    send_on_each_connection();
}

static void on_reply(struct evhttp_request *request, void *context)
{
    struct call *call = context;
    int status = request ? evhttp_request_get_response_code(request) : 0;

    if (!status)
        errx(EXIT_FAILURE, "a request got no reply");
    if (status >= FIRST_FAILING_STATUS) {
        struct evbuffer *body = evhttp_request_get_input_buffer(request);
        errx(EXIT_FAILURE, "status %d: %.*s", status, (int)evbuffer_get_length(body),
             (const char *)evbuffer_pullup(body, -1));
    }
    call->answered = clock_monotonic();
    if (++run.answered == run.count)
        event_base_loopbreak(run.loop);
    else if (run.pauses && run.answered <= run.connection_count)
        pause_once_connected();
    else if (run.rate == 0 && run.sent < run.count)
        send_next(call->connection, call->answered);
}

static struct evhttp_request *request_new(struct call *call)
{
    struct evhttp_request *request = allocated(evhttp_request_new(on_reply, call));
    struct json_object *body = planned("body");
    struct json_object_iter header;

    json_object_object_foreachC(planned("headers"), header) evhttp_add_header(
        evhttp_request_get_output_headers(request), header.key, json_object_get_string(header.val));
    evbuffer_add_reference(evhttp_request_get_output_buffer(request), json_object_get_string(body),
                           (size_t)json_object_get_string_len(body), NULL, NULL);
    return request;
}

static void send_next(struct evhttp_connection *connection, double due)
{
    struct json_object *paths = planned("paths");
    size_t number = run.sent++;
    const char *path = json_object_get_string(
        json_object_array_get_idx(paths, number % json_object_array_length(paths)));
    bool patch = text_is(text_of(json_object_get_string(planned("method"))), "PATCH");

    run.calls[number] = (struct call){connection, due, 0};
    evhttp_make_request(connection, request_new(&run.calls[number]),
                        patch ? EVHTTP_REQ_PATCH : EVHTTP_REQ_POST, path);
    /* The first request on a connection makes its socket. */
    if (number < run.connection_count)
        setsockopt(bufferevent_getfd(evhttp_connection_get_bufferevent(connection)), IPPROTO_TCP,
                   TCP_NODELAY, &(int){1}, sizeof(int));
}

/* Time counts from when a request was due, so a stall shows in every request that it holds up. */
static void on_pace(UNUSED evutil_socket_t descriptor, UNUSED short events, UNUSED void *context)
{
    while (run.sent < run.count) {
        double due = run.started + (double)run.sent / run.rate;
        long wait = (long)((due - clock_monotonic()) * MICROSECONDS);
        if (wait > 0) {
            evtimer_add(run.pace, (&(struct timeval){wait / MICROSECONDS, wait % MICROSECONDS}));
            return;
        }
        send_next(run.connections[run.sent % run.connection_count], due);
    }
}

static void on_stop(UNUSED evutil_socket_t number, UNUSED short events, UNUSED void *context)
{
    run.count = run.sent;
    if (run.answered == run.count)
        event_base_loopbreak(run.loop);
}

static void open_connections(void)
{
    SSL_CTX *tls = allocated(SSL_CTX_new(TLS_client_method()));

    if (SSL_CTX_load_verify_file(tls, json_object_get_string(planned("authority"))) != 1)
        errx(EXIT_FAILURE, "cannot read the authority's certificate");
    SSL_CTX_set_verify(tls, SSL_VERIFY_PEER, NULL);
    run.connections = xcalloc(run.connection_count, sizeof(struct evhttp_connection *));
    for (size_t i = 0; i < run.connection_count; i++) {
        struct bufferevent *stream = allocated(bufferevent_openssl_socket_new(
            run.loop, -1, SSL_new(tls), BUFFEREVENT_SSL_CONNECTING, BEV_OPT_CLOSE_ON_FREE));
        run.connections[i] = allocated(evhttp_connection_base_bufferevent_new(
            run.loop, NULL, stream, LOOPBACK, (uint16_t)json_object_get_int(planned("port"))));
        evhttp_connection_set_timeout(run.connections[i], TIMEOUT_SECONDS);
    }
}

static void start(void)
{
    struct event_config *config = allocated(event_config_new());

    run.rate = json_object_get_double(planned("rate"));
    run.pauses = json_object_get_boolean(planned("pauses"));
    run.count = json_object_get_uint64(planned("count"));
    run.connection_count = json_object_get_uint64(planned("connections"));
    run.calls = xcalloc(run.count, sizeof(*run.calls));
    event_config_set_flag(config, EVENT_BASE_FLAG_EPOLL_USE_CHANGELIST |
                                      (run.rate > 0 ? EVENT_BASE_FLAG_PRECISE_TIMER : 0));
    run.loop = allocated(event_base_new_with_config(config));
    run.pace = allocated(evtimer_new(run.loop, on_pace, NULL));
    evsignal_add(allocated(evsignal_new(run.loop, SIGTERM, on_stop, NULL)), NULL);
    open_connections();
    run.started = clock_monotonic();
    if (run.rate > 0)
        event_active(run.pace, EV_TIMEOUT, 0);
    else
        send_on_each_connection();
}

int main(int count, char **arguments)
{
    if (count != 2 || !(run.plan = json_object_from_file(arguments[1])))
        errx(EXIT_FAILURE, "usage: load PLAN.json");
    signal(SIGPIPE, SIG_IGN);
    start();
    event_base_dispatch(run.loop);
    for (size_t i = 0; i < run.count; i++)
        printf("%.6f %.6f\n", run.calls[i].due, run.calls[i].answered - run.calls[i].due);
    return EXIT_SUCCESS;
}
