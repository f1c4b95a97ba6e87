/*
 * Editions of what rules mean. A release that corrects a meaning begins a new one, and so makes
 * some running pods stale. An upgrade must roll nothing, so those pods wait for the policy's next
 * generation. The status tells under which edition the present one came into force.
 */
#pragma once

#include "policy/policy.h"

enum {
    FIRST_EDITION = 1, /* its statuses name none */
    THIS_EDITION = 2,
};

/*
 * A member of the Ready condition. Every release replaces the conditions whole, so one that takes
 * over in a downgrade can't leave a later edition's number standing.
 */
#define EDITION_MEMBER "edition"

/* The edition that a status gives this generation; `fallback` if it is about another, or NULL. */
int edition_in_status(const struct slice *status, int64_t generation, int fallback);

/*
 * A condition that remembers what our Ready replaces: that an earlier edition found this generation
 * invalid. It is no member of Ready, because an earlier release's CRD would prune that.
 */
#define AWAITING_EDIT_CONDITION "AwaitingEdit"

/* Whether the status tells that an earlier edition found this generation invalid. */
bool edition_found_invalid(const struct slice *status, int64_t generation);

/* Sets the policy's `predates_edition` and `was_invalid` from its stored status. */
void edition_read(struct policy *policy, const struct slice *status, int fallback);

/* If `planned` is `present` again, applying it makes no generation, and the edition stays. */
void edition_carry_over(struct policy *planned, const struct policy *present);

/* Equal for specs that the server stores alike, so applying one over the other is no edit. */
uint64_t spec_digest(const struct slice *spec);
