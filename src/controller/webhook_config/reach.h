/* The namespaces in which a `match` can hold, in the few terms that a webhook's selector has. */
#pragma once

#include "policy/match.h"

/* It takes in every such namespace, and may take in more. */
struct reach {
    struct texts included, excluded; /* globs; with none included, all are */
    struct selector labels;
};

struct reaches {
    VECTOR_FIELDS(struct reach);
};

/* By `namespaces` and `excludeNamespaces` alone. */
struct reach reach_by_name(const struct match *match);

/* By all of its tests of the namespace, also those in `anyOf` and `exclude`. */
struct reach reach_of(struct arena *arena, const struct match *match);
