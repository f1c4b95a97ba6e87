#include "cache/policies/revision_writer.h"

#include "base/backoff.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/turnstile.h"
#include "kube/lacks.h"
#include "policy/scope.h"

#define LEADERS_HEAD_START_SECONDS 1.0
#define COST ", so a policy's last valid generation doesn't outlast a restart"

enum {
    MOST_WRITES_AT_ONCE = 4,
    WRITE_TIMEOUT_SECONDS = 5, /* a status waits for it */
};

/* Also after a success: the watch needs time, and whoever deletes it mustn't start a loop. */
static const struct backoff OWN_RETRY = {.first = 2, .longest = 30};
/* Between the retries of all policies together, while writes fail. */
static const struct backoff SHARED_RETRY = {.first = 0.1, .longest = 5};

struct job {
    struct revision_writer *writer;
    struct generation *generation;
    struct kube_call *call;
    double needed_since; /* 0 while it needn't be stored */
    double not_before;
    int attempts;
    bool is_awaited, has_failed, was_refused;

    /* While it needs to be stored. */
    struct pass pass;
    TAILQ_ENTRY(job) link;
};

/* Of the cluster's policies together, or of the tenants'. */
struct streak {
    int failures; /* in a row */
    double no_retry_before;
};

struct revision_writer {
    struct kube_client *client;
    const struct revisions *revisions;
    struct revision_writer_options options;
    struct map jobs;      /* by policy */
    struct map to_update; /* the same, for those whose circumstances have changed */
    TAILQ_HEAD(, job) needed;
    size_t running;
    struct turnstile turnstile;
    struct timer *timer;
    enum revision_role role;
    struct streak of_cluster, of_tenants;
};

static struct streak *streak_of(const struct job *job)
{
    return is_tenants(job->generation->policy) ? &job->writer->of_tenants
                                               : &job->writer->of_cluster;
}

static const struct revision *stored_for(const struct job *job)
{
    return revisions_of(job->writer->revisions, job->generation->policy->uid);
}

static bool is_needed(const struct job *job)
{
    const struct revision_writer *writer = job->writer;

    return writer->role != ROLE_READER && revisions_access(writer->revisions) == REVISIONS_KNOWN &&
           !job->generation->is_lost && !revisions_cover(stored_for(job), job->generation->policy);
}

static bool is_awaited(const struct job *job)
{
    return !job->attempts && !streak_of(job)->failures && is_needed(job);
}

/* As against an outage or an overload. */
static bool is_refusal(int status)
{
    return status >= KUBE_BAD_REQUEST && status < KUBE_SERVER_ERROR &&
           status != KUBE_UNAUTHORIZED && status != KUBE_TOO_MANY_REQUESTS;
}

static void review_needed(struct revision_writer *writer)
{
    struct job *job;

    TAILQ_FOREACH(job, &writer->needed, link)
        revision_writer_review(writer, job->generation->policy->name);
}

static void end_attempt(struct job *job, int status, const char *failure)
{
    struct revision_writer *writer = job->writer;
    struct text policy = job->generation->policy->name;
    struct streak *streak = streak_of(job);
    bool begins_to_fail = failure && !job->has_failed;
    double now = clock_monotonic();

    if (begins_to_fail)
        log_warn("cannot store a policy's generation; will keep trying", "policy", policy.data,
                 "error", failure);
    job->has_failed = failure != NULL;
    /* What a tenant's policy brings about says nothing of the installation. */
    job->was_refused = failure && is_refusal(status) && !scope_of(policy).data;
    job->not_before = now + backoff_pause(OWN_RETRY, job->attempts++);
    streak->no_retry_before = failure ? now + backoff_pause(SHARED_RETRY, streak->failures) : 0;
    /* None is awaited while writes fail. */
    if (job->has_failed != (streak->failures > 0))
        review_needed(writer);
    streak->failures = failure ? streak->failures + 1 : 0;
    turnstile_leave(&writer->turnstile, &job->pass);
    revision_writer_review(writer, policy);
    if (begins_to_fail)
        writer->options.changed(writer->options.context, policy);
}

/* A conflict means that another replica was first. */
static void on_reply(void *context, const struct kube_reply *reply)
{
    struct job *job = context;

    job->call = NULL;
    job->writer->running--;
    end_attempt(job, reply->status, reply->status == KUBE_CONFLICT ? NULL : reply->failure);
}

static void start_attempt(struct job *job)
{
    AUTO(buffer) body = {0};

    if (!revision_write(job->generation, stored_for(job),
                        owner_references(job->writer->options.owner), &body)) {
        end_attempt(job, KUBE_NO_REPLY, "revisions that can't be read have taken its names");
        return;
    }
    struct kube_request request = {
        .verb = KUBE_CREATE,
        .resource = RESOURCE_REVISION,
        .namespace = text_of(job->writer->options.namespace),
        .body = buffer_text(&body),
        .metadata_only = true,
        .lane = KUBE_LANE_VERDICT,
        .timeout = WRITE_TIMEOUT_SECONDS,
    };
    job->call = kube_send(job->writer->client, &request, on_reply, job);
    job->writer->running++;
}

static double due_time(const struct job *job)
{
    const struct revision_writer *writer = job->writer;
    double first =
        job->needed_since + (writer->role == ROLE_LEADER ? 0 : LEADERS_HEAD_START_SECONDS);

    return job->attempts ? fmax(fmax(first, job->not_before), streak_of(job)->no_retry_before)
                         : first;
}

