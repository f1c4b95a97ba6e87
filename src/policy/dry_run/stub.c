/* The stub pod of a dry run. What it presumes goes after the rule's own entries, in every list. */
#include "policy/dry_run/stub.h"

#include "pod/containers.h"
#include "pod/resources.h"
#include "policy/compile/holes.h"
#include "policy/dry_run/dry_run.h"

#define STUB_CONTAINER "{\"name\":\"" STUB_NAME "\",\"image\":\"stub\"}"

size_t dry_run_count(const struct policy *policy)
{
    size_t count = 0;

    VECTOR_EACH(rule, &policy->rules)
        count += (*rule)->kind->pod_path != NULL;
    return count;
}

struct stub_layout stub_layout(const struct policy *policy, size_t index)
{
    struct rule **rule = policy->rules.items;

    while (!(*rule)->kind->pod_path || index--)
        rule++;
    struct overlay *overlay = (struct overlay *)*rule;
    unsigned types = overlay->containers.types;
    bool regular = (types & CONTAINER_REGULAR) || types == CONTAINER_DEBUG;
    const char *list = regular ? "containers" : INIT_CONTAINERS;
    const struct slice *added = slice_get(overlay->pod.written, list);
    /* Not every release lets a sidecar have restart rules. */
    bool prefers_init = (overlay->containers.types & CONTAINER_INIT) &&
                        slice_get(overlay->container.written, "restartPolicyRules");
    return (struct stub_layout){
        .overlay = overlay,
        .container_list = list,
        .container_index = is_hole(added) ? 0 : slice_count(added),
        .is_sidecar = !regular && !prefers_init && (overlay->containers.types & CONTAINER_SIDECAR),
    };
}

struct field stub_rule_field(struct policy *policy, struct arena *scratch,
                             const struct stub_layout *layout)
{
    const struct rule *rule = &layout->overlay->rule;
    struct text path = arena_printf(scratch, "spec.%s[%zu]", rule->kind->list, rule->position);

    return (struct field){policy, scratch, NULL, path};
}

static void put_part(struct draft *draft, struct slice *object, struct fragment part)
{
    SLICE_EACH(member, without_holes(draft->arena, part.written))
        draft_put(draft, object, member->key, member);
}

/* Gives `object` this member unless it has one. One of the wrong type is the server's to refuse. */
static struct slice *presume(struct draft *draft, struct slice *object, const char *key,
                             const char *json)
{
    struct slice *member = slice_get(object, key);

    if (member || !slice_is(object, SLICE_OBJECT))
        return member;
    return draft_put(draft, object, text_of(key), slice_constant(draft->arena, json));
}

/* Gives the spec's `list` an entry for each name that it lacks, of those at `path` in `users`. */
static void presume_named(struct draft *draft, struct slice *spec, const char *list,
                          const struct slice *users, const char *path, const char *json)
{
    SLICE_EACH(user, users) {
        struct text name = slice_string_at(user, path);
        if (!name.length || slice_find_by(slice_get(spec, list), "name", name))
            continue;
        struct slice *entries = presume(draft, spec, list, "[]");
        if (slice_is(entries, SLICE_ARRAY))
            draft_put(draft, draft_append(draft, entries, slice_constant(draft->arena, json)),
                      text_of("name"), DRAFT_STRING(name));
    }
}

static void presume_references(struct draft *draft, struct slice *spec, const char *list)
{
    SLICE_EACH(container, slice_get(spec, list)) {
        presume_named(draft, spec, "volumes", slice_get(container, "volumeDevices"), "name",
                      "{\"persistentVolumeClaim\":{\"claimName\":\"stub\"}}");
        presume_named(draft, spec, "volumes", slice_get(container, "volumeMounts"), "name",
                      "{\"emptyDir\":{}}");
        presume_named(draft, spec, "volumes", slice_get(container, "env"),
                      "valueFrom.fileKeyRef.volumeName", "{\"emptyDir\":{}}");
        presume_named(draft, spec, "resourceClaims", slice_at(container, "resources.claims"),
                      "name", "{\"resourceClaimName\":\"stub\"}");
    }
}

