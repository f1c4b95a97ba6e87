/*
 * Linked into the archives' program alone. Static glibc and OpenSSL would load the modules that
 * the user's nsswitch.conf and openssl.cnf name, and those were built for another C library.
 */
#include <nss.h>
#include <openssl/crypto.h>

__attribute__((constructor)) static void load_no_modules(void)
{
    /* These two are built in. */
    __nss_configure_lookup("hosts", "files dns");
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
}
