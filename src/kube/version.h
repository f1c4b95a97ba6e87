/* The release of Kubernetes whose rules the API server applies. */
#pragma once

#include "kube/client.h"

/*
 * The minor release in a reply to a GET of RESOURCE_VERSION: 34 for 1.34. A server that emulates an
 * earlier release counts as that one. 0 if the reply, which may be NULL, doesn't say.
 */
int version_minor(const struct slice *reply);

/* Keeps up with the release, since control planes are upgraded under a running operator. */
struct version_tracker;

/* `answered` is called after each attempt, with whether the release is new or newly settled. */
struct version_tracker *version_tracker_start(struct kube_client *client,
                                              void (*answered)(void *context, bool is_new),
                                              void *context);
void version_tracker_free(struct version_tracker *tracker);

/* Asks again, as the server may have been replaced. */
void version_tracker_refresh(struct version_tracker *tracker);

/* Whether the release is unknown, and an attempt will end within seconds. */
bool version_tracker_awaited(const struct version_tracker *tracker);

/* Whether there is an answer, or so many attempts have failed that none is to be expected. */
bool version_tracker_settled(const struct version_tracker *tracker);

/* The last answer; 0 before the first. */
int version_tracker_minor(const struct version_tracker *tracker);
