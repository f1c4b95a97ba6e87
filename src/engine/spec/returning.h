/*
 * What a policy's own volume injections and overlays give, once one of its removals has done its
 * work. The removal leaves those values. So it never removes the policy's own additions, without
 * asking a record that anybody can forge.
 */
#pragma once

#include "engine/run.h"

/* By exact paths. Zeroed is empty. */
struct returning {
    struct hash_index given;   /* after the removal */
    struct hash_index present; /* before it. What it takes from an added container stays gone. */
};

/* False if the policy has no such rules. */
bool may_return_values(const struct policy *policy);

/* Notes the containers that the policy's rules have added, or found in place, in this round. */
void returning_note_containers(const struct turn *turn, struct returning *returning);

/* Runs those rules on the pod as it is, and notes what they give. The caller takes that back. */
void returning_rehearse(const struct turn *turn, struct returning *returning);

/*
 * Notes what those rules find in place before the removal. Once it has taken a part of an entry,
 * they would keep the rest as the pod's own, and give nothing back.
 */
void returning_note_present(const struct turn *turn, struct returning *returning);

/* Whether the policy gives this place the very value that it has. */
bool returns_as_it_is(struct run *run, const struct returning *returning,
                      const struct slice *place);

/* Whether it gives the place any value. */
bool returns_at_all(struct run *run, const struct returning *returning, const struct slice *place);
