/* The stores that the reconciler needs, on top of those that admission does. */
#pragma once

#include "controller/reconciler/state.h"

/* How much of a resource the present rules need. */
enum detail needed_stores_detail(const struct reconciler *reconciler, enum resource resource);

/* Whether each object of the resource is tracked. */
bool needed_stores_follow(const struct reconciler *reconciler, enum resource resource);

/* Whether every needed store has answered: see store_has_answered(). */
bool needed_stores_answered(const struct reconciler *reconciler);

/* Why something that reconciling the policy needs can't be read. Else NULL. */
const char *needed_stores_failure(const struct reconciler *reconciler, const struct policy *policy);
