/*
 * Some things are cached only while a policy reads them. When that changes, the resource is listed
 * again, and meanwhile reviews fetch what they need:
 *
 * - workloads and their labels, on every replica, for `workloadSelector` or a transfer from the
 *   Workload. `workloadKinds` narrows the kinds;
 * - an annotation of nodes, namespaces or workloads, for a transfer of that key or prefix;
 * - pods' service accounts, for `serviceAccounts`.
 *
 * For tenants' policies the caches only ever keep more, until the replica restarts, so that no team
 * can have a resource listed over and over. If one reads an annotation of a namespace or a
 * workload, all their annotations are kept.
 */
#include "cache/projection.h"

#include "base/escape.h"
#include "base/names.h"
#include "engine/engine.h"
#include "pod/containers.h"
#include "pod/topology_labels.h"

/* The service account's token volume has a random name, which would make every pod unique. */
#define TOKEN_VOLUME_PREFIX "\"kube-api-access-"
enum {
    TOKEN_VOLUME_SUFFIX_LENGTH = 5,
    LONGEST_REFUSAL = 2048,
};

static void end_part(struct projection *out)
{
    out->bounds[++out->part_count] = out->json.length;
}

static void separate(struct buffer *json)
{
    char last = json->data[json->length - 1];

    if (last != '{' && last != '[' && last != ':')
        buffer_add_byte(json, ',');
}

static void write_name(struct buffer *json, struct text name)
{
    separate(json);
    escape_json(json, name);
    buffer_add_byte(json, ':');
}

static void open_member(struct projection *out, const char *name, char bracket)
{
    write_name(&out->json, text_of(name));
    buffer_add_byte(&out->json, bracket);
}

static void copy_member(struct projection *out, const struct slice *member)
{
    if (!member)
        return;
    write_name(&out->json, member->key);
    slice_write(&out->json, member);
}

static void copy_named(struct projection *out, const struct slice *object, const char *const *names)
{
    for (; *names; names++)
        copy_member(out, slice_get(object, *names));
}

static const struct subset everything = {.is_whole = true};

/* What `read`, which may be NULL, has of the members that aren't named. */
static void copy_others(struct projection *out, const struct slice *object,
                        const struct subset *read, const char *const *names)
{
    SLICE_EACH(member, read ? object : NULL) {
        const struct subset *part = subset_member(read, member->key);
        AUTO(arena) scratch = {0};
        if (!part || name_index(names, member->key) >= 0)
            continue;
        write_name(&out->json, member->key);
        slice_write(&out->json, part->is_whole ? member : subset_copy(&scratch, part, member));
    }
}

/* Copies the member `name`, an object, with only some of its own members. */
static void copy_part_of(struct projection *out, const struct slice *holder, const char *name,
                         const char *const *names)
{
    const struct slice *object = slice_get(holder, name);

    if (!object)
        return;
    open_member(out, name, '{');
    copy_named(out, object, names);
    buffer_add_byte(&out->json, '}');
}

static void copy_controller(struct projection *out, const struct slice *object)
{
    const struct slice *controller = controller_of(object);

    if (!controller)
        return;
    open_member(out, "ownerReferences", '[');
    slice_write(&out->json, controller);
    buffer_add_byte(&out->json, ']');
}

static void copy_annotations(struct projection *out, const struct slice *object,
                             const struct extras *extras, bool with_record)
{
    const struct slice *annotations = slice_at(object, "metadata.annotations");

    if (!annotations || (!with_record && !extras->annotations.count))
        return;
    open_member(out, "annotations", '{');
    SLICE_EACH(annotation, annotations)
        if (extras_keep_annotation(extras, annotation->key) ||
            (with_record && text_is(annotation->key, RECORD_ANNOTATION)))
            copy_member(out, annotation);
    buffer_add_byte(&out->json, '}');
}

static void copy_workload_metadata(struct projection *out, const struct slice *workload,
                                   const struct extras *extras, bool with_record)
{
    copy_controller(out, workload);
    if (extras->workload_labels)
        copy_member(out, slice_at(workload, "metadata.labels"));
    copy_annotations(out, workload, extras, with_record);
}

static void copy_label_manager(struct projection *out, const bool has_none[TOPOLOGY_LABEL_COUNT])
{
    buffer_add(&out->json, "\"f:metadata\":{\"f:labels\":{\".\":{}");
    for (size_t i = 0; i < TOPOLOGY_LABEL_COUNT; i++)
        if (!has_none[i])
            buffer_printf(&out->json, ",\"f:%s\":{}", topology_labels[i]);
    buffer_add(&out->json, "}}");
}

