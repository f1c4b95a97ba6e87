/*
 * The podmutator.dev/applied annotation: what is ours on a pod, or on a workload's template.
 * Anyone who can write the object can forge it, so no value is ever written because it says so.
 * docs/record.md and record.c describe its format.
 *
 * It is edited as a tree, so whatever we don't touch stays, members that we don't know included.
 */
#pragma once

#include "policy/policy.h"
#include "json/draft.h"

/* Keys of an ENTRY_RULE. The second says that the policy didn't match at a later admission. */
#define RECORD_SCHEDULER "schedulerName"
#define RECORD_LOST_MATCH "lostMatch"
/* For a policy that would have no other entry: its `when` held. */
#define RECORD_MATCHED "matched"
/* The start of one, ahead of a digest and "]": see engine/merge/selection.h. */
#define RECORD_FIRST_CONTAINER "firstContainer["
/* The same, ahead of a rule's id: see engine/tenants/fouls.h. */
#define RECORD_GAVE_WAY "gaveWay["

enum {
    RECORD_VERSION = 1,
    /* Bounds the work that a forged record can cause. */
    RECORD_MOST_ENTRIES = 1024,
};

enum entry_type {
    ENTRY_LABEL = KEY_LABEL,
    ENTRY_ANNOTATION = KEY_ANNOTATION,
    ENTRY_ITEM, /* `value` is one item of the list in the annotation `key` */
    ENTRY_RULE, /* a rule's id and its hash; "schedulerName" and the name; or authors_pod.c's */
};

struct record_entry {
    struct text policy;
    enum entry_type type;
    struct text key, value;
    /* The value that we overwrote, if any: what `match` sees. An item replaces only "". */
    struct text replaced;
    bool retain;         /* the policy's onRemoval */
    struct slice *place; /* of the value, in the tree */
};

/*
 * The reconciler never edits a template. It writes ROLLOUT_REQUESTED into the record; in that same
 * update the webhook makes the edit and stores ROLLOUT_ROLLING. So a stored ROLLOUT_REQUESTED means
 * that the webhook wasn't reached, and an unchanged marker that it doesn't have this revision yet.
 * When the rollout has finished the reconciler writes ROLLOUT_DONE. The webhook takes these two
 * steps, and a new `since` for a rollout under way, from an update's record, and everything else
 * from the stored one.
 */
enum rollout_state {
    ROLLOUT_REQUESTED,
    ROLLOUT_ROLLING,
    ROLLOUT_DONE,
};

struct rollout_marker {
    struct text policy;
    struct text revision; /* see engine/record/revision.h */
    struct text since;    /* likewise: it tells requests apart */
    enum rollout_state state;
    bool restart; /* roll even if no annotation is lacking */
};

struct record {
    /* As they were read. Edits don't show here until record_list_again(). */
    VECTOR(struct record_entry) entries;
    VECTOR(struct rollout_marker) rollouts; /* on workloads only; one for each policy at most */

    /* A later release wrote it. It then reads as empty, and edits don't reach record_text(). */
    bool is_later;
    struct text stored; /* absent if there was none, or it was garbled */
    struct slice *root;
    struct draft draft;
    size_t count; /* of entries in the tree */
};

/* The record in an object's `metadata`, which may be NULL. A garbled one counts as empty. */
struct record record_read(struct arena *arena, const struct slice *metadata);
void record_list_again(struct record *record);

/* Adds the entry, in place of any that the policy has for its label, annotation or rule. */
const struct record_entry *record_put(struct record *record, struct record_entry entry);

/* Takes an entry that was listed or put, also if it has been dropped since. */
void record_drop(struct record *record, const struct record_entry *entry);

/* Stores the onRemoval of a policy that has entries. */
void record_set_retain(struct record *record, struct text policy, bool retain);

bool record_has_policy(const struct record *record, struct text policy);

/* The same, but not if it only says that the policy took part. */
bool record_has_changes_of(const struct record *record, struct text policy);

/* Whether the rule is listed only because its expressions held. Nothing in the pod is then its. */
bool record_says_idle(const struct record *record, const struct rule *rule);

/* The value of a policy's ENTRY_RULE, or absent. */
struct text record_find_rule(const struct record *record, struct text policy, struct text id);

/* The hash that the rule had when the record listed it, or absent. */
static inline struct text record_hash_of(const struct record *record, const struct rule *rule)
{
    return record_find_rule(record, rule->policy->name, rule->id);
}

/* Such an entry, for record_put(). */
struct record_entry record_rule_entry(const struct policy *policy, struct text id,
                                      struct text value);

/* Whether the entry is a rule's id and its hash, or else the scheduler that a rule chose. */
bool entry_is_hash(const struct record_entry *entry);
bool entry_is_scheduler(const struct record_entry *entry);

/* What the entry's rule gave, or NULL: see engine/replay/footprint.h. It goes with the entry. */
const struct slice *record_find_footprint(const struct record *record,
                                          const struct record_entry *entry);
void record_set_footprint(struct record *record, const struct record_entry *entry,
                          const struct slice *footprint);

/* See engine/expressions/own_values.h. NULL if there are none. */
const struct slice *record_own_values(const struct record *record);
void record_set_own_values(struct record *record, const struct slice *values);

/* NULL if there is none. */
const struct rollout_marker *record_find_rollout(const struct record *record, struct text policy);
void record_set_rollout(struct record *record, struct rollout_marker marker);
void record_drop_rollout(struct record *record, struct text policy);

/* The annotation's value: the same bytes for the same contents, and absent if it is empty. */
struct text record_text(const struct record *record);

/* The length of that, in constant time. */
size_t record_size(const struct record *record);
