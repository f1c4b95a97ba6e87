/* A fact as a tenant's rules get it. policy/scope.h says what they may see. */
#pragma once

#include "engine/budget.h"
#include "engine/facts.h"
#include "policy/scope.h"

struct fact tenants_view(struct arena *arena, struct budget *budget, const struct tenancy *tenancy,
                         struct fact fact);
