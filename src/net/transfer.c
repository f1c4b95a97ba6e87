#include "net/transfer.h"

#include "base/buffer.h"
#include "base/system.h"
#include "net/loop.h"

#include <curl/curl.h>
#include <event2/event.h>
#include <sys/param.h>

enum {
    CONNECT_SECONDS = 10,
    /* A peer that has vanished is noticed after 30 s, whether we are sending or waiting. */
    KEEP_ALIVE_IDLE_SECONDS = 15,
    KEEP_ALIVE_INTERVAL_SECONDS = 5,
    UNACKNOWLEDGED_SECONDS = 30,
    FIRST_FINAL_STATUS = 200,
    TLS_RECORD_BYTES = 16 * 1024,
    QUIET_RECEIVE_BYTES = 2 * 1024,
    /* For the request line's fixed parts, and the headers that libcurl adds. */
    SPARE_SEND_BYTES = 512,
};

struct pool {
    struct event_base *loop;
    CURLM *multi;
    struct timer *timer;
};

struct transfer {
    struct pool *pool;
    CURL *handle;
    struct curl_slist *headers, *connect_to;
    struct timer *notice;
    bool (*may_send)(void *context);
    void *context;

    struct transfer_progress progress;
    struct buffer received;
    size_t consumed;
    bool paused;
    struct buffer failure;
    char details[CURL_ERROR_SIZE];
};

static size_t on_header(const char *line, UNUSED size_t one, size_t size, void *context)
{
    struct transfer *transfer = context;
    long status = 0;
    curl_off_t retry_after = 0;

    if (text_trim((struct text){line, size}).length)
        return size;
    curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(transfer->handle, CURLINFO_RETRY_AFTER, &retry_after);
    if (status >= FIRST_FINAL_STATUS) {
        transfer->progress.status = (int)status;
        transfer->progress.retry_after = retry_after > 0 ? (double)retry_after : 0;
        timer_ensure(transfer->notice, 0);
    }
    return size;
}

static size_t on_body(const char *bytes, UNUSED size_t one, size_t size, void *context)
{
    struct transfer *transfer = context;

    if (transfer->received.length && transfer->received.length + size >= TRANSFER_MOST_PENDING) {
        transfer->paused = true;
        return CURL_WRITEFUNC_PAUSE;
    }
    buffer_add_text(&transfer->received, (struct text){bytes, size});
    timer_ensure(transfer->notice, 0);
    return size;
}

static int on_connected(void *context, UNUSED char *address, UNUSED char *own_address,
                        UNUSED int port, UNUSED int own_port)
{
    struct transfer *transfer = context;

    if (!transfer->may_send(transfer->context))
        return CURL_PREREQFUNC_ABORT;
    transfer->progress.sent = true;
    return CURL_PREREQFUNC_OK;
}

static int on_socket(UNUSED void *context, curl_socket_t descriptor, UNUSED curlsocktype purpose)
{
    system_limit_unacknowledged(descriptor, UNACKNOWLEDGED_SECONDS);
    return CURL_SOCKOPT_OK;
}

static enum transfer_outcome classify(CURLcode result, const char *details)
{
    switch (result) {
    case CURLE_OK:
        return TRANSFER_COMPLETE;
    case CURLE_ABORTED_BY_CALLBACK:
        return TRANSFER_WITHHELD;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_SSL_CERTPROBLEM:
        return TRANSFER_TLS_FAILED;
    default: /* In TLS 1.3 a client certificate is refused after the handshake. */
        return strstr(details, " alert ") ? TRANSFER_TLS_FAILED : TRANSFER_FAILED;
    }
}

/* Outside TLS, libcurl's details can quote a proxy's URL, and hold timings that always differ. */
static const char *describe(struct transfer *transfer, CURLcode result)
{
    long cause = 0;

    curl_easy_getinfo(transfer->handle, CURLINFO_OS_ERRNO, &cause);
    buffer_add(&transfer->failure, curl_easy_strerror(result));
    if (transfer->progress.outcome == TRANSFER_TLS_FAILED)
        buffer_printf(&transfer->failure, ": %s", transfer->details);
    else if (cause)
        buffer_printf(&transfer->failure, ": %s", strerror((int)cause));
    return buffer_string(&transfer->failure);
}

