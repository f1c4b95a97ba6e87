#include "cli/input/places.h"

#define NOT_APPLIED "not applied: "

static const struct {
    const char *reason, *remark;
} causes[PLACE_COUNT] = {
    [PLACE_TENANTS_OFF] = {"TenantPoliciesOff",
                           NOT_APPLIED "the operator runs without --tenant-policies"},
    [PLACE_NAMESPACE_EXCLUDED] = {"NamespaceExcluded",
                                  NOT_APPLIED "the operator leaves its namespace alone"},
    [PLACE_TOO_MANY] = {"TooManyPolicies",
                        NOT_APPLIED "older policies take all the room that its namespace has"},
};

enum place place_by_settings(const struct settings *settings, struct text policy)
{
    if (!scope_of(policy).data)
        return PLACE_GIVEN;
    if (settings->tenants == TENANTS_OFF)
        return PLACE_TENANTS_OFF;
    return cache_options_cover(&settings->operator, scope_of(policy)) ? PLACE_GIVEN
                                                                      : PLACE_NAMESPACE_EXCLUDED;
}

enum place place_by_status(const struct slice *ready)
{
    for (enum place place = PLACE_GIVEN + 1; place < PLACE_COUNT; place++)
        if (text_is(slice_get_string(ready, "reason"), causes[place].reason))
            return place;
    return PLACE_GIVEN;
}

struct text place_remark(enum place place)
{
    return text_of(causes[place].remark);
}

bool places_take(struct places *places, struct text policy)
{
    if (!scope_of(policy).data || map_find(&places->holders, policy))
        return true;
    size_t *taken = &map_insert(&places->counts, scope_of(policy))->count;
    if (*taken == TENANT_MOST_POLICIES)
        return false;
    ++*taken;
    map_insert(&places->holders, policy);
    return true;
}

void places_cleanup(struct places *places)
{
    map_cleanup(&places->holders);
    map_cleanup(&places->counts);
}
