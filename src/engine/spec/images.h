/*
 * Image rewrites. They follow all other spec rules, which never see a rewritten image: in a pod
 * that comes back to us, our own rewrites are undone first and made again last. So an overlay finds
 * the image that it gave, and a selector the one that it selected.
 */
#pragma once

#include "engine/run.h"

/*
 * The record says what each image was. That is believed only if today's rules would rewrite it to
 * the name that the pod has, so a forgery gains nothing that naming that image wouldn't.
 */
void images_undo(struct run *run);

/*
 * Chooses the rule for each image as it is now. Call it before the turns of the tenant's rules,
 * which get the images that none of the cluster's fits, and again before those of the cluster's.
 */
void images_plan(struct run *run, bool of_tenant);

/* Gives back the images that were undone and that no rule has made again. */
void images_restore(struct run *run);

/* How many of the journal's changes only undid an image and made it again. */
size_t images_idle_changes(const struct run *run);

/* Whether the entry of `imagePullSecrets` is that of a rewrite which matches the pod. */
bool is_rewrites_pull_secret(struct run *run, const struct slice *entry);
