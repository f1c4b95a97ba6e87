#include "cli/preview/manifest_check.h"

#include "cli/preview/new_pod.h"
#include "pod/mismatch.h"
#include "policy/critique_pod.h"
#include "policy/spelling.h"

#include <ctype.h>

static void report_mismatch(const struct manifest *manifest, const struct mismatch *mismatch)
{
    static const char *const descriptions[] = {
        [SLICE_BOOLEAN] = "boolean, true or false without quotes",
        [SLICE_NUMBER] = "number, without quotes",
        [SLICE_STRING] = "string",
        [SLICE_ARRAY] = "list",
        [SLICE_OBJECT] = "mapping",
    };

    if (mismatch->wanted == SLICE_STRING && !slice_is_collection(mismatch->value))
        manifest_report(manifest, mismatch->path,
                        "must be a string, but YAML reads it as %.*s; put it in quotes",
                        TEXT_ARGS(mismatch->value->raw));
    else
        manifest_report(manifest, mismatch->path, "must be a %s", descriptions[mismatch->wanted]);
}

/* Or else the rules would take "true" for false. */
static bool check_types(const struct manifest *manifest, const char *prefix, enum schema_id part)
{
    AUTO(arena) arena = {0};
    struct text path = arena_printf(&arena, "%s%s", prefix, schemas[part].name.data);
    struct mismatches found =
        find_mismatches(&arena, &schemas[part], slice_at(manifest->document.root, path.data), path);

    VECTOR_EACH(mismatch, &found)
        report_mismatch(manifest, mismatch);
    return !found.count;
}

/* That each step of a workload's path to its template is a mapping, if it is there. */
static bool check_prefix(const struct manifest *manifest, const char *prefix)
{
    for (const char *dot = strchr(prefix, '.'); dot; dot = strchr(dot + 1, '.')) {
        AUTO_FREE char *path = text_copy((struct text){prefix, (size_t)(dot - prefix)});
        const struct slice *step = slice_at(manifest->document.root, path);
        if (step && step->type != SLICE_OBJECT) {
            report_mismatch(manifest, &(struct mismatch){text_of(path), step, SLICE_OBJECT});
            return false;
        }
    }
    return true;
}

static bool check_pod(const struct manifest *manifest, const char *prefix)
{
    AUTO_FREE char *containers = xasprintf("%sspec.containers", prefix);
    bool passed = check_prefix(manifest, prefix);

    if (*prefix)
        passed &= check_types(manifest, prefix, SCHEMA_PodTemplateSpec_metadata);
    if (!check_types(manifest, prefix, SCHEMA_PodTemplateSpec_spec) || !passed)
        return false;
    if (slice_first(slice_at(manifest->document.root, containers)))
        return true;
    manifest_report(manifest, text_of(containers), "a pod needs a container");
    return false;
}

static bool is_identifier(struct text text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!isalnum((unsigned char)text.data[i]) && text.data[i] != '-')
            return false;
    return true;
}

static bool is_read_by_render(enum resource resource)
{
    return pod_path_prefix(resource) || inventory_keeps(resource);
}

/* The resource that an object is, or was meant to be. A custom resource's group has a dot. */
static enum resource meant_resource(const struct slice *object)
{
    struct text kind = slice_get_string(object, "kind");
    enum resource resource = manifest_resource(object);

    if (resource != RESOURCE_COUNT ||
        text_matches_glob(slice_get_string(object, "apiVersion"), text_of("*.*/*")))
        return resource;
    for (resource = 0; resource < RESOURCE_COUNT; resource++)
        if (is_read_by_render(resource) && name_mistyped(NAMES(resources[resource].kind), kind))
            break;
    return resource;
}

/* Or else a typo in either would pass for a kind that isn't our concern. */
static bool check_kind(const struct manifest *manifest)
{
    struct text version = slice_get_string(manifest->document.root, "apiVersion");
    struct text kind = slice_get_string(manifest->document.root, "kind");
    enum resource meant = meant_resource(manifest->document.root);
    bool known = is_read_by_render(meant);

    if (known && !text_is(kind, resources[meant].kind))
        manifest_report(manifest, text_of("kind"),
                        "there is no kind \"%.*s\"; did you mean \"%s\"?", TEXT_ARGS(kind),
                        resources[meant].kind);
    else if (known && !text_is(version, resources[meant].api_version))
        manifest_report(manifest, text_of("apiVersion"), "must be \"%s\" for a %s",
                        resources[meant].api_version, resources[meant].kind);
    else if (!is_identifier(kind))
        manifest_report(manifest, text_of("kind"), "\"%.*s\" must be ASCII letters and digits",
                        TEXT_ARGS(kind));
    else
        return true;
    return false;
}

