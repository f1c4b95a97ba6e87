#include "pod/schema.h"

#include "base/names.h"
#include "pod/mount_path.h"

/* clang-format off */
#define ROW(id, label, ...) [id] = {{label, sizeof(label) - 1}, __VA_ARGS__},
#define TYPE(name) ROW(SCHEMA_##name, #name, .type = SCHEMA_##name)
#define MEMBER(parent, name, element, ...) \
    ROW(SCHEMA_##parent##_##name, #name, \
        .holder = SCHEMA_##parent, .type = SCHEMA_##element, __VA_ARGS__)
#define FIELD(parent, name, how, element) MEMBER(parent, name, element, .form = FORM_##how)
#define KEYED(parent, name, element, key) \
    MEMBER(parent, name, element, .form = FORM_LIST, .keys = {SCHEMA_##element##_##key})
#define KEYED_TWICE(parent, name, element, key, second) \
    MEMBER(parent, name, element, .form = FORM_LIST, \
           .keys = {SCHEMA_##element##_##key, SCHEMA_##element##_##second})

/* An empty row ends the last type's fields. */
const struct schema schemas[SCHEMA_COUNT + 1] = {
    TYPE(String) TYPE(Boolean) TYPE(Int32) TYPE(Int64) TYPE(IntOrString) TYPE(Quantity) TYPE(Time)
    TYPE(FieldsV1)
#include "pod/schema_table.h"
};
/* clang-format on */

const struct schema *const pod_spec_schema = &schemas[SCHEMA_PodSpec];
const struct schema *const container_schema = &schemas[SCHEMA_Container];

/* clang-format off */
#define MERGES(strategy, ...) {true, MERGE_##strategy, {__VA_ARGS__}}
/* clang-format on */

/* What the server's list keys don't tell of how overlays merge. */
static const struct override {
    bool exists;
    uint8_t strategy;
    uint16_t keys[2];
} overrides[SCHEMA_COUNT] = {
    /* The server has keys for these. */
    [SCHEMA_Container_volumeDevices] = MERGES(BY_LATER_KEY, SCHEMA_VolumeDevice_devicePath),
    [SCHEMA_PodSpec_hostAliases] = MERGES(BY_LATER_KEY, SCHEMA_HostAlias_ip),
    [SCHEMA_PodSpec_resourceClaims] = MERGES(BY_LATER_KEY, SCHEMA_PodResourceClaim_name),
    [SCHEMA_PodSpec_schedulingGates] = MERGES(BY_LATER_KEY, SCHEMA_PodSchedulingGate_name),
    [SCHEMA_ResourceRequirements_claims] = MERGES(BY_LATER_KEY, SCHEMA_ResourceClaim_name),

    /* It has none for these, though pod and policy each want their own entries in them. */
    [SCHEMA_Capabilities_add] = MERGES(AS_UNION),
    [SCHEMA_Capabilities_drop] = MERGES(AS_UNION),
    [SCHEMA_Container_envFrom] = MERGES(AS_UNION),
    [SCHEMA_PodDNSConfig_options] = MERGES(BY_KEY, SCHEMA_PodDNSConfigOption_name),
    [SCHEMA_PodSecurityContext_supplementalGroups] = MERGES(AS_UNION),
    [SCHEMA_PodSecurityContext_sysctls] = MERGES(BY_KEY, SCHEMA_Sysctl_name),
    [SCHEMA_PodSpec_readinessGates] = MERGES(BY_LATER_KEY, SCHEMA_PodReadinessGate_conditionType),
    [SCHEMA_PodSpec_tolerations] = MERGES(BY_KEY, SCHEMA_Toleration_key, SCHEMA_Toleration_effect),

    /* A blend of two of these would be invalid, or be what neither author meant. */
    [SCHEMA_AppArmorProfile] = MERGES(WHOLE),
    [SCHEMA_LifecycleHandler] = MERGES(WHOLE),
    [SCHEMA_Probe] = MERGES(WHOLE),
    [SCHEMA_SELinuxOptions] = MERGES(WHOLE),
    [SCHEMA_SeccompProfile] = MERGES(WHOLE),
};

/* The field's own, or else its type's. */
static const struct override *override_of(const struct schema *field)
{
    const struct override *own = &overrides[field - schemas];

    return own->exists ? own : &overrides[field->type];
}

const struct schema *schema_member(const struct schema *parent, struct text name)
{
    if (!parent)
        return NULL;
    if (parent->form == FORM_MAP)
        return &schemas[parent->type];
    SCHEMA_EACH(member, parent)
        if (text_equal(member->name, name))
            return member;
    return NULL;
}

const struct schema *schema_item(const struct schema *parent, const struct slice *item)
{
    return parent && parent->form == FORM_LIST ? &schemas[parent->type]
                                               : schema_member(parent, item->key);
}

enum slice_type schema_json_type(const struct schema *field)
{
    if (field->form != FORM_ONE)
        return field->form == FORM_LIST ? SLICE_ARRAY : SLICE_OBJECT;
    switch (field->type) {
    case SCHEMA_Boolean:
        return SLICE_BOOLEAN;
    case SCHEMA_Int32:
    case SCHEMA_Int64:
        return SLICE_NUMBER;
    case SCHEMA_String:
    case SCHEMA_IntOrString:
    case SCHEMA_Quantity:
    case SCHEMA_Time:
        return SLICE_STRING;
    default:
        return SLICE_OBJECT;
    }
}

enum merge_strategy schema_merge_strategy(const struct schema *field, const struct slice *value)
{
    if (field && override_of(field)->exists)
        return override_of(field)->strategy;
    if (field && field->keys[0])
        return MERGE_BY_KEY;
    return slice_is(value, SLICE_OBJECT) ? MERGE_BY_MEMBER : MERGE_WHOLE;
}

const struct schema *schema_key(const struct schema *list, size_t position)
{
    const struct override *override = override_of(list);
    enum schema_id key = (override->exists ? override->keys : list->keys)[position];

    return key ? &schemas[key] : NULL;
}

static struct text key_value(const struct schema *key, const struct slice *entry)
{
    const struct slice *value = key ? slice_find(entry, key->name) : NULL;
    struct text text = slice_is(value, SLICE_NUMBER) ? value->raw : slice_string(value);

    if (!text.length && key == &schemas[SCHEMA_ContainerPort_protocol])
        return text_of(POD_DEFAULT_PROTOCOL);
    return text;
}

struct text schema_entry_key(const struct schema *list, const struct slice *entry)
{
    return key_value(schema_key(list, 0), entry);
}

bool schema_same_keys(const struct schema *list, const struct slice *a, const struct slice *b)
{
    const struct schema *first = schema_key(list, 0), *second = schema_key(list, 1);

    if (schema_keyed_by_path(list))
        return is_same_path(key_value(first, a), key_value(first, b));
    return text_equal(key_value(first, a), key_value(first, b)) &&
           text_equal(key_value(second, a), key_value(second, b));
}

/* The taints of a failing node have no value, so Exists and Equal say the same of them. */
static struct text operator_of(const struct slice *toleration)
{
    const char *const *valueless =
        NAMES("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable");
    struct text test = slice_get_string(toleration, "operator");

    if (text_is(test, "Exists") && name_index(valueless, slice_get_string(toleration, "key")) >= 0)
        return text_of("Equal");
    return test.length ? test : text_of("Equal");
}

static bool tolerate_same_values(const struct slice *a, const struct slice *b)
{
    return text_equal(slice_get_string(a, "value"), slice_get_string(b, "value")) &&
           text_equal(operator_of(a), operator_of(b));
}

/* A container may use several requests of one claim, but not one of them and the whole claim. */
static bool requests_overlap(const struct slice *a, const struct slice *b)
{
    struct text first = slice_get_string(a, "request"), second = slice_get_string(b, "request");

    return !first.length || !second.length || text_equal(first, second);
}

bool schema_same_entry(const struct schema *list, const struct slice *a, const struct slice *b)
{
    return schema_same_keys(list, a, b) &&
           (list->type != SCHEMA_Toleration || tolerate_same_values(a, b)) &&
           (list->type != SCHEMA_ResourceClaim || requests_overlap(a, b));
}

bool schema_keyed_by_path(const struct schema *list)
{
    return list && list->keys[0] == SCHEMA_VolumeMount_mountPath;
}

const char *const *member_names(struct arena *arena, const struct schema *object)
{
    VECTOR(const char *) names = {0};

    SCHEMA_EACH(member, object)
        VECTOR_PUSH(arena, &names, member->name.data);
    VECTOR_PUSH(arena, &names, NULL);
    return names.items;
}
