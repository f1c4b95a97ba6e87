#include "cache/policies/tenant_resource.h"

#include "base/clock.h"
#include "base/names.h"
#include "policy/history.h"

static void write_members(struct buffer *json, const struct slice *object, const char *const *names)
{
    for (; *names; names++) {
        if (!slice_get(object, *names))
            continue;
        buffer_printf(json, ",\"%s\":", *names);
        slice_write(json, slice_get(object, *names));
    }
}

/* Of managedFields, only the time that the history reads. */
static void write_all_but_spec(struct buffer *json, const struct slice *resource)
{
    const int64_t written = last_write_of_spec(resource);

    buffer_add(json, "{\"metadata\":{\"managedFields\":[");
    if (written)
        buffer_printf(json, "{\"time\":\"%s\",\"fieldsV1\":{\"f:spec\":{}}}",
                      timestamp_seconds((double)written).string);
    buffer_add_byte(json, ']');
    write_members(json, slice_get(resource, "metadata"),
                  NAMES("namespace", "name", "uid", "generation", "resourceVersion",
                        "creationTimestamp", "deletionTimestamp"));
    buffer_add(json, "},\"kind\":\"" TENANT_POLICY_KIND "\"");
    write_members(json, resource, NAMES("apiVersion", "status"));
}

char *tenant_resource_whole(const struct slice *resource)
{
    AUTO(buffer) json = {0};

    write_all_but_spec(&json, resource);
    write_members(&json, resource, NAMES("spec"));
    buffer_add_byte(&json, '}');
    return buffer_take(&json);
}

bool tenant_resource_retains(const struct slice *resource)
{
    return text_is(slice_string_at(resource, "spec.reconcile.onRemoval"), "Retain");
}

char *tenant_resource_without_rules(const struct slice *resource)
{
    AUTO(buffer) json = {0};

    write_all_but_spec(&json, resource);
    buffer_printf(&json, ",\"spec\":{\"match\":{},\"reconcile\":{\"onRemoval\":\"%s\"}}}",
                  tenant_resource_retains(resource) ? "Retain" : "Revert");
    return buffer_take(&json);
}
