/* The engine's verdicts, for people and as JSON. */
#pragma once

#include "cli/input/live_policies.h"
#include "engine/outcome.h"
#include "json/build.h"

/* Prints an empty line, the policy's result and then its notes, to standard output. */
void verdict_print(const struct verdict *verdict);

/* The same for a policy whose newest generation isn't in force: why not, and what is. */
void live_policy_print(const struct live_policy *policy);

/* The same for lines from a policy's status, if there are any. */
void reported_print(struct text policy, const struct texts *lines);

struct json_object *note_build(const struct note *note);
struct json_object *verdict_build(const struct verdict *verdict);

/* Adds to a policy's entry what live_policy_print() says. */
void live_policy_build(struct json_object *entry, const struct live_policy *policy);

/* Whether the verdict says more than why the policy or its rules don't apply. */
bool verdict_applies(const struct verdict *verdict);
