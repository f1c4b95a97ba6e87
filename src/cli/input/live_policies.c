#include "cli/input/live_policies.h"

#include "base/clock.h"
#include "base/sort.h"
#include "cache/policies/last_valid.h"
#include "cache/policies/revision.h"
#include "policy/edition.h"

#include <assert.h>

struct reading {
    struct live_policies *policies;
    struct map revisions;   /* from a policy's uid to its `struct slices` */
    struct text unreadable; /* why there are none, if there may be */
    struct arena arena;
};

static void add_resource(void *context, UNUSED enum resource resource, struct slice *object)
{
    struct live_policies *policies = context;

    VECTOR_PUSH(&policies->arena, policies,
                (struct live_policy){.resource = live_keep(&policies->arena, object)});
}

static void add_revision(void *context, UNUSED enum resource resource, struct slice *object)
{
    struct reading *reading = context;
    struct text uid = revision_policy_uid(slice_string_at(object, "metadata.name"));

    if (!uid.data)
        return;
    struct map_entry *entry = map_insert(&reading->revisions, uid);
    struct slices *own = entry->value = entry->value ?: ARENA_NEW(&reading->arena, slices);
    VECTOR_PUSH(&reading->arena, own, live_keep(&reading->arena, object));
}

static bool read_revisions(struct live *live, const char *namespace, struct reading *reading,
                           struct error **error)
{
    AUTO(error) *failure = NULL;

    /* A tenant isn't told where they are. */
    if (reading->policies->clusters_are_hidden) {
        reading->unreadable = text_of("the operator keeps it outside the namespace");
        return true;
    }
    if (live_list(live, RESOURCE_REVISION, text_of(namespace), add_revision, reading, &failure))
        return true;
    reading->unreadable =
        arena_printf(&reading->arena, "you may not list controllerrevisions in %s", namespace);
    return live->status == KUBE_FORBIDDEN || error_set(error, "%s", failure->message);
}

const struct slice *live_policy_ready(const struct live_policy *policy)
{
    return ready_condition(slice_get(policy->resource, "status"), policy->latest->generation);
}

static struct text remark_on(const struct live_policy *policy, struct reading *reading)
{
    struct arena *arena = &reading->policies->arena;
    long long latest = policy->latest->generation, enforced = policy->enforced_generation;
    const char *fault = policy->latest->problems.count ? "is invalid" : "hasn't been checked";

    if (!enforced)
        return text_of("invalid, so not applied");
    if (policy->last_valid)
        return arena_printf(arena, "generation %lld %s, so generation %lld is in force", latest,
                            fault, enforced);
    return arena_printf(arena,
                        "generation %lld %s, and generation %lld is in force, but is left "
                        "out here: %s",
                        latest, fault, enforced,
                        reading->unreadable.data ?: "the operator hasn't stored it");
}

/* An earlier release's CRD prunes status.enforcedGeneration, and leaves only these words. */
static int64_t generation_in_message(const struct live_policy *policy)
{
    struct text message = slice_get_string(live_policy_ready(policy), "message");
    struct text rest = text_from(message, edition_offset_of_in_force(message)), number;
    int64_t generation = 0;

    if (!rest.length)
        return 0;
    rest = text_from(rest, strlen(BEFORE_IN_FORCE));
    return text_split(&rest, ' ', &number) && text_to_integer(number, &generation) ? generation : 0;
}

/* The status may tell of an older generation in force that no readable revision has. */
static int64_t older_generation_reported(const struct live_policy *policy)
{
    int64_t enforced = slice_integer(slice_at(policy->resource, "status.enforcedGeneration"),
                                     generation_in_message(policy));
    bool is_older = enforced < policy->latest->generation &&
                    (live_policy_ready(policy) || policy->latest->problems.count);

    return is_older ? enforced : 0;
}

