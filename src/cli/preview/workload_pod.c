#include "cli/preview/workload_pod.h"

#include "cli/input/manifests.h"
#include "pod/containers.h"
#include "pod/defaults.h"
#include "pod/workloads.h"

#define INDEX_KEY "batch.kubernetes.io/job-completion-index"

/* The first pod's, and any other's. */
static const struct placeholders {
    const char *hash, *minute, *uid, *generation;
} placeholders[] = {
    {"xxxxxxxxxx", "00000000", "00000000-0000-0000-0000-000000000000", "1"},
    {"zzzzzzzzzz", "11111111", "11111111-1111-1111-1111-111111111111", "2"},
};

struct maker {
    struct draft draft;
    struct inventory *inventory;
    struct text namespace;
    unsigned number;
    const struct placeholders *made_up;
    struct slice *pod, *metadata;
    /* The pod's controller, which for a Deployment or a CronJob is one that it makes. */
    enum resource resource;
    struct text name;
    struct slice *spec;
};

const char *pod_path_prefix(enum resource resource)
{
    switch (resource) {
    case RESOURCE_POD:
        return "";
    case RESOURCE_CRON_JOB:
        return "spec.jobTemplate.spec.template.";
    case RESOURCE_DEPLOYMENT:
    case RESOURCE_REPLICA_SET:
    case RESOURCE_REPLICATION_CONTROLLER:
    case RESOURCE_STATEFUL_SET:
    case RESOURCE_DAEMON_SET:
    case RESOURCE_JOB:
        return "spec.template.";
    default:
        return NULL;
    }
}

static void put_string(struct maker *maker, struct slice *object, const char *key,
                       struct text value)
{
    draft_put(&maker->draft, object, text_of(key), DRAFT_STRING(value));
}

static struct slice *part(struct maker *maker, struct slice *object, const char *key)
{
    return draft_ensure(&maker->draft, object, key, SLICE_OBJECT);
}

static void add_label(struct maker *maker, const char *key, struct text value)
{
    put_string(maker, part(maker, maker->metadata, "labels"), key, value);
}

static void add_selected_label(struct maker *maker, const char *key, const char *value)
{
    add_label(maker, key, text_of(value));
    put_string(maker, part(maker, part(maker, maker->spec, "selector"), "matchLabels"), key,
               text_of(value));
}

static struct text suffixed(struct maker *maker, struct text name, const char *suffix)
{
    return arena_printf(maker->draft.arena, "%.*s-%s", TEXT_ARGS(name), suffix);
}

static void add_index_variable(struct maker *maker, struct slice *container)
{
    static const char variable[] =
        "{\"name\":\"" JOB_INDEX_VARIABLE "\",\"valueFrom\":{\"fieldRef\":"
        "{\"fieldPath\":\"metadata.labels['" INDEX_KEY "']\"}}}";

    if (container->type == SLICE_OBJECT &&
        !slice_find_by(slice_get(container, "env"), "name", text_of(JOB_INDEX_VARIABLE)))
        draft_append(&maker->draft, draft_ensure(&maker->draft, container, "env", SLICE_ARRAY),
                     slice_constant(maker->draft.arena, variable));
}

static void add_completion_index(struct maker *maker)
{
    struct slice *spec = part(maker, maker->pod, "spec");
    struct text index = arena_printf(maker->draft.arena, "%u", maker->number);
    struct text host = suffixed(maker, maker->name, index.data);

    if (!text_is(slice_get_string(maker->spec, "completionMode"), "Indexed"))
        return;
    add_label(maker, INDEX_KEY, index);
    put_string(maker, part(maker, maker->metadata, "annotations"), INDEX_KEY, index);
    put_string(maker, maker->metadata, "generateName", suffixed(maker, host, ""));
    put_string(maker, spec, "hostname", host);
    for (const char *const *list = container_lists; *list; list++)
        SLICE_EACH(container, slice_get(spec, *list))
            add_index_variable(maker, container);
}

static void add_job_labels(struct maker *maker)
{
    if (slice_is_true(slice_get(maker->spec, "manualSelector")))
        return;
    add_selected_label(maker, "batch.kubernetes.io/controller-uid", maker->made_up->uid);
    add_label(maker, "batch.kubernetes.io/job-name", maker->name);
    add_label(maker, "controller-uid", text_of(maker->made_up->uid));
    add_label(maker, "job-name", maker->name);
}

