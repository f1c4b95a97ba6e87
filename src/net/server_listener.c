#include "net/server_listener.h"

#include "base/vector.h"

#include <errno.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/queue.h>
#include <unistd.h>

#define STARVED_PAUSE_SECONDS 0.02

struct listener {
    struct evhttp *http;
    VECTOR(struct evhttp_bound_socket *) sockets;
    struct timer *resume;
    void (*starved)(void *context);
    void *context;
    LIST_ENTRY(listener) link;
};

/* libevent gives an error callback the context of the accept callback, which evhttp keeps. */
static LIST_HEAD(, listener) all_listeners;

bool address_split(struct text address, struct text *host, struct text *port, struct error **error)
{
    const char *colon = text_find_last(address, ':');
    int64_t number = 0;

    if (colon) {
        *host = (struct text){address.data, (size_t)(colon - address.data)};
        *port = text_from(address, host->length + 1);
    }
    if (!colon || !text_to_integer(*port, &number) || number < 1 || number > UINT16_MAX)
        return error_set(error, "'%.*s' is not HOST:PORT or :PORT, with a port from 1 to %d",
                         TEXT_ARGS(address), UINT16_MAX);
    if (text_starts_with(*host, text_of("[")) && text_ends_with(*host, text_of("]")))
        *host = (struct text){host->data + 1, host->length - 2};
    else if (text_find_last(*host, ':'))
        return error_set(error, "'%.*s' needs brackets around its IPv6 address",
                         TEXT_ARGS(address));
    return true;
}

static void resume(void *context)
{
    const struct listener *listener = context;

    VECTOR_EACH(bound, &listener->sockets)
        evconnlistener_enable(evhttp_bound_socket_get_listener(*bound));
}

void listener_pause(struct listener *listener, double seconds)
{
    VECTOR_EACH(bound, &listener->sockets)
        evconnlistener_disable(evhttp_bound_socket_get_listener(*bound));
    timer_start(listener->resume, seconds);
}

static bool owns(const struct listener *listener, const struct evconnlistener *source)
{
    VECTOR_EACH(bound, &listener->sockets)
        if (evhttp_bound_socket_get_listener(*bound) == source)
            return true;
    return false;
}

/* The socket stays readable, so without the pause the loop would spin. */
static void on_accept_error(struct evconnlistener *source, UNUSED void *evhttps_own)
{
    for (struct listener *each = LIST_FIRST(&all_listeners); each; each = LIST_NEXT(each, link)) {
        if (owns(each, source)) {
            listener_pause(each, STARVED_PAUSE_SECONDS);
            each->starved(each->context);
        }
    }
}

static void set_option(int descriptor, int level, int name, int value)
{
    setsockopt(descriptor, level, name, &value, sizeof(value));
}

/* Returns 0, or errno. */
static int listen_on(struct listener *listener, struct event_base *loop,
                     const struct addrinfo *address, bool ipv6_only)
{
    int descriptor = socket(address->ai_family, SOCK_STREAM, 0);

    if (descriptor < 0)
        return errno;
    evutil_make_socket_nonblocking(descriptor);
    evutil_make_socket_closeonexec(descriptor);
    set_option(descriptor, SOL_SOCKET, SO_REUSEADDR, true);
    /* Connections inherit it. Without it a reply can wait 40 ms for a delayed acknowledgement. */
    set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, true);
    if (address->ai_family == AF_INET6)
        set_option(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, ipv6_only);
    if (bind(descriptor, address->ai_addr, address->ai_addrlen) || listen(descriptor, SOMAXCONN)) {
        int failure = errno;
        close(descriptor);
        return failure;
    }
    struct evconnlistener *source = allocated(evconnlistener_new(
        loop, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, descriptor));
    evconnlistener_set_error_cb(source, on_accept_error);
    VECTOR_PUSH(NULL, &listener->sockets, allocated(evhttp_bind_listener(listener->http, source)));
    return 0;
}

static bool listen_on_all(struct listener *listener, struct event_base *loop, struct text host,
                          struct text port, struct error **error)
{
    static const struct addrinfo hints = {.ai_flags = AI_PASSIVE | AI_NUMERICSERV,
                                          .ai_socktype = SOCK_STREAM};
    AUTO_FREE char *host_string = host.length ? text_copy(host) : NULL;
    AUTO_FREE char *port_string = text_copy(port);
    struct addrinfo *addresses = NULL;
    int failure = getaddrinfo(host_string, port_string, &hints, &addresses);

    if (failure)
        return error_set(error, "%s", gai_strerror(failure));
    /* A machine may lack one of the two families, but a port that is taken is always an error. */
    for (struct addrinfo *each = addresses; each && failure != EADDRINUSE; each = each->ai_next)
        failure = listen_on(listener, loop, each, addresses->ai_next != NULL);
    freeaddrinfo(addresses);
    return (listener->sockets.count && failure != EADDRINUSE) ||
           error_set(error, "%s", strerror(failure));
}

struct listener *listener_new(struct event_base *loop, struct evhttp *http, const char *address,
                              void (*starved)(void *context), void *context, struct error **error)
{
    struct listener *listener = NEW(listener);
    struct text host = NO_TEXT;
    struct text port = NO_TEXT;

    *listener = (struct listener){.http = http, .starved = starved, .context = context};
    listener->resume = timer_new(loop, resume, listener);
    LIST_INSERT_HEAD(&all_listeners, listener, link);
    if (address_split(text_of(address), &host, &port, error) &&
        listen_on_all(listener, loop, host, port, error))
        return listener;
    error_prefix(error, "cannot listen on %s", address);
    listener_free(listener);
    return NULL;
}

void listener_free(struct listener *listener)
{
    if (!listener)
        return;
    LIST_REMOVE(listener, link);
    VECTOR_EACH(bound, &listener->sockets)
        evhttp_del_accept_socket(listener->http, *bound);
    free(listener->sockets.items);
    timer_free(listener->resume);
    free(listener);
}
