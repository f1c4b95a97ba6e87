/*
 * What the API server asks of a volume's source, beyond what policy/validity/ knows. An overlay on
 * volumes has no dry run, and only the pod's own volume makes its part whole.
 */
#include "base/map.h"
#include "engine/checks/volumes.h"
#include "pod/walk.h"
#include "policy/syntax.h"

#include <ctype.h>

enum {
    LARGEST_UNIT = 255,
    LONGEST_DRIVER = 63,
    LONGEST_TENANT = 64,
    LONGEST_ISCSI_NAME = 64,
    SHORTEST_CERTIFICATE_SECONDS = 3600,
    LONGEST_CERTIFICATE_SECONDS = 91 * 24 * 3600,
};

#define FITS(text, ...) matches_one_of(text, NAMES(__VA_ARGS__))

typedef bool value_test(const struct slice *value);

static struct text lowercase(char *copy)
{
    for (char *each = copy; *each; each++)
        *each = (char)tolower((unsigned char)*each);
    return text_of(copy);
}

static bool has(const struct slice *object, const char *member)
{
    const struct slice *value = slice_get(object, member);

    return slice_first(value) || slice_string(value).length;
}

static bool is_between(const struct slice *value, int64_t least, int64_t most)
{
    return slice_integer(value, least) >= least && slice_integer(value, least) <= most;
}

static bool is_unit_number(const struct slice *value)
{
    return is_between(value, 0, LARGEST_UNIT);
}

static bool is_label(const struct slice *value)
{
    return !slice_string(value).length || !dns_label_fault(value->string);
}

static bool is_subdomain(const struct slice *value)
{
    return !slice_string(value).length || !dns_subdomain_fault(value->string);
}

static bool is_named(const struct slice *reference)
{
    return has(reference, "name");
}

static bool names_an_object(const struct slice *reference)
{
    return is_named(reference) && is_subdomain(slice_get(reference, "name"));
}

static bool is_absolute(const struct slice *path)
{
    return FITS(slice_string(path), "/*");
}

static bool descends(const struct slice *path)
{
    return !FITS(slice_string(path), "/*", "..", "../*", "*/..", "*/../*");
}

/* The kubelet keeps names that start with ".." for itself. */
static bool is_file_name(const struct slice *path)
{
    return descends(path) && !FITS(slice_string(path), "", "..*");
}

static bool is_driver(const struct slice *name)
{
    AUTO_FREE char *copy = text_copy(slice_string(name));

    return strlen(copy) <= LONGEST_DRIVER && !dns_subdomain_fault(lowercase(copy));
}

static bool has_no_reserved_option(const struct slice *source)
{
    SLICE_EACH(option, slice_get(source, "options")) {
        AUTO_FREE char *domain = xasprintf(".%.*s", TEXT_ARGS(option->key));
        *strchrnul(domain, '/') = '\0';
        if (FITS(lowercase(domain), "*.kubernetes.io", "*.k8s.io"))
            return false;
    }
    return true;
}

static bool is_iscsi_name(const struct slice *value)
{
    struct text name = slice_string(value);

    return FITS(name, "iqn.*-*.*:*") ||
           (FITS(name, "eui.*") && name.length == strlen("eui.0123456789abcdef")) ||
           (FITS(name, "naa.*") && name.length == strlen("naa.0123456789abcdef0123456789abcdef"));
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
    return has(source, "targetWWNs") ? !has(source, "wwids") && slice_get(source, "lun") &&
                                           is_unit_number(slice_get(source, "lun"))
                                     : has(source, "wwids");
}

static bool is_flocker(const struct slice *source)
{
    return has(source, "datasetName") != has(source, "datasetUUID") &&
           !FITS(slice_get_string(source, "datasetName"), "*/*");
}

static bool is_quobyte(const struct slice *source)
{
    struct text rest = slice_get_string(source, "registry");

    for (struct text address; text_split(&rest, ',', &address);)
        if (!FITS(address, "[*]:*") && (!FITS(address, "*:*") || FITS(address, "*:*:*")))
            return false;
    return slice_get_string(source, "tenant").length <= LONGEST_TENANT;
}

static bool is_azure_disk(const struct slice *source)
{
    struct text kind = slice_get_string(source, "kind");

    return FITS(slice_get_string(source, "cachingMode"), "", "None", "ReadOnly", "ReadWrite") &&
           FITS(kind, "", "Shared", "Dedicated", "Managed") &&
           FITS(slice_get_string(source, "diskURI"),
                text_is(kind, "Managed") ? "/subscriptions/*" : "https://*");
}

static bool has_only_labels_and_annotations(const struct slice *metadata)
{
    SLICE_EACH(member, metadata)
        if (!FITS(member->key, "labels", "annotations") && member->type != SLICE_NULL)
            return false;
    return true;
}

static bool requests_storage(const struct slice *resources)
{
    return amount_of(slice_at(resources, "requests.storage")) > 0;
}

