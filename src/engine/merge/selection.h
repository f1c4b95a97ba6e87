/* The containers and volumes that a rule's selectors choose. */
#pragma once

#include "engine/run.h"

/* Init containers first, and no more than `most`. */
struct slices selected_containers(struct run *run, const struct rule *rule, size_t most);

bool selects_container(struct run *run, const struct rule *rule, const struct slice *container);

/*
 * The name of the container that `first` chooses; absent if there is none, or the rule has no
 * `first`. A choice that is in the record stands, since the pod may have changed around it.
 */
struct text first_container(struct run *run, const struct rule *rule);
void record_first_container(struct run *run, const struct rule *rule, struct text name);

/* For one that is gone, and so without `when`. */
bool selects_volume_of(struct run *run, const struct volume_selector *selector, struct text name,
                       struct text type);

/* Never the token's volume, which is the API server's. */
bool selects_volume(struct run *run, const struct rule *rule,
                    const struct volume_selector *selector, const struct slice *volume);
struct slices selected_volumes(struct run *run, const struct rule *rule,
                               const struct volume_selector *selector);