static void add_claim(struct maker *maker, const struct slice *template, struct text pod_name,
                      struct slice *volumes)
{
    struct text name = slice_string_at(template, "metadata.name");
    struct text claim_name = suffixed(maker, name, pod_name.data);
    struct slice *volume = draft_append(&maker->draft, volumes, DRAFT_EMPTY(SLICE_OBJECT));
    struct slice *claim = slice_copy(maker->draft.arena, template);

    put_string(maker, volume, "name", name);
    put_string(maker, part(maker, volume, "persistentVolumeClaim"), "claimName", claim_name);
    put_string(maker, part(maker, claim, "metadata"), "name", claim_name);
    if (!inventory_has(maker->inventory, RESOURCE_CLAIM, maker->namespace, claim_name))
        inventory_add(maker->inventory, RESOURCE_CLAIM, maker->namespace, claim);
}

/* The claims' volumes come first, and displace the template's of the same name. */
static void add_claims(struct maker *maker, struct slice *spec, struct text pod_name)
{
    struct slice *volumes = slice_copy(maker->draft.arena, DRAFT_EMPTY(SLICE_ARRAY));

    SLICE_EACH(template, slice_get(maker->spec, "volumeClaimTemplates"))
        if (slice_is(template, SLICE_OBJECT))
            add_claim(maker, template, pod_name, volumes);
    if (!slice_first(volumes))
        return;
    struct slice *claimed = slice_copy(maker->draft.arena, volumes);
    SLICE_EACH(volume, slice_get(spec, "volumes"))
        if (!slice_find_by(claimed, "name", slice_get_string(volume, "name")))
            draft_append(&maker->draft, volumes, volume);
    draft_put(&maker->draft, spec, text_of("volumes"), volumes);
}

static void add_identity(struct maker *maker)
{
    long long first = slice_integer(slice_at(maker->spec, "ordinals.start"), 0);
    struct text index = arena_printf(maker->draft.arena, "%lld", first + maker->number);
    struct text name = suffixed(maker, maker->name, index.data);
    struct text service = slice_get_string(maker->spec, "serviceName");
    struct slice *spec = part(maker, maker->pod, "spec");

    put_string(maker, maker->metadata, "name", name);
    add_label(maker, "apps.kubernetes.io/pod-index", index);
    add_label(maker, "controller-revision-hash",
              suffixed(maker, maker->name, maker->made_up->hash));
    add_label(maker, "statefulset.kubernetes.io/pod-name", name);
    put_string(maker, spec, "hostname", name);
    if (service.length)
        put_string(maker, spec, "subdomain", service);
    else
        draft_remove(&maker->draft, spec, text_of("subdomain"));
    add_claims(maker, spec, name);
}

static void add_what_the_kind_adds(struct maker *maker)
{
    const struct slice *labels = slice_get(maker->metadata, "labels");

    if (maker->resource == RESOURCE_DEPLOYMENT) {
        maker->resource = RESOURCE_REPLICA_SET;
        maker->name = suffixed(maker, maker->name, maker->made_up->hash);
        add_selected_label(maker, "pod-template-hash", maker->made_up->hash);
    } else if (maker->resource == RESOURCE_STATEFUL_SET) {
        add_identity(maker);
    } else if (maker->resource == RESOURCE_DAEMON_SET) {
        add_label(maker, "controller-revision-hash", text_of(maker->made_up->hash));
        add_label(maker, "pod-template-generation", text_of(maker->made_up->generation));
        add_daemon_tolerations(&maker->draft, part(maker, maker->pod, "spec"));
    } else if (maker->resource == RESOURCE_JOB) {
        add_job_labels(maker);
        add_completion_index(maker);
    } else if (maker->resource == RESOURCE_REPLICATION_CONTROLLER && labels &&
               !slice_first(slice_get(maker->spec, "selector"))) {
        draft_put(&maker->draft, maker->spec, text_of("selector"), labels);
    }
}

static void start_pod(struct maker *maker)
{
    static const char *const inherited[] = {"labels", "annotations", "finalizers"};
    const struct slice *template = slice_get(maker->spec, "template");
    struct arena *arena = maker->draft.arena;

    maker->pod = slice_copy(arena, slice_constant(arena, "{\"apiVersion\":\"v1\",\"kind\":\"Pod\","
                                                         "\"metadata\":{\"generateName\":\"\"}}"));
    maker->metadata = slice_get(maker->pod, "metadata");
    put_string(maker, maker->metadata, "namespace", maker->namespace);
    for (size_t i = 0; i < COUNT_OF(inherited); i++) {
        const struct slice *value = slice_get(slice_get(template, "metadata"), inherited[i]);
        if (value)
            draft_put(&maker->draft, maker->metadata, text_of(inherited[i]), value);
    }
    draft_put(&maker->draft, maker->pod, text_of("spec"), slice_get(template, "spec"));
}

