/*
 * One label or annotation while the rules are at work on it. Its value is a base, which may be
 * ours, followed by the list items that we have appended. These functions keep the value and the
 * record in step.
 */
#pragma once

#include "engine/run.h"

/* All that a rollback of the journal doesn't take back. Copy it to mark a point. */
struct slot_state {
    const struct want *winner; /* the first want whose turn has come */
    struct text base;
    const struct record_entry *owner; /* present if `base` is ours */
    struct record_entries items;
    bool is_edited;

    /* Made by slot_prepare_list(), and dropped by any change but an append. */
    struct hash_index *listed; /* from each item to its entry, or else to the slot */
    struct text list;          /* the whole value, with room to grow in place */
    size_t room;
};

struct slot {
    struct key_ownership came; /* as the pod came */
    bool is_recorded;          /* the record names it, if only in an outdated entry */
    struct slot_state now;

    /* What the enforced policies want, which is known before the first of them has its turn. */
    const struct want *first_want;
    struct hash_index item_wants; /* from an item to the first want of it */

    /* See engine/metadata/topology.h. */
    struct text on_binding;      /* what the pod gets when the binding under way is stored */
    struct text from_kubernetes; /* its copy of the node's label, unless somebody has changed it */
};

/* Sets the base, for the entry's policy. Our items that it contains become part of it. */
void slot_set(struct run *run, struct slot *slot, const struct rule *rule,
              struct record_entry entry);

/* Call it before the two below. Mark a point only after it, so that a rollback keeps its work. */
void slot_prepare_list(struct run *run, struct slot *slot, struct text item);

/* Whether the value has the item. If it is ours, `entry` gets its entry, and otherwise NULL. */
bool slot_lists(const struct slot *slot, struct text item, const struct record_entry **entry);

void slot_append(struct run *run, struct slot *slot, const struct rule *rule,
                 struct record_entry entry);

/* Removes from the value and from the record what these entries, which are in order, stand for. */
void slot_remove(struct run *run, struct slot *slot, const struct record_entries *entries);

/* Removes a label, whoever set it. From then on the pod counts as having come without it. */
void slot_clear(struct run *run, struct slot *slot);

/* Goes back to a state that is no more than one change old. */
void slot_restore(struct run *run, struct slot *slot, const struct slot_state *earlier);
