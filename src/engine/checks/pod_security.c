/*
 * The Pod Security Standards, in each version that a namespace can name. Only what a rule has
 * changed is held against it: the pod may be exempt, or a later rule may mend the rest.
 */
#include "engine/checks/checks.h"

#include "pod/containers.h"

#include <limits.h>

#define LEVEL_LABEL "pod-security.kubernetes.io/enforce"
#define VERSION_LABEL LEVEL_LABEL "-version"

/* The versions in which a control changed. */
enum {
    FIRST_WITH_PRIVILEGE_ESCALATION = 8,
    FIRST_WITH_SECCOMP_FIELDS = 19,
    FIRST_WITH_RESTRICTED_CAPABILITIES = 22,
    FIRST_WITH_RUN_AS_USER = 23,
    FIRST_TO_EXCUSE_WINDOWS = 25,
    FIRST_WITH_PROBE_HOSTS = 34,
    FIRST_TO_EXCUSE_USER_NAMESPACES = 35,
    NEVER = INT_MAX,
};

const char *const pod_security_names[] = {"privileged", "baseline", "restricted", NULL};

struct standard {
    enum pod_security level;
    int version; /* a minor release */
};

/* As Pod Security does, take a level that we don't know as the strictest. */
static enum pod_security level_named(const struct run *run, struct text label)
{
    int level = name_index(pod_security_names, label);

    if (!label.data)
        return run->engine->default_pod_security;
    return level < 0 ? POD_SECURITY_RESTRICTED : (enum pod_security)level;
}

/* The server takes its own version for "latest", for a later one and for nonsense. */
static int version_named(const struct run *run, struct text label)
{
    int64_t minor;

    if (text_starts_with(label, text_of("v1.")) &&
        text_to_integer(text_from(label, strlen("v1.")), &minor) && minor >= 0 &&
        minor < run->engine->kubernetes)
        return (int)minor;
    return run->engine->kubernetes;
}

static struct standard enforced_standard(struct run *run)
{
    const struct slice *labels = metadata_map(run_namespace(run).object, KEY_LABEL);

    return (struct standard){level_named(run, slice_get_string(labels, LEVEL_LABEL)),
                             version_named(run, slice_get_string(labels, VERSION_LABEL))};
}

