#include "cli/input/kinds.h"

static const char *const short_names[RESOURCE_COUNT] = {
    [RESOURCE_POLICY] = "pmp",         [RESOURCE_POD] = "po",
    [RESOURCE_REPLICA_SET] = "rs",     [RESOURCE_REPLICATION_CONTROLLER] = "rc",
    [RESOURCE_STATEFUL_SET] = "sts",   [RESOURCE_DAEMON_SET] = "ds",
    [RESOURCE_DEPLOYMENT] = "deploy",  [RESOURCE_CRON_JOB] = "cj",
    [RESOURCE_TENANT_POLICY] = "npmp",
};

static bool is_spelt(struct text word, struct text name)
{
    return word.length && text_equal_in_any_case(word, name);
}

/* What follows the first dot: GROUP, or VERSION.GROUP. The core group's name is empty. */
static bool fits_group(struct text qualifier, enum resource resource)
{
    struct text version = text_of(resources[resource].api_version), group = NO_TEXT;
    struct text rest = qualifier, first = NO_TEXT;

    if (memchr(version.data, '/', version.length))
        text_split(&version, '/', &group);
    text_split(&rest, '.', &first);
    if (is_spelt(first, version))
        qualifier = rest;
    return !qualifier.length || is_spelt(qualifier, group);
}

enum resource resource_spelt(struct text spelling)
{
    struct text qualifier = spelling, name = NO_TEXT;

    text_split(&qualifier, '.', &name);
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if ((is_spelt(name, text_of(resources[resource].kind)) ||
             is_spelt(name, text_of(resources[resource].plural)) ||
             is_spelt(name, text_of(short_names[resource]))) &&
            fits_group(qualifier, resource))
            return resource;
    return RESOURCE_COUNT;
}
