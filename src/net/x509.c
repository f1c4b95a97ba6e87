#include "net/x509.h"

#include "base/clock.h"
#include "base/random.h"
#include "net/pem.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>

/* Certificates start this early, for an API server whose clock is behind ours. */
#define BACKDATING_SECONDS 3600

DEFINE_AUTO(stack_st_GENERAL_NAME, GENERAL_NAMES_free)
DEFINE_AUTO(x509_store_ctx_st, X509_STORE_CTX_free)

static void add_extension(X509 *certificate, X509 *issuer, int identifier, const char *value)
{
    X509V3_CTX context;

    X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
    X509_EXTENSION *extension = allocated(X509V3_EXT_conf_nid(NULL, &context, identifier, value));
    X509_add_ext(certificate, extension, -1);
    X509_EXTENSION_free(extension);
}

/* By days, since a time_t of 32 bits ends in 2038. */
static void set_time(ASN1_TIME *time, double wall)
{
    int64_t seconds = (int64_t)wall;

    ASN1_TIME_adj(time, 0, (int)(seconds / SECONDS_IN_A_DAY), (long)(seconds % SECONDS_IN_A_DAY));
}

/* The serial number is part of the name, so that the authorities in a bundle can be told apart. */
static X509 *start_certificate(const char *role, EVP_PKEY *key, struct validity validity)
{
    X509 *certificate = allocated(X509_new());
    uint64_t serial = 0;

    random_fill(&serial, sizeof(serial));
    serial |= 1;
    AUTO_FREE char *name = xasprintf(PACKAGE_NAME " %s %016" PRIx64, role, serial);
    X509_set_version(certificate, X509_VERSION_3);
    ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial);
    X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), NID_commonName, MBSTRING_ASC,
                               (unsigned char *)name, -1, -1, 0);
    set_time(X509_getm_notBefore(certificate), validity.issued - BACKDATING_SECONDS);
    set_time(X509_getm_notAfter(certificate), validity.expires);
    X509_set_pubkey(certificate, key);
    add_extension(certificate, NULL, NID_subject_key_identifier, "hash");
    return certificate;
}

static struct text sign(struct arena *arena, X509 *certificate, X509 *issuer, EVP_PKEY *issuer_key)
{
    X509_set_issuer_name(certificate, X509_get_subject_name(issuer));
    /* Given no digest, OpenSSL takes the usual one for the kind of key. */
    X509_sign(certificate, issuer_key, NULL);
    return pem_write_certificate(arena, certificate);
}

struct key_pair x509_issue_authority(struct arena *arena, struct validity validity)
{
    AUTO(evp_pkey_st) *key = allocated(EVP_EC_gen("P-256"));
    AUTO(x509_st) *certificate = start_certificate("CA", key, validity);

    add_extension(certificate, NULL, NID_basic_constraints, "critical,CA:TRUE,pathlen:0");
    add_extension(certificate, NULL, NID_key_usage, "critical,keyCertSign");
    return (struct key_pair){sign(arena, certificate, certificate, key), pem_write_key(arena, key)};
}

static GENERAL_NAME *general_name(struct text name)
{
    AUTO_FREE char *string = text_copy(name);
    GENERAL_NAME *address = a2i_GENERAL_NAME(NULL, NULL, NULL, GEN_IPADD, string, 0);

    ERR_clear_error();
    return address ? address : allocated(a2i_GENERAL_NAME(NULL, NULL, NULL, GEN_DNS, string, 0));
}

struct key_pair x509_issue_server(struct arena *arena, struct key_pair authority,
                                  const struct texts *names, struct validity validity)
{
    AUTO(x509_st) *issuer = allocated(pem_read_certificate(authority.certificate));
    AUTO(evp_pkey_st) *issuer_key = allocated(pem_read_key(authority.key, NULL));
    AUTO(evp_pkey_st) *key = allocated(EVP_EC_gen("P-256"));
    AUTO(x509_st) *certificate = start_certificate("webhook", key, validity);
    AUTO(stack_st_GENERAL_NAME) *alternatives = allocated(GENERAL_NAMES_new());

    VECTOR_EACH(name, names)
        sk_GENERAL_NAME_push(alternatives, general_name(*name));
    X509_add1_ext_i2d(certificate, NID_subject_alt_name, alternatives, 0, X509V3_ADD_DEFAULT);
    add_extension(certificate, issuer, NID_authority_key_identifier, "keyid,issuer");
    add_extension(certificate, issuer, NID_basic_constraints, "critical,CA:FALSE");
    add_extension(certificate, issuer, NID_key_usage, "critical,digitalSignature");
    add_extension(certificate, issuer, NID_ext_key_usage, "serverAuth");
    return (struct key_pair){sign(arena, certificate, issuer, issuer_key),
                             pem_write_key(arena, key)};
}

