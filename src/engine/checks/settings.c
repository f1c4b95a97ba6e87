/* Settings that are valid alone, and that the server refuses together. */
#include "engine/checks/checks.h"

#include "base/map.h"
#include "pod/containers.h"
#include "pod/defaults.h"

enum {
    FIRST_TO_CHECK_INIT_RESTART_RULES = 35
};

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

static bool has_too_many_dns_settings(const struct slice *config)
{
    enum {
        MOST_NAMESERVERS = 3,
        MOST_SEARCHES = 32,
        LONGEST_SEARCH_LINE = 2048,
    };
    size_t searches = 0, line = 0;

    SLICE_EACH(domain, slice_get(config, "searches")) {
        line += slice_string(domain).length + (searches > 0);
        if (++searches > MOST_SEARCHES || line > LONGEST_SEARCH_LINE)
            return true;
    }
    return slice_count(slice_get(config, "nameservers")) > MOST_NAMESERVERS;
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
        has_sysctl(spec, NAMES("kernel.shm*", "kernel.msg*", "kernel.sem", "fs.mqueue.*",
                               "kernel/shm*", "kernel/msg*", "kernel/sem", "fs/mqueue/*")))
        return "hostIPC excludes IPC sysctls";
    if (text_is(slice_get_string(spec, "dnsPolicy"), "None") &&
        !slice_first(slice_at(spec, "dnsConfig.nameservers")))
        return "dnsPolicy None needs dnsConfig.nameservers";
    if (has_too_many_dns_settings(slice_get(spec, "dnsConfig")))
        return "dnsConfig takes at most 3 nameservers, and 32 searches of 2048 characters in all";
    if (slice_get(spec, "hostnameOverride") &&
        (is_set(spec, "hostNetwork") || is_set(spec, "setHostnameAsFQDN")))
        return "hostnameOverride excludes hostNetwork and setHostnameAsFQDN";
    if (slice_get(spec, "schedulingGroup") && slice_first(slice_get(spec, "evictionResponders")))
        return "schedulingGroup and evictionResponders exclude each other";
    return NULL;
}

const struct note *container_conflict(struct run *run, const struct slice *container,
                                      const char *what, struct text name)
{
    return run_conflict(run, REASON_SETTING_CONFLICT, "container %.*s: %s \"%.*s\"",
                        NAME_ARGS(container_name(container)), what, NAME_ARGS(name));
}

static const struct note *port_names_conflict(struct run *run, const struct slice *container)
{
    AUTO(map) names = {0};

    SLICE_EACH(port, slice_get(container, "ports")) {
        struct text name = slice_get_string(port, "name");
        if (name.length && map_insert(&names, name)->count++)
            return container_conflict(run, container, "two ports would be named", name);
    }
    return NULL;
}

/* The server lets a sidecar share a port with another container, but only one can listen on it. */
static bool clashes(const struct run *run, const struct slice *port, const struct slice *earlier)
{
    return earlier && (draft_changed(port) || draft_changed(earlier) ||
                       draft_changed(slice_get(run->spec, "hostNetwork")));
}

/* A port that the pod takes on its node. */
struct host_port {
    long long number; /* 0 for none */
    struct text address, on_any_address;
};

static struct host_port host_port_of(struct run *run, const struct slice *port)
{
    struct text protocol = slice_get_string(port, "protocol");
    long long number = slice_integer(slice_get(port, "hostPort"), 0);

    if (!number && is_set(run->spec, "hostNetwork"))
        number = slice_integer(slice_get(port, "containerPort"), 0);
    if (!number)
        return (struct host_port){0};
    protocol = protocol.length ? protocol : text_of(POD_DEFAULT_PROTOCOL);
    return (struct host_port){number,
                              arena_printf(run->arena, "%.*s:%lld/%.*s",
                                           TEXT_ARGS(slice_get_string(port, "hostIP")), number,
                                           TEXT_ARGS(protocol)),
                              arena_printf(run->arena, "%lld/%.*s", number, TEXT_ARGS(protocol))};
}

/* On the host's network nothing is forwarded, so `hostIP` doesn't keep two containers apart. */
static const struct slice *rival_of(const struct run *run, const struct slice *port,
                                    struct host_port taken, const struct map *ports)
{
    const struct slice *other =
        is_set(run->spec, "hostNetwork") ? map_get(ports, taken.on_any_address) : NULL;

    return map_get(ports, taken.address) ?: other && other->parent != port->parent ? other : NULL;
}

/* `held` has the host ports of the containers that are still running when this one starts. */
static const struct note *host_ports_conflict(struct run *run, const struct slice *container,
                                              struct map *held)
{
    AUTO(map) passing = {0};
    struct map *own = runs_to_completion(container) ? &passing : held;

