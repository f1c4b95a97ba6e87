#include "engine/record/revision.h"

#include <inttypes.h>

#define MICROSECONDS 1e6

enum {
    UID_PREFIX = 8
};

static struct text generation_part(struct arena *arena, const struct policy *policy)
{
    return arena_printf(arena, "%.*s/%" PRId64, TEXT_ARGS(text_truncate(policy->uid, UID_PREFIX)),
                        policy->generation);
}

static struct text spec_part(struct arena *arena, const struct policy *policy)
{
    return arena_printf(arena, "/%016" PRIx64, policy->spec_digest);
}

struct text revision_of(struct arena *arena, const struct policy *policy)
{
    return arena_printf(arena, "%s%s", generation_part(arena, policy).data,
                        spec_part(arena, policy).data);
}

bool revision_is_present(struct text revision, const struct policy *policy)
{
    AUTO(arena) arena = {0};

    return text_equal(revision, revision_of(&arena, policy)) ||
           text_equal(revision, generation_part(&arena, policy));
}

bool revision_has_spec(struct text revision, const struct policy *policy)
{
    AUTO(arena) arena = {0};

    return text_ends_with(revision, spec_part(&arena, policy));
}

/* It reads the digest once, since a forged record may have a thousand markers. */
bool revision_has_heir(struct text revision, const struct ruleset *rules, struct text namespace)
{
    AUTO_FREE char *copy = text_copy(revision);
    const char *slash = strrchr(copy, '/');
    uint64_t digest = slash ? strtoull(slash + 1, NULL, 16) : 0;

    POLICIES_IN(policy, rules, namespace)
        if ((*policy)->spec_digest == digest)
            return revision_has_spec(revision, *policy);
    return false;
}

struct text stamp_of(struct arena *arena, double wall, struct text resource_version)
{
    return arena_printf(arena, "%.0f/%.*s", wall * MICROSECONDS, TEXT_ARGS(resource_version));
}

struct text stamp_version(struct text since)
{
    struct text time;

    text_split(&since, '/', &time);
    return since;
}
