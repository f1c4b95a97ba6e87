/* Where the certificate comes from, and who is told of it. */
#pragma once

#include "base/vector.h"
#include "kube/owner.h"
#include "net/tls.h"

struct certificate_files {
    const char *certificate, *key; /* both or neither; without them the Secret is used */
    const char *authority;
    const char *client_authority;
};

/* Copied, but not what it points to. */
struct certificates_options {
    struct certificate_files files;
    const char *namespace; /* of the Secret */
    struct owner *owner;   /* of the Secret, if we write it */
    bool issue;            /* whether we write the Secret, or only read it */
    struct texts names;    /* terminated */
    double lifetime;

    /* Hands over what to serve, and lends the PEM that vouches for it: empty if we weren't told. */
    void (*changed)(void *context, SSL_CTX *tls, struct text bundle);
    /* Says why the Secret gives us nothing new. */
    void (*hindered)(void *context, const char *cause);
    /* Whether every registered webhook trusts this CA. NULL if we don't register them. */
    bool (*is_registered)(void *context, struct text authority);
    void *context;
};
