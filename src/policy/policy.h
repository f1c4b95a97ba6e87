/* A policy of either kind, compiled: checked, with its defaults, and as the engine reads it. */
#pragma once

#include "base/vector.h"
#include "pod/pattern.h"
#include "pod/workloads.h"
#include "policy/match.h"
#include "policy/needs.h"
#include "policy/selector.h"
#include "json/slice.h"

#define POLICY_GROUP "podmutator.dev"
#define POLICY_API_VERSION POLICY_GROUP "/v1alpha1"
#define POLICY_KIND "PodMutationPolicy"
#define TENANT_POLICY_KIND "NamespacedPodMutationPolicy"

#define SKIP_ANNOTATION "podmutator.dev/skip"
#define RECORD_ANNOTATION "podmutator.dev/applied"
#define RESTART_ANNOTATION "podmutator.dev/restarted"
#define SAFE_TO_EVICT_ANNOTATION "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"

enum on_conflict {
    ON_CONFLICT_KEEP,
    ON_CONFLICT_OVERWRITE,
    ON_CONFLICT_APPEND,
    ON_CONFLICT_PREPEND,
    ON_CONFLICT_SKIP, /* the whole rule, as a volume injection is */
};

enum key_type {
    KEY_LABEL,
    KEY_ANNOTATION,
};

/* Bits of a set. */
enum container_type {
    CONTAINER_REGULAR = 1 << 0,
    CONTAINER_INIT = 1 << 1,
    CONTAINER_SIDECAR = 1 << 2,
    CONTAINER_DEBUG = 1 << 3, /* Ephemeral */
    CONTAINERS_OF_A_NEW_POD = CONTAINER_REGULAR | CONTAINER_INIT | CONTAINER_SIDECAR,
};

struct container_selector {
    unsigned types; /* enum container_type */
    struct texts names, exclude_names, images;
    /* Present for `first`: a digest of the other tests, under which the record has the choice. */
    struct text first;
    const struct expression *when; /* NULL if it has none */
};

/* Whether it selects every container of these types. */
static inline bool selects_every(const struct container_selector *selector, unsigned types)
{
    return (selector->types & types) == types && !selector->names.count &&
           !selector->exclude_names.count && !selector->images.count && !selector->first.data &&
           !selector->when;
}

/* An empty list tests nothing. */
struct volume_selector {
    struct texts types, names;
    const struct expression *when;
};

/*
 * A piece of a pod that a rule supplies. We write it as its author did, and recognise it in either
 * form. `normal` is the same as `written` until the API server has given its own.
 *
 * A member of `written` that `normal` lacks is a zero value that the server drops, such as
 * `hostNetwork: false`. `normal` has more members where the server adds defaults. Arrays have the
 * same elements in the same order.
 */
struct fragment {
    const struct slice *written; /* NULL if the rule has none */
    const struct slice *normal;
};

/* Whether `value` is what the rule gives, as its author wrote it or as the server would have. */
static inline bool fragment_equals(struct fragment fragment, const struct slice *value)
{
    return slice_equal(value, fragment.normal) ||
           (fragment.written != fragment.normal && slice_equal(value, fragment.written));
}

static inline struct fragment fragment_member(struct fragment object, struct text key)
{
    return (struct fragment){slice_find(object.written, key), slice_find(object.normal, key)};
}

/* The same, for a member of `object.written` that is already in hand. */
static inline struct fragment fragment_around(struct fragment object, const struct slice *written)
{
    return (struct fragment){written, slice_find(object.normal, written->key)};
}

static inline struct fragment fragment_first(struct fragment array)
{
    return (struct fragment){slice_first(array.written), slice_first(array.normal)};
}

static inline struct fragment fragment_next(struct fragment element)
{
    return (struct fragment){element.written->next, element.normal ? element.normal->next : NULL};
}

/* Declares `element` as each element of an array fragment. */
#define FRAGMENT_EACH(element, array)                                      \
    for (struct fragment element = fragment_first(array); element.written; \
         element = fragment_next(element))

#define HOLE_KEY "$cel"

/* Whether a value in a fragment, or in a policy's source, stands for one that is computed. */
static inline bool is_hole(const struct slice *value)
{
    return slice_is(value, SLICE_OBJECT) && slice_member(value, text_of(HOLE_KEY));
}

static inline bool has_a_hole(const struct slice *value)
{
    SLICE_EACH(item, value)
        if (has_a_hole(item))
            return true;
    return is_hole(value);
}

struct hole {
    const struct expression *expression;
    /* From the policy: its own path, and that of the fields that the server checks with it. */
    struct text path, surroundings;
};

/* Those of a fragment, in its order. Such a fragment has no normal form until they are filled. */
struct holes {
    VECTOR_FIELDS(struct hole);
};

static inline bool holes_read(const struct holes *holes, enum input input)
{
    VECTOR_EACH(hole, holes)
        if (hole->expression && has_input(hole->expression->inputs, input))
            return true;
    return false;
}

/* What a spec rule does to the values that a pod has, as far as other rules must allow for it. */
enum rule_role {
    ROLE_GIVES,
    ROLE_BUILDS, /* on a value that another rule may insist on: it joins, or merges into volumes */
    ROLE_REMOVES,
    ROLE_REWRITES,
    ROLE_COUNT,
};

