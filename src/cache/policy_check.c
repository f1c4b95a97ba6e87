#include "cache/policy_check.h"

#include "policy/dry_run/dry_run.h"

enum {
    DRY_RUN_TIMEOUT_SECONDS = 15
};

struct policy_check {
    struct kube_client *client;
    const char *namespace;
    struct policy *policy;
    size_t next_dry_run;
    struct kube_call *call;
    void (*done)(void *context, const char *failure);
    void *context;
};

static void send_next(struct policy_check *check);

static void finish(struct policy_check *check, const char *failure)
{
    const struct policy_check finished = *check;

    policy_check_cancel(check);
    finished.done(finished.context, failure);
}

static void on_reply(void *context, const struct kube_reply *reply)
{
    struct policy_check *check = context;

    check->call = NULL;
    if (reply->status == KUBE_BAD_REQUEST || reply->status == KUBE_INVALID) {
        dry_run_reject(check->policy, check->next_dry_run, reply->body, text_of(reply->failure));
    } else if (reply->failure) {
        finish(check, reply->failure);
        return;
    } else {
        dry_run_accept(check->policy, check->next_dry_run, reply->body);
    }
    if (++check->next_dry_run < dry_run_count(check->policy))
        send_next(check);
    else
        finish(check, NULL);
}

static void send_next(struct policy_check *check)
{
    AUTO(buffer) template = {0};

    dry_run_write(check->policy, check->next_dry_run, &template);
    struct kube_request request = {
        .verb = KUBE_CREATE,
        .resource = RESOURCE_POD_TEMPLATE,
        .namespace = text_of(check->namespace),
        .query = "dryRun=All&fieldValidation=Strict",
        .body = buffer_text(&template),
        .lane = KUBE_LANE_URGENT,
        .timeout = DRY_RUN_TIMEOUT_SECONDS,
    };
    check->call = kube_send(check->client, &request, on_reply, check);
}

struct policy_check *policy_check_start(struct kube_client *client, const char *namespace,
                                        struct policy *policy,
                                        void (*done)(void *context, const char *failure),
                                        void *context)
{
    struct policy_check *check = NEW(policy_check);

    *check = (struct policy_check){
        .client = client,
        .namespace = namespace,
        .policy = policy,
        .done = done,
        .context = context,
    };
    send_next(check);
    return check;
}

void policy_check_cancel(struct policy_check *check)
{
    if (!check)
        return;
    kube_cancel(check->call);
    free(check);
}