static bool are_access_modes(const struct slice *modes)
{
    bool is_exclusive = has_string(modes, text_of("ReadWriteOncePod"));

    SLICE_EACH(mode, modes)
        if (is_exclusive && !text_is(slice_string(mode), "ReadWriteOncePod"))
            return false;
    return true;
}

static bool is_data_source(const struct slice *source)
{
    return is_subdomain(slice_get(source, "apiGroup")) &&
           is_label(slice_get(source, "namespace")) &&
           (has(source, "apiGroup") ||
            text_is(slice_get_string(source, "kind"), "PersistentVolumeClaim"));
}

static bool has_one_data_source(const struct slice *claim)
{
    const struct slice *older = slice_get(claim, "dataSource");
    const struct slice *newer = slice_get(claim, "dataSourceRef");

    return !older || !newer || slice_equal(older, newer);
}

static bool has_usual_divisor(const struct slice *reference)
{
    struct text divisor = slice_get_string(reference, "divisor");

    if (FITS(slice_get_string(reference, "resource"), "*.cpu"))
        return FITS(divisor, "", "0", "1", "1m");
    return FITS(divisor, "", "0", "1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi",
                "1Ti", "1Pi", "1Ei");
}

static bool is_signer(const struct slice *value)
{
    struct text path = slice_string(value), domain = NO_TEXT;

    text_split(&path, '/', &domain);
    return FITS(domain, "*.*") && !dns_subdomain_fault(domain) && !dns_subdomain_fault(path);
}

static bool is_trust_bundle(const struct slice *bundle)
{
    return has(bundle, "name")
               ? !slice_get(bundle, "signerName") && !slice_get(bundle, "labelSelector")
               : has(bundle, "signerName");
}

static bool is_certificate(const struct slice *certificate)
{
    return FITS(slice_get_string(certificate, "keyType"), "RSA3072", "RSA4096", "ECDSAP256",
                "ECDSAP384", "ECDSAP521", "ED25519") &&
           is_between(slice_get(certificate, "maxExpirationSeconds"), SHORTEST_CERTIFICATE_SECONDS,
                      LONGEST_CERTIFICATE_SECONDS) &&
           (has(certificate, "credentialBundlePath") || has(certificate, "keyPath") ||
            has(certificate, "certificateChainPath"));
}

