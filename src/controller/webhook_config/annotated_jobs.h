/*
 * Whether any Job is left whose template we have annotated. Such a Job needs the webhook for as
 * long as it exists, also once its policy has gone.
 */
#pragma once

#include "cache/cache.h"

struct annotated_jobs;

/* `changed` is called when the last of them has gone, or there prove to be none. */
struct annotated_jobs *annotated_jobs_watch(struct kube_client *client,
                                            const struct cache_options *scope,
                                            void (*changed)(void *context), void *context);

/* Also true until the Jobs have been listed. */
bool annotated_jobs_may_remain(const struct annotated_jobs *jobs);

void annotated_jobs_free(struct annotated_jobs *jobs);
