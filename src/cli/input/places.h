/* Which of the tenants' policies the operator gives a place. One without is not in force. */
#pragma once

#include "cli/options/settings.h"

enum place {
    PLACE_GIVEN,
    PLACE_TENANTS_OFF,
    PLACE_NAMESPACE_EXCLUDED,
    PLACE_TOO_MANY,
    PLACE_COUNT,
};

/* A policy of the cluster's always has one. */
enum place place_by_settings(const struct settings *settings, struct text policy);

/* `ready` is the policy's condition, or NULL. */
enum place place_by_status(const struct slice *ready);

/* Such as "not applied: the operator leaves its namespace alone". Absent for PLACE_GIVEN. */
struct text place_remark(enum place place);

/* Those of all namespaces. Start from `AUTO(places) places = {0}`. */
struct places {
    struct map holders, counts;
};

/* Ask for the oldest first. False if the namespace is full, and the policy has no place yet. */
bool places_take(struct places *places, struct text policy);

void places_cleanup(struct places *places);
