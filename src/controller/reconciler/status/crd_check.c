#include "controller/reconciler/status/crd_check.h"

#include "base/backoff.h"
#include "kube/lacks.h"
#include "json/draft.h"

#define OUTDATED                                                                               \
    "the CRD is an earlier release's, so it drops the newer fields of this status and of the " \
    "spec, such as failurePolicy, match.percent and match.exclude: apply this release's CRD"

/* It grows only if statuses lose fields although the CRD looks current. */
static const struct backoff POLL = {.first = 10, .longest = 3600};

static const char *const NEWER_FIELDS[] = {"summary", "enforcedGeneration", "pods.changed",
                                           "pods.keptOwn", "pods.leftover"};

struct crd_check {
    struct kube_client *client;
    struct timer *timer;
    struct kube_call *call;
    int untried_recoveries; /* in a row: read in the CRD, and not yet borne out by a write */
};

static void conclude(struct crd_check *check, bool outdated)
{
    lack_set(LACK_CURRENT_CRD, outdated ? OUTDATED : NULL);
    if (!outdated)
        timer_stop(check->timer);
    else if (!check->call)
        timer_ensure(check->timer, backoff_pause(POLL, check->untried_recoveries));
}

static bool is_outdated(const struct slice *crd)
{
    const struct slice *version =
        slice_find_by(slice_at(crd, "spec.versions"), "name", text_of("v1alpha1"));
    const struct slice *fields =
        slice_at(version, "schema.openAPIV3Schema.properties.status.properties");

    return fields && !slice_get(fields, NEWER_FIELDS[0]);
}

static void on_crd(void *context, const struct kube_reply *reply)
{
    struct crd_check *check = context;
    bool was_outdated = lack_message(LACK_CURRENT_CRD);
    bool outdated = reply->failure ? was_outdated : is_outdated(reply->body);

    check->call = NULL;
    check->untried_recoveries += was_outdated && !outdated;
    conclude(check, outdated);
}

static void read_crd(void *context)
{
    struct crd_check *check = context;
    struct kube_request request = {
        .verb = KUBE_GET, .resource = RESOURCE_CRD, .name = text_of(POLICY_CRD)};

    check->call = kube_send(check->client, &request, on_crd, check);
}

struct crd_check *crd_check_start(struct kube_client *client)
{
    struct crd_check *check = NEW(crd_check);

    check->client = client;
    check->timer = timer_new(kube_client_loop(client), read_crd, check);
    read_crd(check);
    return check;
}

void crd_check_free(struct crd_check *check)
{
    kube_cancel(check->call);
    timer_free(check->timer);
    free(check);
    lack_forget(LACK_CURRENT_CRD);
}

void crd_check_note_write(struct crd_check *check, const struct slice *sent,
                          const struct slice *kept)
{
    bool lost_any = false;

    for (size_t i = 0; i < COUNT_OF(NEWER_FIELDS); i++)
        lost_any |= slice_at(sent, NEWER_FIELDS[i]) && !slice_at(kept, NEWER_FIELDS[i]);
    if (!lost_any)
        check->untried_recoveries = 0;
    conclude(check, lost_any);
}

bool crd_check_statuses_differ(struct slice *a, struct slice *b, struct arena *arena)
{
    struct draft draft = {.arena = arena};

    for (size_t i = 0; lack_message(LACK_CURRENT_CRD) && i < COUNT_OF(NEWER_FIELDS); i++) {
        draft_remove_item(&draft, slice_at(a, NEWER_FIELDS[i]));
        draft_remove_item(&draft, slice_at(b, NEWER_FIELDS[i]));
    }
    return !slice_equal(a, b);
}