const struct note *pod_security_conflict(struct run *run, enum pod_security forbidden_from,
                                         const char *format, ...)
{
    struct fact namespace = run_namespace(run);
    enum pod_security level = enforced_standard(run).level;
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

static bool is_zero(const struct slice *value)
{
    return slice_integer(value, -1) == 0;
}

static bool is_given(const struct slice *value)
{
    return slice_string(value).length;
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

/* Of a probe or a hook. */
static bool names_host(const struct slice *handler)
{
    return is_given(slice_at(handler, "httpGet.host")) ||
           is_given(slice_at(handler, "tcpSocket.host"));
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

#define BASELINE POD_SECURITY_BASELINE
#define RESTRICTED POD_SECURITY_RESTRICTED

/* Values that a container, or the pod's spec, may not have. */
static const struct control {
    const char *path;
    bool (*offends)(const struct slice *value);
    enum pod_security forbidden_from;
    int since;
    bool excuses_user_namespaces;
} controls[] = {
    {"hostNetwork", slice_is_true, BASELINE, 0, false},
    {"hostPID", slice_is_true, BASELINE, 0, false},
    {"hostIPC", slice_is_true, BASELINE, 0, false},
    {"ports", has_host_port, BASELINE, 0, false},
    {"livenessProbe", names_host, BASELINE, FIRST_WITH_PROBE_HOSTS, false},
    {"readinessProbe", names_host, BASELINE, FIRST_WITH_PROBE_HOSTS, false},
    {"startupProbe", names_host, BASELINE, FIRST_WITH_PROBE_HOSTS, false},
    {"lifecycle.postStart", names_host, BASELINE, FIRST_WITH_PROBE_HOSTS, false},
    {"lifecycle.preStop", names_host, BASELINE, FIRST_WITH_PROBE_HOSTS, false},
    {"securityContext.privileged", slice_is_true, BASELINE, 0, false},
    {"securityContext.windowsOptions.hostProcess", slice_is_true, BASELINE, 0, false},
    {"securityContext.capabilities.add", adds_beyond_baseline, BASELINE, 0, false},
    {"securityContext.procMount", lifts_confinement, BASELINE, 0, true},
    {"securityContext.seccompProfile.type", lifts_confinement, BASELINE, FIRST_WITH_SECCOMP_FIELDS,
     false},
    {"securityContext.appArmorProfile.type", lifts_confinement, BASELINE, 0, false},
    {"securityContext.seLinuxOptions.user", is_given, BASELINE, 0, false},
    {"securityContext.seLinuxOptions.role", is_given, BASELINE, 0, false},
    {"securityContext.capabilities.add", adds_beyond_restricted, RESTRICTED,
     FIRST_WITH_RESTRICTED_CAPABILITIES, false},
    {"securityContext.procMount", lifts_confinement, RESTRICTED, 0, false},
    {"securityContext.allowPrivilegeEscalation", slice_is_true, RESTRICTED,
     FIRST_WITH_PRIVILEGE_ESCALATION, false},
    {"securityContext.runAsNonRoot", is_false, RESTRICTED, 0, true},
    {"securityContext.runAsUser", is_zero, RESTRICTED, FIRST_WITH_RUN_AS_USER, true},
};

/*
 * What `baseline` allows of a field that could be anything, each with the first version to do so.
 */
struct allowance {
    const char *value;
    int since;
};

static const struct allowance selinux_types[] = {
    {"", 0},
    {"container_t", 0},
    {"container_init_t", 0},
    {"container_kvm_t", 0},
    {"container_engine_t", 31},
    {NULL, NEVER},
};

static const struct allowance safe_sysctls[] = {
    {"kernel.shm_rmid_forced", 0},
    {"net.ipv4.ip_local_port_range", 0},
    {"net.ipv4.ip_unprivileged_port_start", 0},
    {"net.ipv4.ping_group_range", 0},
    {"net.ipv4.tcp_syncookies", 0},
    {"net.ipv4.ip_local_reserved_ports", 27},
    {"net.ipv4.tcp_fin_timeout", 29},
    {"net.ipv4.tcp_keepalive_intvl", 29},
    {"net.ipv4.tcp_keepalive_probes", 29},
    {"net.ipv4.tcp_keepalive_time", 29},
    {"net.ipv4.tcp_rmem", 32},
    {"net.ipv4.tcp_wmem", 32},
    {"net.ipv4.tcp_notsent_lowat", 37},
    {"net.ipv4.tcp_slow_start_after_idle", 37},
    {NULL, NEVER},
};

static const struct note *allowance_conflict(struct run *run, const struct allowance *allowance,
                                             const char *what, const struct slice *value)
{
    if (!draft_changed(value))
        return NULL;
    while (allowance->value && !text_is(slice_string(value), allowance->value))
        allowance++;
    if (!allowance->since || allowance->since <= enforced_standard(run).version)
        return NULL;
    return pod_security_conflict(run, BASELINE, "the %s %.*s", what,
                                 NAME_ARGS(slice_string(value)));
}

static bool excuses_user_namespace(const struct run *run, struct standard standard)
{
    return standard.version >= FIRST_TO_EXCUSE_USER_NAMESPACES &&
           is_false(slice_get(run->spec, "hostUsers"));
}

/* True if `hostUsers` or `os` may have been the pod's excuse, and a rule has taken it away. */
static bool has_lost_excuse(const struct run *run, const char *path, const char *excuse)
{
    const struct slice *place = slice_at(run->spec, path) ?: slice_place(run->spec, text_of(path));
    const struct slice *was = draft_changed(place) ? journal_original(&run->journal, place) : NULL;

    return was && (excuse ? text_is(slice_string(was), excuse) : is_false(was));
}

static const struct note *control_conflict(struct run *run, const struct control *control)
{
    struct standard standard = enforced_standard(run);

    if (standard.version >= control->since &&
        !(control->excuses_user_namespaces && excuses_user_namespace(run, standard)))
        return pod_security_conflict(run, control->forbidden_from, "this %s", control->path);
    /* The first release held every namespace to all the controls of 1.33. */
    run->corrections.lifts_skip |=
        standard.level >= control->forbidden_from && control->since < FIRST_WITH_PROBE_HOSTS;
    return NULL;
}

/* `owner` is a container or the pod's spec. */
static const struct note *controls_conflict(struct run *run, const struct slice *owner)
{
    bool left_user_namespace = has_lost_excuse(run, "hostUsers", NULL);

    if (!draft_changed(owner) && !left_user_namespace)
        return NULL;
    for (const struct control *control = controls; control < controls + COUNT_OF(controls);
         control++) {
        const struct slice *value = slice_at(owner, control->path);
        if ((draft_changed(value) || (left_user_namespace && control->excuses_user_namespaces)) &&
            control->offends(value))
            RETURN_CONFLICT(control_conflict(run, control));
    }
    SLICE_EACH(sysctl, slice_at(owner, "securityContext.sysctls"))
        RETURN_CONFLICT(allowance_conflict(run, safe_sysctls, "sysctl", slice_get(sysctl, "name")));
    return allowance_conflict(run, selinux_types, "SELinux type",
                              slice_at(owner, "securityContext.seLinuxOptions.type"));
}

/* What `restricted` demands, and the container lacks; or NULL. */
static const char *missing_hardening(const struct run *run, const struct slice *container,
                                     struct standard standard)
{
    const struct slice *context = slice_get(container, "securityContext");

    if (!slice_is_true(security_setting(run->spec, container, "runAsNonRoot")) &&
        !excuses_user_namespace(run, standard))
        return "runAsNonRoot: true";
    if (standard.version >= FIRST_TO_EXCUSE_WINDOWS && os_is_windows(run))
        return NULL;
    if (standard.version >= FIRST_WITH_PRIVILEGE_ESCALATION &&
        !is_false(slice_get(context, "allowPrivilegeEscalation")))
        return "allowPrivilegeEscalation: false";
    if (standard.version >= FIRST_WITH_RESTRICTED_CAPABILITIES &&
        !has_string(slice_at(context, "capabilities.drop"), text_of("ALL")))
        return "capabilities.drop: [ALL]";
    if (standard.version >= FIRST_WITH_SECCOMP_FIELDS &&
        !security_setting(run->spec, container, "seccompProfile"))
        return "a seccompProfile";
    return NULL;
}

const struct note *unhardened_conflict(struct run *run, const struct slice *container)
{
    const struct standard of_first_release = {RESTRICTED, FIRST_TO_EXCUSE_USER_NAMESPACES - 1};
    struct standard standard = enforced_standard(run);
    const char *missing = missing_hardening(run, container, standard);

    if (missing)
        return pod_security_conflict(
            run, RESTRICTED, "a container without a restricted securityContext: %.*s lacks %s",
            NAME_ARGS(container_name(container)), missing);
    run->corrections.lifts_skip |=
        standard.level == RESTRICTED && missing_hardening(run, container, of_first_release);
    return NULL;
}

/* The annotation is read only for the containers that the pod has, so a new one can wake it. */
static const struct note *seccomp_annotation_conflict(struct run *run,
                                                      const struct slice *container)
{
    if (!is_new_container(container) ||
        !text_is(slice_string(profile_annotation(run, SECCOMP_ANNOTATION_PREFIX, container)),
                 "unconfined") ||
        enforced_standard(run).version >= FIRST_WITH_SECCOMP_FIELDS)
        return NULL;
    return pod_security_conflict(run, BASELINE, "the seccomp annotation of container %.*s",
                                 NAME_ARGS(container_name(container)));
}

const struct note *standards_conflict(struct run *run, struct scope scope)
{
    bool demands_more =
        has_lost_excuse(run, "hostUsers", NULL) || has_lost_excuse(run, "os.name", "windows");

    VECTOR_EACH(container, &scope.containers) {
        RETURN_CONFLICT(controls_conflict(run, *container));
        RETURN_CONFLICT(seccomp_annotation_conflict(run, *container));
        if (demands_more)
            RETURN_CONFLICT(unhardened_conflict(run, *container));
    }
    return controls_conflict(run, run->spec);
}