/* Of managedFields, only what gives the same answers about the topology labels and the node. */
static void copy_managers(struct projection *out, const struct slice *pod)
{
    bool has_none[TOPOLOGY_LABEL_COUNT], named_its_node = pod_named_its_node(pod);
    bool is_needed = named_its_node;

    for (size_t i = 0; i < TOPOLOGY_LABEL_COUNT; i++)
        is_needed |= has_none[i] = label_has_no_manager(pod, topology_labels[i]);
    if (!is_needed)
        return;
    open_member(out, "managedFields", '[');
    buffer_add(&out->json, "{\"fieldsV1\":{");
    copy_label_manager(out, has_none);
    buffer_add(&out->json, named_its_node ? ",\"f:spec\":{\"f:nodeName\":{}}}}]" : "}}]");
}

static void copy_brief_container(struct projection *out, const struct slice *container,
                                 const struct subset *read)
{
#define ALWAYS_KEPT "name", "image", "restartPolicy", "volumeMounts", "volumeDevices"
    separate(&out->json);
    buffer_add_byte(&out->json, '{');
    copy_named(out, container, NAMES(ALWAYS_KEPT));
    if (subset_at(read, "securityContext"))
        copy_named(out, container, NAMES("securityContext"));
    else
        copy_part_of(out, container, "securityContext", NAMES("privileged"));
    copy_others(out, container, read, NAMES(ALWAYS_KEPT, "securityContext"));
    buffer_add_byte(&out->json, '}');
#undef ALWAYS_KEPT
}

/* All but `volumes` and `nodeName`. */
static void copy_brief_spec(struct projection *out, const struct slice *spec,
                            const struct extras *extras)
{
#define ALWAYS_KEPT "schedulerName", "schedulingGates", "os", "nodeSelector"
    const struct slice *affinity = slice_get(spec, "affinity");

    if (extras->service_account || subset_at(extras->spec, "serviceAccountName"))
        copy_named(out, spec, NAMES("serviceAccountName"));
    copy_named(out, spec, NAMES(ALWAYS_KEPT));
    /* The checks only ask whether it says that the pod is for Windows. A DaemonSet's names its
     * node. */
    if (affinity &&
        (subset_at(extras->spec, "affinity") ||
         memmem(affinity->raw.data, affinity->raw.length, "windows", strlen("windows"))))
        copy_member(out, affinity);
    for (const char *const *list = container_lists; *list; list++) {
        if (!slice_get(spec, *list))
            continue;
        open_member(out, *list, '[');
        SLICE_EACH(container, slice_get(spec, *list))
            copy_brief_container(out, container, subset_at(extras->spec, *list));
        buffer_add_byte(&out->json, ']');
    }
    copy_others(out, spec, extras->spec,
                NAMES(ALWAYS_KEPT, "serviceAccountName", "affinity", INIT_CONTAINERS, "containers",
                      "volumes", "nodeName"));
#undef ALWAYS_KEPT
}

/* Renames the one volume that the server added, and its mounts, in the text from `start`. */
static void normalise_token_volume(struct buffer *json, size_t start, const struct slice *spec)
{
    const size_t prefix = strlen(TOKEN_VOLUME_PREFIX);

    SLICE_EACH(volume, slice_get(spec, "volumes")) {
        const struct slice *name = slice_get(volume, "name");
        if (!name || !slice_get(volume, "projected") ||
            name->raw.length != prefix + TOKEN_VOLUME_SUFFIX_LENGTH + 1 ||
            !text_starts_with(name->raw, text_of(TOKEN_VOLUME_PREFIX)))
            continue;
        char *at = json->data + start, *end = json->data + json->length;
        for (; (at = memmem(at, (size_t)(end - at), name->raw.data, name->raw.length));
             at += prefix)
            memset(at + prefix, '0', TOKEN_VOLUME_SUFFIX_LENGTH);
        return;
    }
}

static void write_string(struct buffer *json, const char *name, struct text value)
{
    write_name(json, text_of(name));
    escape_json(json, value);
}

/* Closes the open member, and opens the status. The condition is left open too. */
static void open_condition(struct projection *out, const struct slice *condition)
{
    buffer_add(&out->json, "},\"status\":{\"conditions\":[{");
    copy_named(out, condition, NAMES("type", "status", "reason"));
}

static const struct slice *condition_of(const struct slice *object, const char *type)
{
    return slice_find_by(slice_at(object, "status.conditions"), "type", text_of(type));
}

