/* Security settings that contradict each other, or the pod's operating system. */
#include "engine/checks/checks.h"

#include "pod/containers.h"

static const char *privilege_contradiction(struct run *run, const struct slice *container)
{
    const struct slice *spec = run->spec, *context = slice_get(container, "securityContext");
    bool privileged = slice_is_true(slice_get(context, "privileged"));
    bool confined = is_false(slice_get(context, "allowPrivilegeEscalation"));

    if (confined && privileged)
        return "privileged excludes allowPrivilegeEscalation: false";
    if (confined && has_string(slice_at(context, "capabilities.add"), text_of("CAP_SYS_ADMIN")))
        return "CAP_SYS_ADMIN excludes allowPrivilegeEscalation: false";
    if (!privileged && charged_find(&run->budget, slice_get(container, "volumeMounts"),
                                    "mountPropagation", text_of("Bidirectional")))
        return "a Bidirectional mount needs privileged";
    if (slice_is_true(security_setting(spec, container, "runAsNonRoot")) &&
        slice_integer(security_setting(spec, container, "runAsUser"), -1) == 0)
        return "runAsNonRoot excludes runAsUser: 0";
    if (text_is(slice_get_string(context, "procMount"), "Unmasked") &&
        !is_false(slice_get(spec, "hostUsers")))
        return "procMount Unmasked needs hostUsers: false";
    return NULL;
}

/* From here on, `owner` is a container or the pod's spec. */
static const struct note *operating_system_conflict(struct run *run, const struct slice *owner)
{
    struct text system = slice_string_at(run->spec, "os.name");

    if (text_is(system, "linux") && slice_at(owner, "securityContext.windowsOptions"))
        return run_conflict(run, REASON_SETTING_CONFLICT, "a Linux pod has no windowsOptions");
    if (!text_is(system, "windows"))
        return NULL;
    SLICE_EACH(setting, slice_get(owner, "securityContext"))
        if (name_index(NAMES("runAsNonRoot", "windowsOptions"), setting->key) < 0)
            return run_conflict(run, REASON_WINDOWS, "a Windows pod can't have %.*s",
                                NAME_ARGS(setting->key));
    SLICE_EACH(setting, owner)
        if (name_index(NAMES("hostUsers", "shareProcessNamespace"), setting->key) >= 0 ||
            (owner == run->spec && text_is(setting->key, "resources")) ||
            (name_index(NAMES("hostPID", "hostIPC"), setting->key) >= 0 && slice_is_true(setting)))
            return run_conflict(run, REASON_WINDOWS, "a Windows pod can't have %.*s",
                                NAME_ARGS(setting->key));
    return NULL;
}

const struct slice *profile_annotation(struct run *run, const char *prefix,
                                       const struct slice *owner)
{
    return slice_find(metadata_map(run->pod, KEY_ANNOTATION),
                      arena_printf(run->arena, "%s%.*s", prefix, NAME_ARGS(container_name(owner))));
}

/* How those annotations spell a profile. */
static bool annotation_means(struct arena *arena, struct text annotation,
                             const struct slice *profile)
{
    struct text type = slice_get_string(profile, "type");

    if (text_is(type, "RuntimeDefault"))
        return text_is(annotation, "runtime/default") || text_is(annotation, "docker/default");
    if (text_is(type, "Unconfined"))
        return text_is(annotation, "unconfined");
    return text_equal(annotation,
                      arena_printf(arena, "localhost/%.*s",
                                   TEXT_ARGS(slice_get_string(profile, "localhostProfile"))));
}

/* `source` has the profile, and `owner` the annotation. */
static const struct note *profile_conflict(struct run *run, const struct slice *source,
                                           const struct slice *owner, const char *path,
                                           const char *annotation_prefix)
{
    const struct slice *profile = slice_at(source, path);
    const struct slice *annotation =
        draft_changed(profile) ? profile_annotation(run, annotation_prefix, owner) : NULL;

    if (!annotation || annotation_means(run->arena, slice_string(annotation), profile))
        return NULL;
    return run_conflict(run, REASON_SETTING_CONFLICT, "the annotation %.*s contradicts %s",
                        NAME_ARGS(annotation->key), path);
}

/*
 * The server turns a container's annotation into a profile of its own. One that names no profile
 * leaves it with the pod's, which it then contradicts.
 */
static const struct slice *apparmor_owner(struct run *run, const struct slice *container)
{
    if (!slice_at(run->spec, "securityContext.appArmorProfile") ||
        slice_at(container, "securityContext.appArmorProfile"))
        return container;
    struct text annotation =
        slice_string(profile_annotation(run, APPARMOR_ANNOTATION_PREFIX, container));
    return name_index(NAMES("", "localhost/"), annotation) >= 0 ? run->spec : container;
}

static const struct note *container_security_conflict(struct run *run,
                                                      const struct slice *container)
{
    const char *contradiction = privilege_contradiction(run, container);

    if (contradiction)
        return run_conflict(run, REASON_PRIVILEGE_CONFLICT, "container %.*s: %s",
                            NAME_ARGS(container_name(container)), contradiction);
    RETURN_CONFLICT(operating_system_conflict(run, container));
    RETURN_CONFLICT(profile_conflict(run, container, container, "securityContext.seccompProfile",
                                     SECCOMP_ANNOTATION_PREFIX));
    return profile_conflict(run, apparmor_owner(run, container), container,
                            "securityContext.appArmorProfile", APPARMOR_ANNOTATION_PREFIX);
}

static const char *host_process_contradiction(const struct slice *spec, struct scope scope)
{
    const char *path = "securityContext.windowsOptions.hostProcess";
    const struct slice *shared = slice_at(spec, path);
    size_t count = 0;

    VECTOR_EACH(container, &scope.containers) {
        const struct slice *own = slice_at(*container, path);
        if (own && shared && !slice_equal(own, shared))
            return "a container's hostProcess must be the same as the pod's";
        count += slice_is_true(own ? own : shared);
    }
    if (count && (count < scope.containers.count || !slice_is_true(slice_get(spec, "hostNetwork"))))
        return "hostProcess must be set for every container or none, and needs hostNetwork";
    return NULL;
}

const struct note *security_conflict(struct run *run, struct scope scope)
{
    const char *contradiction = host_process_contradiction(run->spec, scope);

    if (contradiction)
        return run_conflict(run, REASON_WINDOWS, "%s", contradiction);
    VECTOR_EACH(container, &scope.containers)
        RETURN_CONFLICT(container_security_conflict(run, *container));
    RETURN_CONFLICT(operating_system_conflict(run, run->spec));
    return profile_conflict(run, run->spec, run->spec, "securityContext.seccompProfile",
                            "seccomp.security.alpha.kubernetes.io/pod");
}