/* What every rule has. It starts the struct of the rule's kind. */
struct rule {
    const struct rule_kind *kind;
    const struct policy *policy;
    size_t position;  /* in the policy's list of this kind */
    struct text name; /* the key, in `labels` and `annotations` */
    struct text id;   /* "volumeInjections[lxcfs]" */
    /*
     * For a rule that the record keeps: 12 hexadecimal digits that change with what the rule does
     * to a pod's spec, and with nothing else. Pods store them, so the recipe can never change.
     */
    struct text hash;
    bool has_containers; /* of its own, to add to the pod */
    bool has_wants;      /* for a spec rule: it gives an annotation too */
    enum rule_role role;
    const struct container_selector *containers; /* NULL for a kind that has none */
    bool reads_node; /* for a rule that gives labels or annotations: it runs at binding */
    bool appends;    /* and it gives an item of a list */

    const struct expression *when;  /* NULL if it has none */
    struct expressions expressions; /* all of its own, those of its selectors included */
    unsigned inputs;                /* that they read */
};

/* Such a rule applies at every creation, since the record may be forged: see engine/forgery.h. */
static inline bool rule_ignores_the_record(const struct rule *rule)
{
    return rule->role == ROLE_REMOVES || rule->role == ROLE_REWRITES ||
           has_input(rule->inputs, INPUT_REQUEST);
}

enum overlay_part {
    OVERLAY_POD,
    OVERLAY_CONTAINER,
    OVERLAY_VOLUME,
    OVERLAY_PART_COUNT,
};

/* Also a volume injection, which gives `volumes` to the pod and `volumeMounts` to containers. */
struct overlay {
    struct rule rule;
    enum on_conflict on_conflict;
    struct text separator;                  /* between a variable's own value and ours */
    struct fragment pod, container, volume; /* objects */
    struct holes holes[OVERLAY_PART_COUNT];
    struct container_selector containers;
    struct volume_selector volumes; /* its one type is the source that `volume` has */
    bool safe_to_evict;
};

static inline struct fragment overlay_part(const struct overlay *overlay, enum overlay_part part)
{
    return (struct fragment[]){overlay->pod, overlay->container, overlay->volume}[part];
}

static inline bool overlay_has_holes(const struct overlay *overlay)
{
    return overlay->holes[OVERLAY_POD].count || overlay->holes[OVERLAY_CONTAINER].count ||
           overlay->holes[OVERLAY_VOLUME].count;
}

static inline bool overlay_joins(const struct overlay *overlay)
{
    return overlay->on_conflict == ON_CONFLICT_APPEND ||
           overlay->on_conflict == ON_CONFLICT_PREPEND;
}

/* Append and Prepend are Keep for all that they can't join. */
static inline bool overlay_keeps(const struct overlay *overlay)
{
    return overlay->on_conflict == ON_CONFLICT_KEEP || overlay_joins(overlay);
}

struct image_rewrite {
    struct rule rule;
    struct text from; /* in full form; empty for "*" */
    struct text to;   /* the same */
    struct text pull_secret;
    struct container_selector containers;
};

struct removal {
    struct rule rule;
    struct patterns container_fields, pod_fields;
    struct container_selector containers;
    const struct volume_selector *volumes; /* NULL if it has none */
    bool takes_token;
};

/* An entry of `labels` or `annotations`. */
struct metadata_rule {
    struct rule rule;
    enum key_type type;
    struct text value;
    const struct expression *value_expression; /* if not NULL, it stands for `value` */
    enum on_conflict on_conflict;
    unsigned template_kinds; /* enum workload_kind */
};

struct reconcile_options {
    bool patch_pods;
    bool patch_templates;
    bool restart_stale_pods;
    bool revert;
    int64_t max_concurrent_rollouts;
};

struct policy_problem {
    struct text field; /* "spec.labels[0].key"; a map's key is written as ["key"] */
    struct text cause;
};

/* Names, ids, hashes and problems are terminated, so their `.data` is a C string. */
struct policy {
    struct match match;
    struct text name, uid; /* a tenant's name is NAMESPACE/NAME: see policy/scope.h */
    struct text namespace; /* absent for a policy of the cluster's */
    int64_t generation;
    /* For these three, see policy/edition.h. */
    bool predates_edition; /* this generation was first judged under earlier meanings */
    bool was_invalid;      /* and found invalid, so only an upgrade has put it in force */
    uint64_t spec_digest;
    const struct history *history; /* see policy/history.h; NULL if nothing is known */
    bool audit;
    bool fails_closed; /* failurePolicy: Fail */
    int64_t priority;
    VECTOR(struct rule *) rules; /* by kind, and then as they are written */
    struct reconcile_options reconcile;
    struct needs needs;
    struct cel_of_policy cel;

    /* With any problem the policy is invalid, and only its names, uid and generation are sure. */
    VECTOR(struct policy_problem) problems;
    struct arena arena; /* holds all of the above */
};

/* policy_compile(), in engine/kinds.h, makes one. */
static inline void policy_free(struct policy *policy)
{
    if (policy)
        arena_cleanup(&policy->arena);
    free(policy);
}
DEFINE_AUTO(policy, policy_free)
