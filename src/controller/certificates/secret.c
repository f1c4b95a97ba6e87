#include "controller/certificates/secret.h"

#include "base/backoff.h"
#include "base/clock.h"
#include "base/log.h"
#include "controller/certificates/keyring.h"
#include "controller/singleton.h"
#include "json/draft.h"

#include <math.h>

#define SECRET_NAME "podmutator-tls"
#define NOBODY_ISSUES "the certificate Secret is missing, and the certificates controller is off"
#define NEW_SECRET                                                                \
    "{\"type\":\"kubernetes.io/tls\",\"metadata\":{\"name\":\"" SECRET_NAME "\"," \
    "\"labels\":{\"app.kubernetes.io/name\":\"podmutator\"}}}"

#define CHECKS_PER_LIFETIME 20
/* How long every API server gets to load a new bundle, as a part of the lifetime. */
#define LOADING_FRACTION 0.25
/* Caps both of those. */
#define LONGEST_WAIT_SECONDS 60.0

/* The pause after a write. It grows while writes keep failing, or being undone. */
static const struct backoff WRITE_PAUSE = {.first = 0.1, .longest = 10};

struct certificate_secret {
    struct kube_client *client;
    const struct certificates_options *options;
    certificate_found *found;
    void *context;
    struct singleton *stored;
    struct buffer last_good; /* its `data`, to put back if the Secret is deleted or spoiled */
    double trusted_since;    /* when the registration was seen to have the next CA; else 0 */
    struct timer *check, *pause;
    double pause_end;
    int repeats;
    struct kube_call *write;
    const char *step; /* what that write does */
};

static double check_interval(const struct certificate_secret *secret)
{
    return fmin(secret->options->lifetime / CHECKS_PER_LIFETIME, LONGEST_WAIT_SECONDS);
}

static void on_written(void *context, const struct kube_reply *reply)
{
    struct certificate_secret *secret = context;
    double now = clock_monotonic();

    secret->write = NULL;
    if (!reply->failure) {
        log_info("wrote the certificate Secret", "change", secret->step);
    } else if (reply->status != KUBE_CONFLICT) {
        log_error("cannot write the certificate Secret", "error", reply->failure);
        secret->options->hindered(secret->options->context, reply->failure);
    }
    secret->repeats = now < secret->pause_end + 4 * WRITE_PAUSE.first ? secret->repeats + 1 : 0;
    /* With a short lifetime, a longer pause would make each renewal look like one more repeat. */
    secret->pause_end =
        now + fmin(backoff_pause(WRITE_PAUSE, secret->repeats), check_interval(secret));
    timer_start(secret->pause, secret->pause_end - now);
}

/* The stored resourceVersion goes along, so that a replica that is behind can't win. */
static void write_data(struct certificate_secret *secret, struct arena *arena, struct slice *stored,
                       const struct slice *data)
{
    AUTO(buffer) body = {0};
    struct draft draft = {.arena = arena};
    struct slice *object = stored ? stored : slice_parse(arena, text_of(NEW_SECRET), NULL);
    const char *owners = owner_references(secret->options->owner);

    if (owners && !stored)
        draft_put(&draft, slice_get(object, "metadata"), text_of("ownerReferences"),
                  slice_parse(arena, text_of(owners), NULL));
    draft_put(&draft, object, text_of("apiVersion"), DRAFT_STRING(text_of("v1")));
    draft_put(&draft, object, text_of("kind"), DRAFT_STRING(text_of("Secret")));
    draft_put(&draft, object, text_of("data"), data);
    slice_write(&body, object);
    struct kube_request request = {.verb = stored ? KUBE_UPDATE : KUBE_CREATE,
                                   .resource = RESOURCE_SECRET,
                                   .namespace = text_of(secret->options->namespace),
                                   .name = stored ? text_of(SECRET_NAME) : NO_TEXT,
                                   .body = buffer_text(&body),
                                   .lane = KUBE_LANE_URGENT};
    secret->write = kube_send(secret->client, &request, on_written, secret);
}

static enum trust trust_in(struct certificate_secret *secret, struct text authority)
{
    const struct certificates_options *options = secret->options;
    double loading = fmin(options->lifetime * LOADING_FRACTION, LONGEST_WAIT_SECONDS);

