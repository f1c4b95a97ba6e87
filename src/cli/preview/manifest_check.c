#include "cli/preview/manifest_check.h"

#include "base/spelling.h"
#include "cli/preview/flaws.h"
#include "cli/preview/workload_pod.h"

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

    if (mismatch->is_port)
        manifest_report(manifest, mismatch->path, MUST_BE_A_PORT);
    else if (mismatch->wanted == SLICE_STRING && !slice_is_collection(mismatch->value))
        manifest_report(manifest, mismatch->path,
                        "must be a string, but YAML reads it as %.*s; put it in quotes",
                        TEXT_ARGS(mismatch->value->raw));
    else
        manifest_report(manifest, mismatch->path, "must be a %s", descriptions[mismatch->wanted]);
}

static bool check_containers(const struct manifest *manifest)
{
    const char *prefix = pod_path_prefix(manifest_resource(manifest->document.root));

    if (!prefix)
        return true;
    AUTO_FREE char *containers = xasprintf("%sspec.containers", prefix);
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

/* A server drops a field whose feature gate is off, whatever it holds. */
static bool report_objection(const struct manifest *manifest, const struct objection *objection,
                             int kubernetes)
{
    bool may_be_dropped = objection->kind == OBJECTION_INVALID && kubernetes < objection->since;
    bool is_warning = may_be_dropped || objection_is_warning(objection, kubernetes);

    manifest_report(manifest, objection->path, "%s%s", is_warning ? "warning: " : "",
                    objection->cause.data);
    return is_warning;
}

bool manifest_check(const struct manifest *manifest)
{
    AUTO(arena) arena = {0};

    if (!check_kind(manifest))
        return false;
    struct flaws flaws = find_flaws(&arena, manifest->document.root);
    VECTOR_EACH(mismatch, &flaws.mismatches)
        report_mismatch(manifest, mismatch);
    bool passed = !flaws.mismatches.count;
    if (passed) {
        passed &= check_name(manifest);
        passed &= check_containers(manifest);
    }
    VECTOR_EACH(objection, &flaws.objections)
        if (objection->kind != OBJECTION_INVALID && objection->kind != OBJECTION_GATED)
            passed &= report_objection(manifest, objection, 0);
    return passed;
}

/* Other templates are validated as they are, but a StatefulSet's is only in part, if at all. */
static bool is_judged_after_admission(enum resource resource)
{
    return resource == RESOURCE_POD || resource == RESOURCE_STATEFUL_SET;
}

static struct text last_step(struct text path)
{
    const char *dot = strrchr(path.data, '.');

    return dot ? text_of(dot) : path;
}

/* By the end of the path only, since controllers and rules move the entries of lists. */
static bool has_like(const struct objections *found, const struct objection *wanted)
{
    VECTOR_EACH(objection, found)
        if (text_equal(objection->cause, wanted->cause) &&
            text_equal(last_step(objection->path), last_step(wanted->path)))
            return true;
    return false;
}

static bool check_values(const struct manifest *manifest, const struct admission *admission)
{
    const struct slice *object = manifest->document.root;
    AUTO(arena) arena = {0};
    struct objections written = find_flaws(&arena, object).objections, remaining = written;
    bool passed = true;

    if (written.counts[OBJECTION_INVALID] && is_judged_after_admission(manifest_resource(object)))
        remaining = find_flaws(&arena, admit(admission, object, &arena).validated).objections;
    VECTOR_EACH(objection, &written)
        if (objection->kind == OBJECTION_INVALID && has_like(&remaining, objection))
            passed &= report_objection(manifest, objection, admission->settings->kubernetes);
    return passed;
}

bool manifests_check_values(const struct manifests *manifests, const struct admission *admission)
{
    bool passed = true;

    VECTOR_EACH(manifest, manifests)
        passed &= check_values(manifest, admission);
    return passed;
}

bool manifests_read_and_check(struct arena *arena, const struct settings *settings,
                              struct manifests *manifests)
{
    bool are_good = manifests_read(arena, &settings->manifests, settings->recursive, manifests);

    VECTOR_EACH(manifest, manifests)
        are_good &= manifest_check(manifest);
    return are_good;
}