static void judge(struct live_policy *policy, struct reading *reading)
{
    const struct slices *revisions =
        map_get(&reading->revisions, slice_string_at(policy->resource, "metadata.uid"));
    struct last_valid found =
        last_valid_find(policy->resource, revisions ?: &(struct slices){0}, clock_wall());

    policy->latest = found.newer ?: found.in_force;
    assert(policy->latest);
    policy->last_valid = !revisions && older_generation_reported(policy) ? NULL : found.in_force;
    policy->enforced_generation =
        policy->last_valid ? policy->last_valid->generation : older_generation_reported(policy);
    if (policy->last_valid != policy->latest)
        policy->remark = remark_on(policy, reading);
}

static void learn_settings(struct settings *settings, const struct live_policy *policy,
                           struct arena *arena)
{
    struct texts *excluded = &settings->operator.exclude_namespaces;
    enum place reported = place_by_status(live_policy_ready(policy));

    if (reported == PLACE_TENANTS_OFF)
        settings->tenants = TENANTS_OFF;
    if (reported == PLACE_NAMESPACE_EXCLUDED && !texts_contain(excluded, policy->latest->namespace))
        VECTOR_PUSH(arena, excluded, policy->latest->namespace);
}

static int compare_ages(const void *left, const void *right)
{
    const struct live_policy *a = *(struct live_policy *const *)left,
                             *b = *(struct live_policy *const *)right;

    return text_compare(slice_string_at(a->resource, "metadata.creationTimestamp"),
                        slice_string_at(b->resource, "metadata.creationTimestamp"))
               ?: text_compare(a->latest->name, b->latest->name);
}

/* The status has the last word on room, since the operator also limits the policies' size. */
static enum place place_of(const struct live_policy *policy, const struct settings *settings,
                           struct places *places)
{
    const struct slice *ready = live_policy_ready(policy);
    enum place by_age = places_take(places, policy->latest->name) ? PLACE_GIVEN : PLACE_TOO_MANY;

    return place_by_settings(settings, policy->latest->name)
               ?: ready ? place_by_status(ready)
                        : by_age;
}

static void put_in_force(struct live_policies *policies, const struct settings *settings)
{
    AUTO(places) places = {0};

    sort_stably(policies->by_age.items, policies->count, sizeof(struct live_policy *),
                compare_ages);
    VECTOR_EACH(each, &policies->by_age) {
        struct live_policy *policy = *each;
        policy->place = place_of(policy, settings, &places);
        if (policy->place) {
            policy->enforced_generation = 0;
            policy->remark = place_remark(policy->place);
        } else if (policy->last_valid) {
            ruleset_put(&policies->rules, policy->in_force = policy->last_valid);
        }
    }
}

bool live_policies_list(struct live *live, enum resource kind, struct text namespace,
                        struct live_policies *policies, struct error **error)
{
    AUTO(error) *failure = NULL;

    return live_list(live, kind, namespace, add_resource, policies, &failure) ||
           live->status == KUBE_NOT_FOUND || error_set(error, "%s", failure->message);
}

bool live_policies_judge(struct live *live, struct settings *settings,
                         struct live_policies *policies, struct error **error)
{
    struct reading reading = {.policies = policies};
    bool is_read =
        !policies->count || read_revisions(live, settings->operator.namespace, &reading, error);

    VECTOR_EACH(policy, policies) {
        judge(policy, &reading);
        map_insert(&policies->by_name, policy->latest->name)->value = policy;
        VECTOR_PUSH(&policies->arena, &policies->by_age, policy);
        if (settings->refusal)
            learn_settings(settings, policy, &policies->arena);
    }
    put_in_force(policies, settings);
    map_cleanup(&reading.revisions);
    arena_cleanup(&reading.arena);
    return is_read;
}

bool live_policies_hide(const struct live_policies *policies, struct text name)
{
    return scope_of(name).data ? policies->tenants_are_hidden : policies->clusters_are_hidden;
}

const struct live_policy *live_policies_find(const struct live_policies *policies, struct text name)
{
    return map_get(&policies->by_name, name);
}

void live_policies_cleanup(struct live_policies *policies)
{
    ruleset_cleanup(&policies->rules);
    VECTOR_EACH(policy, policies) {
        if (policy->last_valid != policy->latest)
            policy_free(policy->last_valid);
        policy_free(policy->latest);
    }
    map_cleanup(&policies->by_name);
    arena_cleanup(&policies->arena);
}
