#include "policy/validity/sources.h"

#include "base/map.h"
#include "pod/resources.h"
#include "policy/syntax.h"
#include "policy/validity/formats.h"

enum {
    LONGEST_ISCSI_NAME = 64
};

static bool has(const struct slice *object, const char *member)
{
    const struct slice *value = slice_get(object, member);

    return slice_first(value) || slice_string(value).length;
}

static bool is_named(const struct slice *reference)
{
    return has(reference, "name");
}

static bool names_an_object(const struct slice *reference)
{
    return !dns_subdomain_fault(slice_get_string(reference, "name"));
}

static bool names_a_container(const struct slice *reference)
{
    return has(reference, "containerName");
}

static bool is_iscsi(const struct slice *source)
{
    size_t length = slice_get_string(source->parent, "name").length + 1 +
                    slice_get_string(source, "targetPortal").length;
    bool logs_in = slice_is_true(slice_get(source, "chapAuthDiscovery")) ||
                   slice_is_true(slice_get(source, "chapAuthSession"));

    return (!logs_in || slice_get(source, "secretRef")) &&
           (!slice_get(source, "initiatorName") || length <= LONGEST_ISCSI_NAME);
}

static bool is_fibre_channel(const struct slice *source)
{
    int64_t unit = slice_integer(slice_get(source, "lun"), -1);

    return has(source, "targetWWNs") ? !has(source, "wwids") && unit >= 0 && unit <= UINT8_MAX
                                     : has(source, "wwids");
}

static bool is_flocker(const struct slice *source)
{
    return has(source, "datasetName") != has(source, "datasetUUID");
}

static bool is_azure_disk(const struct slice *source)
{
    bool is_managed = text_is(slice_get_string(source, "kind"), "Managed");

    return FITS(slice_get_string(source, "diskURI"), "",
                is_managed ? "/subscriptions/*" : "https://*");
}

static bool is_unset(const struct schema *field, const struct slice *value)
{
    bool has_no_zero = field->type == SCHEMA_Time ||
                       field == &schemas[SCHEMA_ObjectMeta_deletionGracePeriodSeconds];

    return value->type == SLICE_NULL || (!has_no_zero && FITS(value->raw, "\"\"", "0", "[]"));
}

static bool has_only_labels_and_annotations(const struct slice *metadata)
{
    SLICE_EACH(member, metadata) {
        const struct schema *field = schema_member(&schemas[SCHEMA_ObjectMeta], member->key);
        if (field && field->form != FORM_MAP && !is_unset(field, member))
            return false;
    }
    return true;
}

static bool requests_storage(const struct slice *resources)
{
    return amount_of(slice_at(resources, "requests.storage")) > 0;
}

static bool has_usable_modes(const struct slice *claim)
{
    size_t exclusive = 0, all = 0;

    SLICE_EACH(mode, slice_get(claim, "accessModes")) {
        exclusive += text_is(slice_string(mode), "ReadWriteOncePod");
        all++;
    }
    return !exclusive || exclusive == all;
}

static bool is_data_source(const struct slice *source)
{
    return has(source, "apiGroup") ||
           FITS(slice_get_string(source, "kind"), "", "PersistentVolumeClaim");
}

static bool has_one_data_source(const struct slice *claim)
{
    const struct slice *older = slice_get(claim, "dataSource");
    const struct slice *newer = slice_get(claim, "dataSourceRef");

    if (!older || !newer)
        return true;
    for (const char *const *name = NAMES("apiGroup", "kind", "name"); *name; name++) {
        const struct slice *one = slice_get(older, *name), *other = slice_get(newer, *name);
        if ((one || other) && !slice_equal(one, other))
            return false;
    }
    return !has(newer, "namespace");
}

static bool is_trust_bundle(const struct slice *bundle)
{
    return has(bundle, "name")
               ? !slice_get(bundle, "signerName") && !slice_get(bundle, "labelSelector")
               : has(bundle, "signerName");
}

static bool has_a_path(const struct slice *certificate)
{
    return has(certificate, "credentialBundlePath") || has(certificate, "keyPath") ||
           has(certificate, "certificateChainPath");
}

/* The server doesn't count a token's path among them. */
static bool adds_only_new_paths(struct map *paths, const struct slice *value)
{
    if (FITS(value->key, "path", "keyPath", "credentialBundlePath", "certificateChainPath") &&
        slice_string(value).length)
        return !map_insert(paths, value->string)->count++;
    SLICE_EACH(item, value)
        if (!FITS(item->key, "serviceAccountToken", "labelSelector") &&
            !adds_only_new_paths(paths, item))
            return false;
    return true;
}

static bool has_distinct_paths(const struct slice *volume)
{
    AUTO(map) paths = {0};

    return adds_only_new_paths(&paths, volume);
}

/* clang-format off */
#define ROW(id, ...) [SCHEMA_##id] = {__VA_ARGS__}
#define NAMED is_named, "must have a name"
#define DATA_SOURCE is_data_source, "must be a PersistentVolumeClaim, or have an apiGroup"
/* clang-format on */

/* By field, and by type. */
static const struct demand {
    bool (*passes)(const struct slice *object);
    const char *failure;
} demands[SCHEMA_COUNT] = {
    ROW(AzureDiskVolumeSource, is_azure_disk, "must have a diskURI of its kind"),
    ROW(CSIVolumeSource_nodePublishSecretRef, names_an_object, "must name a Secret"),
    ROW(CinderVolumeSource_secretRef, NAMED),
    ROW(ClusterTrustBundleProjection, is_trust_bundle,
        "must have only a name, or else a signerName"),
    ROW(DownwardAPIVolumeFile_resourceFieldRef, names_a_container, "must have a containerName"),
    ROW(FCVolumeSource, is_fibre_channel,
        "must have either wwids, or targetWWNs and a lun from 0 to 255"),
    ROW(FlockerVolumeSource, is_flocker, "must have either a datasetUUID or a datasetName"),
    ROW(ISCSIVolumeSource, is_iscsi,
        "needs a secretRef for CHAP, and a short targetPortal for an initiator"),
    ROW(PersistentVolumeClaimSpec, has_one_data_source,
        "has a dataSource that differs from its dataSourceRef"),
    ROW(PersistentVolumeClaimSpec_resources, requests_storage, "must request storage"),
    ROW(PersistentVolumeClaimTemplate_metadata, has_only_labels_and_annotations,
        "can have only labels and annotations"),
    ROW(PersistentVolumeClaimTemplate_spec, has_usable_modes,
        "can't have another access mode beside ReadWriteOncePod"),
    ROW(PodCertificateProjection, has_a_path,
        "must have a credentialBundlePath, a keyPath or a certificateChainPath"),
    ROW(ProjectedVolumeSource, has_distinct_paths, "has two files at one path"),
    ROW(StorageOSVolumeSource_secretRef, NAMED),
    ROW(TypedLocalObjectReference, DATA_SOURCE),
    ROW(TypedObjectReference, DATA_SOURCE),
};

static void check_demand(struct objections *found, const struct visit *object,
                         const struct demand *demand)
{
    if (demand->passes && !demand->passes(object->value))
        objection_add(found, OBJECTION_INVALID, object->path, "%s", demand->failure);
}

void check_source(struct objections *found, const struct visit *object)
{
    check_demand(found, object, &demands[object->field->type]);
    if (object->field->holder)
        check_demand(found, object, &demands[object->field - schemas]);
}
