#include "controller/reconciler/queue.h"

#include "base/clock.h"

#include <math.h>

/* A usual assessment takes far less, even of a large pod. */
#define COSTLY_SECONDS 0.001
#define REST_PER_SECOND_OF_WORK 9.0
#define SHORTEST_REST_SECONDS 0.02
#define PATIENCE_SECONDS 0.25
#define TENANTS_SHARE_OF_QPS 0.5
#define BURST_SECONDS 2.0

void queue_init(struct queue *queue, struct event_base *loop, struct timer *turn, double qps)
{
    const double rate = qps * TENANTS_SHARE_OF_QPS;

    *queue = (struct queue){
        .writes_of_a_tenant = {rate, .burst = rate * BURST_SECONDS}, .loop = loop, .turn = turn};
    for (enum stage stage = 0; stage < STAGE_RESTING; stage++)
        TAILQ_INIT(&queue->open[stage]);
}

static void update_line(struct line *line)
{
    struct queue *queue = line->district->queue;
    const ptrdiff_t stage = line - line->district->lines;
    const bool is_open = line->count && !line->rest;

    if (is_open && !line->is_open)
        TAILQ_INSERT_TAIL(&queue->open[stage], line, link);
    else if (!is_open && line->is_open)
        TAILQ_REMOVE(&queue->open[stage], line, link);
    line->is_open = is_open;
}

/* Call it after each change. */
static void update(struct district *district)
{
    const bool is_awaited =
        district->lines[STAGE_QUEUED].count && (district->patience > 0 || district->strangers);

    update_line(&district->lines[STAGE_QUEUED]);
    update_line(&district->lines[STAGE_WRITABLE]);
    district->queue->awaited += (size_t)is_awaited - district->is_awaited;
    district->is_awaited = is_awaited;
}

static void end_rest(void *context)
{
    struct line *line = context;

    timer_free(MOVE(line->rest));
    update_line(line);
    timer_ensure(line->district->queue->turn, 0);
}

static void rest(struct line *line, double seconds)
{
    if (line->rest)
        return;
    line->rest = timer_new(line->district->queue->loop, end_rest, line);
    timer_start(line->rest, seconds);
    update_line(line);
}

static size_t size_of(const struct district *district)
{
    size_t size = 0;

    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        size += district->lines[stage].count;
    return size;
}

/* Enough for one look at each object, however often the tenant has them queued meanwhile. */
static void renew_patience(struct district *district)
{
    district->patience = PATIENCE_SECONDS + (double)size_of(district) * COSTLY_SECONDS;
}

static struct district *ensure_district(struct queue *queue, struct text namespace)
{
    struct map_entry *entry = map_insert(&queue->districts, namespace);

    if (entry->value)
        return entry->value;
    struct district *district = entry->value = NEW(district);
    *district = (struct district){queue, entry, .writes = queue->writes_of_a_tenant};
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        district->lines[stage].district = district;
        TAILQ_INIT(&district->lines[stage].objects);
    }
    renew_patience(district);
    return district;
}

static void district_free(struct district *district)
{
    struct map *districts = &district->queue->districts;

    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        timer_free(district->lines[stage].rest);
    map_remove(districts, district->entry);
    if (!districts->count)
        map_cleanup(districts);
    free(district);
}

bool tracked_was_swept(const struct tracked *tracked)
{
    return tracked->sweep != tracked->district->sweep;
}

static enum stage stage_of(const struct tracked *tracked)
{
    return tracked_was_swept(tracked) ? STAGE_QUEUED : tracked->stage;
}

static void enter_stage(struct tracked *tracked, enum stage stage)
{
    struct district *district = tracked->district;

    tracked->sweep = district->sweep;
    tracked->stage = stage;
    if (tracked->is_stranger && stage == STAGE_QUEUED)
        TAILQ_INSERT_HEAD(&district->lines[stage].objects, tracked, link);
    else
        TAILQ_INSERT_TAIL(&district->lines[stage].objects, tracked, link);
    district->lines[stage].count++;
    district->queue->counts[stage]++;
    if (stage == STAGE_QUEUED)
        timer_ensure(district->queue->turn, 0);
}

static void leave_stage(struct tracked *tracked)
{
    struct line *line = &tracked->district->lines[stage_of(tracked)];

    tracked->district->queue->counts[stage_of(tracked)]--;
    line->count--;
    TAILQ_REMOVE(&line->objects, tracked, link);
}

void queue_add(struct queue *queue, struct tracked *tracked, enum resource resource,
               struct stored_object *object)
{
    struct district *district = ensure_district(queue, stored_object_namespace(object));

    *tracked = (struct tracked){.district = district,
                                .object = object,
                                .resource = resource,
                                .is_stranger =
                                    resource != RESOURCE_POD && resource != RESOURCE_REPLICA_SET};
    district->strangers += tracked->is_stranger;
    object->tracking = tracked;
    enter_stage(tracked, STAGE_QUEUED);
    district->patience += district->patience > 0 ? COSTLY_SECONDS : 0;
    update(district);
}

void queue_note_known(struct tracked *tracked)
{
    tracked->district->strangers -= tracked->is_stranger;
    tracked->is_stranger = false;
}

