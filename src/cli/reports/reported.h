/* What the operator has written in a policy's status, where a command can't work it out. */
#pragma once

#include "cli/input/live_policies.h"
#include "cli/reports/rows.h"

/* Whether a line of status.findings has this reason. */
bool finding_line_is(struct text line, unsigned finding);

/* The message of the operator's own finding on the subject; absent if its status has none. */
struct text reported_finding(const struct live_policy *policy, unsigned finding,
                             const struct subject *subject);

/* Whether the operator finds only that the policy gives way, where we find it wanting. */
bool is_overruled(const struct live_policy *policy, enum reason reason,
                  const struct subject *subject);

/* The Conflict condition, if it holds, and then the findings: all, or those on `subject`. */
struct texts reported_lines(const struct live_policy *policy, const struct subject *subject,
                            struct arena *arena);

/* The message of the Conflict condition; absent unless that holds. */
struct text reported_conflict(const struct live_policy *policy);