    if (!options->is_registered)
        return TRUST_UNKNOWN;
    if (!authority.data || !options->is_registered(options->context, authority)) {
        secret->trusted_since = 0;
        return TRUST_NOT_YET;
    }
    if (secret->trusted_since == 0)
        secret->trusted_since = clock_monotonic();
    return clock_monotonic() - secret->trusted_since >= loading ? TRUST_ESTABLISHED : TRUST_NOT_YET;
}

static void renew(struct certificate_secret *secret)
{
    AUTO(arena) arena = {0};
    struct slice *stored = singleton_parse(secret->stored, &arena);
    struct keyring keyring = keyring_read(&arena, slice_get(stored, "data"));
    bool restoring = !keyring.authority.key.data && secret->last_good.length;

    if (restoring)
        keyring = keyring_read(&arena, slice_parse(&arena, buffer_text(&secret->last_good), NULL));
    struct renewal renewal = {clock_wall(), secret->options->lifetime, &secret->options->names,
                              trust_in(secret, keyring.next_authority.certificate)};
    secret->step = keyring_renew(&arena, &keyring, &renewal);
    if (restoring)
        secret->step = "restored it";
    if (secret->step)
        write_data(secret, &arena, stored, keyring_write(&arena, &keyring));
}

static void check(void *context)
{
    struct certificate_secret *secret = context;

    timer_start(secret->check, check_interval(secret));
    if (singleton_synced(secret->stored) && !secret->write && !timer_running(secret->pause))
        renew(secret);
}

static void take_over_if_good(struct certificate_secret *secret, struct arena *arena,
                              const struct slice *data)
{
    struct keyring keyring = keyring_read(arena, data);

    if (!keyring.next_authority.key.data)
        secret->trusted_since = 0;
    if (!keyring.authority.key.data || !keyring.server.key.data)
        return;
    secret->last_good.length = 0;
    slice_write(&secret->last_good, data);
    secret->found(secret->context, keyring.server, secret_entry(arena, data, SECRET_BUNDLE));
}

/* A Secret that we didn't create may hold the user's CA, which an uninstall must not delete. */
static bool is_our_creation(const struct slice *stored)
{
    SLICE_EACH(entry, slice_at(stored, "metadata.managedFields"))
        if (text_is(slice_get_string(entry, "manager"), KUBE_FIELD_MANAGER) &&
            slice_at(entry, "fieldsV1.f:type"))
            return true;
    return false;
}

static void on_changed(void *context)
{
    struct certificate_secret *secret = context;
    AUTO(arena) arena = {0};
    const struct slice *stored = singleton_parse(secret->stored, &arena);
    const struct slice *data = slice_get(stored, "data");
    const char *failure = singleton_failure(secret->stored);

    if (failure)
        secret->options->hindered(secret->options->context, failure);
    if (secret->options->issue) {
        take_over_if_good(secret, &arena, data);
        if (is_our_creation(stored))
            owner_adopt(secret->options->owner, RESOURCE_SECRET, stored);
        timer_start(secret->check, 0);
    } else if (data) {
        struct key_pair identity = {secret_entry(&arena, data, SECRET_CERTIFICATE),
                                    secret_entry(&arena, data, SECRET_KEY)};
        secret->found(secret->context, identity, secret_entry(&arena, data, SECRET_BUNDLE));
    } else if (singleton_synced(secret->stored)) {
        log_warn(NOBODY_ISSUES, "secret", SECRET_NAME);
        if (!failure)
            secret->options->hindered(secret->options->context, NOBODY_ISSUES);
    }
}

struct certificate_secret *certificate_secret_start(struct kube_client *client,
                                                    const struct certificates_options *options,
                                                    certificate_found *found, void *context)
{
    struct certificate_secret *secret = NEW(certificate_secret);
    struct singleton_options watched = {
        .resource = RESOURCE_SECRET, .namespace = options->namespace, .name = SECRET_NAME};

    *secret =
        (struct certificate_secret){.client = client,
                                    .options = options,
                                    .found = found,
                                    .context = context,
                                    .check = timer_new(kube_client_loop(client), check, secret),
                                    .pause = timer_new(kube_client_loop(client), check, secret)};
    secret->stored = singleton_watch(client, &watched, on_changed, secret);
    return secret;
}

void certificate_secret_free(struct certificate_secret *secret)
{
    if (!secret)
        return;
    kube_cancel(secret->write);
    singleton_free(secret->stored);
    timer_free(secret->check);
    timer_free(secret->pause);
    buffer_cleanup(&secret->last_good);
    free(secret);
}
