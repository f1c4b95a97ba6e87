/*
 * The one engine: an object, rules and facts in; edits and reasons out. It does no I/O and reads
 * no clock. Edits are made to the object's slices (json/draft.h), so to run it again, slice again.
 */
#pragma once

#include "engine/outcome.h"
#include "pod/pod.h"
#include "policy/ruleset.h"
#include "policy/scope.h"

enum pod_security {
    POD_SECURITY_PRIVILEGED,
    POD_SECURITY_BASELINE,
    POD_SECURITY_RESTRICTED,
};

/* Indexed by the enum, and ended by NULL. */
extern const char *const pod_security_names[];

/* The minor releases of Kubernetes whose rules the checks know. */
enum {
    OLDEST_KUBERNETES = 30,
    NEWEST_KUBERNETES = 37,
};

struct engine {
    const struct ruleset *rules;
    struct facts facts;
    enum pod_security default_pod_security;
    struct tenancy tenancy; /* only its node labels count: the rule set has what is in force */
    int kubernetes;         /* the API server's minor release: 34 for 1.34 */
    bool explain;           /* also say why each policy and rule did nothing */
    bool sketches;          /* also give the outcome its `sketch` */
};

enum moment {
    /* Anything may change. The edits are a JSON Patch for the review. */
    MOMENT_CREATE,
    /* Only the ephemeral containers that `old_pod` lacks may change. Nothing is recorded. */
    MOMENT_DEBUG,
    /* Only what Node transfers give. With no `node_name` it takes back what a binding gave. */
    MOMENT_BINDING,
    /* Labels and annotations change, where the policy allows it. The rest is reported. */
    MOMENT_RECONCILE,
    /* For engine_run_workload() alone. */
    MOMENT_TEMPLATE,
};

struct pod_request {
    enum moment moment;
    struct slice *pod;
    struct text namespace;
    struct text node_name;              /* a binding's target; otherwise the pod's own counts */
    const struct slice *binding_labels; /* which the API server is about to give the pod */
    const struct slice *old_pod;        /* with MOMENT_DEBUG */
    const struct slice *user_info; /* of the review that makes the pod or the debug container */
};

/* A mirror pod gets no verdicts. Leaving out namespaces and finished pods is the caller's job. */
struct outcome engine_run_pod(const struct engine *engine, const struct pod_request *request,
                              struct arena *arena);

/*
 * The value of the only expression of the rule set's only policy, as `podmutator eval` shows it. It
 * sees the pod's first container and volume. `*value` is NULL for null.
 */
bool engine_show_expression(const struct engine *engine, const struct pod_request *request,
                            struct arena *arena, struct slice **value, struct error **error);

/* Appends a merge patch of the edited metadata, guarded by the pod's uid and this version. */
void write_metadata_patch(struct buffer *out, struct arena *arena, struct slice *object,
                          struct text resource_version);

enum workload_operation {
    WORKLOAD_CREATE,
    WORKLOAD_UPDATE,
    WORKLOAD_INSPECT, /* edits nothing; REASON_TEMPLATE_OUTDATED says what the template lacks */
};

struct workload_request {
    enum workload_operation operation;
    enum workload_kind kind;
    struct slice *workload;
    const struct slice *old_workload; /* with WORKLOAD_UPDATE */
    struct text namespace;
};

/* A workload that a controller owns gets no verdicts. For rollouts, see engine/record/record.h. */
struct outcome engine_run_workload(const struct engine *engine,
                                   const struct workload_request *request, struct arena *arena);
