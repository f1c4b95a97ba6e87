/* Volumes that the pod may not have. */
#include "engine/checks/volumes.h"

#include "pod/containers.h"
#include "policy/validity/pod.h"

enum {
    LONGEST_CLAIM_NAME = 253,
};

static const char *const *const OS_LABELS = NAMES("kubernetes.io/os", "beta.kubernetes.io/os");

static bool term_requires_windows(struct run *run, const struct slice *term)
{
    CHARGED_EACH(expression, slice_get(term, "matchExpressions"), &run->budget, 6) {
        const struct slice *value = slice_first(slice_get(expression, "values"));
        if (name_index(OS_LABELS, slice_get_string(expression, "key")) >= 0 &&
            text_is(slice_get_string(expression, "operator"), "In") &&
            text_is(slice_string(value), "windows") && !value->next)
            return true;
    }
    return false;
}

static bool pod_is_for_windows(struct run *run)
{
    const struct slice *terms = required_node_terms(run);

    if (os_is_windows(run))
        return true;
    for (const char *const *label = OS_LABELS; *label; label++)
        if (text_is(slice_get_string(slice_get(run->spec, "nodeSelector"), *label), "windows"))
            return true;
    SLICE_EACH(term, terms)
        if (!term_requires_windows(run, term))
            return false;
    return slice_first(terms) != NULL;
}

static const struct note *volume_type_conflict(struct run *run, struct text type)
{
    const char *const *allowed_when_restricted =
        NAMES("configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image",
              "persistentVolumeClaim", "projected", "secret");

    if (name_index(allowed_when_restricted, type) >= 0)
        return NULL;
    return pod_security_conflict(
        run, text_is(type, "hostPath") ? POD_SECURITY_BASELINE : POD_SECURITY_RESTRICTED,
        "%.*s volumes", NAME_ARGS(type));
}

/* Absent if the server is yet to make it up. That one is short, and as good as unique. */
static struct text pod_name(const struct run *run)
{
    return slice_string_at(run->pod, "metadata.name");
}

static struct text claim_name(const struct slice *volume)
{
    return slice_string_at(volume, "persistentVolumeClaim.claimName");
}

/* Whether `joined` is "FIRST-SECOND". */
static bool is_joined(struct text joined, struct text first, struct text second)
{
    return joined.length == first.length + 1 + second.length && text_starts_with(joined, first) &&
           text_starts_with(text_from(joined, first.length), text_of("-")) &&
           text_ends_with(joined, second);
}

/* The ephemeral volume whose claim, which is named POD-VOLUME, this other volume names; or NULL. */
static const struct slice *owner_of_claim(struct run *run, const struct slice *volume)
{
    struct text claim = claim_name(volume), pod = claim.length ? pod_name(run) : NO_TEXT;

    if (!pod.length || claim.length <= pod.length)
        return NULL;
    struct text name = text_from(claim, pod.length + 1);
    const struct slice *owner =
        is_joined(claim, pod, name) ? run_find(run, SCHEMA_PodSpec_volumes, name) : NULL;
    return slice_get(owner, "ephemeral") ? owner : NULL;
}

static const struct note *claim_names_conflict(struct run *run)
{
    CHARGED_EACH(volume, slice_get(run->spec, "volumes"), &run->budget, 6) {
        struct text name = slice_get_string(volume, "name");
        if (slice_get(volume, "ephemeral") &&
            pod_name(run).length + 1 + name.length > LONGEST_CLAIM_NAME)
            return run_conflict(run, REASON_SETTING_CONFLICT,
                                "the pod's name is too long to name a claim for volume \"%.*s\"",
                                NAME_ARGS(name));
        const struct slice *owner = owner_of_claim(run, volume);
        if (owner)
            return run_conflict(run, REASON_NAME_TAKEN,
                                "volume \"%.*s\" names the claim of ephemeral volume \"%.*s\"",
                                NAME_ARGS(name), NAME_ARGS(slice_get_string(owner, "name")));
    }
    return NULL;
}

/* The server lets it by, and the kubelet then fails to set up the volume or the variable. */
const struct note *resource_reference_conflict(struct run *run, const struct slice *holder)
{
    struct text name = slice_string_at(holder, "resourceFieldRef.containerName");

    if (!name.length || run_find_container(run, name))
        return NULL;
    return run_conflict(run, REASON_SETTING_CONFLICT,
                        "the pod has no container \"%.*s\" to read the resources of",
                        NAME_ARGS(name));
}

static const struct note *downward_conflict(struct run *run, const struct slice *source)
{
    CHARGED_EACH(item, slice_at(source, "downwardAPI.items"), &run->budget, 2)
        RETURN_CONFLICT(resource_reference_conflict(run, item));
    return NULL;
}

static const struct note *source_conflict(struct run *run, const struct slice *volume)
{
    /* A template may lack it, so the rule's dry run has passed. */
    if (slice_get(volume, "image") && !slice_string_at(volume, "image.reference").length)
        return run_conflict(run, REASON_SETTING_CONFLICT, "image volume \"%.*s\" has no reference",
                            NAME_ARGS(slice_get_string(volume, "name")));
    CHARGED_EACH(source, slice_at(volume, "projected.sources"), &run->budget, 2)
        RETURN_CONFLICT(downward_conflict(run, source));
    return downward_conflict(run, volume);
}