static void finish(struct transfer *transfer, CURLcode result)
{
    transfer->progress.outcome = classify(result, transfer->details);
    if (result != CURLE_OK)
        transfer->progress.failure = describe(transfer, result);
    timer_ensure(transfer->notice, 0);
}

static void set_blob(CURL *handle, CURLoption option, struct text pem)
{
    struct curl_blob blob = {(void *)pem.data, pem.length, CURL_BLOB_COPY};

    if (pem.length)
        curl_easy_setopt(handle, option, &blob);
}

static void set_tls(CURL *handle, const struct transfer_tls *tls, const struct route *route)
{
    curl_easy_setopt(handle, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    /* Sessions are kept with the handle, which never makes a second connection. */
    curl_easy_setopt(handle, CURLOPT_SSL_SESSIONID_CACHE, 0L);
    set_blob(handle, CURLOPT_CAINFO_BLOB, tls->authority);
    if (*route->proxy) /* As in kubectl, it also vouches for an https:// proxy. */
        set_blob(handle, CURLOPT_PROXY_CAINFO_BLOB, tls->authority);
    set_blob(handle, CURLOPT_SSLCERT_BLOB, tls->certificate);
    set_blob(handle, CURLOPT_SSLKEY_BLOB, tls->key);
    if (tls->authority.length || tls->insecure) {
        /* The system's authorities would otherwise be trusted as well. */
        curl_easy_setopt(handle, CURLOPT_CAINFO, NULL);
        curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
    }
    if (tls->insecure) {
        curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, 0L);
        curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, 0L);
        curl_easy_setopt(handle, CURLOPT_PROXY_SSL_VERIFYPEER, 0L);
        curl_easy_setopt(handle, CURLOPT_PROXY_SSL_VERIFYHOST, 0L);
    }
}

static void add_line(struct curl_slist **list, const char *line)
{
    if (line)
        *list = allocated(curl_slist_append(*list, line));
}

static void set_connection(struct transfer *transfer, const struct route *route)
{
    CURL *handle = transfer->handle;

    add_line(&transfer->connect_to, route->connect_to);
    curl_easy_setopt(handle, CURLOPT_CONNECT_TO, transfer->connect_to);
    /* With both of these set, libcurl reads no proxy variable. */
    curl_easy_setopt(handle, CURLOPT_PROXY, route->proxy);
    curl_easy_setopt(handle, CURLOPT_NOPROXY, "");
    curl_easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPIDLE, (long)KEEP_ALIVE_IDLE_SECONDS);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPINTVL, (long)KEEP_ALIVE_INTERVAL_SECONDS);
    curl_easy_setopt(handle, CURLOPT_SOCKOPTFUNCTION, on_socket);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Ending a transfer would otherwise block until its name look-up returns. */
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
#endif
}

static void set_message(struct transfer *transfer, const struct transfer_request *request)
{
    CURL *handle = transfer->handle;
    AUTO_FREE char *url = xasprintf("%s%s", request->route->base_url, request->target);

    curl_easy_setopt(handle, CURLOPT_URL, url);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
    VECTOR_EACH(header, &request->headers)
        add_line(&transfer->headers, header->data);
    add_line(&transfer->headers, request->route->host_header);
    add_line(&transfer->headers, "Expect:");
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, transfer->headers);
    if (request->body.data) {
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.length);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request->body.data);
    }
}

/*
 * A transfer holds both for its whole life. libcurl 7.88 can stall on headers that don't fit into
 * the one for sending. It rounds each up to the least that it allows.
 */
static void set_buffers(struct transfer *transfer, const struct transfer_request *request)
{
    size_t sending = SPARE_SEND_BYTES + strlen(request->route->base_url) + strlen(request->target) +
                     MIN(request->body.length, TLS_RECORD_BYTES);

    VECTOR_EACH(header, &request->headers)
        sending += header->length + strlen("\r\n");
    curl_easy_setopt(transfer->handle, CURLOPT_UPLOAD_BUFFERSIZE, (long)sending);
    curl_easy_setopt(transfer->handle, CURLOPT_BUFFERSIZE,
                     (long)(request->mostly_quiet ? QUIET_RECEIVE_BYTES : TLS_RECORD_BYTES));
}

static void set_callbacks(struct transfer *transfer)
{
    CURL *handle = transfer->handle;

    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, on_connected);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->details);
}

struct transfer *transfer_start(struct pool *pool, const struct transfer_request *request)
{
    struct transfer *transfer = NEW(transfer);

