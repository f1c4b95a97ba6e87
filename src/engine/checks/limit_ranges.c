/* The bounds that a namespace's LimitRanges set on each container, and on the pod. */
#include "engine/checks/checks.h"

#include "pod/containers.h"
#include "pod/limit_range.h"
#include "pod/resources.h"

#include <math.h>

struct amounts {
    double request, limit;
};

static const char *min_fault(struct amounts amounts, double min)
{
    if (isnan(amounts.request))
        return "need a request, for the min";
    return amounts.request < min || amounts.limit < min ? "be below the min" : NULL;
}

static const char *max_fault(struct amounts amounts, double max)
{
    if (isnan(amounts.limit))
        return "need a limit, for the max";
    return amounts.limit > max || amounts.request > max ? "be above the max" : NULL;
}

static const char *ratio_fault(struct amounts amounts, double most)
{
    if (!(amounts.request > 0 && amounts.limit > 0))
        return "need a request and a limit, for the maxLimitRequestRatio";
    /* The server divides first too, which can round a ratio that is just equal up. */
    return amounts.limit / amounts.request * 1000 > most ? "be above the maxLimitRequestRatio"
                                                         : NULL;
}

static const struct {
    const char *member;
    const char *(*fault)(struct amounts amounts, double bound);
} bounds[] = {{"min", min_fault}, {"max", max_fault}, {"maxLimitRequestRatio", ratio_fault}};

/* One entry of a LimitRange's `min`, say, and what to try it with. */
struct trial {
    struct run *run;
    const struct slice *range, *bound, *defaults;
    const char *(*fault)(struct amounts amounts, double bound);
};

static const struct note *fault_conflict(const struct trial *trial, const struct slice *container,
                                         struct amounts amounts)
{
    const char *fault = trial->fault(amounts, amount_of(trial->bound));

    if (!fault)
        return NULL;
    return run_conflict(trial->run, REASON_LIMIT_RANGE,
                        "the %.*s of %s%.*s would %s of LimitRange \"%.*s\"",
                        NAME_ARGS(trial->bound->key), container ? "container " : "the pod",
                        NAME_ARGS(container_name(container)), fault,
                        NAME_ARGS(slice_string_at(trial->range, "metadata.name")));
}

/* A later rule may have given it again, with other members. */
static bool has_lost_all(const struct slice *object, const char *member)
{
    const struct slice *place = slice_place(object, text_of(member));

    return place && (place->state == SLICE_REMOVED || place->state == SLICE_REPLACED);
}

/* What is out of bounds as the author wrote it isn't held against a rule: another may mend it. */
static bool has_changed_amount(const struct slice *container, struct text resource)
{
    return is_new_container(container) || has_lost_all(container, "resources") ||
           has_lost_all(slice_get(container, "resources"), "requests") ||
           has_lost_all(slice_get(container, "resources"), "limits") ||
           draft_changed(slice_place(written_amounts(container, REQUEST), resource)) ||
           draft_changed(slice_place(written_amounts(container, LIMIT), resource));
}

static const struct note *containers_conflict(const struct trial *trial, struct scope scope)
{
    struct text resource = trial->bound->key;

    VECTOR_EACH(container, &scope.containers)
        if (has_changed_amount(*container, resource))
            RETURN_CONFLICT(fault_conflict(
                trial, *container,
                (struct amounts){container_amount(*container, REQUEST, resource, trial->defaults),
                                 container_amount(*container, LIMIT, resource, trial->defaults)}));
    return NULL;
}

static double pod_amount(const struct trial *trial, enum bound bound)
{
    const struct run *run = trial->run;
    struct text resource = trial->bound->key;
    double own = name_index(main_resources, resource) < 0
                     ? NAN
                     : pod_level_amount(run->spec, bound, resource, trial->defaults,
                                        run->engine->kubernetes);

    return isnan(own) ? containers_total(run->spec, bound, resource, trial->defaults) : own;
}

static const struct note *whole_pod_conflict(const struct trial *trial, struct scope scope)
{
    struct run *run = trial->run;
    bool has_changed = draft_changed_at(run->spec, "resources") || has_lost_container(run);

    VECTOR_EACH(container, &scope.containers)
        has_changed |= has_changed_amount(*container, trial->bound->key);
    if (!has_changed || !pay_for_amounts(run, trial->bound, 2 * run_containers(run).count))
        return NULL;
    return fault_conflict(trial, NULL,
                          (struct amounts){pod_amount(trial, REQUEST), pod_amount(trial, LIMIT)});
}

static const struct note *item_conflict(struct trial trial, struct scope scope,
                                        const struct slice *item)
{
    struct text type = slice_get_string(item, "type");

    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        SLICE_EACH(bound, slice_get(item, bounds[i].member)) {
            trial.bound = bound;
            trial.fault = bounds[i].fault;
            if (!pay_for_amounts(trial.run, bound, scope.containers.count))
                return &over_budget;
            if (text_is(type, "Container"))
                RETURN_CONFLICT(containers_conflict(&trial, scope));
            if (text_is(type, "Pod"))
                RETURN_CONFLICT(whole_pod_conflict(&trial, scope));
        }
    return NULL;
}

const struct slice *run_limit_ranges(struct run *run)
{
    return run_fact(run, (struct fact_query){FACT_LIMIT_RANGES, .namespace = run->namespace})
        .object;
}

const struct slice *run_limit_defaults(struct run *run, const struct slice *first)
{
    const struct slice *ranges = run_limit_ranges(run);

    SLICE_EACH(range, ranges) {
        const struct slice *items = slice_at(range, "spec.limits");
        budget_spend(&run->budget, 1 + (items ? slice_size(items) : 0));
    }
    if (!slice_first(ranges) || budget_is_spent(&run->budget))
        return NULL;
    return limit_range_defaults(run->arena, ranges, first);
}

const struct note *limit_ranges_conflict(struct run *run, struct scope scope,
                                         const struct slice *defaults)
{
    SLICE_EACH(range, run_limit_ranges(run))
        CHARGED_EACH(item, slice_at(range, "spec.limits"), &run->budget, 4)
            RETURN_CONFLICT(
                item_conflict((struct trial){run, range, .defaults = defaults}, scope, item));
    return NULL;
}
