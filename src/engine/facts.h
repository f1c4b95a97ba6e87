/* What the engine needs to know of other objects, and how its caller tells it. */
#pragma once

#include "policy/policy.h"

enum fact_state {
    FACT_FOUND,
    FACT_ABSENT,
    FACT_PENDING, /* not at hand: the caller may fetch it and run the engine again */
    FACT_FAILED,
};

struct fact_query {
    enum fact_kind kind;
    struct text namespace, name;
    struct text uid; /* if present, an object of that name with another uid doesn't count */
};

struct fact {
    struct fact_query query;
    enum fact_state state;
    const struct slice *object;
    struct text failure; /* the cause, with FACT_FAILED */
    bool is_partial;     /* a node as a tenant sees it, which may have more labels */
};

struct facts {
    /* Answers `fact->query` from memory. The answer must last as long as `arena`. */
    void (*find)(void *context, struct arena *arena, struct fact *fact);
    void *context;
};

bool fact_queries_equal(const struct fact_query *a, const struct fact_query *b);

/* Whether an object of the right name, or NULL, answers the query. */
bool fact_query_accepts(const struct fact_query *query, const struct slice *object);

/* Whether the engine does without a fact of this kind that is FACT_FAILED, and says nothing. */
bool fact_is_optional(enum fact_kind kind);

/* "Node", "PersistentVolumeClaim", and so on. */
const char *fact_kind_name(enum fact_kind kind);

/* Such as `Node "a" was not found`, for a fact that isn't FACT_FOUND. */
struct text fact_problem(struct arena *arena, const struct fact *fact);

/* The annotations of claims, volumes and classes that the engine reads. */
enum storage_annotation {
    STORAGE_DEFAULT_CLASS,
    STORAGE_BETA_DEFAULT_CLASS,
    STORAGE_BETA_CLASS,
    STORAGE_PROVISIONER,
    STORAGE_BETA_PROVISIONER,
    STORAGE_MIGRATED_TO,
    STORAGE_PROVISIONED_BY,
};

/* Indexed by the enum, and ended by NULL. */
extern const char *const storage_annotations[];

struct text storage_annotation_of(const struct slice *object, enum storage_annotation annotation);

/* Folded over all StorageClasses from NULL, gives the one that a claim with no class gets. */
const struct slice *better_default_class(const struct slice *best, const struct slice *candidate);
