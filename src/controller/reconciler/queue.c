#include "controller/reconciler/queue.h"

#include "base/backoff.h"
#include "base/clock.h"

#include <math.h>

/* A usual assessment takes far less, even of a large pod. */
#define COSTLY_SECONDS 0.001
#define REST_PER_SECOND_OF_WORK 9.0
#define SHORTEST_REST_SECONDS 0.02
#define PATIENCE_SECONDS 0.25
#define TENANTS_SHARE_OF_QPS 0.5
#define BURST_SECONDS 2.0
/* What a read takes off the patience with a tenant. */
#define READ_SECONDS 0.02
/* Mostly the pod has changed or gone, and the watch says so within moments. */
static const struct backoff FUTILE_READ = {.first = 0.05, .longest = 10};

void queue_init(struct queue *queue, struct event_base *loop, struct timer *turn, double qps)
{
    const double rate = qps * TENANTS_SHARE_OF_QPS;

    *queue = (struct queue){
        .writes_of_a_tenant = {rate, .burst = rate * BURST_SECONDS}, .loop = loop, .turn = turn};
    for (enum stage stage = 0; stage < STAGE_RESTING; stage++)
        TAILQ_INIT(&queue->open[stage]);
}

/* The objects that have yet to be assessed. */
static size_t backlog_of(const struct district *district)
{
    return district->lines[STAGE_QUEUED].count + district->lines[STAGE_UNREAD].count;
}

static bool may_read(const struct district *district)
{
    return !district->is_being_read && !district->lines[STAGE_QUEUED].count &&
           !district->lines[STAGE_WRITABLE].rest;
}

static void update_line(struct line *line)
{
    struct queue *queue = line->district->queue;
    const ptrdiff_t stage = line - line->district->lines;
    const bool is_open =
        line->count && !line->rest && (stage != STAGE_UNREAD || may_read(line->district));

    if (is_open && !line->is_open)
        TAILQ_INSERT_TAIL(&queue->open[stage], line, link);
    else if (!is_open && line->is_open)
        TAILQ_REMOVE(&queue->open[stage], line, link);
    line->is_open = is_open;
}

/* Call it after each change. */
static void update(struct district *district)
{
    const bool is_awaited = backlog_of(district) && (district->patience > 0 || district->strangers);

    for (enum stage stage = 0; stage < STAGE_RESTING; stage++)
        update_line(&district->lines[stage]);
    district->queue->awaited += (size_t)is_awaited - district->is_awaited;
    district->is_awaited = is_awaited;
}

static void end_rest(void *context)
{
    struct line *line = context;

    timer_free(MOVE(line->rest));
    update(line->district);
    timer_ensure(line->district->queue->turn, 0);
}

static void rest(struct line *line, double seconds)
{
    if (line->rest)
        return;
    line->rest = timer_new(line->district->queue->loop, end_rest, line);
    timer_start(line->rest, seconds);
    update(line->district);
}

size_t district_size(const struct district *district)
{
    size_t size = 0;

    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        size += district->lines[stage].count;
    return size;
}

/* Enough for one look at each object, however often the tenant has them queued meanwhile. */
static void renew_patience(struct district *district)
{
    district->patience = PATIENCE_SECONDS + (double)district_size(district) * COSTLY_SECONDS;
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
    free(district->next_page);
    free(district);
}

bool tracked_was_swept(const struct tracked *tracked)
{
    return tracked->sweep != tracked->district->sweep;
}

bool tracked_is_queued_if_concerned(const struct tracked *tracked)
{
    return tracked_was_swept(tracked) && tracked->stage == STAGE_RESTING &&
           tracked->sweep >= tracked->district->last_sweep_of_all;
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
    object->entry.value = tracked;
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
    if (stage_of(tracked) == STAGE_QUEUED || stage_of(tracked) == STAGE_UNREAD)
        timer_ensure(tracked->district->queue->turn, 0);
    leave_stage(tracked);
    queue_note_known(tracked);
    requeue_at(tracked, 0);
    tracked->object->entry.value = NULL;
    update(tracked->district);
    if (!district_size(tracked->district))
        district_free(MOVE(tracked->district));
}

