/* Which containers a rule's edits oblige us to check, and what that costs. */
#include "engine/checks/checks.h"

#include "pod/containers.h"

enum {
    CONTAINER_STEPS = 120,
};

/*
 * Fields on which no check of a container depends, but for those of each new volume and mount. Any
 * other is taken to matter, so a field that is missing here costs only time.
 */
static const char *const *const UNCHECKED_IN_A_CONTAINER =
    NAMES("env", "volumeMounts", "envFrom", "args", "command", "image", "imagePullPolicy");
static const char *const *const UNCHECKED_IN_A_SPEC =
    NAMES("containers", INIT_CONTAINERS, "volumes", "tolerations", "nodeSelector", "affinity",
          "imagePullSecrets", "dnsConfig", "topologySpreadConstraints", "priorityClassName");

static void pay_to_check(struct run *run, const struct slice *owner)
{
    const char *const *unchecked =
        owner == run->spec ? UNCHECKED_IN_A_SPEC : UNCHECKED_IN_A_CONTAINER;

    budget_spend(&run->budget, CONTAINER_STEPS);
    CHARGED_EACH(field, owner, &run->budget, 1)
        if (slice_is_collection(field) && name_index(unchecked, field->key) < 0)
            budget_spend(&run->budget, slice_size(field) / BYTES_CHECKED_IN_A_STEP);
}

/* Whether it has something that other containers must match, or may not have too. */
static bool concerns_others(struct run *run, const struct slice *container)
{
    CHARGED_EACH(port, slice_get(container, "ports"), &run->budget, 2)
        if (slice_get(port, "hostPort"))
            return true;
    return slice_at(container, "securityContext.windowsOptions.hostProcess") ||
           slice_get(run->spec, "resources") || slice_is_true(slice_get(run->spec, "hostNetwork"));
}

/* False if the edit concerns every container. */
static bool narrow(struct run *run, const struct edit *edit, struct slices *containers)
{
    struct location at = journal_locate(&run->journal, edit->place);

    /* A device may have stood on a volume that is replaced. */
    if (!at.container)
        return name_index(UNCHECKED_IN_A_SPEC, at.field->key) >= 0 &&
               !(edit->before && text_is(at.field->key, "volumes"));
    if (slice_is_gone(at.container))
        return false;
    if ((at.field && name_index(UNCHECKED_IN_A_CONTAINER, at.field->key) >= 0) ||
        (containers->count && containers->items[containers->count - 1] == at.container))
        return true;
    VECTOR_PUSH(run->arena, containers, at.container);
    return !concerns_others(run, at.container);
}

static struct scope paid_scope(struct run *run, struct slices containers)
{
    pay_to_check(run, run->spec);
    VECTOR_EACH(container, &containers)
        pay_to_check(run, *container);
    return (struct scope){containers};
}

struct scope whole_scope(struct run *run)
{
    return paid_scope(run, run_containers(run));
}

/* What a rule found in place counts too, so that admitting our output again gets no further. */
struct scope edits_scope(struct run *run, size_t first_edit)
{
    struct slices containers = {0};

    EDITS_EACH(edit, &run->journal, first_edit)
        if (!run->is_checked || !narrow(run, edit, &containers))
            return whole_scope(run);
    return paid_scope(run, containers);
}

const struct note *pod_conflict(struct run *run, struct scope scope)
{
    if (budget_is_spent(&run->budget))
        return &over_budget;
    RETURN_CONFLICT(resource_count_conflict(run, scope));
    RETURN_CONFLICT(security_conflict(run, scope));
    RETURN_CONFLICT(standards_conflict(run, scope));
    RETURN_CONFLICT(resources_conflict(run, scope));
    RETURN_CONFLICT(settings_conflict(run, scope));
    RETURN_CONFLICT(placement_conflict(run));
    return label_keys_conflict(run);
}

static bool gives_any(const struct slice *part, const char *const *fields)
{
    SLICE_EACH(field, part)
        if (name_index(fields, field->key) >= 0)
            return true;
    return false;
}

bool gives_amounts(const struct overlay *overlay)
{
    return gives_any(overlay->pod.written, NAMES("containers", INIT_CONTAINERS, "resources")) ||
           gives_any(overlay->container.written, NAMES("resources"));
}

/* Not nodes: few pods are tied to one, so their store starts when the first of those comes. */
unsigned checks_facts(const struct overlay *overlay)
{
    unsigned facts = 1U << FACT_NAMESPACE;

    if (gives_amounts(overlay))
        facts |= 1U << FACT_LIMIT_RANGES;
    if (gives_any(overlay->pod.written,
                  NAMES("runtimeClassName", "nodeSelector", "nodeName", "tolerations")))
        facts |= 1U << FACT_RUNTIME_CLASS;
    return facts;
}
