#include "webhook/trials.h"

#include "base/clock.h"
#include "policy/scope.h"

#include <math.h>

enum {
    MOST_AT_ONCE = 4,
    /* A quarter of what the server may buffer. That is well over a hundred usual policies. */
    MOST_BYTES = 8 * 1024 * 1024,
    MOST_BYTES_OF_A_TENANT = MOST_BYTES / 4,
    /* More than the largest review, so that no one tenant can keep the others out. */
    MOST_BYTES_OF_OTHER_TENANTS = MOST_BYTES * 3 / 4,
};

struct docket {
    TAILQ_HEAD(, trial) open; /* oldest first */
    size_t bytes;
};

struct trials {
    struct kube_client *client;
    const char *namespace;
    struct docket of_cluster, of_tenants;
    struct turnstile turnstile;
    struct timer *next;
};

static struct docket *docket_of(const struct trial *trial)
{
    return is_tenants(trial->policy) ? &trial->trials->of_tenants : &trial->trials->of_cluster;
}

static void withdraw(struct trial *trial)
{
    if (!trial->timer)
        return;
    timer_free(MOVE(trial->timer));
    policy_check_cancel(MOVE(trial->check));
    turnstile_leave(&trial->trials->turnstile, &trial->pass);
    TAILQ_REMOVE(&docket_of(trial)->open, trial, link);
    docket_of(trial)->bytes -= trial->bytes;
    timer_ensure(trial->trials->next, 0);
}

static void end(struct trial *trial, const char *failure)
{
    trial->failure = xstrdup(failure);
    withdraw(trial);
    trial->done(trial->context);
}

static void on_checked(void *context, const char *failure)
{
    struct trial *trial = context;

    trial->check = NULL;
    end(trial, failure);
}

static void on_deadline(void *context)
{
    struct trial *trial = context;

    end(trial, trial->check ? "its dry runs took too long"
                            : "the dry runs of other policies took too long");
}

static void start_waiting_in(struct trials *trials, struct docket *docket)
{
    struct trial *trial;
    size_t running = 0;

    TAILQ_FOREACH(trial, &docket->open, link)
        running += trial->check != NULL;
    TAILQ_FOREACH(trial, &docket->open, link) {
        if (trial->check || pass_is_waiting(&trial->pass) || running++ >= MOST_AT_ONCE)
            continue;
        if (trial->is_abandoned(trial->context)) {
            end(trial, "the caller hung up"); /* which brings us back here */
            return;
        }
        trial->check =
            policy_check_start(trials->client, trials->namespace, trial->policy, on_checked, trial);
    }
}

static void start_waiting(void *context)
{
    struct trials *trials = context;

    start_waiting_in(trials, &trials->of_cluster);
    start_waiting_in(trials, &trials->of_tenants);
}

static bool fits(const struct trial *trial, size_t held, size_t most)
{
    return !held || held + trial->bytes <= most;
}

static bool has_room_for(const struct trial *trial)
{
    const struct docket *docket = docket_of(trial);
    const struct trial *other;
    size_t own = 0;

    if (!is_tenants(trial->policy))
        return fits(trial, docket->bytes, MOST_BYTES);
    TAILQ_FOREACH(other, &docket->open, link)
        own += text_equal(other->policy->namespace, trial->policy->namespace) ? other->bytes : 0;
    return fits(trial, own, MOST_BYTES_OF_A_TENANT) &&
           fits(trial, docket->bytes - own, MOST_BYTES_OF_OTHER_TENANTS);
}

bool trial_start(struct trial *trial)
{
    struct trials *trials = trial->trials;

    if (!has_room_for(trial)) {
        trial->failure = xstrdup("too many policies are being applied at once");
        return false;
    }
    docket_of(trial)->bytes += trial->bytes;
    TAILQ_INSERT_TAIL(&docket_of(trial)->open, trial, link);
    turnstile_join(&trials->turnstile, &trial->pass, trial->policy->namespace);
    trial->timer = timer_new(kube_client_loop(trials->client), on_deadline, trial);
    timer_start(trial->timer, fmax(trial->deadline - clock_monotonic(), 0));
    timer_ensure(trials->next, 0);
    return true;
}

void trial_cleanup(struct trial *trial)
{
    withdraw(trial);
    policy_free(MOVE(trial->policy));
    free(MOVE(trial->failure));
}

struct trials *trials_new(struct kube_client *client, const char *namespace)
{
    struct trials *trials = NEW(trials);

    trials->client = client;
    trials->namespace = namespace;
    TAILQ_INIT(&trials->of_cluster.open);
    TAILQ_INIT(&trials->of_tenants.open);
    trials->next = timer_new(kube_client_loop(client), start_waiting, trials);
    return trials;
}

void trials_free(struct trials *trials)
{
    timer_free(trials->next);
    free(trials);
}
