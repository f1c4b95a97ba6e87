#include "webhook/webhook.h"

#include "base/clock.h"
#include "cache/tally.h"
#include "webhook/binding.h"
#include "webhook/validation.h"

#include <event2/http.h>

enum {
    HTTP_UNSUPPORTED_MEDIA_TYPE = 415,
    /* The API server's own default and maximum, for a caller that doesn't say or says more. */
    DEFAULT_TIMEOUT_SECONDS = 10,
    LONGEST_TIMEOUT_SECONDS = 30,
};

/* The rest is kept for the reply: a pod with some rules applied beats a call that timed out. */
static const double SHARE_FOR_LOOKUPS = 0.7;

/* Policies take the turns of a namespace that can't exist, so that they hold up no pod's review. */
#define POLICIES_TURN "(policies)"
/* Nobody's pod waits for a tenant's policy, which may be costly to compile, and come often. */
#define EXTRA_REST_OF_A_TENANT 9.0
/* Edits that come faster than we take them in only keep the API server from everybody else's. */
#define LEAST_REST_OF_A_HASTY_TENANT 0.1

struct webhook {
    struct cache *cache;
    struct installation installation;
    struct turns *turns;
    struct trials *trials;
    LIST_HEAD(, admission) admissions;
};

static void admit_object(struct admission *admission);

static void admit_object_again(void *context)
{
    struct admission *admission = context;

    admission_resume(admission);
    admit_object(admission);
}

static void on_looked_up(void *admission)
{
    admission_take_turn(admission, admit_object_again, 0);
}

static void admit_object(struct admission *admission)
{
    const struct review *review = &admission->review;
    struct engine engine = cache_engine(admission->cache, lookup_facts(&admission->lookup));
    struct outcome outcome = review_evaluate(review, &engine, &admission->arena);

    if (outcome.incomplete) {
        lookup_fetch(&admission->lookup, &outcome, on_looked_up, admission);
        admission_suspend(admission);
        return;
    }
    if (!review->dry_run)
        tally_outcome(&outcome, review_moment(review));
    struct texts warnings = outcome_warnings(&outcome, &admission->arena, REVIEW_MOST_WARNINGS);
    admission_allow(admission, outcome.changed ? ADMISSION_PATCHED : ADMISSION_UNCHANGED,
                    &warnings);
}

/* The API server sends the time that it has left, rounded up to a whole second. */
static double time_allowed(struct exchange *exchange)
{
    double seconds = 0;

    if (!duration_parse(exchange_query(exchange, "timeout"), &seconds) || seconds <= 0)
        return DEFAULT_TIMEOUT_SECONDS;
    return seconds < LONGEST_TIMEOUT_SECONDS ? seconds : LONGEST_TIMEOUT_SECONDS;
}

static struct admission *admission_new(struct webhook *webhook, struct exchange *exchange,
                                       struct text namespace)
{
    struct admission *admission = NEW(admission);

    admission->cache = webhook->cache;
    admission->exchange = exchange;
    admission->arrived = clock_monotonic();
    admission->turns = webhook->turns;
    admission->turn.namespace = namespace;
    admission->review.kind = REVIEW_OTHER;
    admission->lookup.client = cache_client(webhook->cache);
    admission->lookup.cache = webhook->cache;
    admission->lookup.deadline = admission->arrived + time_allowed(exchange) * SHARE_FOR_LOOKUPS;
    LIST_INSERT_HEAD(&webhook->admissions, admission, link);
    return admission;
}

static bool is_json(struct text content_type)
{
    struct text media_type = NO_TEXT;

    text_split(&content_type, ';', &media_type);
    return text_is(text_trim(media_type), "application/json");
}

/* False if it can't be read. It has then been answered, and is gone. */
static bool read_review(struct admission *admission)
{
    struct exchange *exchange = admission->exchange;
    AUTO(error) *error = NULL;

    if (!is_json(exchange_header(exchange, "Content-Type")))
        admission_refuse(admission, HTTP_UNSUPPORTED_MEDIA_TYPE,
                         "the Content-Type must be application/json");
    else if (!review_read(&admission->arena, exchange_body(exchange), &admission->review, &error))
        admission_refuse(admission, HTTP_BADREQUEST, error->message);
    else
        return true;
    return false;
}

static void mutate(void *context)
{
    struct admission *admission = context;
    const struct review *review = &admission->review;

    if (!read_review(admission))
        return;
    if (!cache_ready(admission->cache))
        admission_refuse(admission, HTTP_SERVUNAVAIL, "the policies have not loaded yet");
    else if (review->kind == REVIEW_OTHER || review->kind == REVIEW_POLICY ||
             !cache_covers(admission->cache, review->namespace))
        admission_allow(admission, ADMISSION_UNCHANGED, NULL);
    else if (review->kind == REVIEW_BINDING)
        binding_admit(admission);
    else
        admit_object(admission);
}

static void validate(void *context)
{
    struct admission *admission = context;

    if (!read_review(admission))
        return;
    if (admission->review.kind == REVIEW_POLICY)
        validation_admit(admission);
    else
        admission_allow(admission, ADMISSION_UNCHANGED, NULL);
}

void webhook_mutate(void *context, struct exchange *exchange)
{
    struct text namespace = review_peek_namespace(exchange_body(exchange));

    admission_take_turn(admission_new(context, exchange, namespace), mutate, 0);
}

void webhook_validate(void *context, struct exchange *exchange)
{
    struct webhook *webhook = context;
    struct text tenant = review_peek_tenant(exchange_body(exchange));
    char *name = xasprintf(POLICIES_TURN "%.*s", TEXT_ARGS(tenant));
    struct admission *admission = admission_new(webhook, exchange, text_of(name));

    admission->name_of_turn = name;
    admission->turn.extra_rest = tenant.data ? EXTRA_REST_OF_A_TENANT : 0;
    if (policies_tenant_must_wait(cache_policies(webhook->cache), tenant))
        admission->turn.least_rest = LEAST_REST_OF_A_HASTY_TENANT;
    admission->installation = &webhook->installation;
    admission->trial.trials = webhook->trials;
    admission_take_turn(admission, validate, 0);
}

struct webhook *webhook_new(struct cache *cache, const struct installation *installation)
{
    struct webhook *webhook = NEW(webhook);

    webhook->cache = cache;
    webhook->installation = *installation;
    webhook->turns = turns_new(kube_client_loop(cache_client(cache)));
    webhook->trials = trials_new(cache_client(cache), installation->namespace);
    LIST_INIT(&webhook->admissions);
    return webhook;
}

void webhook_free(struct webhook *webhook)
{
    if (!webhook)
        return;
    turns_free(webhook->turns);
    for (struct admission *admission = LIST_FIRST(&webhook->admissions), *next; admission;
         admission = next) {
        next = LIST_NEXT(admission, link);
        admission_refuse(admission, HTTP_SERVUNAVAIL, "shutting down");
    }
    trials_free(webhook->trials);
    free(webhook);
}
