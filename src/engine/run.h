/* The state of one run of the engine, and what every kind of rule does with it. Engine only. */
#pragma once

#include "engine/engine.h"
#include "engine/journal.h"
#include "engine/record/key_ownership.h"
#include "pod/resources.h"
#include "policy/kind.h"

/* A label or annotation that a rule wants, before it is decided who gets it. */
struct want {
    const struct rule *rule;
    enum key_type type;
    enum on_conflict on_conflict;
    struct text key, value;
    const struct note *conflict; /* if its rule is skipped, it only keeps what is already so */
};

struct wants {
    VECTOR_FIELDS(struct want);
};

/* A policy that matches, or about which there is something else to say. */
struct participant {
    struct verdict verdict;
    struct wants wants;
    struct wants spec_wants; /* those of its spec rules, which go after the others */
    struct text node_name;   /* for an Audit policy, if its own overlay would name the node */
};

/* The sizes that have limits. */
struct sizes {
    size_t record_entries, pod_annotations, own_annotations, object;
};

/* What an edit may add to each of those. */
struct room {
    size_t record_entries, bytes;
};

/*
 * How a rule's result differs from the first release's. A pod that is stale only for that isn't
 * rolled by an upgrade.
 */
struct corrections {
    size_t edits;    /* changes that it wouldn't have made. Add one after each. */
    bool lifts_skip; /* it would have skipped the rule. A check sets this as it lets the rule by. */
};

/* What the pod was before any rule, as far as the journal doesn't readily tell. */
struct on_arrival {
    bool has_record;
    /* The rest is zero unless a rule may change requests or limits. */
    enum qos_class qos_class;
    /* For each of main_resources: the pod's own request is what the server derives, a sum. */
    bool has_summed_request[2];
};

struct rules {
    VECTOR_FIELDS(const struct rule *);
};

/* How far the record is believed about the author's pod: see engine/forgery.h. */
enum trust {
    TRUST_RECORD,
    TRUST_PROOF,
    TRUST_COUNT,
};

typedef bool edit_test(const struct journal *journal, const struct edit *edit);

struct run {
    const struct engine *engine;
    struct arena *arena;
    enum moment moment;
    struct outcome outcome;
    struct hash_index facts[FACT_KIND_COUNT];

    const struct lineup *tenant;   /* the namespace's own policies, and the only such that count */
    const struct hash_index *bars; /* see run_bar(); may be NULL */
    VECTOR(struct record_entry) memos; /* of those: see engine/tenants/fouls.h */
    const struct reads *reads;         /* see run_reads() */

    struct slice *object; /* the pod, or the workload */
    struct slice *pod;    /* the pod, or the workload's template */
    struct slice *spec;   /* the pod's; always an object */
    struct text namespace, name, owner_kind, node_name;
    const struct slice *controller, *binding_labels, *user_info;
    const struct workload_name *workload; /* NULL until a test of `match` needs it */
    enum workload_kind template_kind;
    bool template_frozen; /* a new annotation would start a rollout that nobody asked for */

    struct budget budget;
    struct journal journal;
    struct record record;
    struct sizes first_sizes; /* without the record */
    /*
     * For the annotations that spec rules want, as a rule must fit whole. Other edits stay this far
     * from the limits to the end, whether or not the pod has those annotations, so that admitting
     * our output again finds no more room.
     */
    struct room set_aside;

    /* The pod as its author wrote it: see engine/authors_pod.h. */
    struct key_ownerships ownerships;
    const struct slice *own_metadata[2]; /* by enum key_type */
    struct origins *origins;             /* by enum part */
    struct hash_index *opt_outs;         /* the policies that it names, or "*" */

    /* For engine/expressions/, and each made when it is first needed. */
    const struct slice *authors_pods[TRUST_COUNT], *authors_specs[TRUST_COUNT];
    struct hash_index workings, rule_states;
    struct once *once;

    VECTOR(struct participant *) participants; /* those that match are in order */
    struct hash_index participants_by_name;
    struct rules in_doubt; /* enforced rules of the cluster's: see engine/metadata/premises.h */

    struct slices debug_containers;  /* those that MOMENT_DEBUG adds */
    bool sees_only_debug_containers; /* as its spec rules do, but not `match` */

    /* What the spec rules so far have established. */
    struct rules by_role[ROLE_COUNT]; /* those of the matching policies, but for ROLE_GIVES */
    struct images *images;            /* engine/spec/images.c's */
    struct replay *replay;   /* of a running pod that has had rules: see engine/replay/replay.h */
    bool is_settled;         /* the replay leaves the pod as it is: these very rules made it so */
    struct results *results; /* engine/differences/differences.c's */
    VECTOR(edit_test *) watches; /* see turn_watch() */
    size_t spec_start;           /* what had been spent before them */
    struct on_arrival on_arrival;
    const struct policy *on_trial; /* an Audit policy, while its rules are being tried */
    bool is_further_round;
    bool defers_limit_ranges;       /* until the end of the round */
    struct corrections corrections; /* of the step that a rule is taking */
    bool is_checked;                /* checks/checks.h has found no conflict in the pod as it is */
    size_t resources_seen; /* by those checks; the pod has no more requests, limits and the like */
};