/* Of a container or of the pod. One container on the host needs all of them there. */
static void presume_host_process(struct draft *draft, struct slice *spec, const struct slice *owner)
{
    if (!slice_is_true(slice_at(owner, "securityContext.windowsOptions.hostProcess")))
        return;
    presume(draft, spec, "hostNetwork", "true");
    presume(draft,
            presume(draft, presume(draft, spec, "securityContext", "{}"), "windowsOptions", "{}"),
            "hostProcess", "true");
}

static void presume_pod_settings(struct draft *draft, struct slice *spec, const char *list)
{
    SLICE_EACH(container, slice_get(spec, list)) {
        if (text_is(slice_string_at(container, "securityContext.procMount"), "Unmasked"))
            presume(draft, spec, "hostUsers", "false");
        if (slice_at(container, "lifecycle.stopSignal"))
            presume(draft, spec, "os",
                    security_setting(spec, container, "windowsOptions") ? "{\"name\":\"windows\"}"
                                                                        : "{\"name\":\"linux\"}");
        presume_host_process(draft, spec, container);
    }
}

/* Of a container or of the pod. */
static void presume_memory(struct draft *draft, struct slice *owner)
{
    struct slice *resources = slice_get(owner, "resources");

    SLICE_EACH(limit, slice_get(resources, "limits"))
        if (is_huge_pages(limit->key))
            presume(draft, presume(draft, resources, "requests", "{}"), "memory", "0");
}

static void add_selected_container(struct draft *draft, struct slice *spec,
                                   const struct stub_layout *layout)
{
    struct slice *container =
        draft_append(draft, draft_ensure(draft, spec, layout->container_list, SLICE_ARRAY),
                     slice_constant(draft->arena, STUB_CONTAINER));

    put_part(draft, container, layout->overlay->container);
    presume_memory(draft, container);
    if (layout->is_sidecar)
        presume(draft, container, "restartPolicy", "\"Always\"");
    if (slice_get(container, "restartPolicyRules"))
        presume(draft, container, "restartPolicy", "\"Never\"");
    if (slice_find_by(slice_get(container, "volumeMounts"), "mountPropagation",
                      text_of("Bidirectional")))
        presume(draft, presume(draft, container, "securityContext", "{}"), "privileged", "true");
}

static void write_template(const struct slice *spec, struct buffer *out)
{
    buffer_add(out,
               "{\"apiVersion\":\"v1\",\"kind\":\"PodTemplate\",\"metadata\":{\"name\":\"" STUB_NAME
               "\"},\"template\":{\"spec\":");
    slice_write(out, spec);
    buffer_add(out, "}}");
}

void dry_run_write_bare(struct buffer *out)
{
    AUTO(arena) arena = {0};

    write_template(slice_constant(&arena, "{\"containers\":[" STUB_CONTAINER "]}"), out);
}

void dry_run_write(const struct policy *policy, size_t index, struct buffer *out)
{
    AUTO(arena) arena = {0};
    struct draft draft = {.arena = &arena};
    struct stub_layout layout = stub_layout(policy, index);
    struct slice spec = {.type = SLICE_OBJECT};

    put_part(&draft, &spec, layout.overlay->pod);
    add_selected_container(&draft, &spec, &layout);
    presume(&draft, &spec, "containers", "[{\"name\":\"" STUB_NAME "-main\",\"image\":\"stub\"}]");
    /* No hook may sleep for longer. */
    presume(&draft, &spec, "terminationGracePeriodSeconds", "2147483647");
    for (const char *const *list = container_lists; *list; list++) {
        presume_references(&draft, &spec, *list);
        presume_pod_settings(&draft, &spec, *list);
    }
    presume_host_process(&draft, &spec, &spec);
    presume_memory(&draft, &spec);
    if (text_is(slice_get_string(&spec, "dnsPolicy"), "None"))
        presume(&draft, presume(&draft, &spec, "dnsConfig", "{}"), "nameservers",
                "[\"192.0.2.1\"]");
    write_template(&spec, out);
}
