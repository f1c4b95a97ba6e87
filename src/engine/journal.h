/*
 * Every change that a rule makes to a pod goes through here, and is logged with the rule, the place
 * and the old and new value. So is every value that a rule wants and finds. Who wins a value, what
 * it was at first, what goes into the record and how much the pod has grown are read from the log.
 */
#pragma once

#include "engine/list_index.h"
#include "policy/policy.h"
#include "json/draft.h"

enum edit_kind {
    EDIT_KEEP,  /* the rule leaves a different value as it is */
    EDIT_AGREE, /* the rule finds what it wants: a value, or its absence */
    /* The rest change the pod. */
    EDIT_SET,
    EDIT_INSERT,
    EDIT_REMOVE,
    EDIT_TRANSFORM, /* builds on the old value, and so doesn't supersede the edit that gave that */
};

struct edit {
    enum edit_kind kind : 8;
    bool is_side_effect; /* it follows from what the rule gives, as when a variable is moved */
    /* Edits of the same place, numbered from 1: the one before, the winner and the last change. */
    uint32_t earlier, winner, change;
    const struct rule *rule;    /* NULL for our own upkeep, such as a revert */
    struct slice *place;        /* it outlives a removal; journal_path() spells it */
    const struct slice *before; /* NULL if the place was empty */
    struct fragment after;
    const struct slice *part; /* what the rule has joined to the value, or found in it; or NULL */
};

struct journal {
    struct draft draft;
    struct budget *budget;
    const struct slice *pod, *spec;
    VECTOR(struct edit) edits;
    size_t round_start;          /* what earlier edits won is open again */
    size_t changes;              /* how many of the edits changed the pod */
    ptrdiff_t annotation_growth; /* of the pod's annotations, keys and values together */
};

/* Each of these copies `value`, whose slices and text must outlive the journal. */
struct slice *journal_set(struct journal *journal, const struct rule *rule, struct slice *object,
                          struct text key, struct fragment value);
void journal_replace(struct journal *journal, const struct rule *rule, struct slice *place,
                     struct fragment value);

/* Puts `value` ahead of the entry `before`, or last if that is NULL. */
struct slice *journal_insert(struct journal *journal, const struct rule *rule, struct slice *list,
                             struct slice *before, struct fragment value);

/* Removes a list's entry and inserts it ahead of `before`. Whoever had won it keeps it. */
void journal_move(struct journal *journal, const struct rule *rule, struct slice *entry,
                  struct slice *before);

/* Replaces a string by one that was made from it. */
void journal_transform(struct journal *journal, const struct rule *rule, struct slice *place,
                       struct text value);

/*
 * Says that the last edit is a join of `part`. That wins the place against all but other joins,
 * which don't ask.
 */
void journal_call_it_a_join(struct journal *journal, const struct slice *part);

/* Removes a member or a list's entry. Takes NULL. */
void journal_remove(struct journal *journal, const struct rule *rule, struct slice *place);

/* The same, as a side effect. */
void journal_remove_in_passing(struct journal *journal, const struct rule *rule,
                               struct slice *place);

/* Logs EDIT_KEEP or EDIT_AGREE. For an absent member, the place is draft_reserve()'s. */
void journal_hold(struct journal *journal, const struct rule *rule, struct slice *place,
                  enum edit_kind kind);

/* A string as a value for the functions above. */
struct fragment journal_string(struct journal *journal, struct text text);

/* Copy the journal to mark a point in it. This takes back all that has come since. */
void journal_rollback(struct journal *journal, const struct journal *mark);

/* Declares `edit` as each from the number `first` on. Don't add any meanwhile. */
#define EDITS_EACH(edit, journal, first)                                                     \
    for (const struct edit *edit = (journal)->edits.count ? (journal)->edits.items + (first) \
                                                          : NULL;                            \
         edit && edit < (journal)->edits.items + (journal)->edits.count; edit++)

static inline bool edit_changes(const struct edit *edit)
{
    return edit->kind >= EDIT_SET;
}

/* A removal wins no place. What it wants absent is for engine/merge/absence.h to say. */
static inline bool edit_is_removals(const struct edit *edit)
{
    return edit->kind == EDIT_REMOVE && edit->rule && edit->rule->role == ROLE_REMOVES;
}

/*
 * The other rule that was first to want `place`, or something that holds it; otherwise NULL. A rule
 * that adds a container wins only its name: every rule may merge into it, as into the author's.
 * But against a tenant's rule, the cluster's wins all of the container.
 */
const struct rule *journal_rival(const struct journal *journal, const struct rule *rule,
                                 const struct slice *place);

/* For a tenant's rule: the cluster's rule that has won the place, or what holds it. Else NULL. */
const struct rule *journal_superior(const struct journal *journal, const struct rule *rule,
                                    const struct slice *place);

/* The first other rule to have won something that `place` holds, at any depth; or NULL. */
const struct rule *journal_rival_within(const struct journal *journal, const struct rule *rule,
                                        const struct slice *place);

/* The edit with which a rule has won this very place in this round, or NULL. Takes NULL. */
const struct edit *journal_winner(const struct journal *journal, const struct slice *place);

/* Whether the last rule to want `place` is this one, and the value there is what it wants. */
bool journal_is_rules_own(const struct journal *journal, const struct rule *rule,
                          const struct slice *place);

/* Whether a later rule, or a later round, has replaced what the edit put there. */
bool journal_is_superseded(const struct journal *journal, const struct edit *edit);

/* The rule that had won the place when the edit was made, which may be the edit's own; or NULL. */
const struct rule *journal_winner_then(const struct journal *journal, const struct edit *edit);

/* The value at `place`, or the one that its last changes have made it from. Takes NULL. */
const struct slice *journal_untransformed(const struct journal *journal, const struct slice *place);

/* The one of those changes that is a tenant's, or NULL. Takes NULL. */
const struct edit *journal_tenants_rewrite(const struct journal *journal,
                                           const struct slice *place);

/* Whether a removal had emptied the edit's place before. */
bool journal_was_cleared(const struct journal *journal, const struct edit *edit);

/* What `place` held before any rule changed it. NULL if it was empty. */
const struct slice *journal_original(const struct journal *journal, const struct slice *place);

/*
 * Rules write values as their authors spelt them, and the API server will respell them. This is the
 * value at `place` as the server will have it, which is NULL for one that it drops.
 */
const struct slice *journal_normal_form(const struct journal *journal, const struct slice *place);

/* Whether `place` has the value that a rule gives, in either form. */
bool journal_has_value(const struct journal *journal, const struct slice *place,
                       struct fragment wanted);

/* Where in the spec a place is. */
struct location {
    struct slice *container;   /* NULL outside the containers */
    const struct slice *field; /* the container's or the spec's member; NULL for a container */
};

struct location journal_locate(const struct journal *journal, const struct slice *place);

/* Such as spec.containers[app].env[TZ], which holds however the lists' entries move. */
struct text journal_path(const struct journal *journal, const struct slice *place);