/* One rule's go at the pod. */
struct turn {
    struct run *run;
    struct participant *participant;
    const struct rule *rule;
    struct notes *notes;
    bool recorded; /* the record says that we applied the rule, just as it is now, to this pod */
    const struct note *conflict; /* why a spec rule is skipped, once it is */
};

/* A point to take the pod and the record back to. */
struct mark {
    struct journal journal;
    size_t record_edits, watches, resources_seen;
    struct sizes sizes;
    struct room set_aside;
    bool is_checked;
};

struct run run_on_pod(const struct engine *engine, const struct pod_request *request,
                      struct arena *arena);

/* Reads the record, and marks the start. The run must have its engine, tenant, arena and object. */
struct mark run_begin(struct run *run);

/* Why the pod is too unwieldy to run rules on, or NULL. */
const struct note *run_refusal(const struct run *run);

struct mark run_mark(const struct run *run);
void run_rollback(struct run *run, const struct mark *mark);

/* TooLarge, if the edits since `mark` have taken the object past a size limit. Otherwise NULL. */
const struct note *run_overflow(const struct run *run, const struct mark *mark);

/* The same, for edits that may use the room that was set aside. */
const struct note *run_overflow_of_all_room(const struct run *run, const struct mark *mark);

/* Why a rule is skipped when its budget is spent. */
extern const struct note over_budget;

/* Reports that of a whole policy. */
void run_out(struct run *run, struct participant *participant);

/*
 * Says whose rules are at work, or with NULL that nobody's are. A tenant's have a budget and size
 * limits of their own, and see less.
 */
static inline void run_work_for(struct run *run, const struct policy *policy)
{
    run->budget.for_tenant = policy && is_tenants(policy);
}

/* Asks the caller once, and notes that the outcome depends on it. A tenant gets its view. */
struct fact run_fact(struct run *run, struct fact_query query);

/* NULL unless it is in force in the run's namespace. */
const struct policy *run_policy(const struct run *run, struct text name);

/* Nothing is asked about another tenant's policy, which counts as there but not in force. */
bool run_policy_is_deleted(struct run *run, struct text name);

/* What the expressions of the cluster's policies and of the tenant's read. */
const struct reads *run_reads(struct run *run);

/* Why a tenant's rule takes no part in the run, or NULL: see engine/tenants/referee.h. */
static inline const struct note *run_bar(const struct run *run, const struct rule *rule)
{
    return run->bars ? hash_index_get_at(run->bars, rule) : NULL;
}

static inline struct fact run_namespace(struct run *run)
{
    return run_fact(run, (struct fact_query){FACT_NAMESPACE, .name = run->namespace});
}

/* The policy's participant, which is made if need be. */
struct participant *run_participant(struct run *run, struct text policy_name);

/* Sets a label or annotation of `object`, or removes it if `value` is absent. */
void run_write_metadata(struct run *run, const struct rule *rule, struct slice *object,
                        enum key_type type, struct text key, struct text value);

/* Puts the record, as it is by now, into the object's annotation. */
void run_write_record(struct run *run);

/* record_put() for an entry that holds some of the pod's text, which may be of any length. */
const struct record_entry *run_record(struct run *run, struct record_entry entry);

/* Init containers first. To choose among them, see engine/merge/selection.h. */
struct slices run_containers(struct run *run);

/* The entry of this name in one of the spec's lists, or NULL. */
struct slice *run_find(struct run *run, enum schema_id list, struct text name);

/* The container or init container of this name, or NULL. */
struct slice *run_find_container(struct run *run, struct text name);

/* A reason to skip a rule. It names no rule until turn_report() does. */
const struct note *run_conflict(struct run *run, enum reason reason, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Ends the function with this reason, unless it is NULL. */
#define RETURN_CONFLICT(check)                  \
    do {                                        \
        const struct note *conflict_ = (check); \
        if (conflict_)                          \
            return conflict_;                   \
    } while (0)

/* The same as run_conflict(), for losing `what`, such as "spec.hostname", to an earlier rule. */
const struct note *run_outranked(struct run *run, const struct rule *winner, struct text what);

/* The same without the winner's rule, of which a tenant is told nothing. */
const struct note *run_yielded(struct run *run, struct text winner, struct text what);

/*
 * Whether the rule at work must allow for this one. An Audit policy's counts only in a trial, and
 * a tenant's only for that tenant.
 */
static inline bool run_heeds(const struct run *run, const struct rule *rule)
{
    return (!rule->policy->audit || rule->policy == run->on_trial) &&
           (!is_tenants(rule->policy) || run->budget.for_tenant);
}

/* A turn whose notes go straight to the policy's verdict. `rule` may be NULL. */
static inline struct turn turn_of(struct run *run, struct participant *participant,
                                  const struct rule *rule)
{
    return (struct turn){run, participant, rule, .notes = &participant->verdict.notes};
}

void turn_report(const struct turn *turn, const struct note *note);

/* Reports a note. One that nobody would read costs no formatting. */
void turn_note(const struct turn *turn, enum reason reason, const char *format, ...)
    PRINTF_LIKE(3, 4);

void turn_want(const struct turn *turn, enum key_type type, struct text key, struct text value,
               enum on_conflict on_conflict);

/*
 * Says that a spec rule's result may be another after an edit that passes `test`. If one follows,
 * the spec rules get another round, so that admitting our output again changes nothing.
 */
void turn_watch(const struct turn *turn, edit_test *test);

/* The test that every edit passes. */
edit_test is_any_change;
