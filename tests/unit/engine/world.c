#include "engine/world.h"

#include "base/escape.h"
#include "cache/cache.h"
#include "cache/projection.h"
#include "engine/kinds.h"
#include "policy/dry_run/dry_run.h"
#include "suite.h"

static void drop_policies(struct world *world)
{
    ruleset_cleanup(&world->rules);
    VECTOR_EACH(policy, &world->policies)
        policy_free(*policy);
    world->policies.count = 0;
}

void world_add_policy(struct world *world, const struct slice *resource)
{
    struct policy *policy = policy_compile(resource);

    if (!policy->problems.count)
        dry_run_offline(policy);
    VECTOR_EACH(problem, &policy->problems)
        ck_abort_msg("policy %s: %s: %s", policy->name.data, problem->field.data,
                     problem->cause.data);
    VECTOR_PUSH(NULL, &world->policies, policy);
    ruleset_put(&world->rules, policy);
}

static void add_policy(struct world *world, const struct slice *spec)
{
    AUTO(arena) arena = {0};
    AUTO(buffer) json = {0};

    buffer_printf(
        &json,
        "{\"apiVersion\":\"" POLICY_API_VERSION "\",\"kind\":\"%s\","
        "\"metadata\":{\"uid\":\"0a1b2c3d\",\"generation\":1,\"namespace\":\"%.*s\",\"name\":",
        scope_of(spec->key).data ? TENANT_POLICY_KIND : POLICY_KIND,
        TEXT_ARGS(scope_of(spec->key)));
    escape_json(&json, name_within_scope(spec->key));
    buffer_add(&json, slice_get(spec, "match") ? "},\"spec\":{" : "},\"spec\":{\"match\":{}");
    SLICE_EACH(member, spec) {
        if (json.data[json.length - 1] != '{')
            buffer_add_byte(&json, ',');
        escape_json(&json, member->key);
        buffer_add_byte(&json, ':');
        slice_write(&json, member);
    }
    buffer_add(&json, "}}");
    world_add_policy(world, slice_parse(&arena, buffer_text(&json), NULL));
}

void world_update(struct world *world, const struct slice *step)
{
    if (slice_get(step, "policies"))
        drop_policies(world);
    SLICE_EACH(spec, slice_get(step, "policies"))
        add_policy(world, spec);
    if (slice_get(step, "objects"))
        world->objects = slice_get(step, "objects");
    if (slice_get(step, "unreadable"))
        world->unreadable = slice_get(step, "unreadable");
    if (slice_get(step, "invalid"))
        world->invalid = slice_get(step, "invalid");
    world->kubernetes = (int)slice_integer(slice_get(step, "kubernetes"), world->kubernetes);
}

static bool lists(const struct slice *array, struct text wanted)
{
    SLICE_EACH(item, array)
        if (text_equal(slice_string(item), wanted))
            return true;
    return false;
}

static const struct slice *find_object(const struct world *world, const struct fact_query *query)
{
    const struct slice *default_class = NULL;

    SLICE_EACH(object, world->objects) {
        struct text kind = slice_get_string(object, "kind");
        if (query->kind == FACT_DEFAULT_CLASS && text_is(kind, "StorageClass"))
            default_class = better_default_class(default_class, object);
        if (text_is(kind, fact_kind_name(query->kind)) &&
            text_equal(slice_string_at(object, "metadata.name"), query->name) &&
            fact_query_accepts(query, object))
            return object;
    }
    return default_class;
}

static struct slice *as_cached(const struct world *world, struct arena *arena,
                               enum resource resource, enum detail detail,
                               const struct slice *object)
{
    AUTO(projection) projection = {0};
    const struct extras extras = extras_of(arena, &world->rules, resource);

    if (!project(&projection, resource, detail, &extras, object))
        return NULL;
    return slice_parse(arena, arena_copy(arena, buffer_text(&projection.json)), NULL);
}

struct slice *world_cached_pod(const struct world *world, struct arena *arena,
                               const struct slice *pod)
{
    enum detail detail = DETAIL_BRIEF;

    VECTOR_EACH(policy, &world->policies)
        if ((*policy)->needs.whole_spec)
            detail = DETAIL_FULL;
    return as_cached(world, arena, RESOURCE_POD, detail, pod);
}

/* One that names no namespace is in every one. */
static const struct slice *find_limit_ranges(const struct world *world, struct arena *arena,
                                             struct text namespace)
{
    AUTO(buffer) json = {0};

    buffer_add_byte(&json, '[');
    SLICE_EACH(object, world->objects) {
        struct text home = slice_string_at(object, "metadata.namespace");
        if (!text_is(slice_get_string(object, "kind"), "LimitRange") ||
            (home.data && !text_equal(home, namespace)))
            continue;
        buffer_add(&json, json.length > 1 ? "," : "");
        slice_write(&json, world->cached
                               ? as_cached(world, arena, RESOURCE_LIMIT_RANGE, DETAIL_BRIEF, object)
                               : object);
    }
    buffer_add_byte(&json, ']');
    return slice_parse(arena, arena_copy(arena, buffer_text(&json)), NULL);
}

static void find_fact(void *context, struct arena *arena, struct fact *fact)
{
    const struct world *world = context;
    const struct fact_query *query = &fact->query;

    if (lists(world->unreadable, text_of(fact_kind_name(query->kind)))) {
        fact->state = FACT_FAILED;
        fact->failure = text_of("forbidden");
    } else if (query->kind == FACT_POLICY) {
        fact->state = lists(world->invalid, query->name) ? FACT_FOUND : FACT_ABSENT;
    } else if (query->kind == FACT_LIMIT_RANGES) {
        ck_assert_msg(query->namespace.length, "LimitRanges were asked for with no namespace");
        fact->object = find_limit_ranges(world, arena, query->namespace);
        fact->state = FACT_FOUND;
    } else {
        fact->object = find_object(world, query);
        if (!fact->object && query->kind == FACT_NAMESPACE && text_is(query->name, "shop"))
            fact->object = slice_parse(arena, text_of("{\"metadata\":{\"name\":\"shop\"}}"), NULL);
        if (fact->object && world->cached)
            fact->object =
                as_cached(world, arena, fact_resource(query->kind), DETAIL_BRIEF, fact->object);
        fact->state = fact->object ? FACT_FOUND : FACT_ABSENT;
    }
}

struct engine world_engine(struct world *world)
{
    static struct text usual_labels = {DEFAULT_TENANT_NODE_LABELS,
                                       sizeof(DEFAULT_TENANT_NODE_LABELS) - 1};

    return (struct engine){.rules = &world->rules,
                           .tenancy = {true, {&usual_labels, .count = 1}},
                           .facts = {find_fact, world},
                           .kubernetes = world->kubernetes ?: NEWEST_KUBERNETES};
}

void world_cleanup(struct world *world)
{
    drop_policies(world);
    free(world->policies.items);
}
