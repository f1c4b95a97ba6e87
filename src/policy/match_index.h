/*
 * An index that rules out, without reading them, most of the policies that a pod doesn't match.
 *
 * Most tests in `match` can only hold if one of the pod's texts starts in a certain way: for
 * `podNames: ["web-*"]`, its name with "web-". Each such test is a gate, filed in a trie under
 * those starts. A policy whose gates the pod's texts don't all open can't match. The others may,
 * and still have to be tested. `anyOf` is one gate, which the first such test of any entry opens.
 */
#pragma once

#include "policy/policy.h"

enum trait {
    TRAIT_NAMESPACE,
    TRAIT_NAME,
    TRAIT_OWNER_KIND,
    TRAIT_SERVICE_ACCOUNT,
    TRAIT_IMAGE,
    TRAIT_VOLUME_TYPE,
    TRAIT_LABEL,
    TRAIT_ANNOTATION,
    TRAIT_NAMESPACE_LABEL,
    TRAIT_COUNT,
};

/* Zeroed is empty. */
struct match_index {
    struct trie_node *tries[TRAIT_COUNT];
    VECTOR(uint32_t) gates; /* of each policy, as bits */
    uint32_t gated_nodes;
    struct arena arena;
};

/* Policies are numbered from 0, in the order in which they are added. It borrows nothing. */
void match_index_add(struct match_index *index, const struct match *match);
void match_index_cleanup(struct match_index *index);

/* If not, there is no need to add that trait to a query. */
static inline bool match_index_reads(const struct match_index *index, enum trait trait)
{
    return index->tries[trait] != NULL;
}

/* Finds the policies that one pod may match. Add each of the pod's texts, and then ask. */
struct match_query {
    const struct match_index *index;
    uint32_t *closed; /* each policy's gates that nothing has opened yet */
    bool *visited;    /* by gated node, so that texts which repeat cost no more */
};

struct match_query match_query_begin(const struct match_index *index, struct arena *arena);
void match_query_add(struct match_query *query, enum trait trait, struct text text);

/* Adds each member of an object of strings, which may be NULL. */
void match_query_add_map(struct match_query *query, enum trait trait, const struct slice *keys);

/* For a trait that can't be known: opens all of its gates. */
void match_query_waive(struct match_query *query, enum trait trait);

static inline bool match_query_finds(const struct match_query *query, size_t policy)
{
    return !query->closed[policy];
}
