/*
 * A plugin's token or certificate is kept until 10 s before its expirationTimestamp, or until a
 * 401. The plugin runs at most once a second. Requests wait for it, within their time limit;
 * reviews that the caches can answer don't.
 */
#include "kube/credentials.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "kube/plugin.h"
#include "net/pem.h"
#include "net/x509.h"

#include <ctype.h>
#include <math.h>

/* The least time between two runs of a plugin, whether it fails or gives what is refused. */
#define PLUGIN_REST_SECONDS 1.0
/* A plugin's credentials are renewed this long before they expire. */
#define EXPIRY_MARGIN_SECONDS 10.0

enum {
    LARGEST_FILE = 4 * 1024 * 1024
};

struct credentials {
    struct event_base *loop;
    const struct kube_settings *settings;
    struct buffer token, authority, certificate, key;
    unsigned version;
    double files_read_at;
    bool files_failing;

    struct timer *plugin_start;
    struct child *plugin;
    double plugin_ended_at, plugin_good_until;
    credentials_done *done;
    void *context;
};

static void store(struct credentials *credentials, struct buffer *place, struct text value)
{
    if (text_equal(buffer_text(place), value))
        return;
    buffer_set(place, value);
    credentials->version++;
}

static bool accept_authority(struct credentials *credentials, struct text pem, struct error **error)
{
    AUTO(x509_st) *certificate = pem_read_certificate(pem);

    if (!certificate)
        return error_set(error, "the certificate authority is not a PEM certificate");
    store(credentials, &credentials->authority, pem);
    return true;
}

static bool accept_pair(struct credentials *credentials, struct text certificate_pem,
                        struct text key_pem, struct error **error)
{
    AUTO(x509_st) *certificate = pem_read_certificate(certificate_pem);
    AUTO(evp_pkey_st) *key = pem_read_key(key_pem, NULL);

    if (!certificate)
        return error_set(error, "the client certificate is not a PEM certificate");
    if (!key)
        return error_set(error, "the client key is not an unencrypted PEM key");
    if (!x509_key_fits((struct key_pair){certificate_pem, key_pem}))
        return error_set(error, "the client key does not belong to the client certificate");
    store(credentials, &credentials->certificate, certificate_pem);
    store(credentials, &credentials->key, key_pem);
    return true;
}

static bool accept_token(struct credentials *credentials, struct text token, struct error **error)
{
    token = text_trim(token);
    if (!token.length)
        return error_set(error, "the token is empty");
    for (size_t i = 0; i < token.length; i++)
        if (iscntrl((unsigned char)token.data[i]))
            return error_set(error, "the token has a line break or another control character");
    store(credentials, &credentials->token, token);
    return true;
}

static bool read_material(const struct material *material, struct buffer *out, struct error **error)
{
    if (material->path)
        return file_read(material->path, LARGEST_FILE, out, error);
    buffer_add_text(out, material->data);
    return true;
}

static bool load_one(struct credentials *credentials, const struct material *material,
                     bool (*take)(struct credentials *, struct text, struct error **),
                     struct error **error)
{
    AUTO(buffer) contents = {0};

    if (!material_given(material))
        return true;
    if (!read_material(material, &contents, error))
        return false;
    if (take(credentials, buffer_text(&contents), error))
        return true;
    return material->path && error_wrap(error, "%s", material->path);
}

static bool load_pair(struct credentials *credentials, struct error **error)
{
    const struct kube_settings *settings = credentials->settings;
    AUTO(buffer) certificate = {0};
    AUTO(buffer) key = {0};

    return !material_given(&settings->key) ||
           (read_material(&settings->certificate, &certificate, error) &&
            read_material(&settings->key, &key, error) &&
            accept_pair(credentials, buffer_text(&certificate), buffer_text(&key), error));
}

/* One unusable file doesn't hold up the others. The error is the first one's. */
static bool load_all(struct credentials *credentials, double now, struct error **error)
{
    const struct kube_settings *settings = credentials->settings;
    bool sound = load_one(credentials, &settings->token, accept_token, error);

    sound &= load_one(credentials, &settings->authority, accept_authority, sound ? error : NULL);
    sound &= load_pair(credentials, sound ? error : NULL);
    credentials->files_read_at = now;
    return sound;
}

