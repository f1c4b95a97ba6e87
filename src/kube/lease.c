#include "kube/lease.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "json/build.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <unistd.h>

/* The share of the retry period by which candidates' polls vary. */
#define POLL_JITTER 0.2
/* Shutting down doesn't wait longer than this to free the Lease. */
#define RESIGN_SECONDS 2.0

struct election {
    struct kube_client *client;
    struct election_options options;
    struct arena strings;
    const char *identity;
    void (*changed)(void *context, bool leading);
    void (*polled)(void *context); /* may be NULL */
    void *context;

    /* The Lease as we last saw it, or NULL. */
    struct arena lease_arena;
    const struct slice *lease;
    /* When its holder's term ends, by our clock alone: other machines' clocks may be wrong. */
    double term_ends_at;

    bool leading;
    bool may_hold; /* we have written it, and not since seen another holder */
    double written_at;
    struct kube_call *call;
    struct timer *next_round, *lapse;
    char *failure;

    void (*resigned)(void *context); /* set once we are resigning */
    void *resigned_context;
    double resign_by;
};

static void read_lease(struct election *election);

static struct text holder(const struct election *election)
{
    return slice_string_at(election->lease, "spec.holderIdentity");
}

static bool is_ours(const struct election *election)
{
    return text_is(holder(election), election->identity);
}

static void observe(struct election *election, const struct slice *lease)
{
    const struct slice *spec = slice_get(lease, "spec");
    bool renewed = !election->lease || !slice_equal(spec, slice_get(election->lease, "spec"));
    struct arena *arena = &election->lease_arena;

    arena_cleanup(arena);
    election->lease = slice_parse(arena, arena_copy(arena, lease->raw), NULL);
    election->may_hold = is_ours(election);
    if (election->may_hold || !holder(election).length)
        election->term_ends_at = 0;
    else if (renewed)
        election->term_ends_at =
            clock_monotonic() + (double)slice_integer(slice_get(spec, "leaseDurationSeconds"),
                                                      (int64_t)election->options.lease_duration);
}

static void stop_writes(struct election *election)
{
    kube_client_lead_until(election->client, 0);
    timer_stop(election->lapse);
}

static void lose(struct election *election, const char *reason)
{
    if (!election->leading)
        return;
    election->leading = false;
    stop_writes(election);
    log_warn("lost the lead", "reason", reason);
    election->changed(election->context, false);
}

static void on_lapse(void *context)
{
    lose(context, "the Lease was not renewed in time");
}

/* Counts from when the write was sent, as that is the earliest that others can have seen it. */
static void hold(struct election *election)
{
    double until = election->written_at + election->options.renew_deadline;
    double left = until - clock_monotonic();

    if (left <= 0)
        return;
    kube_client_lead_until(election->client, until);
    timer_start(election->lapse, left);
    if (election->leading)
        return;
    election->leading = true;
    log_info("became the leader", "identity", election->identity);
    election->changed(election->context, true);
}

static void wait_for_next_round(struct election *election)
{
    double pause = election->options.retry_period;
    double term_left = election->term_ends_at - clock_monotonic();

    if (!election->leading)
        pause *= 1 + POLL_JITTER * random_fraction();
    timer_start(election->next_round, term_left > 0 ? fmin(pause, term_left) : pause);
    if (election->polled)
        election->polled(election->context);
}

static void note_failure(struct election *election, const char *failure)
{
    if (string_set(&election->failure, text_of(failure)) && failure)
        log_warn("cannot read or write the Lease", "error", failure);
}

static void end_round(struct election *election)
{
    if (election->resigned)
        election->resigned(election->resigned_context);
    else
        wait_for_next_round(election);
}

static void on_written(void *context, const struct kube_reply *reply)
{
    struct election *election = context;

    election->call = NULL;
    if (reply->status == KUBE_CONFLICT || (reply->status == KUBE_NOT_FOUND && election->lease)) {
        read_lease(election);
        return;
    }
    note_failure(election, reply->failure);
    if (reply->failure || election->resigned) {
        end_round(election);
        return;
    }
    observe(election, reply->body);
    owner_adopt(election->options.owner, RESOURCE_LEASE, reply->body);
    timer_start(election->next_round,
                election->written_at + election->options.retry_period - clock_monotonic());
    hold(election);
}

static void send_request(struct election *election, enum kube_verb verb, struct text body,
                         kube_done *done)
{
    const struct kube_request request = {
        .verb = verb,
        .resource = RESOURCE_LEASE,
        .namespace = text_of(election->options.namespace),
        .name = text_of(election->options.name),
        .body = body,
        .lane = KUBE_LANE_LEASE,
        /* One lost request leaves time for another. */
        .timeout = election->resigned ? fmax(election->resign_by - clock_monotonic(), 1e-3)
                                      : election->options.renew_deadline / 2,
    };

    election->call = kube_send(election->client, &request, done, election);
}

/* A copy of one part of the Lease, so that what others have put there stays. */
static struct json_object *copy_part(const struct election *election, const char *key)
{
    AUTO(buffer) json = {0};

