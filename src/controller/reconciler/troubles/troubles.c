#include "controller/reconciler/troubles/troubles.h"

#include "base/clock.h"
#include "controller/reconciler/troubles/refusal.h"

struct replica_set {
    struct tracked tracked;
    /*
     * The server's message outlives an edit of the policy, after which we no longer know the values
     * that it quotes. So it is redacted once: `heard` is the fingerprint of the original.
     */
    uint64_t heard;
    char *message;
};

static struct replica_set *replica_set_of(struct tracked *tracked)
{
    return CONTAINER_OF(tracked, struct replica_set, tracked);
}

void replica_set_changed(struct reconciler *reconciler, enum resource resource,
                         struct stored_object *object)
{
    AUTO(arena) arena = {0};

    if (!tracked_of(object) &&
        refusal_message(store_read(cache_store(reconciler->cache, resource), object, &arena)).data)
        queue_add(&reconciler->queue, &NEW(replica_set)->tracked, resource, object);
    requeue(tracked_of(object));
}

void replica_set_free(struct tracked *tracked)
{
    struct replica_set *set = replica_set_of(tracked);

    free(set->message);
    free(set);
}

void replica_set_assess(struct assessment *assessment)
{
    struct replica_set *set = replica_set_of(assessment->tracked);
    uint64_t heard = text_fingerprint(refusal_message(assessment->object));
    struct refusal refusal = refusal_of(&assessment->engine, assessment->tracked->resource,
                                        assessment->object, assessment->arena);

    if (assessment->incomplete)
        return;
    if (heard != set->heard)
        string_set(&set->message, refusal.message);
    set->heard = heard;
    VECTOR_EACH(policy, &refusal.policies)
        assessment_alert(assessment, report_of(assessment->reconciler, (*policy)->name),
                         FINDING_PODS_REFUSED, text_of(set->message));
}

void troubles_note_pod(struct assessment *assessment, const struct scheduler_wait *wait,
                       double *ungated_at)
{
    if (wait->was_gated && *ungated_at == 0)
        *ungated_at = assessment->now;
    double since = wait->was_gated ? *ungated_at : assessment->now - (clock_wall() - wait->created);
    if (assessment_reached(assessment, since + SCHEDULER_PATIENCE_SECONDS))
        assessment_alert(assessment, report_of(assessment->reconciler, wait->policy->name),
                         FINDING_NOT_SCHEDULED, wait->message);
}
