#include "pod/arrival.h"

#include "base/names.h"
#include "pod/containers.h"
#include "pod/defaults.h"
#include "pod/limit_range.h"
#include "pod/quantity.h"
#include "pod/resources.h"

/* The server's order, in which init containers come last. */
static const char *const lists_to_default[] = {"containers", INIT_CONTAINERS, NULL};

/* False if the container, or the spec, has its own. */
static bool give_amount(struct draft *draft, struct slice *owner, enum bound bound,
                        struct text resource, const struct slice *amount)
{
    if (slice_find(written_amounts(owner, bound), resource))
        return false;
    struct slice *resources = draft_ensure(draft, owner, "resources", SLICE_OBJECT);
    draft_put(draft, draft_ensure(draft, resources, bound_names[bound], SLICE_OBJECT), resource,
              amount);
    return true;
}

static bool is_main(struct text resource)
{
    return name_index(main_resources, resource) >= 0;
}

/* Gives the pod what its containers come to, in the notation of the first that has the resource. */
static void give_totals(struct draft *draft, struct slice *spec, enum bound bound,
                        bool (*is_wanted)(struct text resource))
{
    for (const char *const *list = lists_to_default; *list; list++)
        SLICE_EACH(container, slice_get(spec, *list))
            SLICE_EACH(amount, written_amounts(container, bound)) {
                if (!is_wanted(amount->key) ||
                    slice_find(written_amounts(spec, REQUEST), amount->key) ||
                    slice_find(written_amounts(spec, bound), amount->key))
                    continue;
                struct text total = quantity_spelled(
                    draft->arena, containers_total(spec, bound, amount->key, NULL), amount);
                if (total.data)
                    give_amount(draft, spec, bound, amount->key, DRAFT_STRING(total));
            }
}

static void derive_pod_level(struct draft *draft, struct slice *spec)
{
    if (slice_first(written_amounts(spec, REQUEST)) || slice_first(written_amounts(spec, LIMIT)))
        give_totals(draft, spec, LIMIT, is_huge_pages);
    if (slice_first(written_amounts(spec, LIMIT)))
        give_totals(draft, spec, REQUEST, is_main);
    default_requests(draft, spec);
}

/* Appends such as "cpu, memory request for container app". */
static void give_defaults(struct draft *draft, struct slice *container, enum bound bound,
                          const struct slice *defaults, struct buffer *account)
{
    struct texts given = {0};

    SLICE_EACH(amount, slice_get(defaults, bound_names[bound]))
        if (give_amount(draft, container, bound, amount->key, amount))
            VECTOR_PUSH(draft->arena, &given, amount->key);
    if (!given.count)
        return;
    texts_sort(&given);
    buffer_add(account, account->length ? "; " : "LimitRanger plugin set: ");
    VECTOR_EACH(name, &given)
        buffer_printf(account, "%s%.*s", name == given.items ? "" : ", ", TEXT_ARGS(*name));
    buffer_printf(account, " %s for %scontainer %.*s", bound == REQUEST ? "request" : "limit",
                  container_is_init(container) ? "init " : "",
                  TEXT_ARGS(container_name(container)));
}

static void apply_limit_range(struct draft *draft, struct slice *pod, const struct slice *range)
{
    const struct slice *defaults = limit_range_defaults(draft->arena, NULL, range);
    AUTO(buffer) account = {0};

    for (const char *const *list = lists_to_default; *list; list++)
        SLICE_EACH(container, slice_get(slice_get(pod, "spec"), *list))
            for (enum bound bound = REQUEST; bound <= LIMIT && container->type == SLICE_OBJECT;
                 bound++)
                give_defaults(draft, container, bound, defaults, &account);
    if (!account.length)
        return;
    struct slice *metadata = draft_ensure(draft, pod, "metadata", SLICE_OBJECT);
    draft_put(draft, draft_ensure(draft, metadata, "annotations", SLICE_OBJECT),
              text_of(LIMIT_RANGER_ANNOTATION),
              DRAFT_STRING(arena_copy(draft->arena, buffer_text(&account))));
}

static bool have_same(const struct slice *a, const struct slice *b, const char *member)
{
    return text_equal(slice_get_string(a, member), slice_get_string(b, member));
}

bool toleration_covers(const struct slice *wide, const struct slice *narrow)
{
    struct text comparison = slice_get_string(wide, "operator");
    bool takes_any_value = text_is(comparison, "Exists");
    int64_t seconds = slice_integer(slice_get(wide, "tolerationSeconds"), INT64_MAX);

    return (have_same(wide, narrow, "key") ||
            (takes_any_value && !slice_get_string(wide, "key").length)) &&
           (have_same(wide, narrow, "effect") || !slice_get_string(wide, "effect").length) &&
           slice_integer(slice_get(narrow, "tolerationSeconds"), INT64_MAX) <= seconds &&
           (takes_any_value || ((!comparison.length || text_is(comparison, "Equal")) &&
                                text_is(slice_get_string(narrow, "operator"), "Equal") &&
                                have_same(wide, narrow, "value")));
}

/* Of equal ones, the first stays. */
static bool is_covered(const struct slice *toleration)
{
    bool is_later = false;

    SLICE_EACH(other, toleration->parent) {
        is_later |= other == toleration;
        if (slice_equal(other, toleration) ? !is_later : toleration_covers(other, toleration))
            return true;
    }
    return false;
}

static void merge_tolerations(struct draft *draft, struct slice *spec, const struct slice *added)
{
    struct slice *list = draft_ensure(draft, spec, "tolerations", SLICE_ARRAY);

    SLICE_EACH(toleration, added)
        draft_append(draft, list, toleration);
    normalise_spec(draft, spec);
    SLICE_EACH(toleration, list)
        if (is_covered(toleration))
            draft_remove_item(draft, toleration);
}

static void apply_runtime_class(struct draft *draft, struct slice *spec, const struct slice *class)
{
    const struct slice *overhead = slice_at(class, "overhead.podFixed");

    if (overhead && !slice_get(spec, "overhead"))
        draft_put(draft, spec, text_of("overhead"), overhead);
    SLICE_EACH(label, slice_at(class, "scheduling.nodeSelector"))
        if (label->key.data && !slice_find(slice_get(spec, "nodeSelector"), label->key))
            draft_put(draft, draft_ensure(draft, spec, "nodeSelector", SLICE_OBJECT), label->key,
                      label);
    if (slice_first(slice_get(class, "scheduling")))
        merge_tolerations(draft, spec, slice_at(class, "scheduling.tolerations"));
}

struct slice *arriving_pod(struct arena *arena, const struct slice *pod,
                           const struct surroundings *surroundings)
{
    struct draft draft = {.arena = arena};
    struct slice *copy = slice_copy(arena, pod);

    if (surroundings->node.length)
        pin_daemon_pod(&draft, copy, surroundings->node);
    copy = defaulted_pod(arena, copy);
    struct slice *spec = slice_get(copy, "spec");
    if (!slice_is(spec, SLICE_OBJECT))
        return copy;
    if (surroundings->kubernetes < FIRST_TO_DEFAULT_POD_LEVEL_LAST)
        derive_pod_level(&draft, spec);
    SLICE_EACH(range, surroundings->limit_ranges)
        apply_limit_range(&draft, copy, range);
    apply_runtime_class(&draft, spec, surroundings->runtime_class);
    normalise_spec(&draft, spec);
    return slice_copy(arena, copy);
}