static void add_owner(struct maker *maker, struct slice *metadata, enum resource resource,
                      struct text name)
{
    struct slice *owners = draft_ensure(&maker->draft, metadata, "ownerReferences", SLICE_ARRAY);
    struct slice *owner = draft_append(&maker->draft, owners, DRAFT_EMPTY(SLICE_OBJECT));

    put_string(maker, owner, "apiVersion", text_of(resources[resource].api_version));
    put_string(maker, owner, "kind", text_of(resources[resource].kind));
    put_string(maker, owner, "name", name);
    put_string(maker, owner, "uid", text_of(maker->made_up->uid));
    draft_put(&maker->draft, owner, text_of("controller"),
              slice_constant(maker->draft.arena, "true"));
}

struct slice *arriving_workload(struct arena *arena, const struct slice *manifest)
{
    struct draft draft = {.arena = arena};
    struct slice *workload = slice_copy(arena, manifest);
    const struct slice *labels = slice_at(manifest, "spec.template.metadata.labels");
    enum resource resource = manifest_resource(manifest);

    if ((resource != RESOURCE_JOB && resource != RESOURCE_REPLICATION_CONTROLLER) || !labels ||
        slice_first(slice_at(manifest, "metadata.labels")))
        return workload;
    draft_put(&draft, draft_ensure(&draft, workload, "metadata", SLICE_OBJECT), text_of("labels"),
              labels);
    return slice_copy(arena, workload);
}

/* With no uid, so that the placeholder in a reference finds it. */
static struct slice *stand_in_for(struct maker *maker, const struct slice *workload,
                                  struct text name)
{
    struct slice *copy = arriving_workload(maker->draft.arena, workload);
    struct slice *metadata = part(maker, copy, "metadata");

    put_string(maker, metadata, "name", name);
    draft_remove(&maker->draft, metadata, text_of("uid"));
    return copy;
}

/* Through these, `match` and transfers find the pod's workload. */
static void add_controllers(struct maker *maker, const struct slice *workload, struct text name)
{
    struct slice *controller = stand_in_for(maker, workload, name);
    enum resource highest = manifest_resource(workload);

    if (!slice_get_string(maker->metadata, "generateName").length)
        put_string(maker, maker->metadata, "generateName", suffixed(maker, maker->name, ""));
    add_owner(maker, maker->metadata, maker->resource, maker->name);
    if (maker->resource != highest) {
        inventory_add(maker->inventory, highest, maker->namespace, controller);
        controller = stand_in_for(maker, DRAFT_EMPTY(SLICE_OBJECT), maker->name);
        add_owner(maker, slice_get(controller, "metadata"), highest, name);
    }
    draft_put(&maker->draft, controller, text_of("spec"), maker->spec);
    inventory_add(maker->inventory, maker->resource, maker->namespace, controller);
}

struct slice *workload_pod(struct arena *arena, const struct slice *workload, struct text namespace,
                           unsigned number, struct inventory *inventory)
{
    struct maker maker = {
        .draft.arena = arena,
        .inventory = inventory,
        .namespace = namespace,
        .number = number,
        .made_up = &placeholders[number > 0],
        .resource = manifest_resource(workload),
        .name = slice_string_at(workload, "metadata.name"),
        .spec = slice_copy(arena, slice_get(workload, "spec")),
    };

    if (!maker.name.length)
        maker.name = arena_printf(arena, "%.*s%s",
                                  TEXT_ARGS(slice_string_at(workload, "metadata.generateName")),
                                  maker.made_up->hash);
    struct text name = maker.name;
    if (maker.resource == RESOURCE_CRON_JOB) {
        maker.resource = RESOURCE_JOB;
        maker.name = suffixed(&maker, maker.name, maker.made_up->minute);
        maker.spec = slice_at(maker.spec, "jobTemplate.spec");
    }
    start_pod(&maker);
    add_what_the_kind_adds(&maker);
    add_controllers(&maker, workload, name);
    return slice_copy(arena, maker.pod);
}
