#include "controller/reconciler/reconciler.h"

#include "base/clock.h"
#include "base/metrics.h"
#include "controller/reconciler/decisions.h"
#include "controller/reconciler/deleted_policies.h"
#include "controller/reconciler/edits.h"
#include "controller/reconciler/needed_stores.h"
#include "controller/reconciler/pods.h"
#include "controller/reconciler/provisional.h"
#include "controller/reconciler/rereads.h"
#include "controller/reconciler/rollouts/rollouts.h"
#include "controller/reconciler/status/gauges.h"
#include "controller/reconciler/status/status.h"
#include "controller/reconciler/workloads.h"
#include "controller/reconciler/writes.h"
#include "policy/edition.h"

/* That wait at one time. There is room for one about each of its policies. */
enum {
    MOST_EVENTS_OF_A_TENANT = 2 * TENANT_MOST_POLICIES
};

static struct metric queue_depth = {
    .name = "podmutator_queue_depth",
    .help = "Pods and workloads that wait for the reconciler to evaluate them, or to write them.",
    .type = METRIC_GAUGE,
    .labels = {"queue"},
};

static void follow(struct reconciler *reconciler, enum resource resource,
                   struct stored_object *object)
{
    if (resource == RESOURCE_POD)
        pod_changed(reconciler, object);
    else
        workload_changed(reconciler, resource, object);
}

static void let_go(struct reconciler *reconciler, enum resource resource,
                   struct stored_object *object)
{
    struct tracked *tracked = tracked_of(object);

    if (!tracked)
        return;
    assessment_retract(reconciler, tracked);
    write_abandon(tracked);
    queue_remove(tracked);
    if (resource == RESOURCE_POD)
        pod_free(tracked);
    else
        workload_free(tracked);
}

static void for_all_stored(struct reconciler *reconciler, enum resource resource,
                           void (*visit)(struct reconciler *, enum resource,
                                         struct stored_object *))
{
    const struct store *store = cache_store(reconciler->cache, resource);

    if (!store)
        return;
    MAP_EACH(entry, store_objects(store))
        visit(reconciler, resource, stored_object_of(entry));
}

static void set_need(struct reconciler *reconciler, enum resource resource, enum detail detail)
{
    bool followed = needed_stores_follow(reconciler, resource);

    if (reconciler->needed_stores[resource] == detail)
        return;
    reconciler->needed_stores[resource] = detail;
    if (followed != needed_stores_follow(reconciler, resource))
        for_all_stored(reconciler, resource, followed ? let_go : follow);
    cache_need(reconciler->cache, resource, detail);
}

static void publish_depths(const struct queue *queue)
{
    metric_set(&queue_depth, (double)(queue->counts[STAGE_QUEUED] + queue->counts[STAGE_UNREAD]),
               LABELS("evaluate"));
    metric_set(&queue_depth, (double)queue->counts[STAGE_WRITABLE], LABELS("write"));
}

/* Writes go first, so that the API server is kept busy while the rest is assessed. */
static struct tracked *next_object(const struct reconciler *reconciler)
{
    struct tracked *writable = queue_first(&reconciler->queue, STAGE_WRITABLE);

    if (writable && writes_have_room(reconciler))
        return writable;
    return queue_first(&reconciler->queue, STAGE_QUEUED);
}

static void assess_and_put_away(struct reconciler *reconciler, struct tracked *tracked)
{
    assess(reconciler, tracked, tracked->resource == RESOURCE_POD ? pod_assess : workload_assess);
    /* If it shed its text now, it would have to be read again as soon as the reply comes. */
    if (!write_is_overtaken(tracked))
        store_put_away(cache_store(reconciler->cache, tracked->resource), tracked->object);
}

static void serve(struct reconciler *reconciler, struct tracked *tracked)
{
    const bool is_to_be_written = tracked->stage == STAGE_WRITABLE && !tracked_was_swept(tracked);

    if (tracked_was_swept(tracked))
        tracked->inputs = INPUTS_CHANGED;
    if (!stored_object_is_shed(tracked->object))
        assess_and_put_away(reconciler, tracked);
    else if (is_to_be_written)
        reread_for_write(reconciler, tracked);
    else if (tracked->attempt && tracked->inputs != INPUTS_CHANGED)
        queue_move(tracked, STAGE_WRITABLE); /* its counts stand, so no status waits for a retry */
    else
        queue_move(tracked, STAGE_UNREAD);
}

