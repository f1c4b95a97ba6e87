/* Kubernetes Events: repeats are counted on one Event, and each object has a rate limit. */
#pragma once

#include "kube/client.h"

enum {
    EVENTS_MOST_WAITING = 1000
};

struct event_recorder;

enum event_type {
    EVENT_NORMAL,
    EVENT_WARNING,
};

struct event_subject {
    enum resource resource;
    struct text namespace, name, uid;
};

/* `share` is how many of the Events that wait may be of one namespace. */
struct event_recorder *event_recorder_new(struct kube_client *client, size_t share);

/* Copies everything. Best effort: past a limit, or after a failure, the event is dropped. */
void event_record(struct event_recorder *recorder, const struct event_subject *subject,
                  enum event_type type, const char *reason, struct text message);

/* Drops what hasn't been sent. */
void event_recorder_free(struct event_recorder *recorder);
