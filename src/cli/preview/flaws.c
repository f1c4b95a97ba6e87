#include "cli/preview/flaws.h"

#include "cli/input/manifests.h"
#include "pod/spelling.h"
#include "pod/walk.h"
#include "policy/validity/pod.h"

enum scrutiny {
    SCRUTINY_TYPES,
    SCRUTINY_DECODING, /* also numbers' sizes, quantities and unknown fields */
    SCRUTINY_VALUES,   /* also all that the server asks of such a field in a pod */
};

/* A member of an object. Either the pod's schema has a field like it, or it lists its own. */
struct part {
    const char *name;
    enum schema_id like;
    enum scrutiny scrutiny;
    const struct part *members; /* not all that the server knows */
    bool is_list;
};

/* clang-format off */
#define PARTS(...) (const struct part[]){__VA_ARGS__, {0}}
#define READ(member, field) \
    {.name = (member), .like = SCHEMA_##field, .scrutiny = SCRUTINY_DECODING}
#define JUDGED(member, field) \
    {.name = (member), .like = SCHEMA_##field, .scrutiny = SCRUTINY_VALUES}
#define OBJECT(member, parts) {.name = (member), .members = (parts)}
#define LIST(member, parts) {.name = (member), .members = (parts), .is_list = true}
#define METADATA {.name = "metadata", .like = SCHEMA_PodTemplateSpec_metadata}

static const struct part any_object[] = {METADATA, {0}};

static const struct part pod[] = {
    JUDGED("metadata", PodTemplateSpec_metadata), JUDGED("spec", PodTemplateSpec_spec), {0}};

static const struct part claim[] = {
    METADATA, READ("spec", PersistentVolumeClaimTemplate_spec), {0}};

/* Where several kinds have a field, they agree on its type. */
static const struct part workload_spec[] = {
    READ("activeDeadlineSeconds", Int64), READ("backoffLimit", Int32),
    READ("completionMode", String), READ("completions", Int32), READ("manualSelector", Boolean),
    READ("minReadySeconds", Int32), READ("parallelism", Int32), READ("paused", Boolean),
    READ("progressDeadlineSeconds", Int32), READ("replicas", Int32),
    READ("revisionHistoryLimit", Int32), READ("serviceName", String), READ("suspend", Boolean),
    READ("ttlSecondsAfterFinished", Int32),
    OBJECT("ordinals", (PARTS(READ("start", Int32)))),
    OBJECT("template", pod),
    LIST("volumeClaimTemplates", claim),
    {0}};

static const struct part workload[] = {METADATA, OBJECT("spec", workload_spec), {0}};

static const struct part cron_job_spec[] = {
    READ("failedJobsHistoryLimit", Int32), READ("schedule", String),
    READ("startingDeadlineSeconds", Int64), READ("successfulJobsHistoryLimit", Int32),
    READ("suspend", Boolean), OBJECT("jobTemplate", workload), {0}};

static const struct part limit[] = {
    READ("default", PodSpec_overhead), READ("defaultRequest", PodSpec_overhead),
    READ("max", PodSpec_overhead), READ("maxLimitRequestRatio", PodSpec_overhead),
    READ("min", PodSpec_overhead), READ("type", String), {0}};

static const struct part scheduling[] = {
    JUDGED("nodeSelector", PodSpec_nodeSelector), JUDGED("tolerations", PodSpec_tolerations), {0}};

static const struct part *const outlines[RESOURCE_COUNT + 1] = {
    [RESOURCE_POD] = pod,
    [RESOURCE_CLAIM] = claim,
    [RESOURCE_DAEMON_SET] = workload,
    [RESOURCE_DEPLOYMENT] = workload,
    [RESOURCE_JOB] = workload,
    [RESOURCE_REPLICA_SET] = workload,
    [RESOURCE_REPLICATION_CONTROLLER] = workload,
    [RESOURCE_STATEFUL_SET] = workload,
    [RESOURCE_CRON_JOB] = PARTS(METADATA, OBJECT("spec", cron_job_spec)),
    [RESOURCE_LIMIT_RANGE] = PARTS(METADATA, OBJECT("spec", (PARTS(LIST("limits", limit))))),
    [RESOURCE_RUNTIME_CLASS] = PARTS(
        METADATA, OBJECT("overhead", (PARTS(JUDGED("podFixed", PodSpec_overhead)))),
        OBJECT("scheduling", scheduling)),
};
/* clang-format on */

static void search_object(struct flaws *flaws, const struct part *parts, const struct slice *object,
                          struct text path);

static struct text path_to(struct arena *arena, struct text path, struct text name)
{
    AUTO(buffer) out = {0};

    buffer_add_text(&out, path);
    path_add_member(&out, name);
    return arena_copy(arena, buffer_text(&out));
}

static bool has_type(struct flaws *flaws, const struct slice *value, enum slice_type type,
                     struct text path)
{
    if (value->type != type && value->type != SLICE_NULL)
        VECTOR_PUSH(flaws->objections.arena, &flaws->mismatches,
                    (struct mismatch){.path = path, .value = value, .wanted = type});
    return value->type == type;
}

static void search_field(struct flaws *flaws, const struct part *part, const struct slice *value,
                         struct text path)
{
    struct arena *arena = flaws->objections.arena;
    struct mismatches mismatches = find_mismatches(arena, &schemas[part->like], value, path);
    struct objections found = {.arena = arena};

    VECTOR_EACH(mismatch, &mismatches)
        VECTOR_PUSH(arena, &flaws->mismatches, *mismatch);
    if (part->scrutiny != SCRUTINY_TYPES)
        find_objections(&found, &schemas[part->like], value, path);
    VECTOR_EACH(objection, &found)
        if (objection->kind != OBJECTION_INVALID || part->scrutiny == SCRUTINY_VALUES)
            objection_keep(&flaws->objections, objection);
}

static void search_part(struct flaws *flaws, const struct part *part, const struct slice *value,
                        struct text path)
{
    size_t index = 0;

    if (!part->members)
        search_field(flaws, part, value, path);
    else if (!part->is_list)
        search_object(flaws, part->members, value, path);
    else if (has_type(flaws, value, SLICE_ARRAY, path))
        SLICE_EACH(item, value)
            search_object(flaws, part->members, item,
                          arena_printf(flaws->objections.arena, "%s[%zu]", path.data, index++));
}

static void search_object(struct flaws *flaws, const struct part *parts, const struct slice *object,
                          struct text path)
{
    struct arena *arena = flaws->objections.arena;
    VECTOR(const char *) names = {0};

    if (!has_type(flaws, object, SLICE_OBJECT, path))
        return;
    for (const struct part *part = parts; part->name; part++)
        VECTOR_PUSH(arena, &names, part->name);
    VECTOR_PUSH(arena, &names, NULL);
    SLICE_EACH(member, object) {
        int index = name_index(names.items, member->key);
        const char *meant = index < 0 ? name_mistyped(names.items, member->key) : NULL;
        if (index >= 0)
            search_part(flaws, &parts[index], member, path_to(arena, path, member->key));
        else if (meant)
            objection_add(&flaws->objections, OBJECTION_UNKNOWN, path_to(arena, path, member->key),
                          "unknown field; did you mean \"%s\"?", meant);
    }
}

struct flaws find_flaws(struct arena *arena, const struct slice *object)
{
    const struct part *outline = outlines[manifest_resource(object)];
    struct flaws flaws = {.objections.arena = arena};

    search_object(&flaws, outline ? outline : any_object, object, NO_TEXT);
    return flaws;
}