static void drain(struct reconciler *reconciler)
{
    double deadline = clock_monotonic() + LOOP_TURN_SECONDS;
    AUTO(arena) arena = {0};
    struct edits_memo memo = {.sketches.arena = &arena};
    struct tracked *tracked = NULL;

    while ((tracked = next_object(reconciler))) {
        if (edits_pass_over(reconciler, tracked, &memo))
            queue_move(tracked, STAGE_RESTING);
        else
            serve(reconciler, tracked);
        if (clock_monotonic() > deadline)
            break;
    }
    if (next_object(reconciler))
        timer_ensure(reconciler->queue.turn, 0);
    if (!reconciler->queue.counts[STAGE_QUEUED])
        edits_forget(reconciler);
}

static void catch_up_tenants(struct reconciler *reconciler)
{
    MAP_EACH(entry, &reconciler->behind) {
        if (!queue_is_drained_in(&reconciler->queue, map_key(entry)))
            continue;
        reports_catch_up(reconciler, map_key(entry));
        map_remove(&reconciler->behind, entry);
        reconciler->rollouts_changed = true;
    }
    if (!reconciler->behind.count)
        map_cleanup(&reconciler->behind);
}

/* The cluster's policies have stopped waiting for these, but their own policies can't. */
static void note_stragglers(struct reconciler *reconciler)
{
    MAP_EACH(tenant, &cache_rules(reconciler->cache)->tenants)
        if (!queue_is_drained_in(&reconciler->queue, map_key(tenant)))
            map_insert(&reconciler->behind, map_key(tenant));
}

static void catch_up(struct reconciler *reconciler)
{
    if (reconciler->unanswered.groups.count || !needed_stores_answered(reconciler))
        return;
    catch_up_tenants(reconciler);
    if (!queue_is_drained(&reconciler->queue))
        return;
    if (!reconciler->caught_up) {
        reconciler->caught_up = true;
        reconciler->rollouts_changed = true;
        note_stragglers(reconciler);
        reports_catch_up(reconciler, NO_TEXT);
    }
    if (reconciler->rollouts_changed) {
        reconciler->rollouts_changed = false;
        rollouts_grant(reconciler);
    }
}

static void begin(struct reconciler *reconciler)
{
    /* Where no statuses are written, nothing shows that a generation is newer than the upgrade. */
    policies_read_editions(cache_policies(reconciler->cache),
                           reconciler->options.status ? THIS_EDITION : FIRST_EDITION);
    reconciler->has_begun = true;
}

static void work(struct reconciler *reconciler)
{
    if (!reconciler->has_begun)
        begin(reconciler);
    if (reconciler->rules_changed) {
        reconciler->rules_changed = false;
        for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
            set_need(reconciler, resource, needed_stores_detail(reconciler, resource));
    }
    if (store_synced(cache_store(reconciler->cache, RESOURCE_POD))) {
        drain(reconciler);
        rereads_start(reconciler);
        catch_up(reconciler);
    }
    publish_depths(&reconciler->queue);
}

static void take_turn(void *context)
{
    struct reconciler *reconciler = context;

    if (cache_ready(reconciler->cache))
        work(reconciler);
    statuses_review(reconciler);
}

static void on_policy(void *context, struct text name, enum policy_change change)
{
    struct reconciler *reconciler = context;
    const struct installed_policy *installed =
        policies_find(cache_policies(reconciler->cache), name);

    if (installed) {
        deleted_policies_note_policy(reconciler->deleted_policies, installed->latest);
        report_review(report_of(reconciler, name));
    } else {
        status_stop(report_of(reconciler, name));
        report_depart(report_of(reconciler, name));
        provisional_note_deletion(reconciler, name);
    }
    /* A deletion has just dropped all the policy's series, and this one outlasts it. */
    gauges_show_leftovers(reconciler, name);
    if (change != POLICY_RULES_CHANGED)
        return;
    reconciler->rules_changed = true;
    if (scope_of(name).data) {
        map_insert(&reconciler->behind, scope_of(name));
        queue_tenant(&reconciler->queue, scope_of(name));
    } else {
        reconciler->caught_up = false;
        edits_note(reconciler, name);
    }
}

