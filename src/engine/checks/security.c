/* Security settings that contradict each other, the pod's operating system or its namespace. */
#include "engine/checks/checks.h"

#include "pod/containers.h"

const char *const pod_security_names[] = {"privileged", "baseline", "restricted", NULL};

static bool has_string(const struct slice *list, const char *string)
{
    SLICE_EACH(item, list)
        if (text_is(slice_string(item), string))
            return true;
    return false;
}

static const char *privilege_contradiction(struct run *run, const struct slice *container)
{
    const struct slice *spec = run->spec, *context = slice_get(container, "securityContext");
    bool privileged = slice_is_true(slice_get(context, "privileged"));
    bool confined = is_false(slice_get(context, "allowPrivilegeEscalation"));

    if (confined && privileged)
        return "privileged excludes allowPrivilegeEscalation: false";
    if (confined && has_string(slice_at(context, "capabilities.add"), "CAP_SYS_ADMIN"))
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

static const struct note *profile_conflict(struct run *run, const struct slice *owner,
                                           const char *path, const char *annotation_prefix)
{
    const struct slice *profile = slice_at(owner, path);
    const struct slice *annotation =
        draft_changed(profile) ? profile_annotation(run, annotation_prefix, owner) : NULL;

    if (!annotation || annotation_means(run->arena, slice_string(annotation), profile))
        return NULL;
    return run_conflict(run, REASON_SETTING_CONFLICT, "the annotation %.*s contradicts %s",
                        NAME_ARGS(annotation->key), path);
}

static bool is_zero(const struct slice *value)
{
    return slice_integer(value, -1) == 0;
}

static bool lifts_confinement(const struct slice *value)
{
    return name_index(NAMES("Unconfined", "Unmasked"), slice_string(value)) >= 0;
}

static bool has_host_port(const struct slice *ports)
{
    SLICE_EACH(port, ports)
        if (draft_changed(port) && slice_integer(slice_get(port, "hostPort"), 0))
            return true;
    return false;
}

static bool adds_other_than(const struct slice *capabilities, const char *const *allowed)
{
    SLICE_EACH(capability, capabilities)
        if (draft_changed(capability) && name_index(allowed, slice_string(capability)) < 0)
            return true;
    return false;
}

static bool adds_beyond_baseline(const struct slice *capabilities)
{
    return adds_other_than(capabilities,
                           NAMES("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL",
                                 "MKNOD", "NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP",
                                 "SETUID", "SYS_CHROOT"));
}

static bool adds_beyond_restricted(const struct slice *capabilities)
{
    return adds_other_than(capabilities, NAMES("NET_BIND_SERVICE"));
}

/* The Pod Security Standards, but for the sysctl and SELinux lists, which vary by version. */
static const struct {
    const char *path;
    bool (*offends)(const struct slice *value);
    enum pod_security forbidden_from;
} controls[] = {
    {"hostNetwork", slice_is_true, POD_SECURITY_BASELINE},
    {"hostPID", slice_is_true, POD_SECURITY_BASELINE},
    {"hostIPC", slice_is_true, POD_SECURITY_BASELINE},
    {"ports", has_host_port, POD_SECURITY_BASELINE},
    {"securityContext.privileged", slice_is_true, POD_SECURITY_BASELINE},
    {"securityContext.windowsOptions.hostProcess", slice_is_true, POD_SECURITY_BASELINE},
    {"securityContext.capabilities.add", adds_beyond_baseline, POD_SECURITY_BASELINE},
    {"securityContext.procMount", lifts_confinement, POD_SECURITY_BASELINE},
    {"securityContext.seccompProfile.type", lifts_confinement, POD_SECURITY_BASELINE},
    {"securityContext.appArmorProfile.type", lifts_confinement, POD_SECURITY_BASELINE},
    {"securityContext.capabilities.add", adds_beyond_restricted, POD_SECURITY_RESTRICTED},
    {"securityContext.allowPrivilegeEscalation", slice_is_true, POD_SECURITY_RESTRICTED},
    {"securityContext.runAsNonRoot", is_false, POD_SECURITY_RESTRICTED},
    {"securityContext.runAsUser", is_zero, POD_SECURITY_RESTRICTED},
};

/* As Pod Security does, take a level that we don't know as the strictest. */
static enum pod_security enforced_level(const struct run *run, const struct slice *namespace)
{
    struct text label =
        slice_get_string(metadata_map(namespace, KEY_LABEL), "pod-security.kubernetes.io/enforce");
    int level = name_index(pod_security_names, label);

    if (!label.data)
        return run->engine->default_pod_security;
    return level < 0 ? POD_SECURITY_RESTRICTED : (enum pod_security)level;
}

const struct note *pod_security_conflict(struct run *run, enum pod_security forbidden_from,
                                         const char *format, ...)
{
    struct fact namespace = run_namespace(run);
    enum pod_security level = enforced_level(run, namespace.object);
    va_list arguments;

    if (namespace.state != FACT_FOUND)
        return run_conflict(run, REASON_LOOKUP_FAILED, "%s",
                            fact_problem(run->arena, &namespace).data);
    if (level < forbidden_from)
        return NULL;
    va_start(arguments, format);
    struct text what = arena_vprintf(run->arena, format, arguments);
    va_end(arguments);
    return run_conflict(run, REASON_POD_SECURITY,
                        "the namespace enforces Pod Security \"%s\", which forbids %s",
                        pod_security_names[level], what.data);
}

static const struct note *controls_conflict(struct run *run, const struct slice *owner)
{
    for (size_t i = 0; i < COUNT_OF(controls) && draft_changed(owner); i++) {
        const struct slice *value = slice_at(owner, controls[i].path);
        if (draft_changed(value) && controls[i].offends(value))
            RETURN_CONFLICT(pod_security_conflict(run, controls[i].forbidden_from, "this %s",
                                                  controls[i].path));
    }
    return NULL;
}

static const struct note *container_conflict(struct run *run, const struct slice *container)
{
    const char *contradiction = privilege_contradiction(run, container);

    if (contradiction)
        return run_conflict(run, REASON_PRIVILEGE_CONFLICT, "container %.*s: %s",
                            NAME_ARGS(container_name(container)), contradiction);
    RETURN_CONFLICT(operating_system_conflict(run, container));
    RETURN_CONFLICT(controls_conflict(run, container));
    RETURN_CONFLICT(profile_conflict(run, container, "securityContext.seccompProfile",
                                     "container.seccomp.security.alpha.kubernetes.io/"));
    return profile_conflict(run, container, "securityContext.appArmorProfile",
                            APPARMOR_ANNOTATION_PREFIX);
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
        RETURN_CONFLICT(container_conflict(run, *container));
    RETURN_CONFLICT(operating_system_conflict(run, run->spec));
    RETURN_CONFLICT(controls_conflict(run, run->spec));
    return profile_conflict(run, run->spec, "securityContext.seccompProfile",
                            "seccomp.security.alpha.kubernetes.io/pod");
}

static bool is_hardened(const struct slice *spec, const struct slice *container)
{
    const struct slice *context = slice_get(container, "securityContext");

    return slice_is_true(security_setting(spec, container, "runAsNonRoot")) &&
           (text_is(slice_string_at(spec, "os.name"), "windows") ||
            (is_false(slice_get(context, "allowPrivilegeEscalation")) &&
             has_string(slice_at(context, "capabilities.drop"), "ALL") &&
             security_setting(spec, container, "seccompProfile")));
}

const struct note *unhardened_conflict(struct run *run, const struct slice *container)
{
    if (is_hardened(run->spec, container))
        return NULL;
    return pod_security_conflict(run, POD_SECURITY_RESTRICTED,
                                 "a container without a restricted securityContext");
}
