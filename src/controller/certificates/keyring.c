/*
 * Certificates are dated back an hour, for clocks that differ. One that still isn't valid yet is
 * replaced, as an expired one is. A shorter --cert-lifetime also applies to those that exist. A
 * spoiled certificate or key is issued anew under the same CA.
 *
 * ca.crt has the current CA, then the next and the previous one, if any. A CA changes in three
 * steps, so that no call fails:
 *
 * - The next CA joins the bundle, and the leader registers that in both webhook configurations.
 * - When the registration has had it for a minute, or a quarter of the lifetime if that is less, a
 *   serving certificate is issued under it. If it is never registered, the old CA serves until it
 *   expires. The validating configuration fails open, so it isn't waited for if we can't keep it
 *   right. If the registration isn't ours, this step comes one lifetime after the first.
 * - The previous CA leaves the bundle at the first renewal after it has expired.
 */
#include "controller/certificates/keyring.h"

#include "base/escape.h"
#include "json/draft.h"

#include <math.h>

#define SECRET_AUTHORITY_KEY "ca.key"
#define SECRET_NEXT_AUTHORITY_KEY "next-ca.key"

/* An authority lasts this many times as long as a server's certificate. */
#define AUTHORITY_LIFETIMES 3
/* With no word on what is trusted, the next authority takes over this far into the last's life. */
#define BLIND_TAKEOVER_FRACTION (5.0 / 6)

struct text secret_entry(struct arena *arena, const struct slice *data, const char *key)
{
    AUTO(buffer) decoded = {0};
    struct text encoded = slice_get_string(data, key);

    if (!encoded.length || !base64_decode(&decoded, encoded))
        return NO_TEXT;
    return arena_copy(arena, buffer_text(&decoded));
}

struct keyring keyring_read(struct arena *arena, const struct slice *data)
{
    struct keyring keyring = {0};
    struct texts bundle = {0};
    struct text key = secret_entry(arena, data, SECRET_AUTHORITY_KEY);
    struct text next_key = secret_entry(arena, data, SECRET_NEXT_AUTHORITY_KEY);
    struct key_pair server = {secret_entry(arena, data, SECRET_CERTIFICATE),
                              secret_entry(arena, data, SECRET_KEY)};

    x509_split(arena, secret_entry(arena, data, SECRET_BUNDLE), &bundle, NULL);
    VECTOR_EACH(certificate, &bundle) {
        if (x509_key_fits((struct key_pair){*certificate, key}))
            keyring.authority = (struct key_pair){*certificate, key};
        else if (x509_key_fits((struct key_pair){*certificate, next_key}))
            keyring.next_authority = (struct key_pair){*certificate, next_key};
        else if (!keyring.previous_authority.data)
            keyring.previous_authority = *certificate;
    }
    if (x509_key_fits(server) && x509_is_trusted(server.certificate, keyring.authority.certificate))
        keyring.server = server;
    return keyring;
}

static void put_entry(struct draft *draft, struct slice *data, const char *key, struct text value)
{
    AUTO(buffer) encoded = {0};

    if (!value.length)
        return;
    base64_encode(&encoded, value);
    draft_put(draft, data, text_of(key),
              DRAFT_STRING(arena_copy(draft->arena, buffer_text(&encoded))));
}

struct slice *keyring_write(struct arena *arena, const struct keyring *keyring)
{
    struct draft draft = {.arena = arena};
    struct slice *data = slice_parse(arena, text_of("{}"), NULL);

    put_entry(&draft, data, SECRET_CERTIFICATE, keyring->server.certificate);
    put_entry(&draft, data, SECRET_KEY, keyring->server.key);
    put_entry(&draft, data, SECRET_AUTHORITY_KEY, keyring->authority.key);
    put_entry(&draft, data, SECRET_NEXT_AUTHORITY_KEY, keyring->next_authority.key);
    put_entry(&draft, data, SECRET_BUNDLE,
              arena_printf(arena, "%.*s%.*s%.*s", TEXT_ARGS(keyring->authority.certificate),
                           TEXT_ARGS(keyring->next_authority.certificate),
                           TEXT_ARGS(keyring->previous_authority)));
    return data;
}

/*
 * Goes by the shorter of its own life and the one asked for. So a shorter setting takes effect,
 * and replicas with different settings never replace each other's fresh certificates.
 */
static bool has_lived(struct text certificate, double fraction, double lifetime, double now)
{
    struct validity validity = x509_validity(certificate);

    return now >= validity.issued + fraction * fmin(validity.expires - validity.issued, lifetime);
}

/* Absent, expired, or not valid yet, having been issued by a replica whose clock ran ahead. */
static bool is_useless(struct text certificate, double now)
{
    return !x509_is_valid_at(certificate, now);
}

static struct validity validity_from(double now, double lifetime)
{
    return (struct validity){now, now + lifetime};
}

static bool next_may_take_over(const struct keyring *keyring, const struct renewal *renewal)
{
    struct text current = keyring->authority.certificate;

    if (!keyring->next_authority.key.data)
        return false;
    return renewal->trust == TRUST_ESTABLISHED || is_useless(current, renewal->now) ||
           (renewal->trust == TRUST_UNKNOWN &&
            has_lived(current, BLIND_TAKEOVER_FRACTION, INFINITY, renewal->now));
}

static const char *renew_authority(struct arena *arena, struct keyring *keyring,
                                   const struct renewal *renewal)
{
    double lifetime = AUTHORITY_LIFETIMES * renewal->lifetime;
    struct validity validity = validity_from(renewal->now, lifetime);

    if (is_useless(keyring->next_authority.certificate, renewal->now))
        keyring->next_authority = (struct key_pair){0};
    if (next_may_take_over(keyring, renewal)) {
        *keyring = (struct keyring){.authority = keyring->next_authority,
                                    .previous_authority = keyring->authority.certificate};
        return "moved to the next CA";
    }
    if (is_useless(keyring->authority.certificate, renewal->now)) {
        *keyring = (struct keyring){.authority = x509_issue_authority(arena, validity)};
        return "made a CA";
    }
    if (keyring->next_authority.key.data ||
        !has_lived(keyring->authority.certificate, 0.5, lifetime, renewal->now))
        return NULL;
    keyring->next_authority = x509_issue_authority(arena, validity);
    return "added the next CA to the bundle";
}

static const char *renew_server(struct arena *arena, struct keyring *keyring,
                                const struct renewal *renewal)
{
    struct text current = keyring->server.certificate;
    struct texts names = {0};
    bool covered = true;

    VECTOR_EACH(name, renewal->names) {
        covered = covered && x509_is_for(current, name->data);
        VECTOR_PUSH(arena, &names, *name);
    }
    if (covered && !is_useless(current, renewal->now) &&
        !has_lived(current, 0.5, renewal->lifetime, renewal->now))
        return NULL;
    /* Another replica may need the names that are there, and would only put them back. */
    if (!covered)
        x509_add_names(arena, current, &names);
    keyring->server = x509_issue_server(arena, keyring->authority, &names,
                                        validity_from(renewal->now, renewal->lifetime));
    return "issued a certificate";
}

const char *keyring_renew(struct arena *arena, struct keyring *keyring,
                          const struct renewal *renewal)
{
    const char *authority_step = renew_authority(arena, keyring, renewal);
    const char *server_step = renew_server(arena, keyring, renewal);

    /* Not worth a write of its own. */
    if (server_step && is_useless(keyring->previous_authority, renewal->now))
        keyring->previous_authority = NO_TEXT;
    return authority_step ? authority_step : server_step;
}