static void reload(struct credentials *credentials, double now)
{
    AUTO(error) *error = NULL;
    unsigned before = credentials->version;
    bool sound = load_all(credentials, now, &error);

    if (!sound && !credentials->files_failing)
        log_warn("keeping the last good API credentials", "error", error->message);
    credentials->files_failing = !sound;
    if (credentials->version != before)
        log_info("read new API credentials");
}

static bool accept_answer(struct credentials *credentials, struct text output, struct error **error)
{
    AUTO(arena) arena = {0};
    struct plugin_answer answer;

    if (!plugin_read_answer(&arena, &credentials->settings->plugin, output, &answer, error))
        return false;
    credentials->token.length = credentials->certificate.length = credentials->key.length = 0;
    if ((answer.token.length && !accept_token(credentials, answer.token, error)) ||
        (answer.key.length && !accept_pair(credentials, answer.certificate, answer.key, error)))
        return error_wrap(error, "gave unusable credentials");
    double lifetime = answer.expiry - clock_wall() - EXPIRY_MARGIN_SECONDS;
    credentials->plugin_good_until = clock_monotonic() + fmax(lifetime, PLUGIN_REST_SECONDS);
    return true;
}

static void finish(struct credentials *credentials, const char *cause)
{
    const char *program = credentials->settings->plugin.command.items[0].data;
    AUTO_FREE char *failure =
        cause ? xasprintf("the credential plugin %s %s", program, cause) : NULL;

    child_free(MOVE(credentials->plugin));
    credentials->plugin_ended_at = clock_monotonic();
    credentials->done(credentials->context, failure);
}

static void on_plugin_done(void *context, struct text output, const char *failure)
{
    AUTO(error) *error = NULL;

    if (!failure && !accept_answer(context, output, &error))
        failure = error->message;
    finish(context, failure);
}

static void start_plugin(void *context)
{
    struct credentials *credentials = context;
    const char *hint = credentials->settings->plugin.install_hint;
    AUTO(arena) arena = {0};
    AUTO(error) *error = NULL;
    struct child_options options;

    if (!plugin_prepare(&arena, credentials->settings, buffer_text(&credentials->authority),
                        &options, &error)) {
        finish(credentials, error->message);
        return;
    }
    credentials->plugin =
        child_start(credentials->loop, &options, on_plugin_done, credentials, &error);
    if (!credentials->plugin)
        finish(credentials,
               hint ? arena_printf(&arena, "%s: %s", error->message, hint).data : error->message);
}

static bool uses_plugin(const struct credentials *credentials)
{
    return credentials->settings->plugin.command.count > 0;
}

struct credentials *credentials_new(struct event_base *loop, const struct kube_settings *settings,
                                    credentials_done *done, void *context, struct error **error)
{
    AUTO(credentials) *credentials = NEW(credentials);

    *credentials = (struct credentials){
        .loop = loop,
        .settings = settings,
        .plugin_start = timer_new(loop, start_plugin, credentials),
        .plugin_ended_at = -INFINITY,
        .done = done,
        .context = context,
    };
    if (load_all(credentials, clock_monotonic(), error))
        return MOVE(credentials);
    error_prefix(error, "%s", settings->origin);
    return NULL;
}

bool credentials_get(struct credentials *credentials, double now, struct identity *identity)
{
    if (now - credentials->files_read_at >= CREDENTIALS_REREAD_SECONDS)
        reload(credentials, now);
    if (uses_plugin(credentials) && now >= credentials->plugin_good_until) {
        if (!credentials->plugin)
            timer_ensure(credentials->plugin_start,
                         credentials->plugin_ended_at + PLUGIN_REST_SECONDS - now);
        return false;
    }
    *identity = (struct identity){
        .token = buffer_text(&credentials->token),
        .tls = {buffer_text(&credentials->authority), buffer_text(&credentials->certificate),
                buffer_text(&credentials->key), credentials->settings->insecure},
        .version = credentials->version,
    };
    return true;
}

bool credentials_refused(struct credentials *credentials, unsigned version)
{
    if (version == credentials->version)
        reload(credentials, clock_monotonic());
    if (version != credentials->version)
        return true;
    credentials->plugin_good_until = 0;
    return uses_plugin(credentials);
}

void credentials_free(struct credentials *credentials)
{
    if (!credentials)
        return;
    child_free(credentials->plugin);
    timer_free(credentials->plugin_start);
    buffer_cleanup(&credentials->token);
    buffer_cleanup(&credentials->authority);
    buffer_cleanup(&credentials->certificate);
    buffer_cleanup(&credentials->key);
    free(credentials);
}