    transfer->pool = pool;
    transfer->handle = allocated(curl_easy_init());
    transfer->notice = timer_new(pool->loop, request->progressed, request->context);
    transfer->may_send = request->may_send;
    transfer->context = request->context;
    set_connection(transfer, request->route);
    set_tls(transfer->handle, &request->tls, request->route);
    set_message(transfer, request);
    set_buffers(transfer, request);
    set_callbacks(transfer);
    curl_multi_add_handle(pool->multi, transfer->handle);
    return transfer;
}

struct transfer_progress transfer_progress(const struct transfer *transfer)
{
    struct transfer_progress progress = transfer->progress;

    progress.pending = text_from(buffer_text(&transfer->received), transfer->consumed);
    return progress;
}

void transfer_consume(struct transfer *transfer, size_t size)
{
    transfer->consumed += size;
    if (transfer->consumed < transfer->received.length) {
        timer_ensure(transfer->notice, 0);
        return;
    }
    transfer->consumed = transfer->received.length = 0;
    if (!transfer->paused) {
        buffer_cleanup(&transfer->received); /* so that a quiet stream holds no memory */
        return;
    }
    transfer->paused = false;
    curl_easy_pause(transfer->handle, CURLPAUSE_CONT);
}

void transfer_free(struct transfer *transfer)
{
    if (!transfer)
        return;
    curl_multi_remove_handle(transfer->pool->multi, transfer->handle);
    curl_easy_cleanup(transfer->handle);
    curl_slist_free_all(transfer->headers);
    curl_slist_free_all(transfer->connect_to);
    timer_free(transfer->notice);
    buffer_cleanup(&transfer->received);
    buffer_cleanup(&transfer->failure);
    free(transfer);
}

static void act(struct pool *pool, curl_socket_t descriptor, int readiness)
{
    int count;

    curl_multi_socket_action(pool->multi, descriptor, readiness, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(pool->multi, &count));) {
        char *private = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &private);
        finish((struct transfer *)private, message->data.result);
    }
}

static void on_ready(evutil_socket_t descriptor, short events, void *context)
{
    act(context, descriptor,
        (events & EV_READ ? CURL_CSELECT_IN : 0) | (events & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static void on_timeout(void *context)
{
    act(context, CURL_SOCKET_TIMEOUT, 0);
}

static int watch_socket(UNUSED CURL *handle, curl_socket_t descriptor, int wanted, void *context,
                        void *previous)
{
    struct pool *pool = context;
    struct event *event = NULL;

    if (previous)
        event_free(previous);
    if (wanted != CURL_POLL_REMOVE && wanted != CURL_POLL_NONE) {
        int events =
            (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);
        event = allocated(
            event_new(pool->loop, descriptor, (short)(events | EV_PERSIST), on_ready, pool));
        event_add(event, NULL);
    }
    curl_multi_assign(pool->multi, descriptor, event);
    return 0;
}

static int set_timer(UNUSED CURLM *multi, long milliseconds, void *context)
{
    const struct pool *pool = context;

    if (milliseconds < 0)
        timer_stop(pool->timer);
    else
        timer_start(pool->timer, (double)milliseconds / 1e3);
    return 0;
}

struct pool *pool_new(struct event_base *loop, int most_connections)
{
    struct pool *pool = NEW(pool);

    curl_global_init(CURL_GLOBAL_DEFAULT);
    *pool = (struct pool){loop, allocated(curl_multi_init()), timer_new(loop, on_timeout, pool)};
    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETDATA, pool);
    curl_multi_setopt(pool->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(pool->multi, CURLMOPT_TIMERDATA, pool);
    curl_multi_setopt(pool->multi, CURLMOPT_MAXCONNECTS, (long)most_connections);
    curl_multi_setopt(pool->multi, CURLMOPT_PIPELINING, CURLPIPE_NOTHING);
    return pool;
}

void pool_free(struct pool *pool)
{
    if (!pool)
        return;
    curl_multi_cleanup(pool->multi);
    timer_free(pool->timer);
    free(pool);
    curl_global_cleanup();
}

/*
 * GnuTLS calls this as it is loaded, to ask whether to skip a set-up that takes a megabyte.
 * Debian's libcurl loads it only for protocols that we never speak, and one that uses it sets it up
 * itself.
 */
int _gnutls_global_init_skip(void);
int _gnutls_global_init_skip(void)
{
    return 1;
}