const struct note *new_volumes_conflict(struct run *run, struct slices volumes)
{
    bool is_for_windows = volumes.count && pod_is_for_windows(run);
    bool has_claims = false;
    struct text allowed_type = NO_TEXT;

    VECTOR_EACH(volume, &volumes) {
        struct text type = volume_type(*volume);
        if (is_for_windows &&
            text_starts_with(slice_string_at(*volume, "hostPath.path"), text_of("/")))
            return run_conflict(run, REASON_WINDOWS,
                                "a Windows pod can't use the POSIX hostPath of volume \"%.*s\"",
                                NAME_ARGS(slice_get_string(*volume, "name")));
        if (!text_equal(type, allowed_type))
            RETURN_CONFLICT(volume_type_conflict(run, type));
        allowed_type = type;
        RETURN_CONFLICT(source_conflict(run, *volume));
        has_claims |= text_is(type, "ephemeral") || owner_of_claim(run, *volume);
    }
    return has_claims ? claim_names_conflict(run) : NULL;
}

/* A rule may have replaced the volume, removed it or merged into it. */
static struct text first_claim_name(struct run *run, const struct slice *volume)
{
    const struct slice *original = journal_original(&run->journal, volume);
    const struct slice *name = slice_at(original, "persistentVolumeClaim.claimName");

    return name ? slice_string(journal_original(&run->journal, name)) : NO_TEXT;
}

/*
 * A StatefulSet names a template's claim VOLUME-POD. If its pod lacks that, it tries to update the
 * pod, which is forbidden, and makes no further pods.
 */
const struct note *claim_template_conflict(struct run *run, const struct slice *volume)
{
    struct text name = slice_get_string(volume, "name");
    struct text claim = first_claim_name(run, volume);

    if (!text_is(run->owner_kind, "StatefulSet") || !is_joined(claim, name, pod_name(run)) ||
        (!slice_is_gone(volume) && text_equal(claim, claim_name(volume))))
        return NULL;
    return run_conflict(run, REASON_SETTING_CONFLICT,
                        "volume \"%.*s\" must stay the claim that the StatefulSet makes for it",
                        NAME_ARGS(name));
}

/* Whether the pod came with it or a rule added it, it has then lost its text. */
static bool is_edited_inside(const struct slice *volume)
{
    return !volume->raw.data;
}

/* Devices are for references_conflict(). `volumes` are those of the rule's, by name. */
static const struct note *users_conflict(const struct turn *turn, const struct slice *container,
                                         const struct hash_index *volumes)
{
    struct run *run = turn->run;

    CHARGED_EACH(mount, slice_get(container, "volumeMounts"), &run->budget, 6) {
        const struct slice *volume = hash_index_get(volumes, slice_get_string(mount, "name"));
        const struct note *conflict =
            volume ? mount_conflict(turn, mount, MOUNT_HAS_NEW_VOLUME) : NULL;
        if (conflict && (volume->state == SLICE_REPLACED || is_edited_inside(volume)))
            return conflict;
    }
    CHARGED_EACH(variable, slice_get(container, "env"), &run->budget, 2) {
        struct text name = variable_volume(variable);
        if (name.data && hash_index_get(volumes, name))
            RETURN_CONFLICT(variable_conflict(run, variable));
    }
    return NULL;
}

static const struct note *all_users_conflict(const struct turn *turn,
                                             const struct hash_index *volumes)
{
    struct slices containers = volumes->count ? run_containers(turn->run) : (struct slices){0};

    VECTOR_EACH(container, &containers)
        RETURN_CONFLICT(users_conflict(turn, *container, volumes));
    return NULL;
}

/* A volume that was in place costs as much, so admitting our output again gets no further. */
const struct note *overwritten_volumes_conflict(const struct turn *turn,
                                                const struct slice *written)
{
    struct run *run = turn->run;
    struct hash_index volumes = {0};

    CHARGED_EACH(wanted, written, &run->budget, 16) {
        struct text name = slice_get_string(wanted, "name");
        struct slice *volume = run_find(run, SCHEMA_PodSpec_volumes, name);
        if (!volume || !journal_is_rules_own(&run->journal, turn->rule, volume))
            continue;
        RETURN_CONFLICT(claim_template_conflict(run, volume) ?: claim_mode_conflict(run, volume));
        *hash_index_slot(run->arena, &volumes, name) = volume;
    }
    return all_users_conflict(turn, &volumes);
}

/* A part that is valid alone, as one that a rule merges in has to be, may not suit the rest. */
static const struct note *validity_conflict(struct run *run, const struct slice *volume)
{
    struct objections found = {.arena = run->arena};

    if (!budget_spend(&run->budget, 2 * slice_size(volume)))
        return NULL;
    find_objections(&found, &schemas[SCHEMA_Volume], volume, NO_TEXT);
    VECTOR_EACH(objection, &found)
        if (objection->kind == OBJECTION_INVALID)
            return run_conflict(run, REASON_SETTING_CONFLICT, "in volume \"%.*s\", %s %s",
                                NAME_ARGS(slice_get_string(volume, "name")), objection->path.data,
                                objection->cause.data);
    return NULL;
}

const struct note *edited_volumes_conflict(const struct turn *turn, struct slices edited)
{
    struct run *run = turn->run;
    struct hash_index volumes = {0};

    VECTOR_EACH(volume, &edited) {
        RETURN_CONFLICT(validity_conflict(run, *volume) ?: source_conflict(run, *volume));
        RETURN_CONFLICT(claim_template_conflict(run, *volume) ?: claim_mode_conflict(run, *volume));
        *hash_index_slot(run->arena, &volumes, slice_get_string(*volume, "name")) = *volume;
    }
    return edited.count ? claim_names_conflict(run) ?: all_users_conflict(turn, &volumes) : NULL;
}
