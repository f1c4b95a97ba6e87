#include "pod/pod.h"

#include "base/vector.h"
#include "pod/schema.h"

/* A binding leaves no trace in managedFields, so whoever manages the field gave it at creation. */
bool pod_named_its_node(const struct slice *pod)
{
    SLICE_EACH(manager, slice_at(pod, "metadata.managedFields"))
        if (slice_at(manager, "fieldsV1.f:spec.f:nodeName"))
            return true;
    return false;
}

const struct slice *controller_of(const struct slice *object)
{
    SLICE_EACH(reference, slice_get(slice_get(object, "metadata"), "ownerReferences"))
        if (slice_is_true(slice_get(reference, "controller")))
            return reference;
    return NULL;
}

bool pod_is_finished(const struct slice *pod)
{
    struct text phase = slice_string_at(pod, "status.phase");

    return text_is(phase, "Succeeded") || text_is(phase, "Failed") ||
           slice_at(pod, "metadata.deletionTimestamp");
}

bool pod_is_mirror(const struct slice *pod)
{
    return slice_get(slice_get(slice_get(pod, "metadata"), "annotations"),
                     "kubernetes.io/config.mirror") != NULL;
}

struct text volume_type(const struct slice *volume)
{
    SLICE_EACH(member, volume)
        if (member->type == SLICE_OBJECT)
            return member->key;
    return text_of("emptyDir");
}

const char *const *volume_types(struct arena *arena)
{
    VECTOR(const char *) names = {0};

    SCHEMA_EACH(member, &schemas[SCHEMA_Volume])
        if (schema_json_type(member) == SLICE_OBJECT)
            VECTOR_PUSH(arena, &names, member->name.data);
    VECTOR_PUSH(arena, &names, NULL);
    return names.items;
}
