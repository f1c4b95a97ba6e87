/* What the webhook and the controllers share: the policies, and the stores in use. */
#pragma once

#include "cache/policies/policies.h"
#include "cache/store.h"
#include "engine/engine.h"

struct cache;

/* Borrowed for the cache's life. */
struct cache_options {
    const char *namespace; /* our own: it holds the dry runs, and its pods are left alone */
    struct texts watch_namespaces, exclude_namespaces;
    enum pod_security default_pod_security;
    struct tenancy tenancy;
};

/*
 * Every callback is optional. Observers only take note, and act on a later turn of the loop: they
 * may read the cache's policies and stores, but call nothing that finds facts or needs a store.
 */
struct cache_observer {
    void (*policy_changed)(void *context, struct text name, enum policy_change change);
    void (*object_changed)(void *context, enum resource resource, struct stored_object *object,
                           enum object_change change);
    /* A store has finished a list, begun or ceased to fail, or stopped; or the cache is ready. */
    void (*health_changed)(void *context, enum resource resource);
    /* The API server's release is new, or newly settled, so the engine's results may differ. */
    void (*release_changed)(void *context);
    void *context;
    struct cache_observer *next;
};

/* `owner` is borrowed, and owns the policies' revisions. */
struct cache *cache_new(struct kube_client *client, struct owner *owner,
                        const struct cache_options *options);
void cache_free(struct cache *cache);

/* The observer is borrowed until it is removed. */
void cache_add_observer(struct cache *cache, struct cache_observer *observer);
void cache_remove_observer(struct cache *cache, struct cache_observer *observer);

/* Whether reviews can be answered. It never turns false again. */
bool cache_ready(const struct cache *cache);

struct kube_client *cache_client(const struct cache *cache);
struct policies *cache_policies(const struct cache *cache);
const struct ruleset *cache_rules(const struct cache *cache);

/* Whether pods there are ours to change. */
bool cache_options_cover(const struct cache_options *options, struct text namespace);
bool cache_covers(const struct cache *cache, struct text namespace);

/* The stores that policies need run by themselves. NULL for one that isn't running. */
struct store *cache_store(const struct cache *cache, enum resource resource);

/* Whether some running store has yet to answer. */
bool cache_awaits_a_list(const struct cache *cache);

/* The reconciler's own need of a resource, on top of that. DETAIL_NONE ends it. */
void cache_need(struct cache *cache, enum resource resource, enum detail detail);

/* Why a store that the policy can't do without is failing, as for a missing permission; or NULL. */
const char *cache_failure_for(const struct cache *cache, const struct policy *policy);

enum resource fact_resource(enum fact_kind kind);

/*
 * Answers from the stores alone, starting one if need be: FACT_PENDING until it is synced, and
 * FACT_FAILED if it can't be. FACT_POLICY is FACT_ABSENT as soon as the policy isn't cached.
 */
void cache_find_fact(struct cache *cache, struct arena *arena, struct fact *fact);

/* Whether we may not read facts of this optional kind, so that fetching one is of no use. */
bool cache_is_denied(const struct cache *cache, enum fact_kind kind);

/* False while the engine's release of Kubernetes is a guess that may soon be corrected. */
bool cache_release_is_settled(const struct cache *cache);

/* An engine on the live rule set, with the caller's source of facts. */
struct engine cache_engine(const struct cache *cache, struct facts facts);

/* Brings the gauges of cache size and age up to date. Call it before each scrape. */
void cache_update_metrics(const struct cache *cache);
