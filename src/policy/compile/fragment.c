#include "policy/compile/fragment.h"

#include "pod/quantity.h"
#include "policy/compile/holes.h"
#include "json/draft.h"

#include <math.h>

enum scrutiny {
    SCRUTINY_NONE,  /* only the types of what is sent to the server */
    SCRUTINY_FORM,  /* it must be an object, and even an empty list won't do */
    SCRUTINY_TYPOS, /* also, a member that is a typo away from a known one is a problem */
};

/*
 * The types that authors mostly write, as far as they lead to each other. It can't be every type: a
 * field that is newer than the schema must work, and may well look like a typo of an old one.
 */
static const enum scrutiny scrutinies[SCHEMA_COUNT] = {
    [SCHEMA_AppArmorProfile] = SCRUTINY_FORM,
    [SCHEMA_Capabilities] = SCRUTINY_TYPOS,
    [SCHEMA_Container] = SCRUTINY_TYPOS,
    [SCHEMA_ContainerPort] = SCRUTINY_TYPOS,
    [SCHEMA_EnvVar] = SCRUTINY_TYPOS,
    [SCHEMA_HostPathVolumeSource] = SCRUTINY_TYPOS,
    [SCHEMA_Lifecycle] = SCRUTINY_TYPOS,
    [SCHEMA_LifecycleHandler] = SCRUTINY_TYPOS,
    [SCHEMA_LocalObjectReference] = SCRUTINY_TYPOS,
    [SCHEMA_PodDNSConfig] = SCRUTINY_TYPOS,
    [SCHEMA_PodDNSConfigOption] = SCRUTINY_TYPOS,
    [SCHEMA_PodSecurityContext] = SCRUTINY_TYPOS,
    [SCHEMA_PodSpec] = SCRUTINY_TYPOS,
    [SCHEMA_Probe] = SCRUTINY_TYPOS,
    [SCHEMA_Quantity] = SCRUTINY_FORM,
    [SCHEMA_ResourceRequirements] = SCRUTINY_TYPOS,
    [SCHEMA_SELinuxOptions] = SCRUTINY_FORM,
    [SCHEMA_SeccompProfile] = SCRUTINY_FORM,
    [SCHEMA_SecurityContext] = SCRUTINY_TYPOS,
    [SCHEMA_Sysctl] = SCRUTINY_TYPOS,
    [SCHEMA_Toleration] = SCRUTINY_TYPOS,
    [SCHEMA_TopologySpreadConstraint] = SCRUTINY_TYPOS,
    [SCHEMA_Volume] = SCRUTINY_TYPOS,
    [SCHEMA_VolumeMount] = SCRUTINY_TYPOS,
};

static void scrutinise(struct field field, const struct schema *schema);

static void check_members(struct field object, const struct schema *schema)
{
    bool has_unknown = false;

    SLICE_EACH(member, object.value) {
        const struct schema *inner = schema_member(schema, member->key);
        has_unknown |= !inner;
        if (!inner || member->type == SLICE_NULL || is_hole(member))
            continue;
        if (schema->type != SCHEMA_Quantity)
            scrutinise(field_given(object, member), inner);
        else if (isnan(quantity_amount(member))) /* The server wouldn't name the field. */
            field_problem(field_entry(object, member), MUST_BE_A_QUANTITY);
    }
    if (has_unknown && scrutinies[schema->type] == SCRUTINY_TYPOS)
        field_check_spelling(object, member_names(object.scratch, schema));
}

/* Such an entry is told from the others only once it is computed. */
static bool has_computed_key(const struct schema *list, const struct slice *entry)
{
    bool goes_by_more = list->type == SCHEMA_Toleration || list->type == SCHEMA_ResourceClaim;

    SLICE_EACH(member, entry) {
        const struct schema *field = schema_member(list, member->key);
        if (is_hole(member) &&
            (goes_by_more || field == schema_key(list, 0) || field == schema_key(list, 1)))
            return true;
    }
    return is_hole(entry);
}

/* Two entries with the same keys would displace each other at every admission. */
static void check_entry(const struct fields *list, const struct field *entry,
                        const struct schema *schema)
{
    const struct schema *first = schema_key(schema, 0), *second = schema_key(schema, 1);

    if (is_hole(entry->value) || !field_has_type(*entry, SLICE_OBJECT))
        return;
    check_members(*entry, schema);
    if (has_computed_key(schema, entry->value))
        return;
    struct field key = field_member(*entry, first->name.data);
    /* A toleration with no key tolerates every taint. */
    if (schema->type != SCHEMA_Toleration && !field_require(key))
        return;
    if (key.value && !field_has_type(key, schema_json_type(first)))
        return;
    for (const struct field *other = list->items; other < entry; other++)
        if (schema_same_entry(schema, entry->value, other->value) &&
            !has_computed_key(schema, other->value)) {
            field_problem(key, "is a duplicate: %s has the same %s%s%s%s", other->path.data,
                          first->name.data, schema->type == SCHEMA_Toleration ? ", value" : "",
                          second ? " and " : "", second ? second->name.data : "");
            return;
        }
}

static void scrutinise(struct field field, const struct schema *schema)
{
    enum merge_strategy strategy = schema_merge_strategy(schema, field.value);

    if (strategy == MERGE_BY_KEY || strategy == MERGE_AS_UNION) {
        struct fields entries = field_list(field, POLICY_MOST_ITEMS);
        if (strategy == MERGE_BY_KEY)
            VECTOR_EACH(entry, &entries)
                check_entry(&entries, entry, schema);
    } else if (schema->form != FORM_LIST && scrutinies[schema->type] &&
               field_has_type(field, SLICE_OBJECT)) {
        check_members(field, schema);
    }
}

void drop_empty_lists(struct draft *draft, struct slice *collection)
{
    SLICE_EACH(item, collection)
        if (item->type == SLICE_ARRAY && !slice_first(item) && collection->type == SLICE_OBJECT)
            draft_remove_item(draft, item);
        else
            drop_empty_lists(draft, item);
}

const struct slice *fragment_copy(struct arena *arena, const struct slice *value)
{
    AUTO(arena) scratch = {0};
    AUTO(buffer) json = {0};
    struct draft draft = {.arena = &scratch};
    struct slice holder = {.type = SLICE_ARRAY};
    struct slice *copy = draft_append(&draft, &holder, value);

    drop_empty_lists(&draft, copy);
    slice_write_canonical(&json, copy);
    return slice_parse(arena, arena_copy(arena, buffer_text(&json)), NULL);
}

struct fragment fragment_compile(struct field field, const struct schema *schema)
{
    if (is_hole(field.value)) {
        field_problem(field, "can't be computed as a whole; use " HOLE_KEY " for the values in it");
        return (struct fragment){0};
    }
    scrutinise(field, schema);
    if (!slice_is(field.value, schema_json_type(schema)))
        return (struct fragment){0};
    const struct slice *copy = fragment_copy(&field.policy->arena, field.value);
    if (!slice_first(copy))
        return (struct fragment){0};
    if (copy->raw.length > FRAGMENT_MOST_BYTES) {
        field_problem(field, "takes %zu bytes as JSON; the limit is %d", copy->raw.length,
                      FRAGMENT_MOST_BYTES);
    } else {
        refuse_empty_holes(field, schema);
        field.value = without_holes(field.scratch, copy);
        field_check_types(field, schema);
    }
    return (struct fragment){copy, copy};
}