    slice_write(&json, slice_get(election->lease, key));
    struct json_object *copy =
        json.data[0] == '{' ? json_tokener_parse(buffer_string(&json)) : NULL;
    return copy ? copy : build_object();
}

static void fill_spec(struct json_object *spec, const struct election *election)
{
    struct timestamp now = timestamp_microseconds(clock_wall());
    int64_t duration = election->resigned ? 1 : (int64_t)ceil(election->options.lease_duration);

    build_set_string(spec, "holderIdentity", election->resigned ? "" : election->identity);
    build_set(spec, "leaseDurationSeconds", build_integer(duration));
    build_set_string(spec, "renewTime", now.string);
    if (is_ours(election))
        return;
    int64_t transitions = slice_integer(slice_at(election->lease, "spec.leaseTransitions"), -1);
    build_set_string(spec, "acquireTime", now.string);
    build_set(spec, "leaseTransitions",
              build_integer(transitions < INT32_MAX ? transitions + 1 : 0));
}

/* The resourceVersion in the metadata lets only one candidate's write succeed. */
static void write_lease(struct election *election)
{
    AUTO(json_object) *lease = build_object();
    const char *owners = owner_references(election->options.owner);

    build_set_string(lease, "apiVersion", resources[RESOURCE_LEASE].api_version);
    build_set_string(lease, "kind", resources[RESOURCE_LEASE].kind);
    struct json_object *metadata = build_set(lease, "metadata", copy_part(election, "metadata"));
    build_set_string(metadata, "name", election->options.name);
    json_object_object_del(metadata, "managedFields");
    if (owners && !election->lease)
        build_set(metadata, "ownerReferences", allocated(json_tokener_parse(owners)));
    fill_spec(build_set(lease, "spec", copy_part(election, "spec")), election);
    election->written_at = clock_monotonic();
    election->may_hold = true;
    send_request(election, election->lease ? KUBE_UPDATE : KUBE_CREATE, build_json(lease),
                 on_written);
}

static void on_read(void *context, const struct kube_reply *reply)
{
    struct election *election = context;

    election->call = NULL;
    if (reply->status == KUBE_NOT_FOUND && !owner_has_gone(election->options.owner)) {
        election->lease = NULL; /* Its holder doesn't know yet, so its term runs on. */
    } else if (reply->failure) {
        /* With its owner gone, a new Lease would be collected at once, and all would lead. */
        note_failure(election, reply->failure);
        end_round(election);
        return;
    } else {
        observe(election, reply->body);
    }
    if (election->resigned ? is_ours(election) : clock_monotonic() >= election->term_ends_at) {
        write_lease(election);
        return;
    }
    note_failure(election, NULL);
    bool deposed = election->leading; /* If not, this round's end may free the election. */
    end_round(election);
    if (deposed)
        lose(election, "another replica holds the Lease");
}

static void read_lease(struct election *election)
{
    send_request(election, KUBE_GET, NO_TEXT, on_read);
}

static void start_round(void *context)
{
    struct election *election = context;

    if (election->resigned)
        end_round(election);
    else if (election->leading && !election->failure)
        write_lease(election);
    else
        read_lease(election);
}

static const char *make_identity(struct arena *arena)
{
    char host[_POSIX_HOST_NAME_MAX + 1] = "";
    uint64_t unique;

    gethostname(host, _POSIX_HOST_NAME_MAX);
    random_fill(&unique, sizeof(unique));
    return arena_printf(arena, "%s_%016" PRIx64, host, unique).data;
}

struct election *election_start(struct kube_client *client, const struct election_options *options,
                                void (*changed)(void *context, bool leading), void *context)
{
    struct election *election = NEW(election);

    *election = (struct election){
        .client = client,
        .options = *options,
        .changed = changed,
        .context = context,
        .next_round = timer_new(kube_client_loop(client), start_round, election),
        .lapse = timer_new(kube_client_loop(client), on_lapse, election),
    };
    election->options.namespace = arena_copy(&election->strings, text_of(options->namespace)).data;
    election->options.name = arena_copy(&election->strings, text_of(options->name)).data;
    election->identity = make_identity(&election->strings);
    stop_writes(election);
    timer_start(election->next_round, 0);
    return election;
}

bool election_has_other_leader(const struct election *election)
{
    return !election->failure && holder(election).length && !is_ours(election);
}

void election_observe(struct election *election, void (*polled)(void *context))
{
    election->polled = polled;
}

void election_resign(struct election *election, void (*done)(void *context), void *context)
{
    kube_cancel(MOVE(election->call));
    timer_stop(election->next_round);
    stop_writes(election);
    election->leading = false;
    election->resigned = done;
    election->resigned_context = context;
    election->resign_by = clock_monotonic() + RESIGN_SECONDS;
    if (election->may_hold)
        read_lease(election);
    else
        timer_start(election->next_round, 0);
}

void election_free(struct election *election)
{
    if (!election)
        return;
    kube_cancel(election->call);
    stop_writes(election);
    timer_free(election->next_round);
    timer_free(election->lapse);
    arena_cleanup(&election->lease_arena);
    arena_cleanup(&election->strings);
    free(election->failure);
    free(election);
}
