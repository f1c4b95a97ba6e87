/* A cluster's policies, each with the generation that the operator has in force. */
#pragma once

#include "cli/input/live.h"
#include "cli/input/places.h"
#include "policy/ruleset.h"

struct live_policy {
    const struct slice *resource;
    /* The newest generation. What the operator has reported against it is among its problems. */
    struct policy *latest;
    struct policy *last_valid; /* `latest`, an older generation, or NULL */
    enum place place;
    const struct policy *in_force; /* `last_valid`, if it has a place */
    /* By the status, also where that generation couldn't be read; 0 if none. */
    int64_t enforced_generation;
    struct text remark; /* present unless `latest` is in force: what is, and why */
};

/* Start from `AUTO(live_policies) policies = {0}`. */
struct live_policies {
    VECTOR_FIELDS(struct live_policy);   /* the cluster's and then the tenants', each by name */
    VECTOR(struct live_policy *) by_age; /* the order in which they get their places */
    struct ruleset rules;                /* the generations in force */
    struct map by_name;
    bool clusters_are_hidden, tenants_are_hidden; /* the user may not list them */
    struct arena arena;
};

/* Adds those of one kind, in the namespace or in all. There are none if its CRD isn't installed. */
bool live_policies_list(struct live *live, enum resource kind, struct text namespace,
                        struct live_policies *policies, struct error **error);

/*
 * Works out what is in force of those that were listed. Older generations are in the operator's
 * namespace. Settings that the server withheld get what the policies' statuses tell of them.
 */
bool live_policies_judge(struct live *live, struct settings *settings,
                         struct live_policies *policies, struct error **error);

/* Whether the user may not list the policies of this one's scope, so that it may well exist. */
bool live_policies_hide(const struct live_policies *policies, struct text name);

/* NULL if it isn't installed. */
const struct live_policy *live_policies_find(const struct live_policies *policies,
                                             struct text name);

/* The Ready condition, if the operator has written one for the newest generation. */
const struct slice *live_policy_ready(const struct live_policy *policy);

static inline const char *no_policy_remark(bool some_are_hidden)
{
    return some_are_hidden ? "You can see no policy." : "No policy is installed.";
}

void live_policies_cleanup(struct live_policies *policies);