    SLICE_EACH(port, slice_get(container, "ports")) {
        struct host_port taken = host_port_of(run, port);
        if (!taken.number)
            continue;
        bool is_mapped = is_set(run->spec, "hostNetwork") &&
                         taken.number != slice_integer(slice_get(port, "containerPort"), 0);
        if (is_mapped && !container_is_init(container))
            return container_conflict(run, container, "hostNetwork can't map the host port",
                                      taken.address);
        run->corrections.lifts_skip |= is_mapped;
        if (clashes(run, port, rival_of(run, port, taken, own) ?: rival_of(run, port, taken, held)))
            return container_conflict(run, container, "the pod already uses the host port",
                                      taken.address);
        map_insert(own, taken.address)->value = port;
        map_insert(own, taken.on_any_address)->value = port;
    }
    return NULL;
}

/*
 * The server admits a probe of a port name that the container lacks. The kubelet then gets no
 * result from it, which keeps the pod from being ready, but is harmless in a liveness probe.
 */
static const struct note *probe_conflict(struct run *run, const struct slice *container,
                                         const char *kind)
{
    const struct slice *probe = slice_get(container, kind), *ports = slice_get(container, "ports");
    struct text name =
        slice_get_string(slice_get(probe, "httpGet") ?: slice_get(probe, "tcpSocket"), "port");

    if (!name.length || !(draft_changed(probe) || draft_changed(ports)) ||
        slice_find_by(ports, "name", name))
        return NULL;
    return container_conflict(run, container, "a probe would wait for the missing port", name);
}

static const struct note *restart_rules_conflict(struct run *run, const struct slice *container)
{
    if (container_is_init(container) && run->engine->kubernetes < FIRST_TO_CHECK_INIT_RESTART_RULES)
        return NULL;
    if (draft_changed(slice_get(container, "restartPolicyRules")) &&
        slice_first(slice_get(container, "restartPolicyRules")) &&
        !slice_get(container, "restartPolicy"))
        return run_conflict(run, REASON_SETTING_CONFLICT,
                            "container %.*s would have restartPolicyRules without a restartPolicy",
                            NAME_ARGS(container_name(container)));
    return NULL;
}

static const struct note *stop_signal_conflict(struct run *run, const struct slice *container)
{
    const struct slice *signal = slice_at(container, "lifecycle.stopSignal"),
                       *system = slice_at(run->spec, "os.name");

    if (!signal || !(draft_changed(signal) || draft_changed_at(run->spec, "os.name")))
        return NULL;
    if (!system)
        return container_conflict(run, container, "only a pod with an os can have the stopSignal",
                                  slice_string(signal));
    if (os_is_windows(run) && name_index(NAMES("SIGKILL", "SIGTERM"), slice_string(signal)) < 0)
        return run_conflict(run, REASON_WINDOWS, "a Windows pod can't have the stopSignal %.*s",
                            NAME_ARGS(slice_string(signal)));
    return NULL;
}

static const struct note *resizing_conflict(struct run *run, const struct slice *container)
{
    const struct slice *restarts = slice_find_by(slice_get(container, "resizePolicy"),
                                                 "restartPolicy", text_of("RestartContainer"));

    if (restarts && text_is(slice_get_string(run->spec, "restartPolicy"), "Never"))
        return container_conflict(run, container, "a pod that never restarts can't do so to resize",
                                  slice_get_string(restarts, "resourceName"));
    return NULL;
}

static const struct note *hooks_conflict(struct run *run, const struct slice *container)
{
    int64_t grace = slice_integer(slice_get(run->spec, "terminationGracePeriodSeconds"),
                                  POD_DEFAULT_GRACE_SECONDS);

    SLICE_EACH(hook, slice_get(container, "lifecycle"))
        if (slice_integer(slice_at(hook, "sleep.seconds"), INT64_MIN) > grace)
            return container_conflict(run, container,
                                      "the grace period is too short for the sleep in", hook->key);
    return NULL;
}

const struct note *settings_conflict(struct run *run, struct scope scope)
{
    const char *contradiction = pod_contradiction(run->spec);
    AUTO(map) host_ports = {0};

    if (contradiction)
        return run_conflict(run, REASON_SETTING_CONFLICT, "%s", contradiction);
    VECTOR_EACH(container, &scope.containers) {
        RETURN_CONFLICT(port_names_conflict(run, *container));
        RETURN_CONFLICT(host_ports_conflict(run, *container, &host_ports));
        RETURN_CONFLICT(probe_conflict(run, *container, "readinessProbe"));
        RETURN_CONFLICT(probe_conflict(run, *container, "startupProbe"));
        RETURN_CONFLICT(restart_rules_conflict(run, *container));
        RETURN_CONFLICT(stop_signal_conflict(run, *container));
        RETURN_CONFLICT(resizing_conflict(run, *container));
        RETURN_CONFLICT(hooks_conflict(run, *container));
    }
    return NULL;
}