/* Somebody may be waiting for the queue to be drained. */
void queue_remove(struct tracked *tracked)
{
    if (stage_of(tracked) == STAGE_QUEUED)
        timer_ensure(tracked->district->queue->turn, 0);
    leave_stage(tracked);
    queue_note_known(tracked);
    requeue_at(tracked, 0);
    tracked->object->tracking = NULL;
    update(tracked->district);
    if (!size_of(tracked->district))
        district_free(MOVE(tracked->district));
}

static void sweep(struct district *district)
{
    struct line *queued = &district->lines[STAGE_QUEUED];

    for (enum stage stage = STAGE_QUEUED + 1; stage < STAGE_COUNT; stage++) {
        struct line *line = &district->lines[stage];

        TAILQ_CONCAT(&queued->objects, &line->objects, link);
        district->queue->counts[STAGE_QUEUED] += line->count;
        district->queue->counts[stage] -= line->count;
        queued->count += line->count;
        line->count = 0;
    }
    district->sweep++;
    update(district);
}

void queue_everything(struct queue *queue)
{
    MAP_EACH(entry, &queue->districts) {
        renew_patience(entry->value);
        sweep(entry->value);
    }
    timer_ensure(queue->turn, 0);
}

/* If the queue was empty, nothing in it is the cluster's to wait for. */
void queue_namespace(struct queue *queue, struct text namespace)
{
    struct district *district = map_get(&queue->districts, namespace);

    timer_ensure(queue->turn, 0);
    if (!district)
        return;
    if (!district->lines[STAGE_QUEUED].count)
        district->patience = 0;
    district->is_restless = true;
    sweep(district);
}

struct tracked *queue_first(const struct queue *queue, enum stage stage)
{
    const struct line *line = TAILQ_FIRST(&queue->open[stage]);

    return line ? TAILQ_FIRST(&line->objects) : NULL;
}

static void send_to_the_back(struct line *line)
{
    struct queue *queue = line->district->queue;
    const ptrdiff_t stage = line - line->district->lines;

    if (!line->is_open)
        return;
    TAILQ_REMOVE(&queue->open[stage], line, link);
    TAILQ_INSERT_TAIL(&queue->open[stage], line, link);
}

void queue_charge(struct tracked *tracked, double seconds, bool is_tenant)
{
    struct district *district = tracked->district;

    district->served += seconds;
    if (district->served >= LOOP_TURN_SECONDS) {
        district->served = 0;
        send_to_the_back(&district->lines[STAGE_QUEUED]);
    }
    if (!is_tenant || tracked->is_stranger)
        return;
    const double owed = seconds >= COSTLY_SECONDS ? seconds * REST_PER_SECOND_OF_WORK : 0;
    district->patience -= seconds + owed;
    district->debt += owed;
    if (district->debt < SHORTEST_REST_SECONDS)
        return;
    rest(&district->lines[STAGE_QUEUED], district->debt);
    rest(&district->lines[STAGE_WRITABLE], district->debt);
    district->debt = 0;
}

void queue_charge_write(struct tracked *tracked)
{
    struct district *district = tracked->district;
    const double now = clock_monotonic();

    send_to_the_back(&district->lines[STAGE_WRITABLE]);
    if (!district->is_restless)
        return;
    rate_limit_take(&district->writes, now);
    double wait = rate_limit_wait(district->writes, now);
    if (wait > 0)
        rest(&district->lines[STAGE_WRITABLE], wait);
}

bool queue_lets_write(const struct tracked *tracked)
{
    return !tracked->district->lines[STAGE_WRITABLE].rest;
}

bool queue_is_drained(const struct queue *queue)
{
    return !queue->awaited;
}

bool queue_is_drained_in(const struct queue *queue, struct text namespace)
{
    const struct district *district = map_get(&queue->districts, namespace);

    return !district || !district->lines[STAGE_QUEUED].count;
}

void queue_move(struct tracked *tracked, enum stage stage)
{
    struct district *district = tracked->district;

    leave_stage(tracked);
    enter_stage(tracked, stage);
    if (!district->lines[STAGE_QUEUED].count) {
        renew_patience(district);
        district->is_restless &= district->lines[STAGE_WRITABLE].count > 0;
    }
    update(district);
}

void requeue(void *tracked)
{
    if (tracked && stage_of(tracked) != STAGE_QUEUED)
        queue_move(tracked, STAGE_QUEUED);
}

void requeue_for_input(void *tracked)
{
    ((struct tracked *)tracked)->inputs = INPUTS_CHANGED;
    requeue(tracked);
}

void requeue_at(struct tracked *tracked, double time)
{
    if (time == 0) {
        timer_free(MOVE(tracked->alarm));
        return;
    }
    if (!tracked->alarm)
        tracked->alarm = timer_new(tracked->district->queue->loop, requeue, tracked);
    timer_start(tracked->alarm, fmax(time - clock_monotonic(), 0));
}

int tracked_order(const void *a, const void *b)
{
    const struct tracked *left = a, *right = b;
    int order = text_compare(map_key(left->object->entry), map_key(right->object->entry));

    return order ? order : left->resource - right->resource;
}

struct text tracked_describe(const struct tracked *tracked, struct arena *arena)
{
    return arena_printf(arena, "%s %s", resources[tracked->resource].kind,
                        tracked->object->entry->key);
}
