#include "cli/templates/trial.h"

#include "base/names.h"
#include "cli/templates/edits.h"
#include "pod/arrival.h"
#include "pod/containers.h"
#include "pod/defaults.h"

enum {
    MOST_PODS_TRIED = 100
};

/* A rule can tell numbered pods apart. The last stands for those that scaling up would add. */
static unsigned pods_to_try(const struct slice *object)
{
    enum resource resource = manifest_resource(object);
    const struct slice *spec = template_of(object)->parent;
    int64_t numbered = 1;

    if (resource == RESOURCE_POD)
        return 1;
    if (resource == RESOURCE_STATEFUL_SET)
        numbered = slice_integer(slice_get(spec, "replicas"), 1);
    else if (text_is(slice_get_string(spec, "completionMode"), "Indexed"))
        numbered = slice_integer(slice_get(spec, "completions"), 1);
    return numbered >= MOST_PODS_TRIED ? MOST_PODS_TRIED
           : numbered < 1              ? 2
                                       : (unsigned)numbered + 1;
}

static bool reads_request(const struct admitted_pod *pod)
{
    VECTOR_EACH(step, &pod->steps)
        VECTOR_EACH(verdict, &step->outcome.verdicts)
            if (verdict->matched && !verdict->policy->audit)
                VECTOR_EACH(rule, &verdict->policy->rules)
                    if (has_input((*rule)->inputs, INPUT_REQUEST))
                        return true;
    return false;
}

/* What the server asks of a template, beyond what it asks of a pod. */
static bool is_refused(const struct slice *changed)
{
    enum resource resource = manifest_resource(changed);
    const struct slice *template = template_of(changed), *spec = slice_get(template, "spec");
    const struct slice *restart = slice_get(spec, "restartPolicy");
    const struct slice *on_failure = slice_get(template->parent, "podFailurePolicy");

    if (resource == RESOURCE_POD)
        return false;
    if (resource != RESOURCE_JOB && resource != RESOURCE_CRON_JOB)
        return draft_changed(restart) || draft_changed(slice_get(spec, "activeDeadlineSeconds"));
    SLICE_EACH(rule, slice_get(on_failure, "rules")) {
        struct text name = slice_string_at(rule, "onExitCodes.containerName");
        if (name.length && draft_changed(slice_get(spec, "initContainers")) &&
            !slice_find_by(slice_get(spec, "initContainers"), "name", name) &&
            !slice_find_by(slice_get(spec, "containers"), "name", name))
            return true;
    }
    return draft_changed(restart) && (on_failure || text_is(slice_string(restart), "Always"));
}

static bool names_token(const struct slice *value)
{
    SLICE_EACH(item, value)
        if (names_token(item))
            return true;
    return text_matches_glob(slice_string(value), text_of("*" TOKEN_VOLUME "*"));
}

/*
 * Controllers and the server add these by what the template has, and by then it has our changes. A
 * sidecar in an Indexed Job thus gets the index too, which the webhook's would lack.
 */
static bool is_added_for_template(const struct slice *entry)
{
    return is_token_volume(entry) ||
           text_is(slice_get_string(entry, "key"), "node.kubernetes.io/network-unavailable") ||
           (text_is(slice_get_string(entry, "name"), JOB_INDEX_VARIABLE) &&
            slice_get(entry, "valueFrom"));
}

/* They add to a list's end, so their entries follow ours in one pod and not in the other. */
static void disregard_order(struct draft *draft, struct slice *holder, const char *list)
{
    struct texts entries = {0};

    SLICE_EACH(entry, slice_get(holder, list)) {
        AUTO(buffer) json = {0};
        slice_write_canonical(&json, entry);
        if (!is_added_for_template(entry))
            VECTOR_PUSH(draft->arena, &entries, arena_copy(draft->arena, buffer_text(&json)));
    }
    texts_sort(&entries);
    struct slice *sorted = draft_put(draft, holder, text_of(list), DRAFT_EMPTY(SLICE_ARRAY));
    VECTOR_EACH(entry, &entries)
        draft_append(draft, sorted, DRAFT_STRING(*entry));
}

static const struct slice *comparable(struct arena *arena, const struct admitted_pod *admitted)
{
    struct draft draft = {.arena = arena};
    struct slice *pod = slice_copy(arena, admitted->validated), *spec = slice_get(pod, "spec");
    struct slice *annotations =
        draft_ensure(&draft, slice_get(pod, "metadata"), "annotations", SLICE_OBJECT);

    draft_remove(&draft, annotations, text_of(RECORD_ANNOTATION));
    draft_remove(&draft, annotations, text_of(LIMIT_RANGER_ANNOTATION));
    disregard_order(&draft, spec, "volumes");
    disregard_order(&draft, spec, "tolerations");
    for (const char *const *list = container_lists; *list; list++)
        SLICE_EACH(container, slice_get(spec, *list))
            for (const char *const *own = NAMES("env", "volumeMounts");
                 *own && container->type == SLICE_OBJECT; own++)
                disregard_order(&draft, container, *own);
    return pod;
}

/* Holds what the webhook makes of a pod against the same pod of the changed template. */
static enum misfit compare_pods(const struct admission *admission,
                                const struct admitted_pod *wanted, const struct slice *changed,
                                unsigned number)
{
    AUTO(arena) arena = {0};
    AUTO(ruleset) no_rules = {0};
    struct admission without_webhook = *admission;

    without_webhook.engine.rules = &no_rules;
    if (reads_request(wanted))
        return MISFIT_READS_REQUEST;
    struct admitted_pod got = admit_numbered_pod(&without_webhook, changed, number, &arena);
    if (slice_equal(comparable(&arena, wanted), comparable(&arena, &got)))
        return MISFIT_NONE;
    return number ? MISFIT_VARIES : MISFIT_OVERRIDDEN;
}

enum misfit try_template(const struct admission *admission, const struct slice *object)
{
    AUTO(arena) arena = {0};
    struct admitted_pod first = admit_for_template(admission, object, &arena);
    const struct slice *changed = with_changes_of(&first, object, &arena);

    if (is_refused(changed))
        return MISFIT_REFUSED;
    if (names_token(changed) && !names_token(object))
        return MISFIT_NAMES_TOKEN;
    enum misfit misfit = compare_pods(admission, &first, changed, 0);
    for (unsigned number = 1; !misfit && number < pods_to_try(object); number++) {
        AUTO(arena) scratch = {0};
        struct admitted_pod later = admit_numbered_pod(admission, object, number, &scratch);
        misfit = compare_pods(admission, &later, changed, number);
    }
    return misfit;
}
