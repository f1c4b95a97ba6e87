/* Compiling a policy with the table of the kinds of rule. */
#pragma once

#include "policy/policy.h"

/* Compiles the whole resource, noting every problem. Never NULL, and borrows nothing. */
struct policy *policy_compile(const struct slice *resource);
