/* Notes gathered by workload, policy and topic: the rows that plan and status print. */
#pragma once

#include "engine/outcome.h"

/* A pod's workload, or the pod itself. */
struct subject {
    struct text namespace, kind, name;
    bool itself; /* the workload and its template, rather than its pods */
};

/* It may look the pod's controllers up in `facts`. */
struct subject subject_of_pod(const struct slice *pod, struct text namespace,
                              const struct facts *facts, struct arena *arena);

/* By namespace, kind and name. */
int subject_compare(const struct subject *a, const struct subject *b);

struct row {
    struct subject subject;
    struct text policy;
    unsigned topic; /* for plan an enum action, and for status a reason or a finding */
    bool audit;     /* so it is only what Enforce would do */
    struct texts pods;
    struct text remark; /* what isn't the engine's to say, such as why there is no rollout */
    struct notes notes; /* the different ones, each with the differences of all its pods */
    bool has_more_notes;
    bool replaces_pods; /* some of them call for recreation, and await no edit of the policy */
};

/* Start from `AUTO(rows) rows = {0}`. Everything that is put in is copied. */
struct rows {
    VECTOR_FIELDS(struct row *);
    size_t most_variants; /* of a rule's notes in a row, and of a path's values; 0 is no limit */
    struct map by_key, seen;
    struct arena arena;
};

/* NULL if there is none. */
struct row *rows_find(const struct rows *rows, struct subject subject, struct text policy,
                      unsigned topic);

/* Makes the row if need be. */
struct row *rows_open(struct rows *rows, struct subject subject, const struct verdict *verdict,
                      unsigned topic);

void rows_add_note(struct rows *rows, struct row *row, const struct note *note);

/* One pod must be done with before the next is added. */
void rows_add_pod(struct rows *rows, struct row *row, struct text name);

/* By subject, policy and topic. */
void rows_sort(struct rows *rows);

void rows_cleanup(struct rows *rows);
