/* The quantities in an object, such as 100m, 0.5 and 1.5Gi. Each may be a JSON string or number. */
#pragma once

#include "json/slice.h"

#define MUST_BE_A_QUANTITY "must be a quantity, such as 100m, 2 or 1Gi"

/* NAN if the value is absent or not a quantity, so that every comparison with it is false. */
double quantity_amount(const struct slice *quantity);

/* Such as "Mi", which a template with an empty variable leaves. The server reads it as 0. */
bool quantity_lacks_digits(const struct slice *quantity);

/* A whole number of thousandths, spelled in the notation of the quantity `like`. May be absent. */
struct text quantity_spelled(struct arena *arena, double thousandths, const struct slice *like);

/*
 * The spelling that the API server stores, rounded up to thousandths. Absent for what isn't a
 * quantity, starts with a sign or a space, or is too long to be a real amount.
 */
struct text quantity_canonical(struct arena *arena, const struct slice *quantity);
