#include "controller/reconciler/status/lanes.h"

#include "controller/reconciler/writes.h"

/* The cluster's lanes leave half of the client's connections to patches, even if they hang. */
enum {
    MOST_IN_FLIGHT = 4,
    MOST_IN_FLIGHT_OF_TENANTS = 3
};

/* Writes a second. The slowest is what one policy alone can use. */
#define FASTEST_RATE 10.0
#define SLOWEST_RATE 1.0
#define SHARE_OF_QPS 0.1
#define SHARE_BESIDE_PATCHES 0.2
#define TENANTS_SHARE_FOR_READY 0.5
#define BURST_SECONDS 3.0

struct status_lane {
    struct lane lane;
    struct turnstile turnstile;
    const struct reconciler *reconciler;
    double rate, rate_beside_patches; /* 0 is no limit */
};

struct status_lanes {
    struct status_lane all[2 * NEWS_COUNT]; /* by news: the cluster's, and then the tenants' */
};

/* A lane is always open, but slows down while there are patches to send. */
static bool open_at_present_rate(struct lane *lane)
{
    const struct status_lane *own = CONTAINER_OF(lane, struct status_lane, lane);

    lane->limit.rate = writes_are_under_way(own->reconciler) ? own->rate_beside_patches : own->rate;
    lane->limit.burst = lane->limit.rate * BURST_SECONDS;
    return true;
}

struct status_lanes *status_lanes_new(const struct reconciler *reconciler,
                                      void (*admit)(struct ticket *ticket))
{
    double qps = kube_client_qps(cache_client(reconciler->cache));
    double rate =
        qps > 0 ? fmax(fmin(qps * SHARE_OF_QPS, FASTEST_RATE), SLOWEST_RATE) : FASTEST_RATE;
    struct status_lanes *lanes = NEW(status_lanes);

    const double of_tenants = qps > 0 ? fmax(qps * TENANTS_SHARE_FOR_READY, SLOWEST_RATE) : 0;

    *status_lane(lanes, NEWS_OF_READY, false) = (struct status_lane){.rate_beside_patches = rate};
    *status_lane(lanes, NEWS_OF_PODS, false) = (struct status_lane){
        .rate = rate, .rate_beside_patches = fmax(rate * SHARE_BESIDE_PATCHES, SLOWEST_RATE)};
    /* One tenant's patches must not slow another's statuses. */
    *status_lane(lanes, NEWS_OF_READY, true) =
        (struct status_lane){.rate = of_tenants, .rate_beside_patches = of_tenants};
    *status_lane(lanes, NEWS_OF_PODS, true) =
        (struct status_lane){.rate = rate, .rate_beside_patches = rate};
    for (size_t i = 0; i < COUNT_OF(lanes->all); i++) {
        struct status_lane *each = &lanes->all[i];
        each->reconciler = reconciler;
        each->lane =
            (struct lane){.capacity = i < NEWS_COUNT ? MOST_IN_FLIGHT : MOST_IN_FLIGHT_OF_TENANTS,
                          .open = open_at_present_rate,
                          .admit = admit};
        lane_init(&each->lane, reconciler->queue.loop);
    }
    return lanes;
}

struct status_lane *status_lane(struct status_lanes *lanes, enum status_news news, bool of_tenants)
{
    return &lanes->all[(of_tenants ? NEWS_COUNT : 0) + news];
}

void status_lane_join(struct status_lane *lane, struct status_ticket *ticket, struct text namespace)
{
    ticket->lane = lane;
    if (turnstile_join(&lane->turnstile, &ticket->pass, namespace))
        lane_join(&lane->lane, &ticket->ticket);
}

void status_lane_leave(struct status_ticket *ticket)
{
    struct status_lane *lane = MOVE(ticket->lane);

    if (!lane)
        return;
    lane_leave(&lane->lane, &ticket->ticket);
    struct pass *next = turnstile_leave(&lane->turnstile, &ticket->pass);
    if (next)
        lane_join(&lane->lane, &CONTAINER_OF(next, struct status_ticket, pass)->ticket);
}

void status_lanes_free(struct status_lanes *lanes)
{
    for (size_t i = 0; i < COUNT_OF(lanes->all); i++)
        lane_cleanup(&lanes->all[i].lane);
    free(lanes);
}
