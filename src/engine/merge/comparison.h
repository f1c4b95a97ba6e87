/* Finding a rule's value in one that the API server, or somebody else, has added to. */
#pragma once

#include "engine/budget.h"
#include "policy/policy.h"

/* Whether `value` has all that `part` has, each in either of its forms, and perhaps more. */
bool value_includes(struct budget *budget, const struct slice *value, struct fragment part);

/* After admission, the server adds a test to a selector for each of the label keys beside it. */
bool is_expanded(struct budget *budget, const struct slice *value, struct fragment wanted);
