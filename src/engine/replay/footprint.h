/*
 * A rule's footprint: the places in a pod's spec that it has changed. The record keeps it, so that
 * the reconciler can take the changes out again and see what a new pod would get. It names places
 * and holds no values. footprint.c describes the format.
 */
#pragma once

#include "engine/run.h"

enum trace_kind {
    TRACE_ADDED,
    TRACE_REPLACED, /* or removed: the author's own value is lost */
    TRACE_DERIVED,  /* by the API server from what the rule added, as a request is from a limit */
    /* These may share their place with another rule's trace. */
    TRACE_REMOVED,   /* by a removal */
    TRACE_JOINED,    /* to the value that was there */
    TRACE_REWRITTEN, /* an image. The record has the one that it was. */
};

/* One place of a footprint. */
struct trace {
    struct text path; /* exact: see engine/path.h */
    enum trace_kind kind;
    /* Of a container, as the rule gave it. Too many others edit one for it to be compared later. */
    struct text digest;
    struct text lineup; /* if a value is lost: lineup_digest() at that admission */
    /* A digest of what was joined, or "first" for a tenant's rewrite, which another may follow. */
    struct text part;
    struct text result; /* result_digest(), for a rule with holes that overwrites or joins */
};

struct traces {
    VECTOR_FIELDS(struct trace);
};

/* A rule that the record lists, which may have been edited or removed since. */
struct footprint {
    const struct record_entry *entry; /* the policy, the rule's id and its hash */
    /* Not if the first release admitted the pod, or the places were too many to list. */
    bool is_known;
    bool is_open; /* its traces may be edited, and are then written again */
    struct traces traces;
    size_t size; /* as it is stored */
};

/* What is left of the limits on all of a pod's footprints. */
struct footprint_room {
    size_t traces, bytes;
};

struct footprints {
    VECTOR_FIELDS(struct footprint *);
    struct hash_index by_name;
    struct footprint_room room;
};

/* Those of the record's entries, as they were last listed. A scheduler's is its one field. */
struct footprints footprints_read(struct run *run);

/* NULL if the record didn't list the rule. */
struct footprint *footprints_find(struct run *run, const struct footprints *footprints,
                                  const struct rule *rule);

/* Each leaves one that isn't known closed, since a part of it would pass for the whole. */
void footprint_open(struct footprints *footprints, struct footprint *footprint);
struct footprint *footprints_open(struct run *run, struct footprints *footprints,
                                  const struct rule *rule);

/* Stores the open ones, as far as there is room. The record must have their entries. */
void footprints_write(struct run *run, struct footprints *footprints);

/* The rule of this entry's id in the policy as it is now, or NULL. */
const struct rule *present_rule(struct run *run, const struct record_entry *entry);

bool rule_is_unedited(struct run *run, const struct record_entry *entry);

/* Of the value at a place in the spec, as the server will have it. */
struct text result_digest(struct run *run, const struct slice *place);

/* Eight hexadecimal digits. */
struct text short_digest(struct arena *arena, struct text text);

/* Of the rules that match the pod, in their order and with their modes, but not their names. */
struct text lineup_digest(struct run *run);