/* Each change of a condition that we keep has the pod assessed again, so we keep few. */
static void copy_pod_condition(struct projection *out, const struct slice *pod)
{
    const struct slice *condition = NULL;

    if (!slice_string_at(pod, "spec.nodeName").length)
        condition = condition_of(pod, "PodScheduled");
    else if (text_is(slice_get_string(controller_of(pod), "kind"), "StatefulSet"))
        condition = condition_of(pod, "Ready");
    if (!condition)
        return;
    open_condition(out, condition);
    buffer_add(&out->json, "}]");
}

static void project_pod(struct projection *out, enum detail detail, const struct extras *extras,
                        const struct slice *pod)
{
    const struct slice *metadata = slice_get(pod, "metadata"), *spec = slice_get(pod, "spec");

    copy_named(out, metadata, NAMES("labels", "annotations"));
    end_part(out);
    copy_named(out, metadata, NAMES("generateName"));
    copy_managers(out, pod);
    if (extras->all_owners)
        copy_named(out, metadata, NAMES("ownerReferences"));
    else
        copy_controller(out, pod);
    if (extras->finalizers)
        copy_named(out, metadata, NAMES("finalizers"));
    buffer_add_byte(&out->json, '}');
    open_member(out, "spec", '{');
    size_t start = out->json.length;
    copy_named(out, spec, NAMES("volumes"));
    if (detail == DETAIL_FULL)
        copy_others(out, spec, &everything, NAMES("nodeName", "hostname", "affinity", "volumes"));
    else
        copy_brief_spec(out, spec, extras);
    if (!extras->token_name)
        normalise_token_volume(&out->json, start, spec);
    end_part(out);
    copy_named(out, spec,
               detail == DETAIL_FULL ? NAMES("nodeName", "hostname", "affinity")
                                     : NAMES("nodeName"));
    copy_pod_condition(out, pod);
}

/* A condition's times and message would make every workload's status unique. */
static void copy_status(struct projection *out, const struct slice *status)
{
    open_member(out, "status", '{');
    copy_others(out, status, &everything, NAMES("conditions"));
    open_member(out, "conditions", '[');
    SLICE_EACH(condition, slice_get(status, "conditions")) {
        separate(&out->json);
        buffer_add_byte(&out->json, '{');
        copy_named(out, condition, NAMES("type", "reason"));
        buffer_add_byte(&out->json, '}');
    }
    buffer_add(&out->json, "]}");
}

static void copy_template(struct projection *out, const struct slice *holder,
                          const struct extras *extras)
{
    const struct slice *template = slice_get(holder, "template");

    open_member(out, "template", '{');
    copy_part_of(out, template, "metadata",
                 NAMES("labels", "annotations", "finalizers", "ownerReferences"));
    open_member(out, "spec", '{');
    copy_named(out, slice_get(template, "spec"), NAMES("volumes", "nodeName"));
    copy_brief_spec(out, slice_get(template, "spec"), extras);
    buffer_add(&out->json, "}}");
}

static void project_workload(struct projection *out, enum resource resource, enum detail detail,
                             const struct extras *extras, const struct slice *workload)
{
    const struct slice *metadata = slice_get(workload, "metadata");
    const struct slice *spec = slice_get(workload, "spec");

    copy_workload_metadata(out, workload, extras, detail == DETAIL_FULL);
    end_part(out);
    if (detail == DETAIL_FULL)
        copy_named(out, metadata, NAMES("generation", "deletionTimestamp"));
    buffer_add_byte(&out->json, '}');
    if (detail == DETAIL_FULL)
        copy_status(out, slice_get(workload, "status"));
    open_member(out, "spec", '{');
    copy_named(out, spec, NAMES("selector"));
    if (detail != DETAIL_FULL)
        return;
    copy_named(out, spec,
               NAMES("replicas", "paused", "suspend", "strategy", "updateStrategy",
                     "podManagementPolicy"));
    if (resource == RESOURCE_CRON_JOB) {
        open_member(out, "jobTemplate", '{');
        open_member(out, "spec", '{');
        copy_template(out, slice_at(spec, "jobTemplate.spec"), extras);
        buffer_add(&out->json, "}}");
    } else {
        copy_template(out, spec, extras);
    }
}