static bool has_one_member(const struct slice *projection)
{
    return slice_count(projection) <= 1;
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

static bool has_distinct_paths(const struct slice *sources)
{
    AUTO(map) paths = {0};

    return adds_only_new_paths(&paths, sources);
}

/* clang-format off */
#define ROW(id, ...) [SCHEMA_##id] = {__VA_ARGS__}
#define NEEDS(...) .needed = NAMES(__VA_ARGS__)
#define TEST(test, cause) .passes = test, .failure = cause
#define FILE_NAME TEST(is_file_name, "must be a relative path, without \"..\"")
#define UNIT_NUMBER TEST(is_unit_number, "must be from 0 to 255")
#define LABEL TEST(is_label, "must be a DNS label")
#define SUBDOMAIN TEST(is_subdomain, "must be a DNS subdomain")
#define NAMED TEST(is_named, "must have a name")
#define ISCSI_NAME TEST(is_iscsi_name, "must be an iqn, an eui or an naa")
#define SIGNER TEST(is_signer, "must be a signer's name, such as example.com/signer")
#define DATA_SOURCE NEEDS("kind", "name"), \
    TEST(is_data_source, "must be a PersistentVolumeClaim, or have a valid apiGroup")
/* clang-format on */

/* By field, and by type. */
static const struct demand {
    const char *const *needed;
    value_test *passes;
    const char *failure;
} demands[SCHEMA_COUNT] = {
    ROW(AWSElasticBlockStoreVolumeSource, NEEDS("volumeID")),
    ROW(AWSElasticBlockStoreVolumeSource_partition, UNIT_NUMBER),
    ROW(AzureDiskVolumeSource, NEEDS("diskName"),
        TEST(is_azure_disk, "must have a known kind and cachingMode, and a diskURI of that kind")),
    ROW(AzureFileVolumeSource, NEEDS("secretName", "shareName")),
    ROW(CSIVolumeSource_driver, TEST(is_driver, "must be a DNS name of at most 63 characters")),
    ROW(CSIVolumeSource_nodePublishSecretRef, TEST(names_an_object, "must name a Secret")),
    ROW(CephFSVolumeSource, NEEDS("monitors")),
    ROW(CinderVolumeSource, NEEDS("volumeID")),
    ROW(CinderVolumeSource_secretRef, NAMED),
    ROW(ClusterTrustBundleProjection, NEEDS("path"),
        TEST(is_trust_bundle, "must have only a name, or else a signerName")),
    ROW(ClusterTrustBundleProjection_path, FILE_NAME),
    ROW(ClusterTrustBundleProjection_signerName, SIGNER),
    ROW(DownwardAPIVolumeFile_path, FILE_NAME),
    ROW(FCVolumeSource, TEST(is_fibre_channel, "must have either wwids, or targetWWNs and a lun")),
    ROW(FlexVolumeSource, NEEDS("driver"),
        TEST(has_no_reserved_option, "can't have options of kubernetes.io or k8s.io")),
    ROW(FlockerVolumeSource,
        TEST(is_flocker, "must have either a datasetUUID, or a datasetName without '/'")),
    ROW(GCEPersistentDiskVolumeSource, NEEDS("pdName")),
    ROW(GCEPersistentDiskVolumeSource_partition, UNIT_NUMBER),
    ROW(GitRepoVolumeSource, NEEDS("repository")),
    ROW(GitRepoVolumeSource_directory, TEST(descends, "must be a relative path, without \"..\"")),
    ROW(GlusterfsVolumeSource, NEEDS("endpoints", "path")),
    ROW(ISCSIVolumeSource, NEEDS("targetPortal", "iqn"),
        TEST(is_iscsi, "needs a secretRef for CHAP, and a short targetPortal for an initiator")),
    ROW(ISCSIVolumeSource_initiatorName, ISCSI_NAME),
    ROW(ISCSIVolumeSource_iqn, ISCSI_NAME),
    ROW(ISCSIVolumeSource_lun, UNIT_NUMBER),
    ROW(KeyToPath_path, FILE_NAME),
    ROW(NFSVolumeSource_path, TEST(is_absolute, "must be an absolute path")),
    ROW(ObjectMeta, TEST(has_only_labels_and_annotations, "can have only labels and annotations")),
    ROW(PersistentVolumeClaimSpec,
        TEST(has_one_data_source, "has a dataSource that differs from its dataSourceRef")),
    ROW(PersistentVolumeClaimSpec_accessModes,
        TEST(are_access_modes, "can't have another mode beside ReadWriteOncePod")),
    ROW(PersistentVolumeClaimSpec_resources, TEST(requests_storage, "must request storage")),
    ROW(PersistentVolumeClaimSpec_storageClassName, SUBDOMAIN),
    ROW(PersistentVolumeClaimSpec_volumeAttributesClassName, SUBDOMAIN),
    ROW(PhotonPersistentDiskVolumeSource, NEEDS("pdID")),
    ROW(PodCertificateProjection, NEEDS("signerName"),
        TEST(is_certificate, "needs a known keyType, a path, and from 1 hour to 91 days")),
    ROW(PodCertificateProjection_certificateChainPath, FILE_NAME),
    ROW(PodCertificateProjection_credentialBundlePath, FILE_NAME),
    ROW(PodCertificateProjection_keyPath, FILE_NAME),
    ROW(PodCertificateProjection_signerName, SIGNER),
    ROW(PortworxVolumeSource, NEEDS("volumeID")),
    ROW(ProjectedVolumeSource_sources, TEST(has_distinct_paths, "has two files at one path")),
    ROW(QuobyteVolumeSource, NEEDS("registry", "volume"),
        TEST(is_quobyte, "needs HOST:PORT pairs as its registry, and a UUID as its tenant")),
    ROW(RBDVolumeSource, NEEDS("monitors", "image")),
    ROW(ResourceFieldSelector, NEEDS("containerName"),
        TEST(has_usual_divisor, "has a divisor that isn't one unit of its resource")),
    ROW(ScaleIOVolumeSource, NEEDS("gateway", "system", "volumeName")),
    ROW(ServiceAccountTokenProjection_path, FILE_NAME),
    ROW(StorageOSVolumeSource, NEEDS("volumeName")),
    ROW(StorageOSVolumeSource_secretRef, NAMED),
    ROW(StorageOSVolumeSource_volumeName, LABEL),
    ROW(StorageOSVolumeSource_volumeNamespace, LABEL),
    ROW(TypedLocalObjectReference, DATA_SOURCE),
    ROW(TypedObjectReference, DATA_SOURCE),
    ROW(VolumeProjection, TEST(has_one_member, "can have only one source")),
    ROW(VsphereVirtualDiskVolumeSource, NEEDS("volumePath")),
};

static void check_demand(struct objections *found, const struct visit *visit,
                         const struct demand *demand)
{
    for (const char *const *member = demand->needed; member && *member; member++)
        if (!has(visit->value, *member))
            objection_add(found, OBJECTION_INVALID, visit->path, "must have %s", *member);
    if (demand->passes && !demand->passes(visit->value))
        objection_add(found, OBJECTION_INVALID, visit->path, "%s", demand->failure);
}

static bool check(void *found, const struct visit *visit)
{
    const struct schema *field = visit->field;

    if (field)
        check_demand(found, visit, &demands[field - schemas]);
    if (field && field->holder && field->form == FORM_ONE)
        check_demand(found, visit, &demands[field->type]);
    return true;
}

void find_objections_to_source(struct objections *found, const struct slice *volume)
{
    pod_walk(&schemas[SCHEMA_Volume], volume, NO_TEXT, check, found);
}
