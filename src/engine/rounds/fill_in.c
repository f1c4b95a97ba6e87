#include "engine/rounds/fill_in.h"

#include "engine/checks/checks.h"
#include "engine/merge/derived.h"

#include <math.h>

bool may_be_mended_by_derived(const struct note *conflict)
{
    return conflict &&
           (conflict->reason == REASON_REQUEST_ABOVE_LIMIT ||
            conflict->reason == REASON_LIMIT_RANGE || conflict->reason == REASON_SETTING_CONFLICT);
}

static void fill_in(struct run *run, struct slice *holder, const char *map,
                    const struct slice *member)
{
    struct slice *object = draft_ensure(&run->journal.draft, holder, map, SLICE_OBJECT);

    if (!slice_find(object, member->key))
        journal_set(&run->journal, NULL, object, member->key, (struct fragment){member, member});
}

static void fill_in_amount(struct run *run, struct slice *owner, const char *bound,
                           const struct slice *amount)
{
    fill_in(run, draft_ensure(&run->journal.draft, owner, "resources", SLICE_OBJECT), bound,
            amount);
}

static void give_requests_from_limits(struct run *run, struct slice *container)
{
    CHARGED_EACH(limit, written_amounts(container, LIMIT), &run->budget, 1)
        if (draft_changed(limit))
            fill_in_amount(run, container, "requests", limit);
}

static void give_defaults(struct run *run, struct slice *container, const struct slice *defaults)
{
    /* Requests go first, since a container's own limit stands in for one, and a default doesn't. */
    for (const char *const *bound = NAMES("requests", "limits"); *bound; bound++)
        CHARGED_EACH(amount, slice_get(defaults, *bound), &run->budget, 1)
            if (!slice_find(written_amounts(container, LIMIT), amount->key))
                fill_in_amount(run, container, *bound, amount);
}

/* Only those lack a LimitRange's defaults. */
static void give_defaults_to_new_containers(struct run *run)
{
    struct slices containers = run_containers(run);
    const struct slice *defaults = NULL;

    VECTOR_EACH(container, &containers)
        if (is_new_container(*container))
            give_defaults(run, *container, defaults = defaults ?: run_limit_defaults(run, NULL));
}

static void give_pod_level_request(struct run *run, const char *resource)
{
    double amount =
        pod_level_amount(run->spec, REQUEST, text_of(resource), NULL, run->engine->kubernetes);
    struct slice *request = ARENA_NEW(run->arena, slice);

    if (!isfinite(amount))
        return;
    *request = *DRAFT_STRING(arena_printf(run->arena, "%.0fm", amount));
    request->key = text_of(resource);
    fill_in_amount(run, run->spec, "requests", request);
}

static void give_toleration(struct run *run, const struct slice *toleration)
{
    struct slice *list = draft_ensure(&run->journal.draft, run->spec, "tolerations", SLICE_ARRAY);

    CHARGED_EACH(own, list, &run->budget, TOLERATION_STEPS)
        if (slice_equal(own, toleration))
            return;
    journal_insert(&run->journal, NULL, list, NULL, (struct fragment){toleration, toleration});
}

/* Only a new class hasn't brought its own yet. */
static void give_runtime_class(struct run *run)
{
    const struct slice *name = slice_get(run->spec, "runtimeClassName");
    const struct slice *class = draft_changed(name) ? run_runtime_class(run, name).object : NULL;

    SLICE_EACH(amount, slice_at(class, "overhead.podFixed"))
        fill_in(run, run->spec, "overhead", amount);
    SLICE_EACH(label, slice_at(class, "scheduling.nodeSelector"))
        fill_in(run, run->spec, "nodeSelector", label);
    SLICE_EACH(toleration, slice_at(class, "scheduling.tolerations"))
        give_toleration(run, toleration);
}

/* NULL for an annotation that stands for none. */
static const struct slice *profile_meant_by(struct run *run, struct text annotation)
{
    const struct text prefix = text_of("localhost/");
    struct draft draft = {.arena = run->arena};
    struct slice profile = {.type = SLICE_OBJECT};
    bool is_named = text_starts_with(annotation, prefix) && annotation.length > prefix.length;
    const char *type = is_named                                 ? "Localhost"
                       : text_is(annotation, "runtime/default") ? "RuntimeDefault"
                       : text_is(annotation, "unconfined")      ? "Unconfined"
                                                                : NULL;

    if (!type || !budget_read(&run->budget, annotation.length))
        return NULL;
    draft_put(&draft, &profile, text_of("type"), DRAFT_STRING(text_of(type)));
    if (is_named)
        draft_put(&draft, &profile, text_of("localhostProfile"),
                  DRAFT_STRING(text_from(annotation, prefix.length)));
    struct slice *member = slice_copy(run->arena, &profile);
    member->key = text_of("appArmorProfile");
    return member;
}

static void give_profile_from_annotation(struct run *run, struct slice *container)
{
    const struct slice *profile = profile_meant_by(
        run, slice_string(profile_annotation(run, APPARMOR_ANNOTATION_PREFIX, container)));

    if (profile && !os_is_windows(run))
        fill_in(run, container, "securityContext", profile);
}

void fill_in_all(struct run *run)
{
    budget_renew(&run->budget, BUDGET_FOR_CONTAINERS);
    struct slices containers = run_containers(run);
    VECTOR_EACH(container, &containers) {
        give_requests_from_limits(run, *container);
        give_profile_from_annotation(run, *container);
    }
    give_defaults_to_new_containers(run);
    for (const char *const *name = main_resources; *name && sums_up_first(run); name++)
        give_pod_level_request(run, *name);
    give_runtime_class(run);
}

/*
 * The server's plugins run once after our first call, but not after our second, which a record
 * tells of. And it sums up a pod-level request before its plugins give a new container defaults.
 */
void fill_in_for_the_server(struct run *run)
{
    if (!run->on_arrival.has_record && !sums_up_first(run))
        return;
    budget_renew(&run->budget, BUDGET_FOR_CONTAINERS);
    give_defaults_to_new_containers(run);
    if (run->on_arrival.has_record)
        give_runtime_class(run);
}
