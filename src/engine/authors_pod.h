/*
 * The pod as its author wrote it, so that `match` ignores what we did. The record says it all,
 * since the rules that did it may have been edited or deleted by now. The journal fills it in.
 */
#pragma once

#include "engine/run.h"

/* The two kinds of named part that rules add to a pod. */
enum part {
    PART_VOLUME,
    PART_CONTAINER,
};

/* Fills in the run's ownerships and own_metadata. */
void authors_pod_read(struct run *run);

/* Makes the answers below take in what the run has recorded so far. */
void authors_pod_read_parts_again(struct run *run);

/* The pod's volumes or containers, whoever gave them. */
struct slices parts_of(struct run *run, enum part part);

/* A volume's type or a container's image. */
struct text present_trait(enum part part, const struct slice *entry);

/* The same as its author had it. Absent for one that we added. */
struct text authors_trait(struct run *run, enum part part, const struct slice *entry);

/* Those of all the author's volumes or containers, also of those that a rule has removed. */
struct texts authors_traits(struct run *run, enum part part);

/* "default" if the author named none. */
struct text authors_service_account(struct run *run);

/* Absent unless the record tells of such a volume that a rule has removed or overwritten. */
struct text removed_volume_type(struct run *run, struct text name);

/* The image that a rewrite found in this container or volume, if the record is to be believed. */
struct text image_before_rewrite(struct run *run, enum part part, struct text name);

/*
 * Whether a running pod got this from us, where a new pod would get this rule's instead. Then it is
 * no collision, but a reason to recreate the pod.
 */
bool is_superseded(const struct turn *turn, enum part part, struct text name);

/* Records the volumes and containers that the journal's edits in [first, end) have made ours. */
void authors_pod_record(const struct turn *turn, size_t first, size_t end);

/* `image` is what the turn's rule has just found in `entry`, and rewritten. */
void authors_pod_record_rewrite(const struct turn *turn, enum part part, const struct slice *entry,
                                struct text image);

/* Whether the entry is a list of the volumes or the containers that a policy added. */
bool entry_lists_added_parts(const struct record_entry *entry);

/* If the entry is one of those that this module records, it becomes the heir's. */
void authors_pod_hand_over(struct run *run, const struct record_entry *entry,
                           const struct policy *heir);

bool authors_volume_was_overwritten(const struct run *run);

/* Whether the record says that a rule added this volume or container. */
bool is_added_part(struct run *run, enum part part, const struct slice *entry);