static bool check_name(const struct manifest *manifest)
{
    const struct slice *object = manifest->document.root;

    if (!is_read_by_render(manifest_resource(object)) ||
        slice_string_at(object, "metadata.name").length ||
        slice_string_at(object, "metadata.generateName").length)
        return true;
    manifest_report(manifest, text_of("metadata.name"), "is required");
    return false;
}

static void find_in_pod(struct objections *found, const struct slice *object, const char *prefix)
{
    SCHEMA_EACH(part, &schemas[SCHEMA_PodTemplateSpec]) {
        struct text path = arena_printf(found->arena, "%s%s", prefix, part->name.data);
        find_objections(found, part, slice_at(object, path.data), path);
    }
}

static void find_in_limit_range(struct objections *found, const struct slice *range)
{
    size_t index = 0;

    SLICE_EACH(item, slice_at(range, "spec.limits")) {
        for (const char *const *name =
                 NAMES("min", "max", "default", "defaultRequest", "maxLimitRequestRatio");
             *name; name++)
            find_objections(found, &schemas[SCHEMA_PodSpec_overhead], slice_get(item, *name),
                            arena_printf(found->arena, "spec.limits[%zu].%s", index, *name));
        index++;
    }
}

static void find_in_runtime_class(struct objections *found, const struct slice *class)
{
    static const struct {
        const char *path;
        enum schema_id field;
    } parts[] = {
        {"overhead.podFixed", SCHEMA_PodSpec_overhead},
        {"scheduling.nodeSelector", SCHEMA_PodSpec_nodeSelector},
        {"scheduling.tolerations", SCHEMA_PodSpec_tolerations},
    };

    for (size_t i = 0; i < COUNT_OF(parts); i++)
        find_objections(found, &schemas[parts[i].field], slice_at(class, parts[i].path),
                        text_of(parts[i].path));
}

/* To a pod, and to what other objects give to pods. */
static struct objections objections_to(struct arena *arena, const struct slice *object)
{
    enum resource resource = manifest_resource(object);
    struct objections found = {.arena = arena};

    if (pod_path_prefix(resource))
        find_in_pod(&found, object, pod_path_prefix(resource));
    else if (resource == RESOURCE_LIMIT_RANGE)
        find_in_limit_range(&found, object);
    else if (resource == RESOURCE_RUNTIME_CLASS)
        find_in_runtime_class(&found, object);
    return found;
}

static bool report_objection(const struct manifest *manifest, const struct objection *objection,
                             int kubernetes)
{
    bool is_warning = objection_is_warning(objection, kubernetes);

    manifest_report(manifest, objection->path, "%s%s", is_warning ? "warning: " : "",
                    objection->cause.data);
    return is_warning;
}

static bool check_decoding(const struct manifest *manifest)
{
    AUTO(arena) arena = {0};
    struct objections found = objections_to(&arena, manifest->document.root);
    bool passed = true;

    VECTOR_EACH(objection, &found)
        if (objection->kind != OBJECTION_INVALID)
            passed &= report_objection(manifest, objection, 0);
    return passed;
}

bool manifest_check(const struct manifest *manifest)
{
    const char *prefix = pod_path_prefix(manifest_resource(manifest->document.root));

    if (!check_kind(manifest))
        return false;
    bool passed =
        check_types(manifest, "", SCHEMA_PodTemplateSpec_metadata) && check_name(manifest);
    passed &= !prefix || check_pod(manifest, prefix);
    return check_decoding(manifest) && passed;
}

/* The server validates a pod after admission, but a workload's template as it is. */
static bool is_mended(const struct admission *admission, const struct slice *object)
{
    AUTO(arena) arena = {0};

    return manifest_resource(object) == RESOURCE_POD &&
           !objections_to(&arena, admit(admission, object, &arena).after).counts[OBJECTION_INVALID];
}

bool manifest_check_values(const struct manifest *manifest, const struct admission *admission)
{
    AUTO(arena) arena = {0};
    struct objections found = objections_to(&arena, manifest->document.root);
    bool passed = true;

    if (!found.counts[OBJECTION_INVALID] || is_mended(admission, manifest->document.root))
        return true;
    VECTOR_EACH(objection, &found)
        if (objection->kind == OBJECTION_INVALID)
            passed &= report_objection(manifest, objection, admission->engine.kubernetes);
    return passed;
}
