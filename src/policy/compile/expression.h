/* Compiles a policy's expressions, each against the variables that its place has. */
#pragma once

#include "base/buffer.h"
#include "policy/field.h"

/* Call it before the others. */
void compile_variables(struct field list);

/*
 * Each is NULL if the field is absent or has a problem. `available` is a set of inputs, and
 * `wanted` may be NULL. What the expression reads joins the policy's needs.
 */
const struct expression *compile_expression(struct field field, unsigned available,
                                            const struct cel_type *wanted);
const struct expression *compile_condition(struct field field, unsigned available);

/* A policy with no rules, for `podmutator eval`. It has this one expression, or else a problem. */
struct policy *policy_of_expression(struct text source);

/* The policy's expressions that were compiled after it had this many. */
struct expressions expressions_since(const struct policy *policy, size_t count);

/* Appends all that decides their values, the variables that they use included. */
void recipe_add_expressions(struct buffer *recipe, const struct policy *policy,
                            struct expressions expressions);
