/* Settings that are valid alone, and that the server refuses together. */
#include "engine/checks/checks.h"

#include "base/map.h"
#include "pod/containers.h"
#include "pod/defaults.h"

static bool is_set(const struct slice *object, const char *name)
{
    return slice_is_true(slice_get(object, name));
}

static bool has_sysctl(const struct slice *spec, const char *const *globs)
{
    SLICE_EACH(sysctl, slice_at(spec, "securityContext.sysctls"))
        for (const char *const *glob = globs; *glob; glob++)
            if (text_matches_glob(slice_get_string(sysctl, "name"), text_of(*glob)))
                return true;
    return false;
}

static const char *pod_contradiction(const struct slice *spec)
{
    if (is_set(spec, "hostPID") && is_set(spec, "shareProcessNamespace"))
        return "hostPID and shareProcessNamespace exclude each other";
    if (is_false(slice_get(spec, "hostUsers")) &&
        (is_set(spec, "hostNetwork") || is_set(spec, "hostPID") || is_set(spec, "hostIPC")))
        return "hostUsers: false excludes hostNetwork, hostPID and hostIPC";
    if (is_set(spec, "hostNetwork") && has_sysctl(spec, NAMES("net.*", "net/*")))
        return "hostNetwork excludes network sysctls";
    if (is_set(spec, "hostIPC") &&
        has_sysctl(spec, NAMES("kernel.shm*", "kernel.msg*", "kernel.sem", "fs.mqueue.*")))
        return "hostIPC excludes IPC sysctls";
    if (text_is(slice_get_string(spec, "dnsPolicy"), "None") &&
        !slice_first(slice_at(spec, "dnsConfig.nameservers")))
        return "dnsPolicy None needs dnsConfig.nameservers";
    if (slice_get_string(spec, "nodeName").length &&
        slice_first(slice_get(spec, "schedulingGates")))
        return "nodeName and schedulingGates exclude each other";
    if (slice_get(spec, "hostnameOverride") &&
        (is_set(spec, "hostNetwork") || is_set(spec, "setHostnameAsFQDN")))
        return "hostnameOverride excludes hostNetwork and setHostnameAsFQDN";
    return NULL;
}

static const struct note *conflict(struct run *run, const struct slice *container, const char *what,
                                   struct text name)
{
    return run_conflict(run, REASON_SETTING_CONFLICT, "container %.*s: %s \"%.*s\"",
                        NAME_ARGS(container_name(container)), what, NAME_ARGS(name));
}

/* False if `seen` had it already. */
static bool first_use(struct map *seen, struct text key)
{
    return !key.length || map_insert(seen, key)->count++ == 0;
}

static const struct note *ports_conflict(struct run *run, const struct slice *container,
                                         struct map *host_ports)
{
    bool on_host = is_set(run->spec, "hostNetwork");
    AUTO(map) names = {0};

    SLICE_EACH(port, slice_get(container, "ports")) {
        struct text name = slice_get_string(port, "name");
        struct text protocol = slice_get_string(port, "protocol");
        long long inner = slice_integer(slice_get(port, "containerPort"), 0);
        long long outer = slice_integer(slice_get(port, "hostPort"), on_host ? inner : 0);
        if (!first_use(&names, name))
            return conflict(run, container, "two ports would be named", name);
        if (!outer)
            continue;
        struct text address = arena_printf(
            run->arena, "%.*s:%lld/%.*s", TEXT_ARGS(slice_get_string(port, "hostIP")), outer,
            TEXT_ARGS(protocol.length ? protocol : text_of(POD_DEFAULT_PROTOCOL)));
        if (on_host && outer != inner)
            return conflict(run, container, "hostNetwork can't map the host port", address);
        if (!first_use(host_ports, address))
            return conflict(run, container, "the pod already uses the host port", address);
    }
    return NULL;
}

static const struct note *resizing_conflict(struct run *run, const struct slice *container)
{
    const struct slice *restarts = slice_find_by(slice_get(container, "resizePolicy"),
                                                 "restartPolicy", text_of("RestartContainer"));

    if (restarts && text_is(slice_get_string(run->spec, "restartPolicy"), "Never"))
        return conflict(run, container, "a pod that never restarts can't do so to resize",
                        slice_get_string(restarts, "resourceName"));
    return NULL;
}

static const struct note *hooks_conflict(struct run *run, const struct slice *container)
{
    int64_t grace = slice_integer(slice_get(run->spec, "terminationGracePeriodSeconds"),
                                  POD_DEFAULT_GRACE_SECONDS);

    SLICE_EACH(hook, slice_get(container, "lifecycle"))
        if (slice_integer(slice_at(hook, "sleep.seconds"), INT64_MIN) > grace)
            return conflict(run, container, "the grace period is too short for the sleep in",
                            hook->key);
    return NULL;
}

/* A DaemonSet that can't tell which node a pod is for makes another, without end. */
static bool unpins_daemon(const struct run *run)
{
    return text_is(run->owner_kind, "DaemonSet") &&
           (draft_changed(slice_get(run->spec, "nodeName")) ||
            draft_changed(slice_at(run->spec, "affinity.nodeAffinity."
                                              "requiredDuringSchedulingIgnoredDuringExecution")));
}

const struct note *settings_conflict(struct run *run, struct scope scope)
{
    const char *contradiction = pod_contradiction(run->spec);
    AUTO(map) shared_host_ports = {0};

    if (contradiction)
        return run_conflict(run, REASON_SETTING_CONFLICT, "%s", contradiction);
    if (unpins_daemon(run))
        return run_conflict(run, REASON_SETTING_CONFLICT,
                            "a DaemonSet's pod must stay tied to the node that it was made for");
    VECTOR_EACH(container, &scope.containers) {
        AUTO(map) own_host_ports = {0};
        RETURN_CONFLICT(ports_conflict(
            run, *container, container_is_init(*container) ? &own_host_ports : &shared_host_ports));
        RETURN_CONFLICT(resizing_conflict(run, *container));
        RETURN_CONFLICT(hooks_conflict(run, *container));
    }
    return NULL;
}
