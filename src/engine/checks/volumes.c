/* Volumes that the pod may not have. */
#include "engine/checks/volumes.h"

#include "pod/containers.h"

static const char *const *const OS_LABELS = NAMES("kubernetes.io/os", "beta.kubernetes.io/os");

static bool term_requires_windows(struct run *run, const struct slice *term)
{
    CHARGED_EACH(expression, slice_get(term, "matchExpressions"), &run->budget, 6) {
        const struct slice *value = slice_first(slice_get(expression, "values"));
        if (name_index(OS_LABELS, slice_get_string(expression, "key")) >= 0 &&
            text_is(slice_get_string(expression, "operator"), "In") &&
            text_is(slice_string(value), "windows") && !value->next)
            return true;
    }
    return false;
}

static bool pod_is_for_windows(struct run *run)
{
    const struct slice *affinity = slice_get(slice_get(run->spec, "affinity"), "nodeAffinity");
    const struct slice *terms = slice_get(
        slice_get(affinity, "requiredDuringSchedulingIgnoredDuringExecution"), "nodeSelectorTerms");

    if (text_is(slice_get_string(slice_get(run->spec, "os"), "name"), "windows"))
        return true;
    for (const char *const *label = OS_LABELS; *label; label++)
        if (text_is(slice_get_string(slice_get(run->spec, "nodeSelector"), *label), "windows"))
            return true;
    SLICE_EACH(term, terms)
        if (!term_requires_windows(run, term))
            return false;
    return slice_first(terms) != NULL;
}

static const struct note *volume_type_conflict(struct run *run, struct text type)
{
    const char *const *allowed_when_restricted =
        NAMES("configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image",
              "persistentVolumeClaim", "projected", "secret");

    if (name_index(allowed_when_restricted, type) >= 0)
        return NULL;
    return pod_security_conflict(
        run, text_is(type, "hostPath") ? POD_SECURITY_BASELINE : POD_SECURITY_RESTRICTED,
        "%.*s volumes", NAME_ARGS(type));
}

const struct note *new_volumes_conflict(struct run *run, struct slices volumes)
{
    bool is_for_windows = volumes.count && pod_is_for_windows(run);
    struct text allowed_type = NO_TEXT;

    VECTOR_EACH(volume, &volumes) {
        struct text type = volume_type(*volume);
        if (is_for_windows &&
            text_starts_with(slice_string_at(*volume, "hostPath.path"), text_of("/")))
            return run_conflict(run, REASON_WINDOWS,
                                "a Windows pod can't use the POSIX hostPath of volume \"%.*s\"",
                                NAME_ARGS(slice_get_string(*volume, "name")));
        if (!text_equal(type, allowed_type))
            RETURN_CONFLICT(volume_type_conflict(run, type));
        allowed_type = type;
    }
    return NULL;
}
