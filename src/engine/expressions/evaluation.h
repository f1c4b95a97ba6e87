/* Evaluates a policy's expressions on the pod in hand, within the budget. */
#pragma once

#include "engine/expressions/inputs.h"

#define LOST_VALUE "reads a value that a rule has changed, and that the record doesn't keep"

/* A failure starts with the expression's field: ExpressionFailed, LookupFailed, or as below. */
struct computed {
    const struct note *failure;
    bool holds;         /* for a condition */
    bool doubts_record; /* it holds only because the record isn't borne out */
    struct slice *json; /* for a value. NULL for null and optional.none(). */
};

/* Whether the answer could be had only when the pod was created. That is no fault. Takes NULL. */
static inline bool is_unanswerable(const struct note *failure)
{
    return failure && failure->reason == REASON_COMPUTED;
}

struct question {
    const struct policy *policy;
    const struct expression *expression;
    struct subject subject;
    enum trust trust;
};

struct computed compute_value(struct run *run, const struct question *question);
struct computed compute_condition(struct run *run, const struct question *question);

/* One of a rule's own. If the rule ignores the record, it holds if it does with either trust. */
struct computed test_rules_condition(struct run *run, const struct rule *rule,
                                     const struct expression *when, struct subject subject);

/* For `podmutator eval`: any value, as it is shown. An error may quote values. */
bool compute_to_show(struct run *run, const struct question *question, struct slice **json,
                     struct error **error);

/* REASON_EXPRESSION_FAILED, for a result that doesn't suit its field. */
const struct note *bad_result(struct run *run, const struct question *question, const char *fault);

/* The expression on one line, and after it the variables that it uses. */
struct text describe_expression(struct run *run, const struct policy *policy,
                                const struct expression *expression);

/* For an explanation: that the rule's `when` is false, or else `failure`; and what a value is. */
void explain_condition(const struct turn *turn, const struct note *failure);
void explain_origin(const struct turn *turn, const struct expression *value);
