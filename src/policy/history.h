/*
 * Since when a policy's rules, match and mode have been as they are. It tells why a pod of a given
 * age lacks a change. Times are whole seconds since 1970, as the API server's are.
 */
#pragma once

#include "policy/policy.h"
#include "json/build.h"

/* An edit waits between the two while it is invalid or unchecked, or no operator runs. */
struct onset {
    int64_t written, in_force;
};

/* A time in which `mode` and `match` stayed as they were. It ends as the next comes into force. */
struct period {
    struct onset onset;
    bool audit;
    struct text match_digest;
    const struct slice *written_match; /* NULL if there was no room to keep it */
    const struct match *match;         /* compiled from that; NULL if it is */
};

struct rule_history {
    struct text id, digest;
    struct onset added;  /* in any form. If that isn't known, it is the policy's creation. */
    struct onset edited; /* the present form */
};

struct history {
    int64_t created, updated; /* the policy was; this generation came into force */
    /* The oldest first, and at least one. Nothing is known of the time before the first. */
    VECTOR(struct period) periods;
    VECTOR(struct rule_history) rules; /* of the spec rules */
};

/*
 * Gives `policy` its history as it comes into force. `previous` was in force until now, or is NULL.
 * `resource` is what `policy` was compiled from. If it has no creationTimestamp, it is only
 * planned, and what it changes is younger than any pod.
 */
void history_continue(struct policy *policy, const struct policy *previous,
                      const struct slice *resource, double now);

/* Of any object; 0 if it has none. */
int64_t creation_time(const struct slice *object);

/* An edit that only removes fields leaves no time, and one of the metadata may move it on. */
int64_t last_write_of_spec(const struct slice *resource);

/* NULL if the rule's policy has no history. */
const struct rule_history *history_of_rule(const struct rule *rule);

/* For storing it with the generation, and reading it back. `stored` may be anything, or NULL. */
struct json_object *history_build(const struct policy *policy);
void history_read(struct policy *policy, const struct slice *stored);
