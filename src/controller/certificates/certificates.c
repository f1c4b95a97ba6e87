#include "controller/certificates/certificates.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/metrics.h"
#include "controller/certificates/secret.h"

/* The kubelet swaps a link above the files, so their contents are all that is worth watching. */
#define RELOAD_SECONDS 1.0

enum {
    LARGEST_FILE = 1024 * 1024
};

/* All that the webhook's TLS is made from. */
struct pem_set {
    struct key_pair identity;
    struct text bundle;
    struct text client_authorities;
    struct arena arena;
};

struct certificates {
    struct certificates_options options;
    struct certificate_secret *secret; /* NULL if the certificate comes from a file */
    struct timer *reload;
    struct pem_set shared; /* the newest from the Secret */
    struct pem_set served;
    char *last_failure;
};

static struct metric expiry = {.name = "podmutator_certificate_expiry_timestamp_seconds",
                               .help = "When the certificate that is being served expires.",
                               .type = METRIC_GAUGE};
static struct metric failing = {
    .name = "podmutator_certificate_reload_failing",
    .help = "1 while the newest certificate is unusable, so that the last good one is served.",
    .type = METRIC_GAUGE};

static void pem_set_cleanup(struct pem_set *set)
{
    arena_cleanup(&set->arena);
}

static bool is_same(const struct pem_set *a, const struct pem_set *b)
{
    return text_equal(a->identity.certificate, b->identity.certificate) &&
           text_equal(a->identity.key, b->identity.key) && text_equal(a->bundle, b->bundle) &&
           text_equal(a->client_authorities, b->client_authorities);
}

static void keep(struct pem_set *kept, const struct pem_set *offered)
{
    struct pem_set copy = {0};

    copy.identity.certificate = arena_copy(&copy.arena, offered->identity.certificate);
    copy.identity.key = arena_copy(&copy.arena, offered->identity.key);
    copy.bundle = arena_copy(&copy.arena, offered->bundle);
    copy.client_authorities = arena_copy(&copy.arena, offered->client_authorities);
    pem_set_cleanup(kept);
    *kept = copy;
}

static void announce(const struct certificates *certificates)
{
    const struct pem_set *served = &certificates->served;
    double expires = x509_validity(served->identity.certificate).expires;
    struct timestamp when = timestamp_seconds(expires);

    metric_set(&expiry, expires, NULL);
    log_info("serving a certificate", "expires", when.string);
    if (expires < clock_wall())
        log_warn("the certificate has expired");
    if (served->bundle.length && !x509_is_trusted(served->identity.certificate, served->bundle))
        log_warn("the certificate was not issued by a CA of the bundle");
    VECTOR_EACH(name, &certificates->options.names)
        if (!x509_is_for(served->identity.certificate, name->data))
            log_warn("the certificate lacks the name that the API server calls", "name",
                     name->data);
}

/*
 * Only certificates pass, so that a file that also holds a key isn't published in the registration.
 * Without a bundle, a self-signed certificate is its own.
 */
static bool write_bundle(struct buffer *out, const struct pem_set *offered, struct error **error)
{
    AUTO(arena) arena = {0};
    struct texts authorities = {0};
    struct text bundle = offered->bundle;

    if (!bundle.data && !x509_is_self_signed(offered->identity.certificate))
        return true;
    if (!x509_split(&arena, bundle.data ? bundle : offered->identity.certificate, &authorities,
                    error))
        return error_wrap(error, "the CA bundle");
    VECTOR_EACH(authority, &authorities)
        buffer_add_text(out, *authority);
    return true;
}

static bool serve(struct certificates *certificates, const struct pem_set *offered,
                  struct error **error)
{
    AUTO(buffer) bundle = {0};
    AUTO(ssl_ctx_st) *tls = tls_context_new(offered->identity, offered->client_authorities, error);

    if (!tls || !write_bundle(&bundle, offered, error))
        return false;
    keep(&certificates->served, offered);
    announce(certificates);
    certificates->options.changed(certificates->options.context, MOVE(tls), buffer_text(&bundle));
    return true;
}

static bool read_file(const char *path, struct pem_set *set, struct text *contents,
                      struct error **error)
{
    AUTO(buffer) bytes = {0};

    if (!path)
        return true;
    if (!file_read(path, LARGEST_FILE, &bytes, error))
        return false;
    *contents = arena_copy(&set->arena, buffer_text(&bytes));
    return true;
}

static bool check_client_authorities(struct pem_set *offered, struct error **error)
{
    struct texts authorities = {0};

    return !offered->client_authorities.data ||
           x509_split(&offered->arena, offered->client_authorities, &authorities, error) ||
           error_wrap(error, "the client CA");
}

/* Serves what the Secret and the files now hold, if that is new. */
static bool load(struct certificates *certificates, struct error **error)
{
    const struct certificate_files *files = &certificates->options.files;
    AUTO(pem_set)
    offered = {.identity = certificates->shared.identity, .bundle = certificates->shared.bundle};

    if (!read_file(files->certificate, &offered, &offered.identity.certificate, error) ||
        !read_file(files->key, &offered, &offered.identity.key, error) ||
        !read_file(files->authority, &offered, &offered.bundle, error) ||
        !read_file(files->client_authority, &offered, &offered.client_authorities, error))
        return false;
    if (!offered.identity.certificate.data)
        return check_client_authorities(&offered, error);
    return (certificates_ready(certificates) && is_same(&offered, &certificates->served)) ||
           serve(certificates, &offered, error);
}

static void reload(void *context)
{
    struct certificates *certificates = context;
    const struct certificate_files *files = &certificates->options.files;
    AUTO(error) *error = NULL;

    if (load(certificates, &error))
        free(MOVE(certificates->last_failure));
    else if (string_set(&certificates->last_failure, text_of(error->message)))
        log_error("cannot load the new certificate", "error", error->message);
    metric_set(&failing, error != NULL, NULL);
    if (files->certificate || files->client_authority)
        timer_start(certificates->reload, RELOAD_SECONDS);
}

static void on_found(void *context, struct key_pair identity, struct text bundle)
{
    struct certificates *certificates = context;

    keep(&certificates->shared, &(struct pem_set){.identity = identity, .bundle = bundle});
    reload(certificates);
}

struct certificates *certificates_start(struct kube_client *client,
                                        const struct certificates_options *options,
                                        struct error **error)
{
    struct certificates *certificates = NEW(certificates);

    certificates->options = *options;
    if (!load(certificates, error)) {
        error_prefix(error, "TLS files");
        certificates_free(certificates);
        return NULL;
    }
    certificates->reload = timer_new(kube_client_loop(client), reload, certificates);
    timer_start(certificates->reload, 0);
    if (!options->files.certificate)
        certificates->secret =
            certificate_secret_start(client, &certificates->options, on_found, certificates);
    return certificates;
}

bool certificates_ready(const struct certificates *certificates)
{
    return certificates->served.identity.certificate.data != NULL;
}

void certificates_free(struct certificates *certificates)
{
    if (!certificates)
        return;
    certificate_secret_free(certificates->secret);
    timer_free(certificates->reload);
    pem_set_cleanup(&certificates->shared);
    pem_set_cleanup(&certificates->served);
    free(certificates->last_failure);
    free(certificates);
}