static void sweep_district(struct district *district, enum sweep sweep)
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
    if (sweep == SWEEP_ALL)
        district->last_sweep_of_all = district->sweep;
    update(district);
}

void queue_everything(struct queue *queue, enum sweep sweep)
{
    MAP_EACH(entry, &queue->districts) {
        renew_patience(entry->value);
        sweep_district(entry->value, sweep);
    }
    timer_ensure(queue->turn, 0);
}

void queue_namespace(struct queue *queue, struct text namespace)
{
    struct district *district = map_get(&queue->districts, namespace);

    timer_ensure(queue->turn, 0);
    if (district)
        sweep_district(district, SWEEP_ALL);
}

/* If the queue was empty, nothing in it is the cluster's to wait for. */
void queue_tenant(struct queue *queue, struct text namespace)
{
    struct district *district = map_get(&queue->districts, namespace);

    if (district && !backlog_of(district))
        district->patience = 0;
    if (district)
        district->is_restless = true;
    queue_namespace(queue, namespace);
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

void queue_begin_read(struct tracked *pod)
{
    struct district *district = pod->district;

    district->is_being_read = true;
    district->patience -= district->is_restless ? READ_SECONDS : 0;
    queue_charge_write(pod);
    /* If it can't be read, the next one may. */
    queue_move(pod, STAGE_UNREAD);
}

int queue_end_read(struct queue *queue, struct text namespace, struct text next_page,
                   bool was_of_use)
{
    struct district *district = map_get(&queue->districts, namespace);

    if (!district)
        return 0;
    struct line *unread = &district->lines[STAGE_UNREAD];
    district->is_being_read = false;
    string_set(&district->next_page, unread->count ? next_page : NO_TEXT);
    if (was_of_use || !unread->count)
        district->futile_reads = 0;
    else
        rest(unread, backoff_pause(FUTILE_READ, district->futile_reads++));
    update(district);
    return district->futile_reads;
}

bool queue_is_drained(const struct queue *queue)
{
    return !queue->awaited;
}

bool queue_is_drained_in(const struct queue *queue, struct text namespace)
{
    const struct district *district = map_get(&queue->districts, namespace);

    return !district || !backlog_of(district);
}

void queue_move(struct tracked *tracked, enum stage stage)
{
    struct district *district = tracked->district;

    leave_stage(tracked);
    enter_stage(tracked, stage);
    if (!backlog_of(district)) {
        renew_patience(district);
        district->is_restless &= district->lines[STAGE_WRITABLE].count > 0;
    }
    update(district);
}

void requeue(void *object)
{
    struct tracked *tracked = object;

    if (tracked && stage_of(tracked) == STAGE_QUEUED)
        tracked->stage = STAGE_QUEUED;
    else if (tracked)
        queue_move(tracked, STAGE_QUEUED);
}

void requeue_for_input(void *tracked)
{
    ((struct tracked *)tracked)->inputs = INPUTS_CHANGED;
    requeue(tracked);
}

void requeue_at(struct tracked *tracked, double time)
{
    struct queue *queue = tracked->district->queue;

    if (time == 0 && !tracked->has_alarm)
        return;
    struct map_entry *alarm =
        map_insert(&queue->alarms, (struct text){(const char *)&tracked, sizeof(void *)});
    tracked->has_alarm = time != 0;
    if (tracked->has_alarm) {
        alarm->value = alarm->value ?: timer_new(queue->loop, requeue, tracked);
        timer_start(alarm->value, fmax(time - clock_monotonic(), 0));
        return;
    }
    timer_free(alarm->value);
    map_remove(&queue->alarms, alarm);
    if (!queue->alarms.count)
        map_cleanup(&queue->alarms);
}

int tracked_order(const void *a, const void *b)
{
    const struct tracked *left = a, *right = b;
    int order = text_compare(map_key(&left->object->entry), map_key(&right->object->entry));

    return order ? order : left->resource - right->resource;
}

struct text tracked_describe(const struct tracked *tracked, struct arena *arena)
{
    return arena_printf(arena, "%s %s", resources[tracked->resource].kind,
                        tracked->object->entry.key);
}
