/* What is kept of a tenant's policy. Only the spec has a limit, so the rest must stay small. */
#pragma once

#include "json/slice.h"

/* The JSON, with its kind. The caller frees it. */
char *tenant_resource_whole(const struct slice *resource);

/* The same, with a spec that has no rules, and says only what the policy's deletion means. */
char *tenant_resource_without_rules(const struct slice *resource);

bool tenant_resource_retains(const struct slice *resource);
