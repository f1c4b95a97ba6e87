/* The operator's own server, answering without a look: what evhttp and our limits cost. */
#include "base/file.h"
#include "net/server.h"
#include "net/tls.h"
#include "server_arguments.h"

#include <event2/event.h>
#include <event2/http.h>
#include <stdio.h>

enum {
    LARGEST_INPUT = 1 << 20,
    MOST_CONNECTIONS = 256,
};

static void answer(void *reply, struct exchange *exchange)
{
    server_reply(exchange, HTTP_OK, "application/json", *(const struct text *)reply);
}

static struct ssl_ctx_st *read_identity(char **arguments, struct error **error)
{
    AUTO(buffer) certificate = {0};
    AUTO(buffer) key = {0};

    if (!file_read(arguments[ARGUMENT_CERTIFICATE], LARGEST_INPUT, &certificate, error) ||
        !file_read(arguments[ARGUMENT_KEY], LARGEST_INPUT, &key, error))
        return NULL;
    return tls_context_new((struct key_pair){buffer_text(&certificate), buffer_text(&key)}, NO_TEXT,
                           error);
}

/* Until it is killed. */
static bool serve(char **arguments, struct error **error)
{
    struct text reply = text_of(arguments[ARGUMENT_REPLY]);
    AUTO_FREE char *address = xasprintf("127.0.0.1:%s", arguments[ARGUMENT_PORT]);
    AUTO(ssl_ctx_st) *tls = read_identity(arguments, error);
    const struct server_route routes[] = {{"/mutate", true, answer, &reply}, {0}};
    const struct server_options options = {
        .name = "webhook",
        .address = address,
        .tls = true,
        .routes = routes,
        .largest_body = LARGEST_INPUT,
        .most_buffered = (size_t)MOST_CONNECTIONS * LARGEST_INPUT,
        .most_connections = MOST_CONNECTIONS,
    };

    if (!tls)
        return false;
    struct event_base *loop = loop_new();
    struct server *server = server_new(loop, &options, error);
    if (!server)
        return false;
    server_use_tls(server, MOVE(tls));
    return event_base_dispatch(loop) >= 0 || error_set(error, "the loop failed");
}

int main(int count, char **arguments)
{
    AUTO(error) *error = NULL;

    if (count != ARGUMENT_COUNT)
        error_format(&error, "usage: fixed-reply " ARGUMENTS_USAGE);
    else if (serve(arguments, &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "fixed-reply: %s\n", error->message);
    return EXIT_FAILURE;
}
