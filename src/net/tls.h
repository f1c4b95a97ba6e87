/* What a TLS server presents, and whom it lets in. */
#pragma once

#include "net/x509.h"

#include <openssl/ssl.h>

DEFINE_AUTO(ssl_ctx_st, SSL_CTX_free)

/* Given `client_authorities`, a client must present a certificate that one of them issued. */
SSL_CTX *tls_context_new(struct key_pair identity, struct text client_authorities,
                         struct error **error);

/* Has nothing to present, so every handshake fails. */
SSL_CTX *tls_context_new_empty(void);
