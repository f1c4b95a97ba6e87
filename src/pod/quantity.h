/* Kubernetes' amounts, such as 100m, 0.5 and 1.5Gi. Each may be a JSON string or number. */
#pragma once

#include "json/slice.h"

/* NAN if the value is absent or not a quantity, so that every comparison with it is false. */
double quantity_amount(const struct slice *quantity);

/*
 * The spelling that the API server stores, rounded up to thousandths. Absent for what isn't a
 * quantity, starts with a sign or a space, or is too long to be a real amount.
 */
struct text quantity_canonical(struct arena *arena, const struct slice *quantity);