static void on_object(void *context, enum resource resource, struct stored_object *object,
                      enum object_change change)
{
    struct reconciler *reconciler = context;
    struct tracked *tracked = tracked_of(object);

    if (change == OBJECT_TOUCHED) {
        /* A write may have been waiting for this version. */
        if (tracked && tracked->attempt)
            requeue(tracked);
        return;
    }
    /* Pods read only a workload's metadata and selector, while its status often changes. */
    if (resource != RESOURCE_POD && change != OBJECT_CHANGED_IN_PART)
        dependents_requeue(reconciler, resource, object);
    if (change == OBJECT_DELETED)
        let_go(reconciler, resource, object);
    else if (needed_stores_follow(reconciler, resource))
        follow(reconciler, resource, object);
}

static void on_health(void *context, enum resource resource)
{
    struct reconciler *reconciler = context;

    /* Nothing would tell the objects that read a stopped store, so they have to ask again. */
    if (resource != RESOURCE_POLICY && resource != RESOURCE_TENANT_POLICY &&
        !cache_store(reconciler->cache, resource))
        queue_everything(&reconciler->queue, SWEEP_ALL);
    dependents_requeue_store(reconciler, resource);
    reports_review(reconciler);
    reconciler->rollouts_changed = true;
    timer_ensure(reconciler->queue.turn, 0);
}

static void on_release(void *context)
{
    struct reconciler *reconciler = context;

    reconciler->caught_up = false;
    queue_everything(&reconciler->queue, SWEEP_ALL);
    timer_ensure(reconciler->queue.turn, 0);
}

static void on_leftover(void *reconciler, const struct group *group)
{
    gauges_show_leftovers(reconciler, map_key(group->entry));
}

struct reconciler *reconciler_start(struct cache *cache, const struct reconciler_options *options)
{
    struct event_base *loop = kube_client_loop(cache_client(cache));
    struct reconciler *reconciler = NEW(reconciler);

    *reconciler = (struct reconciler){
        .cache = cache,
        .events = event_recorder_new(cache_client(cache), EVENTS_MOST_WAITING),
        .tenants_events = event_recorder_new(cache_client(cache), MOST_EVENTS_OF_A_TENANT),
        .options = *options,
        .observer = {.policy_changed = on_policy,
                     .object_changed = on_object,
                     .health_changed = on_health,
                     .release_changed = on_release,
                     .context = reconciler},
        .rules_changed = true,
        .deleted_policies = deleted_policies_new(cache),
        .leftovers = {.changed = on_leftover, .context = reconciler},
    };
    queue_init(&reconciler->queue, loop, timer_new(loop, take_turn, reconciler),
               kube_client_qps(cache_client(cache)));
    TAILQ_INIT(&reconciler->changed_reports);
    TAILQ_INIT(&reconciler->backlog);
    statuses_init(reconciler);
    cache_add_observer(cache, &reconciler->observer);
    reports_review(reconciler);
    timer_start(reconciler->queue.turn, 0);
    return reconciler;
}

void reconciler_registration_changed(struct reconciler *reconciler)
{
    reports_review(reconciler);
    rollouts_resume(reconciler);
}

void reconciler_free(struct reconciler *reconciler)
{
    if (!reconciler)
        return;
    cache_remove_observer(reconciler->cache, &reconciler->observer);
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        set_need(reconciler, resource, DETAIL_NONE);
    publish_depths(&reconciler->queue);
    writes_cleanup(reconciler);
    rereads_cleanup(reconciler);
    edits_forget(reconciler);
    deleted_policies_free(reconciler->deleted_policies);
    provisional_cleanup(reconciler);
    statuses_cleanup(reconciler);
    gauges_clear();
    reports_cleanup(reconciler);
    event_recorder_free(reconciler->events);
    event_recorder_free(reconciler->tenants_events);
    map_cleanup(&reconciler->behind);
    timer_free(reconciler->queue.turn);
    free(reconciler);
}