bool x509_split(struct arena *arena, struct text bundle, struct texts *certificates,
                struct error **error)
{
    AUTO(stack_st_X509) *list = pem_read_certificates(bundle, error);

    for (int i = 0; i < sk_X509_num(list); i++)
        VECTOR_PUSH(arena, certificates, pem_write_certificate(arena, sk_X509_value(list, i)));
    return list != NULL;
}

bool x509_key_fits(struct key_pair pair)
{
    AUTO(x509_st) *certificate = pem_read_certificate(pair.certificate);
    AUTO(evp_pkey_st) *key = certificate ? pem_read_key(pair.key, NULL) : NULL;
    bool fits = key && X509_check_private_key(certificate, key) == 1;

    ERR_clear_error();
    return fits;
}

static double seconds_of(const ASN1_TIME *time)
{
    struct tm parts;

    return ASN1_TIME_to_tm(time, &parts) ? clock_from_calendar(&parts) : 0;
}

struct validity x509_validity(struct text certificate_pem)
{
    AUTO(x509_st) *certificate = pem_read_certificate(certificate_pem);

    if (!certificate)
        return (struct validity){0};
    return (struct validity){seconds_of(X509_get0_notBefore(certificate)) + BACKDATING_SECONDS,
                             seconds_of(X509_get0_notAfter(certificate))};
}

bool x509_is_valid_at(struct text certificate_pem, double time)
{
    struct validity validity = x509_validity(certificate_pem);

    return time >= validity.issued - BACKDATING_SECONDS && time < validity.expires;
}

bool x509_is_self_signed(struct text certificate_pem)
{
    AUTO(x509_st) *certificate = pem_read_certificate(certificate_pem);

    return certificate && X509_self_signed(certificate, false) == 1;
}

bool x509_is_for(struct text certificate_pem, const char *name)
{
    AUTO(x509_st) *certificate = pem_read_certificate(certificate_pem);

    return certificate &&
           (X509_check_ip_asc(certificate, name, 0) == 1 ||
            X509_check_host(certificate, name, 0, X509_CHECK_FLAG_NEVER_CHECK_SUBJECT, NULL) == 1);
}

/* Absent for a kind of name that we never issue. */
static struct text name_text(struct arena *arena, const GENERAL_NAME *name)
{
    char address[INET6_ADDRSTRLEN];

    if (name->type == GEN_DNS)
        return arena_copy(arena, (struct text){(const char *)ASN1_STRING_get0_data(name->d.dNSName),
                                               (size_t)ASN1_STRING_length(name->d.dNSName)});
    size_t size = name->type == GEN_IPADD ? (size_t)ASN1_STRING_length(name->d.iPAddress) : 0;
    if (size != sizeof(struct in_addr) && size != sizeof(struct in6_addr))
        return NO_TEXT;
    return arena_copy(arena, text_of(inet_ntop(size == sizeof(struct in_addr) ? AF_INET : AF_INET6,
                                               ASN1_STRING_get0_data(name->d.iPAddress), address,
                                               sizeof(address))));
}

void x509_add_names(struct arena *arena, struct text certificate_pem, struct texts *names)
{
    AUTO(x509_st) *certificate = pem_read_certificate(certificate_pem);
    AUTO(stack_st_GENERAL_NAME) *alternatives =
        certificate ? X509_get_ext_d2i(certificate, NID_subject_alt_name, NULL, NULL) : NULL;

    for (int i = 0; i < sk_GENERAL_NAME_num(alternatives); i++) {
        struct text name = name_text(arena, sk_GENERAL_NAME_value(alternatives, i));
        if (name.length && !texts_contain(names, name))
            VECTOR_PUSH(arena, names, name);
    }
}

bool x509_is_trusted(struct text chain_pem, struct text bundle_pem)
{
    AUTO(stack_st_X509) *chain = pem_read_certificates(chain_pem, NULL);
    AUTO(stack_st_X509) *bundle = pem_read_certificates(bundle_pem, NULL);
    AUTO(x509_store_ctx_st) *verifier = allocated(X509_STORE_CTX_new());

    if (!chain || !bundle || !X509_STORE_CTX_init(verifier, NULL, sk_X509_value(chain, 0), chain))
        return false;
    X509_STORE_CTX_set0_trusted_stack(verifier, bundle);
    X509_STORE_CTX_set_flags(verifier, X509_V_FLAG_PARTIAL_CHAIN | X509_V_FLAG_NO_CHECK_TIME);
    bool trusted = X509_verify_cert(verifier) == 1;
    ERR_clear_error();
    return trusted;
}
