#include "cache/policies/revision_sweeper.h"

#include "base/backoff.h"
#include "base/clock.h"
#include "base/log.h"
#include "cache/policies/policy_request.h"
#include "engine/kinds.h"
#include "policy/scope.h"

/* For one revision, whatever came of the last attempt: a finalizer may be holding it. */
static const struct backoff OWN_RETRY = {.first = 2, .longest = 300};
static const struct backoff SHARED_RETRY = {.first = 0.5, .longest = 30};

struct revision_sweeper {
    struct kube_client *client;
    const char *namespace;
    struct revisions *revisions;
    const struct revision_writer *writer;
    latest_generation *find;
    void *context;

    struct map suspects; /* the uids of policies that may have something to sweep */
    struct timer *timer;
    struct kube_call *call;
    char *subject; /* the name of the revision that the call is about */
    int failures;  /* in a row */
    double not_before;
};

static void end_attempt(struct revision_sweeper *sweeper, const char *failure)
{
    if (failure && !sweeper->failures)
        log_warn("cannot delete an outdated revision; will keep trying", "revision",
                 sweeper->subject, "error", failure);
    if (failure)
        sweeper->not_before = clock_monotonic() + backoff_pause(SHARED_RETRY, sweeper->failures++);
    sweeper->call = NULL;
    timer_start(sweeper->timer, 0);
}

static const char *failure_of(const struct kube_reply *reply)
{
    return reply->status == KUBE_NOT_FOUND ? NULL : reply->failure;
}

static void on_deleted(void *context, const struct kube_reply *reply)
{
    struct revision_sweeper *sweeper = context;

    if (!failure_of(reply))
        sweeper->failures = 0;
    end_attempt(sweeper, failure_of(reply));
}

static void delete_subject(struct revision_sweeper *sweeper)
{
    struct kube_request request = {.verb = KUBE_DELETE,
                                   .resource = RESOURCE_REVISION,
                                   .namespace = text_of(sweeper->namespace),
                                   .name = text_of(sweeper->subject),
                                   .leader_only = true};

    sweeper->call = kube_send(sweeper->client, &request, on_deleted, sweeper);
}

/*
 * A restart would take it for the last valid generation, and roll pods back to what was withdrawn.
 * It may also fill the quota that keeps its successor out.
 */
static bool has_unstored_successor(const struct revision_sweeper *sweeper,
                                   const struct revision *revision)
{
    const struct policy *successor =
        revision_writer_unstored(sweeper->writer, text_of(revision->policy_name));

    return successor && successor->generation > revision->generation;
}

static enum revision_fate fate_of(const struct revision_sweeper *sweeper,
                                  const struct revision *revision, const struct policy *latest)
{
    const struct revision *all = revisions_of(sweeper->revisions, text_of(revision->policy_uid));
    enum revision_fate fate = revision_fate(revision, all, latest);

    return fate == REVISION_KEPT && has_unstored_successor(sweeper, revision) ? REVISION_NEEDLESS
                                                                              : fate;
}

static void on_policy(void *context, const struct kube_reply *reply)
{
    struct revision_sweeper *sweeper = context;
    const struct revision *revision = revisions_find(sweeper->revisions, text_of(sweeper->subject));
    AUTO(policy) *latest = reply->failure ? NULL : policy_compile(reply->body);

    if (revision && !failure_of(reply) && fate_of(sweeper, revision, latest) != REVISION_KEPT)
        delete_subject(sweeper);
    else
        end_attempt(sweeper, failure_of(reply));
}

/* Another replica may have seen a generation that our watch has yet to bring, so we ask. */
static void sweep(struct revision_sweeper *sweeper, struct revision *revision,
                  enum revision_fate fate)
{
    struct kube_request request = request_for_policy(text_of(revision->policy_name));

    revision->next_sweep = clock_monotonic() + backoff_pause(OWN_RETRY, revision->sweeps++);
    string_set(&sweeper->subject, text_of(revision->name));
    if (fate == REVISION_ORPHANED)
        sweeper->call = kube_send(sweeper->client, &request, on_policy, sweeper);
    else
        delete_subject(sweeper);
}

/* When the policy's next revision is due, or INFINITY. One that is due now is swept. */
static double review_policy(struct revision_sweeper *sweeper, struct text uid, double now)
{
    double soonest = INFINITY;

    for (struct revision *each = revisions_of(sweeper->revisions, uid); each; each = each->next) {
        const struct policy *latest;
        bool is_known = sweeper->find(sweeper->context, each, &latest);
        enum revision_fate fate = is_known ? fate_of(sweeper, each, latest) : REVISION_KEPT;

        if (fate == REVISION_KEPT)
            continue;
        soonest = fmin(soonest, fmax(each->next_sweep, sweeper->not_before));
        if (soonest <= now) {
            sweep(sweeper, each, fate);
            break;
        }
    }
    return soonest;
}

static void review(void *context)
{
    struct revision_sweeper *sweeper = context;
    double now = clock_monotonic(), soonest = INFINITY;

    if (sweeper->call || revisions_access(sweeper->revisions) != REVISIONS_KNOWN)
        return;
    MAP_EACH(suspect, &sweeper->suspects) {
        double due = review_policy(sweeper, map_key(suspect), now);

        if (sweeper->call)
            return;
        if (isinf(due))
            map_remove(&sweeper->suspects, suspect);
        soonest = fmin(soonest, due);
    }
    if (isfinite(soonest))
        timer_start(sweeper->timer, soonest - now);
    else
        map_cleanup(&sweeper->suspects);
}

struct revision_sweeper *revision_sweeper_new(struct kube_client *client, const char *namespace,
                                              struct revisions *revisions,
                                              const struct revision_writer *writer,
                                              latest_generation *find, void *context)
{
    struct revision_sweeper *sweeper = NEW(revision_sweeper);

    *sweeper = (struct revision_sweeper){
        .client = client,
        .namespace = namespace,
        .revisions = revisions,
        .writer = writer,
        .find = find,
        .context = context,
        .timer = timer_new(kube_client_loop(client), review, sweeper),
    };
    revision_sweeper_review(sweeper, NO_TEXT);
    return sweeper;
}

void revision_sweeper_free(struct revision_sweeper *sweeper)
{
    if (!sweeper)
        return;
    kube_cancel(sweeper->call);
    timer_free(sweeper->timer);
    map_cleanup(&sweeper->suspects);
    free(sweeper->subject);
    free(sweeper);
}

void revision_sweeper_review(struct revision_sweeper *sweeper, struct text uid)
{
    if (!sweeper)
        return;
    if (uid.data) {
        map_insert(&sweeper->suspects, uid);
    } else {
        MAP_EACH(entry, revisions_by_policy(sweeper->revisions))
            map_insert(&sweeper->suspects, map_key(entry));
    }
    timer_start(sweeper->timer, 0);
}
