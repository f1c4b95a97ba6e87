/*
 * The floor under a review's cost: OpenSSL and epoll, with none of the operator's code and none of
 * its limits. It reads each request to the end of its Content-Length, and sends a fixed reply. That
 * takes one read and one write, and allocates nothing.
 */
#include "server_arguments.h"

#include <err.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#define END_OF_HEADERS "\r\n\r\n"
#define LENGTH_HEADER "\r\nContent-Length:"

enum {
    LARGEST_REQUEST = 1 << 20,
    EVENTS_AT_ONCE = 64,
};

/* It sends no request until the last has been answered. */
struct client {
    SSL *tls;
    size_t received;
    char request[LARGEST_REQUEST + 1];
};

static struct {
    int poller, listener;
    SSL_CTX *tls;
    char *reply; /* with its headers */
    int reply_length;
} server;

static void make_reply(const char *body)
{
    server.reply_length = asprintf(&server.reply,
                                   "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n"
                                   "Content-Length: %zu\r\n\r\n%s",
                                   strlen(body), body);
    if (server.reply_length < 0)
        err(EXIT_FAILURE, "cannot make the reply");
}

/* Like the operator, it leaves the choice of a cipher of TLS 1.3 to OpenSSL and the client. */
static void load_identity(const char *certificate, const char *key)
{
    server.tls = SSL_CTX_new(TLS_server_method());
    if (!server.tls || SSL_CTX_use_certificate_chain_file(server.tls, certificate) != 1 ||
        SSL_CTX_use_PrivateKey_file(server.tls, key, SSL_FILETYPE_PEM) != 1)
        errx(EXIT_FAILURE, "cannot use the certificate and its key");
    SSL_CTX_set_num_tickets(server.tls, 0);
    SSL_CTX_set_read_ahead(server.tls, true);
}

/* The listener has no client. */
static void watch(int descriptor, struct client *client)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = client};

    if (epoll_ctl(server.poller, EPOLL_CTL_ADD, descriptor, &event))
        err(EXIT_FAILURE, "cannot watch a socket");
}

static void listen_on(uint16_t port)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};

    server.listener = socket(AF_INET, SOCK_STREAM, 0);
    if (server.listener < 0 ||
        setsockopt(server.listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        setsockopt(server.listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) ||
        bind(server.listener, (const struct sockaddr *)&address, sizeof(address)) ||
        listen(server.listener, SOMAXCONN))
        err(EXIT_FAILURE, "cannot listen on port %u", port);
    watch(server.listener, NULL);
}

static void accept_client(void)
{
    int descriptor = accept4(server.listener, NULL, NULL, SOCK_NONBLOCK);
    struct client *client = calloc(1, sizeof(*client));

    if (descriptor < 0 || !client)
        err(EXIT_FAILURE, "cannot accept a client");
    client->tls = SSL_new(server.tls);
    if (!client->tls || SSL_set_fd(client->tls, descriptor) != 1)
        errx(EXIT_FAILURE, "cannot start TLS");
    SSL_set_accept_state(client->tls);
    watch(descriptor, client);
}

static void drop_client(struct client *client)
{
    close(SSL_get_fd(client->tls));
    SSL_free(client->tls);
    ERR_clear_error();
    free(client);
}

static bool has_whole_request(const struct client *client)
{
    const char *end = strstr(client->request, END_OF_HEADERS);
    const char *header = end ? strstr(client->request, LENGTH_HEADER) : NULL;

    if (!header)
        return false;
    size_t headers_length = (size_t)(end - client->request) + strlen(END_OF_HEADERS);
    return client->received >= headers_length + strtoul(header + strlen(LENGTH_HEADER), NULL, 10);
}

/* False once the connection is of no more use. A reply always fits in the socket's buffer. */
static bool serve(struct client *client)
{
    do {
        int count = SSL_read(client->tls, client->request + client->received,
                             (int)(LARGEST_REQUEST - client->received));
        if (count <= 0)
            return SSL_get_error(client->tls, count) == SSL_ERROR_WANT_READ;
        client->received += (size_t)count;
        client->request[client->received] = '\0';
    } while (!has_whole_request(client));
    client->received = 0;
    return SSL_write(client->tls, server.reply, server.reply_length) == server.reply_length;
}

int main(int count, char **arguments)
{
    if (count != ARGUMENT_COUNT)
        errx(EXIT_FAILURE, "usage: bare-server " ARGUMENTS_USAGE);
    signal(SIGPIPE, SIG_IGN);
    server.poller = epoll_create1(0);
    make_reply(arguments[ARGUMENT_REPLY]);
    load_identity(arguments[ARGUMENT_CERTIFICATE], arguments[ARGUMENT_KEY]);
    listen_on((uint16_t)strtoul(arguments[ARGUMENT_PORT], NULL, 10));
    for (;;) {
        struct epoll_event events[EVENTS_AT_ONCE];
        int ready = epoll_wait(server.poller, events, EVENTS_AT_ONCE, -1);
        for (int i = 0; i < ready; i++) {
            if (!events[i].data.ptr)
                accept_client();
            else if (!serve(events[i].data.ptr))
                drop_client(events[i].data.ptr);
        }
    }
}
