#include "net/tls.h"

#include "net/pem.h"

SSL_CTX *tls_context_new_empty(void)
{
    SSL_CTX *openssl = allocated(SSL_CTX_new(TLS_server_method()));

    SSL_CTX_set_min_proto_version(openssl, TLS1_2_VERSION);
    SSL_CTX_set_cipher_list(openssl, "ECDHE+AESGCM:ECDHE+CHACHA20");
    /* The API server never resumes a session, so tickets and a cache would be wasted. */
    SSL_CTX_set_options(openssl,
                        SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_num_tickets(openssl, 0);
    SSL_CTX_set_session_cache_mode(openssl, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_mode(openssl, SSL_MODE_NO_AUTO_CHAIN);
    return openssl;
}

static bool present(SSL_CTX *openssl, struct key_pair identity, struct error **error)
{
    AUTO(stack_st_X509) *chain = pem_read_certificates(identity.certificate, error);
    if (!chain)
        return error_wrap(error, "the certificate");
    AUTO(x509_st) *leaf = sk_X509_shift(chain);
    AUTO(evp_pkey_st) *key = pem_read_key(identity.key, error);
    if (!key)
        return error_wrap(error, "the key");
    if (!x509_key_fits(identity))
        return error_set(error, "the key does not belong to the certificate");
    return SSL_CTX_use_cert_and_key(openssl, leaf, key, chain, true) == 1 ||
           openssl_failure(error, "cannot use the certificate");
}

static bool require_clients(SSL_CTX *openssl, struct text authorities, struct error **error)
{
    AUTO(stack_st_X509) *list = pem_read_certificates(authorities, error);
    X509_STORE *store = SSL_CTX_get_cert_store(openssl);

    if (!list)
        return error_wrap(error, "the client CA");
    for (int i = 0; i < sk_X509_num(list); i++)
        X509_STORE_add_cert(store, sk_X509_value(list, i));
    X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
    SSL_CTX_set_verify(openssl, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    return true;
}

SSL_CTX *tls_context_new(struct key_pair identity, struct text client_authorities,
                         struct error **error)
{
    AUTO(ssl_ctx_st) *openssl = tls_context_new_empty();

    if (!present(openssl, identity, error) ||
        (client_authorities.data && !require_clients(openssl, client_authorities, error)))
        return NULL;
    return MOVE(openssl);
}
