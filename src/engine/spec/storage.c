#include "engine/spec/storage.h"

static const struct {
    const char *source, *plugin, *driver;
} MIGRATIONS[] = {
    {"awsElasticBlockStore", "kubernetes.io/aws-ebs", "ebs.csi.aws.com"},
    {"gcePersistentDisk", "kubernetes.io/gce-pd", "pd.csi.storage.gke.io"},
    {"azureDisk", "kubernetes.io/azure-disk", "disk.csi.azure.com"},
    {"azureFile", "kubernetes.io/azure-file", "file.csi.azure.com"},
    {"cinder", "kubernetes.io/cinder", "cinder.csi.openstack.org"},
    {"vsphereVolume", "kubernetes.io/vsphere-volume", "csi.vsphere.vmware.com"},
    {"portworxVolume", "kubernetes.io/portworx-volume", "pxd.portworx.com"},
    {"rbd", "kubernetes.io/rbd", "rbd.csi.ceph.com"},
};

struct search {
    struct run *run;
    struct volume_driver result;
};

struct text migrated_driver_name(struct text name)
{
    for (size_t i = 0; i < COUNT_OF(MIGRATIONS); i++)
        if (text_is(name, MIGRATIONS[i].plugin))
            return text_of(MIGRATIONS[i].driver);
    return name;
}

static void add_step(struct search *search, const char *what, struct text name)
{
    struct text path = search->result.path;

    if (search->run->engine->explain)
        search->result.path =
            arena_printf(search->run->arena, "%.*s%s%s%s%.*s", TEXT_ARGS(path),
                         path.length ? " -> " : "", what, name.length ? " " : "", NAME_ARGS(name));
}

/* Ends the search, and is true, if there is a driver. */
static bool found(struct search *search, const char *where, struct text driver)
{
    if (!driver.length)
        return false;
    search->result.name = migrated_driver_name(driver);
    add_step(search, where, search->result.name);
    return true;
}

static bool found_in_annotation(struct search *search, const struct slice *object,
                                enum storage_annotation key)
{
    return found(search, storage_annotations[key], storage_annotation_of(object, key));
}

/* A pod's volume and a PersistentVolume's spec name their sources alike. */
static bool found_in_source(struct search *search, const struct slice *holder)
{
    if (found(search, "CSI driver", slice_get_string(slice_get(holder, "csi"), "driver")))
        return true;
    for (size_t i = 0; i < COUNT_OF(MIGRATIONS); i++)
        if (slice_get(holder, MIGRATIONS[i].source))
            return found(search, "in-tree source, migrated to", text_of(MIGRATIONS[i].driver));
    return false;
}

/* NULL, with the problem noted, if the object isn't there. */
static const struct slice *follow(struct search *search, struct fact_query query)
{
    struct fact fact = run_fact(search->run, query);

    if (fact.state != FACT_FOUND) {
        search->result.problem = fact_problem(search->run->arena, &fact);
        return NULL;
    }
    add_step(search, fact_kind_name(query.kind), slice_string_at(fact.object, "metadata.name"));
    return fact.object;
}

/* A bound volume has the last word: a static NFS volume isn't served by its class's driver. */
static void search_volume(struct search *search, struct text name)
{
    const struct slice *volume = follow(search, (struct fact_query){FACT_VOLUME, .name = name});

    if (!found_in_source(search, slice_get(volume, "spec")) &&
        !found_in_annotation(search, volume, STORAGE_MIGRATED_TO))
        found_in_annotation(search, volume, STORAGE_PROVISIONED_BY);
}

static void search_class(struct search *search, const struct slice *claim)
{
    struct text name = storage_annotation_of(claim, STORAGE_BETA_CLASS);

    if (!name.data)
        name = slice_string_at(claim, "spec.storageClassName");
    if (name.data && !name.length) {
        search->result.problem = text_of("its claim is unbound, and asks for no StorageClass");
        return;
    }
    const struct slice *class =
        follow(search, (struct fact_query){name.data ? FACT_STORAGE_CLASS : FACT_DEFAULT_CLASS,
                                           .name = name});
    found(search, "provisioner", slice_get_string(class, "provisioner"));
}

static void search_claim(struct search *search, const struct slice *claim)
{
    struct text bound_to = slice_string_at(claim, "spec.volumeName");

    if (bound_to.length)
        search_volume(search, bound_to);
    else if (claim && !found_in_annotation(search, claim, STORAGE_PROVISIONER) &&
             !found_in_annotation(search, claim, STORAGE_BETA_PROVISIONER))
        search_class(search, claim);
}

/* The claim is made after the pod. Until it is there, its template stands for it. */
static void search_ephemeral(struct search *search, const struct slice *template)
{
    struct run *run = search->run;
    struct fact_query query = {FACT_CLAIM, .namespace = run->namespace};

    if (run->moment == MOMENT_RECONCILE) {
        query.name = arena_printf(run->arena, "%.*s-%.*s",
                                  NAME_ARGS(slice_string_at(run->pod, "metadata.name")),
                                  NAME_ARGS(search->result.volume));
        if (run_fact(run, query).state == FACT_FOUND) {
            search_claim(search, follow(search, query));
            return;
        }
    }
    add_step(search, "volumeClaimTemplate", NO_TEXT);
    search_claim(search, template);
}

bool may_have_driver(const struct slice *volume)
{
    struct text type = volume_type(volume);

    for (size_t i = 0; i < COUNT_OF(MIGRATIONS); i++)
        if (text_is(type, MIGRATIONS[i].source))
            return true;
    return text_is(type, "csi") || text_is(type, "persistentVolumeClaim") ||
           text_is(type, "ephemeral");
}

struct volume_driver find_volume_driver(struct run *run, const struct slice *volume)
{
    struct search search = {run, {.volume = slice_get_string(volume, "name")}};
    const struct slice *claim = slice_get(volume, "persistentVolumeClaim");
    const struct slice *template = slice_get(slice_get(volume, "ephemeral"), "volumeClaimTemplate");

    add_step(&search, "volume", search.result.volume);
    if (claim)
        search_claim(&search, follow(&search, (struct fact_query){
                                                  FACT_CLAIM, run->namespace,
                                                  .name = slice_get_string(claim, "claimName")}));
    else if (template)
        search_ephemeral(&search, template);
    else
        found_in_source(&search, volume);
    return search.result;
}
