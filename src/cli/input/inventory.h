/*
 * The objects that a command's facts come from: render's manifests, or what has been read of the
 * cluster so far. A command can wait, so no fact is ever pending.
 */
#pragma once

#include "cli/input/cluster.h"

/* Start from `AUTO(inventory) inventory = {...}` with any of the first three members. */
struct inventory {
    struct cluster *cluster; /* where to read an object that is missing */
    bool lists;              /* read all of a kind at once, where that is allowed */
    struct text namespace;   /* the only one to list */

    struct error *failure;       /* the first read that failed, of those that the engine needs */
    struct map objects;          /* to their JSON, or to NULL if they are known to be absent */
    struct map limit_ranges;     /* from a namespace that has been read to the keys of its own */
    struct map given_namespaces; /* the names of those among the manifests */
    struct map refusals; /* from the key of a fact that we do without to why it may not be read */
    unsigned clusters_facts, tenants_facts; /* the kinds that its engines' policies need, as bits */
    bool is_partial; /* a tenant's policy has gone without a fact that the operator has */
    struct {
        bool tried, complete, refused;
    } listings[RESOURCE_COUNT];
    const struct slice *default_class;
    struct arena arena;
};

/* Whether the engine draws facts from this resource. */
bool inventory_keeps(enum resource resource);

/* Keeps a copy of what the operator's cache would, in place of any of the same name. */
void inventory_add(struct inventory *inventory, enum resource resource, struct text namespace,
                   const struct slice *object);

/* With a cluster, it looks there too. */
bool inventory_has(struct inventory *inventory, enum resource resource, struct text namespace,
                   struct text name);
void inventory_cleanup(struct inventory *inventory);

/* An engine as the operator's would be, whose facts come from `inventory`. */
struct engine command_engine(const struct settings *settings, const struct ruleset *rules,
                             struct inventory *inventory);
