/* What the engine found, as data. Warnings, findings, events, metrics and commands render it. */
#pragma once

#include "engine/facts.h"
#include "policy/ruleset.h"

/* Most pressing first. A matched pod counts under the first that any of its notes gives. */
enum coverage {
    COVERAGE_NEEDS_RECREATION,
    COVERAGE_PENDING,
    COVERAGE_SKIPPED,
    COVERAGE_UP_TO_DATE,
    COVERAGE_COUNT,
};

enum reason {
    /* Given only when the request asks to explain. */
    REASON_NO_MATCH, /* the test of `match`, or of a rule, that failed */
    REASON_UP_TO_DATE,
    REASON_COMPUTED, /* where a value comes from, or why it can't be computed again */

    /* A change: made at admission, or found wanting by the reconciler. */
    REASON_CHANGED,
    REASON_PENDING,
    REASON_REVERT,
    REASON_NEEDS_RECREATION,
    REASON_LEFTOVER, /* the spec has something from the policy that no policy gives now */
    REASON_TEMPLATE_OUTDATED,

    /* A rule applies, with a result that is legal and may do harm. */
    REASON_QOS_CHANGED,
    REASON_MAY_NEVER_END,
    REASON_MAY_HIDE_ENV_FROM,

    /* A rule is skipped, whole or in part. */
    REASON_VALUE_KEPT,
    REASON_SCHEDULER_CHOSEN,
    REASON_OUTRANKED,
    REASON_NAME_TAKEN,
    REASON_PATH_TAKEN,
    REASON_READ_ONLY_PARENT,
    REASON_POD_SECURITY,
    REASON_WINDOWS,
    REASON_REQUEST_ABOVE_LIMIT,
    REASON_LIMIT_RANGE,
    REASON_PRIVILEGE_CONFLICT,
    REASON_SETTING_CONFLICT,
    REASON_INVALID_VALUE,
    REASON_EXPRESSION_FAILED,
    REASON_TOO_LARGE,
    REASON_SELECTOR_KEY,
    REASON_UNKNOWN_CONTROLLER,
    REASON_DRIVER_UNKNOWN,
    REASON_LOOKUP_FAILED,
    REASON_COUNT,
};

struct reason_info {
    const char *name; /* "NeedsRecreation": public, in findings, events and metrics */
    enum coverage coverage;
    /* Worth a warning and an Event. Not so where the policy's author asked for this result. */
    bool warns;
};

extern const struct reason_info reasons[REASON_COUNT];

/* One place in which a pod differs from what the rules make of it. */
struct difference {
    struct text path;          /* "spec.containers[app].env[TZ]", "metadata.labels[tier]" */
    struct text before, after; /* as JSON; absent where there is no value */
    bool after_is_unknown;     /* it is the author's own value, which a rule overwrote */
    /* They hold some of env, args or command, so they stay out of warnings, Events and statuses. */
    bool may_be_secret;
};

struct differences {
    VECTOR_FIELDS(struct difference);
    size_t left_out; /* a warning has room for only the first few */
};

/* All of a note's texts are terminated, and may hold users' text. */
struct note {
    enum reason reason;
    struct text rule; /* its id; absent if the note is about the whole policy, or a revert */
    /* Never names the pod. Absent for REASON_CHANGED, unless explaining or auditing. */
    struct text detail;
    struct text winner, contested; /* with REASON_OUTRANKED: the policy, and what it won */
    /* With REASON_NEEDS_RECREATION or _LEFTOVER: the first release found the pod up to date. */
    bool is_correction;
    /* What changes, or would. Given only when explaining, and for an Audit policy's warnings. */
    struct differences differences;
};

struct notes {
    VECTOR_FIELDS(struct note);
};

/*
 * One policy's result. A policy that doesn't match has one only if it has something to say: a
 * revert, a failed look-up, or an explanation. An Audit policy's notes say what Enforce would do.
 */
struct verdict {
    struct text name;
    const struct policy *policy; /* NULL for a deleted policy whose work is being reverted */
    bool matched;
    bool undecided; /* we couldn't tell all that it wants, so nothing of its is reverted */
    enum coverage coverage;
    bool has_changed_pod; /* the pod carries a change of this policy */
    bool kept_own;        /* Keep has left a different value in the pod's spec */
    struct notes notes;
};

/* Lives in the caller's arena, and borrows from the rule set and the object. */
struct outcome {
    VECTOR(struct verdict) verdicts; /* in the order in which the policies ran */
    VECTOR(struct fact) facts;       /* each that was asked for: what the result depends on */
    bool incomplete;                 /* some are FACT_PENDING, and were taken as failed */
    bool changed;                    /* there are edits to write: see json/draft.h */
    size_t steps;                    /* the work that it took: see engine/budget.h */
    struct text sketch;              /* see engine/match/sketch.h */
    /* The pod is unbound, but has labels or annotations that a binding may just have given. */
    bool awaits_binding;
    /* At a binding: the labels and annotations that the Binding's own must not displace. */
    struct texts forced_keys[2]; /* by enum key_type */
};

/* Puts the verdicts in their order, on which outcome_find() relies. */
void outcome_sort(struct outcome *outcome);

/* The policy's verdict in a run under these rules, or NULL. */
const struct verdict *outcome_find(const struct outcome *outcome, const struct ruleset *rules,
                                   struct text policy);

bool verdict_has_reason(const struct verdict *verdict, enum reason reason);

/* Appends "volumeInjections[lxcfs]: created before this rule", unescaped. */
void note_describe(struct buffer *out, const struct note *note);

/* Appends `metadata.labels[tier]: (none) -> "web"`, unescaped, with values cut to `longest`. */
void difference_describe(struct buffer *out, const struct difference *difference, size_t longest);

/* Has (hidden) for what may be secret: as a string for a field, and bare for a whole value. */
struct difference difference_without_secrets(const struct difference *difference,
                                             struct arena *arena);

/*
 * At most `most` admission warnings, which say how much is left out. Each is one printable line
 * that names the policy.
 */
struct texts outcome_warnings(const struct outcome *outcome, struct arena *arena, size_t most);