/* Most of these have no pods and never will, so a template is kept only while it is refused. */
static void project_replica_set(struct projection *out, enum resource resource,
                                const struct extras *extras, const struct slice *set)
{
    const struct slice *failure = condition_of(set, "ReplicaFailure");
    bool is_workload = resource != RESOURCE_REPLICA_SET || !controller_of(set);

    copy_workload_metadata(out, set, is_workload ? extras : &(struct extras){0}, failure);
    buffer_add_byte(&out->json, '}');
    open_member(out, "spec", '{');
    copy_named(out, slice_get(set, "spec"),
               failure ? NAMES("selector", "template") : NAMES("selector"));
    if (!failure)
        return;
    open_condition(out, failure);
    write_string(&out->json, "message",
                 text_truncate(slice_get_string(failure, "message"), LONGEST_REFUSAL));
    buffer_add(&out->json, "}]");
}

static void project_storage(struct projection *out, enum resource resource,
                            const struct slice *object)
{
    const struct slice *metadata = slice_get(object, "metadata");

    copy_part_of(out, metadata, "annotations", storage_annotations);
    buffer_add_byte(&out->json, '}');
    copy_named(out, object, NAMES("provisioner"));
    open_member(out, "spec", '{');
    copy_named(out, slice_get(object, "spec"), NAMES("volumeName", "storageClassName"));
    if (resource != RESOURCE_VOLUME)
        return;
    /* Of a source, only its name and any driver. */
    SLICE_EACH(source, slice_get(object, "spec")) {
        if (source->type != SLICE_OBJECT)
            continue;
        write_name(&out->json, source->key);
        buffer_add_byte(&out->json, '{');
        copy_named(out, source, NAMES("driver"));
        buffer_add_byte(&out->json, '}');
    }
}

static void project_source(struct projection *out, const struct extras *extras,
                           const struct slice *object)
{
    copy_member(out, slice_at(object, "metadata.labels"));
    copy_annotations(out, object, extras, false);
}

static void project_limit_range(struct projection *out, const struct slice *range)
{
    buffer_add_byte(&out->json, '}');
    open_member(out, "spec", '{');
    copy_named(out, slice_get(range, "spec"), NAMES("limits"));
}

static void project_runtime_class(struct projection *out, const struct slice *class)
{
    buffer_add_byte(&out->json, '}');
    copy_named(out, class, NAMES("overhead"));
    open_member(out, "scheduling", '{');
    copy_named(out, slice_get(class, "scheduling"), NAMES("nodeSelector", "tolerations"));
}

struct object_identity identity_of(enum resource resource, const struct slice *object)
{
    const struct slice *metadata = slice_get(object, "metadata");
    bool has_age = resource == RESOURCE_POD || resource == RESOURCE_STORAGE_CLASS;

    return (struct object_identity){
        .namespace = slice_get_string(metadata, "namespace"),
        .name = slice_get_string(metadata, "name"),
        .uid = slice_get_string(metadata, "uid"),
        .created = has_age ? slice_get_string(metadata, "creationTimestamp") : NO_TEXT,
    };
}

void project_identity(struct buffer *json, struct object_identity identity)
{
    buffer_add(json, "{\"metadata\":{");
    write_string(json, "name", identity.name);
    if (identity.namespace.length)
        write_string(json, "namespace", identity.namespace);
    if (identity.uid.length)
        write_string(json, "uid", identity.uid);
    if (identity.created.length)
        write_string(json, "creationTimestamp", identity.created);
}

bool project(struct projection *out, enum resource resource, enum detail detail,
             const struct extras *extras, const struct slice *object)
{
    if (resource == RESOURCE_POD && (pod_is_finished(object) || pod_is_mirror(object)))
        return false;
    project_identity(&out->json, identity_of(resource, object));
    out->bounds[0] = out->json.length;
    /* Each finds `metadata` open, and leaves one member open. */
    if (resource == RESOURCE_POD)
        project_pod(out, detail, extras, object);
    else if (resource == RESOURCE_NODE || resource == RESOURCE_NAMESPACE)
        project_source(out, extras, object);
    else if (resource == RESOURCE_CLAIM || resource == RESOURCE_VOLUME ||
             resource == RESOURCE_STORAGE_CLASS)
        project_storage(out, resource, object);
    else if (resource == RESOURCE_LIMIT_RANGE)
        project_limit_range(out, object);
    else if (resource == RESOURCE_RUNTIME_CLASS)
        project_runtime_class(out, object);
    else if (resource == RESOURCE_REPLICA_SET || resource == RESOURCE_REPLICATION_CONTROLLER)
        project_replica_set(out, resource, extras, object);
    else
        project_workload(out, resource, detail, extras, object);
    buffer_add(&out->json, "}}");
    end_part(out);
    return true;
}
