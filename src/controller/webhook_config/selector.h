/* The namespaces for which the API server need call a webhook. */
#pragma once

#include "cache/cache.h"
#include "json/build.h"

/* The API server goes through the list for every pod. */
enum {
    SELECTOR_MOST_NAMES = 200
};

struct policy_list {
    VECTOR_FIELDS(const struct policy *);
};

struct selectors {
    VECTOR_FIELDS(struct selector);
};

/* All that are ours to change. Each of the selectors below holds only within these. */
struct selector namespaces_covered(struct arena *arena, const struct cache_options *scope);

/* Holds wherever one of `policies` could match, going by `namespaces` and `excludeNamespaces`. */
struct selector namespaces_named_by(struct arena *arena, const struct policy_list *policies,
                                    const struct cache_options *scope);

/* The same, going by all their tests of the namespace. */
struct selector namespaces_matched_by(struct arena *arena, const struct policy_list *policies,
                                      const struct cache_options *scope);

/* Where `inside` doesn't hold, exactly one of these does. */
struct selectors namespaces_outside(struct arena *arena, const struct selector *inside,
                                    const struct cache_options *scope);

/* Narrows the selector to these namespaces, unless there are none. */
void selector_keep_names(struct arena *arena, struct selector *selector, const struct texts *names);

/* Makes it leave out these namespaces. */
void selector_drop_names(struct arena *arena, struct selector *selector, const struct texts *names);

struct json_object *build_selector(const struct selector *selector);