static void end_need(struct job *job)
{
    if (job->needed_since)
        TAILQ_REMOVE(&job->writer->needed, job, link);
    turnstile_leave(&job->writer->turnstile, &job->pass);
    job->needed_since = 0;
    job->was_refused = false;
}

static void update_job(struct job *job, struct text policy)
{
    const struct revision_writer_options *options = &job->writer->options;
    bool was_awaited = job->is_awaited;

    if (!is_needed(job)) {
        end_need(job);
    } else if (!job->needed_since) {
        job->needed_since = clock_monotonic();
        TAILQ_INSERT_TAIL(&job->writer->needed, job, link);
    }
    if (job->needed_since && !job->pass.line)
        turnstile_join(&job->writer->turnstile, &job->pass, scope_of(policy));
    job->is_awaited = is_awaited(job);
    if (job->is_awaited != was_awaited)
        options->changed(options->context, policy);
}

static void report_lack(const struct revision_writer *writer, bool refused)
{
    if (revisions_access(writer->revisions) == REVISIONS_DENIED)
        lack_set(LACK_REVISIONS, "the operator lacks the permission to list and watch "
                                 "controllerrevisions in its namespace" COST);
    else if (refused)
        lack_set(LACK_REVISIONS, "the operator is not allowed to create controllerrevisions in its "
                                 "namespace (its log says why)" COST);
    else
        lack_set(LACK_REVISIONS, NULL);
}

/* Of those that are due, the cluster's. Of retries, the one that has waited longest. */
static bool goes_before(const struct job *a, const struct job *b, double now)
{
    if (!b)
        return true;
    if (due_time(a) <= now && due_time(b) <= now &&
        is_tenants(a->generation->policy) != is_tenants(b->generation->policy))
        return is_tenants(b->generation->policy);
    return due_time(a) != due_time(b) ? due_time(a) < due_time(b) : a->not_before < b->not_before;
}

/* Starts one write a turn, since a large policy takes a while to write out. */
static void review(void *context)
{
    struct revision_writer *writer = context;
    struct job *job, *next = NULL;
    bool refused = false;

    MAP_EACH(entry, &writer->to_update)
        update_job(entry->value, map_key(entry));
    map_cleanup(&writer->to_update);

    const double now = clock_monotonic();
    TAILQ_FOREACH(job, &writer->needed, link) {
        refused |= job->was_refused;
        if (!job->call && !pass_is_waiting(&job->pass) && goes_before(job, next, now))
            next = job;
    }
    report_lack(writer, refused);
    if (!next || writer->running >= MOST_WRITES_AT_ONCE)
        return;
    double wait = due_time(next) - now;
    timer_start(writer->timer, fmax(wait, 0));
    if (!is_needed(next)) /* Nothing tells us when the revisions are being listed again. */
        review_needed(writer);
    else if (wait <= 0)
        start_attempt(next);
}

struct revision_writer *revision_writer_new(struct kube_client *client,
                                            const struct revisions *revisions,
                                            const struct revision_writer_options *options)
{
    struct revision_writer *writer = NEW(revision_writer);

    writer->client = client;
    writer->revisions = revisions;
    writer->options = *options;
    TAILQ_INIT(&writer->needed);
    writer->timer = timer_new(kube_client_loop(client), review, writer);
    return writer;
}

static void remove_job(struct revision_writer *writer, struct map_entry *entry)
{
    struct job *job = entry->value;
    struct map_entry *to_update = map_find(&writer->to_update, map_key(entry));

    if (to_update)
        map_remove(&writer->to_update, to_update);
    end_need(job);
    writer->running -= job->call != NULL;
    kube_cancel(job->call);
    free(job);
    map_remove(&writer->jobs, entry);
}

void revision_writer_free(struct revision_writer *writer)
{
    if (!writer)
        return;
    MAP_EACH(entry, &writer->jobs)
        remove_job(writer, entry);
    map_cleanup(&writer->jobs);
    map_cleanup(&writer->to_update);
    timer_free(writer->timer);
    free(writer);
}

void revision_writer_keep(struct revision_writer *writer, struct text policy,
                          struct generation *generation)
{
    struct map_entry *entry = map_find(&writer->jobs, policy);

    if (entry ? ((const struct job *)entry->value)->generation == generation : !generation)
        return;
    if (entry)
        remove_job(writer, entry);
    if (generation) {
        struct job *job = map_insert(&writer->jobs, policy)->value = NEW(job);
        *job = (struct job){.writer = writer, .generation = generation};
        job->is_awaited = is_awaited(job);
    }
    revision_writer_review(writer, policy);
}

bool revision_writer_is_awaited(const struct revision_writer *writer, struct text policy)
{
    const struct job *job = map_get(&writer->jobs, policy);

    return job && job->is_awaited;
}

const struct policy *revision_writer_unstored(const struct revision_writer *writer,
                                              struct text policy)
{
    const struct job *job = map_get(&writer->jobs, policy);

    return job && job->has_failed && is_needed(job) ? job->generation->policy : NULL;
}

void revision_writer_set_role(struct revision_writer *writer, enum revision_role role)
{
    writer->role = role;
    revision_writer_review(writer, NO_TEXT);
}

void revision_writer_review(struct revision_writer *writer, struct text policy)
{
    struct job *job = policy.data ? map_get(&writer->jobs, policy) : NULL;

    if (job) {
        map_insert(&writer->to_update, policy)->value = job;
    } else if (!policy.data) {
        MAP_EACH(entry, &writer->jobs)
            map_insert(&writer->to_update, map_key(entry))->value = entry->value;
    }
    timer_start(writer->timer, 0);
}
