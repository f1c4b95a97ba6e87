/* The policies of both kinds: watched, compiled, judged or recalled, and kept as the rule set. */
#pragma once

#include "cache/policies/check_queue.h"
#include "cache/policies/generations.h"
#include "cache/policies/revision_writer.h"
#include "cache/policies/tenants.h"
#include "kube/informer.h"
#include "policy/ruleset.h"

struct installed_policy {
    /* The last valid generation, which the rule set has. It may be `latest` itself, or NULL. */
    const struct policy *in_force;
    const struct policy *latest; /* the newest generation; never NULL */
    enum policy_state state;     /* of `latest` */
    enum dormancy dormancy;      /* with one, `latest` has only its names, uid and generation */
    /* One that awaits its verdict, or NULL: `latest`, or an edit just before it if that is invalid.
     */
    const struct policy *candidate;
    const char *check_failure; /* why the last attempt gave no verdict on that, or NULL */
    bool may_recall;   /* none is in force, but the revisions can't be read and may well have one */
    bool being_stored; /* `in_force` wouldn't outlast a restart yet, but soon will */
    char *resource_version;
    char *status; /* the stored status as JSON; "null" if it has none */

    struct policies *owner;
    struct generations generations;
    struct check_ticket check;
    bool unseen;
};

enum policy_change {
    POLICY_RULES_CHANGED,  /* it came or went, or one of its generations or their states changed */
    POLICY_OBJECT_CHANGED, /* only its status, version, check_failure or being_stored */
};

struct policies_options {
    const char *namespace; /* where dry runs are made, and revisions are kept */
    struct owner *owner;   /* of the revisions */
    bool has_tenants;
    bool (*covers)(void *context, struct text namespace);
    void (*changed)(void *context, struct text name, enum policy_change change);
    void (*health_changed)(void *context, enum resource resource);
    void (*reconnected)(void *context); /* as in `struct informer_handler` */
    void *context;
};

struct policies *policies_new(struct kube_client *client, const struct policies_options *options);
void policies_free(struct policies *policies);

/*
 * A generation's edition is read as it arrives. A new leader reads it again, since the last one may
 * have been of an earlier release. `fallback` is for a generation that has no status.
 */
void policies_read_editions(struct policies *policies, int fallback);

/* What this replica does about revisions. Until it is told, it only reads them. */
void policies_set_role(struct policies *policies, enum revision_role role);

/*
 * True from when they were first listed, and each had a verdict or a failed attempt at one; or from
 * some seconds after that list.
 */
bool policies_ready(const struct policies *policies);

/* Policies are freed when they change: hold none of these across a turn of the loop. */
const struct ruleset *policies_rules(const struct policies *policies);
const struct installed_policy *policies_find(const struct policies *policies, struct text name);

/* From names to `struct installed_policy`. */
const struct map *policies_installed(const struct policies *policies);
/* The same, for those that await a verdict or may yet be recalled. */
const struct map *policies_unsettled(const struct policies *policies);

size_t policies_count_of_tenants(const struct policies *policies);

/* Whether an edit in this namespace would now have to wait before it is taken in. */
bool policies_tenant_must_wait(const struct policies *policies, struct text namespace);

/* Of RESOURCE_POLICY or RESOURCE_TENANT_POLICY. */
const struct informer *policies_informer(const struct policies *policies, enum resource resource);
