/* A policy's `match`, compiled. */
#pragma once

#include "base/vector.h"
#include "policy/needs.h"
#include "policy/selector.h"

/* The API server gives every namespace its name as this label. */
#define NAME_LABEL "kubernetes.io/metadata.name"

struct matches {
    VECTOR_FIELDS(struct match);
};

/* All of its tests must hold. An empty list or selector tests nothing. */
struct match {
    struct texts namespaces, exclude_namespaces;
    struct selector namespace_selector, pod_selector, annotation_selector, workload_selector;
    struct texts pod_names, owner_kinds, workload_kinds, service_accounts, images, volume_types;
    const struct expression *when; /* NULL if it has none */

    /* The entries of these two lists have only the tests above. */
    struct matches any_of, exclude;
    struct expressions conditions; /* its own `when`, and those of the entries */
    bool wants_proof;              /* of what the record says: see engine/forgery.h */
    bool allow_opt_out;
    int percent; /* of workloads */
};

/* The fields of the tests that an entry can have and this one does, then NULL. */
enum {
    MATCH_TEST_COUNT = 13
};
struct test_names {
    const char *items[MATCH_TEST_COUNT + 1];
    size_t count;
};
struct test_names match_test_names(const struct match *match);

/* Whether `namespaces` and `excludeNamespaces` let it in. */
bool match_admits_namespace(const struct match *match, struct text name);

/*
 * Whether `workloadKinds` can tell apart the pods of ReplicaSets, or those of Jobs, by what is
 * above that controller. If not, the controller's own kind gives the same answer, and needs no
 * look-up.
 */
bool kinds_look_above(const struct texts *workload_kinds, enum fact_kind controller);

/* Adds what it takes to test the match. */
void match_add_needs(const struct match *match, struct needs *needs);

/* Adds what it takes to read the metadata of a workload of these kinds, or of any if none. */
void add_workload_needs(const struct texts *workload_kinds, struct needs *needs);
