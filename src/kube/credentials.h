/* Keeps the token, the client certificate and the CA current, from their files or a plugin. */
#pragma once

#include "kube/settings.h"
#include "net/loop.h"
#include "net/transfer.h"

#define CREDENTIALS_REREAD_SECONDS 60.0

struct credentials;

/* Valid until the next call that takes the credentials, or the return to the loop. */
struct identity {
    struct text token;
    struct transfer_tls tls;
    unsigned version; /* changes with any of the above */
};

/* The plugin has run. `failure` is NULL if it gave credentials. */
typedef void credentials_done(void *context, const char *failure);

/* Reads and checks the files. `settings` must outlive the result. */
struct credentials *credentials_new(struct event_base *loop, const struct kube_settings *settings,
                                    credentials_done *done, void *context, struct error **error);

/*
 * Renews what is due at the monotonic time `now`. A file that has become unusable leaves its last
 * contents in use. False if the plugin must run first: wait for `done`.
 */
bool credentials_get(struct credentials *credentials, double now, struct identity *identity);

/* The server refused this version, or we refused the server. True if another try could differ. */
bool credentials_refused(struct credentials *credentials, unsigned version);

void credentials_free(struct credentials *credentials);
DEFINE_AUTO(credentials, credentials_free)
