/* Requests to the API server, with credentials, a rate limit and retries. Nothing blocks. */
#pragma once

#include "base/error.h"
#include "kube/resource.h"
#include "net/loop.h"
#include "json/slice.h"

struct kube_client;
struct kube_call;

struct kube_client_options {
    const char *kubeconfig; /* NULL: as kubectl finds one, and then in-cluster credentials */
    const char *context;    /* NULL: the current one */
    double qps;             /* for KUBE_LANE_BACKGROUND; 0 is no limit */
    int burst;
    /* How long a call may take, a list may be silent and a watch lasts; 0 is the default. */
    double timeout;
};

#define KUBE_DEFAULT_TIMEOUT_SECONDS 60.0
/* Who our writes are by, in managedFields. */
#define KUBE_FIELD_MANAGER "podmutator"

/* Fails if there are no usable credentials. Contacts nothing yet. */
struct kube_client *kube_client_new(struct event_base *loop,
                                    const struct kube_client_options *options,
                                    struct error **error);

/* Calls still under way are cancelled. */
void kube_client_free(struct kube_client *client);
DEFINE_AUTO(kube_client, kube_client_free)

struct event_base *kube_client_loop(const struct kube_client *client);

/* The context's namespace, or in a cluster the service account's, or else "default". */
const char *kube_client_namespace(const struct kube_client *client);

/* The `timeout` in force. */
double kube_client_timeout(const struct kube_client *client);

/* The `qps` in force. */
double kube_client_qps(const struct kube_client *client);

/* For the election: `leader_only` calls are sent only before this monotonic time. */
void kube_client_lead_until(struct kube_client *client, double time);

enum kube_verb {
    KUBE_GET, /* without a name, a list in one piece */
    KUBE_CREATE,
    KUBE_UPDATE,
    KUBE_MERGE_PATCH,
    KUBE_APPLY, /* server-side and forced */
    KUBE_DELETE,
};

/* Each lane has connections of its own, so that none waits behind another. */
enum kube_lane {
    KUBE_LANE_BACKGROUND, /* the only one under the rate limit */
    KUBE_LANE_URGENT,     /* a review waits for it */
    KUBE_LANE_VERDICT,    /* dry runs, and the storing of what they found */
    KUBE_LANE_LEASE,
    KUBE_LANE_LIST, /* this and the next are for kube_stream() */
    KUBE_LANE_WATCH,
    KUBE_LANE_COUNT,
};

/* Everything is copied. Writes carry the field manager "podmutator". */
struct kube_request {
    enum kube_verb verb;
    enum resource resource;
    struct text namespace, name; /* escaped here */
    const char *subresource;
    const char *query; /* already escaped: "dryRun=All&fieldValidation=Strict" */
    struct text body;
    bool metadata_only;
    /* Fails unsent, with KUBE_NO_REPLY, if an election is running and we don't hold the lead. */
    bool leader_only;
    enum kube_lane lane;
    double timeout; /* for waiting, sending and retries together; 0 is the default */
};

enum {
    KUBE_NO_REPLY = 0,
    KUBE_OK = 200,
    KUBE_BAD_REQUEST = 400,
    KUBE_UNAUTHORIZED = 401,
    KUBE_FORBIDDEN = 403,
    KUBE_NOT_FOUND = 404,
    KUBE_CONFLICT = 409,
    KUBE_GONE = 410,
    KUBE_INVALID = 422,
    KUBE_TOO_MANY_REQUESTS = 429,
    KUBE_SERVER_ERROR = 500,
    KUBE_SERVER_TIMEOUT = 504,
};

/* Valid during the callback. */
struct kube_reply {
    int status;
    struct slice *body;  /* NULL if there was no JSON */
    const char *failure; /* NULL on success; else the server's message, or why there was no reply */
    double retry_after;  /* the pause that the server asked for, or 0 */
    bool timed_out;      /* it was sent, and we gave up waiting */
};

typedef void kube_done(void *context, const struct kube_reply *reply);

/*
 * `done` is called once, from the loop and never from here, unless the call is cancelled first.
 * The handle is valid until then. `done` may send and cancel other calls.
 */
struct kube_call *kube_send(struct kube_client *client, const struct kube_request *request,
                            kube_done *done, void *context);

/* None of these may cancel its own call. */
struct kube_reader {
    /* The server has answered 200. */
    void (*opened)(void *context);
    /* Takes some bytes off the front, in a short time. False ends the call as a success. */
    bool (*read)(void *context, struct text *bytes);
    /* A success has no `body`. A stream that breaks ends with KUBE_NO_REPLY. */
    kube_done *done;
};

/*
 * A GET whose body is read as it comes, a turn of the loop at a time. Its `timeout` limits silence.
 * It is only repeated for new credentials: other retries are the caller's. `reader` is borrowed.
 */
struct kube_call *kube_stream(struct kube_client *client, const struct kube_request *request,
                              const struct kube_reader *reader, void *context);

/* Takes NULL. A request that was already sent may still take effect. */
void kube_cancel(struct kube_call *call);
