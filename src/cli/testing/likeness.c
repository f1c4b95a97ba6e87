#include "cli/testing/likeness.h"

#include "base/spelling.h"
#include "cli/testing/policy_test.h"
#include "engine/list_index.h"
#include "engine/path.h"
#include "pod/defaults.h"
#include "pod/mount_path.h"
#include "pod/quantity.h"
#include "pod/walk.h"

#include <float.h>
#include <math.h>

/* One value that is expected, and what the pod has in its place. */
struct pair {
    const struct slice *expected;
    const struct slice *found;   /* NULL if the pod has none */
    const struct schema *schema; /* NULL outside the pod's metadata and spec */
    struct text field, path;     /* in the test, and in the pod */
};

static void compare(struct misses *misses, const struct pair *pair);

bool is_left_out(const struct schema *holder, const struct slice *member)
{
    return holder && holder->form != FORM_MAP && member->parent->type == SLICE_OBJECT &&
           is_dropped(schema_member(holder, member->key), member);
}

struct text describe_entries(struct arena *arena, const struct schema *schema,
                             const struct slice *list)
{
    AUTO(buffer) out = {0};

    buffer_add(&out, "(none");
    SLICE_EACH(entry, list) {
        buffer_add(&out, entry == slice_first(list) ? "; the list has " : ", ");
        buffer_add(&out, quoted(arena, list_entry_key(schema, entry)));
    }
    buffer_add_byte(&out, ')');
    return arena_copy(arena, buffer_text(&out));
}

static void add_miss(struct misses *misses, const struct pair *pair)
{
    miss_add(misses, pair->field, pair->path, miss_value(misses, pair->expected),
             miss_value(misses, pair->found));
}

/* The pair for the item at `index` of the expected collection, with nothing found as yet. */
static struct pair step_into(struct arena *arena, const struct pair *outer,
                             const struct slice *item, size_t index)
{
    const struct schema *holder = outer->schema;
    AUTO(buffer) field = {0};
    AUTO(buffer) path = {0};

    buffer_add_text(&field, outer->field);
    path_add_item(&field, holder, item, index);
    buffer_add_text(&path, outer->path);
    if (holder && holder->form == FORM_MAP)
        buffer_printf(&path, "[%.*s]", TEXT_ARGS(item->key));
    else if (holder && holder->form == FORM_LIST && list_entry_key(holder, item).length)
        path_add_step(&path, holder, item, PATH_EXACT);
    else
        path_add_item(&path, holder, item, index);
    return (struct pair){item, NULL, schema_item(holder, item),
                         arena_copy(arena, buffer_text(&field)),
                         arena_copy(arena, buffer_text(&path))};
}

/* An empty volume source or label selector means something, which its absence doesn't. */
static bool counts_when_empty(const struct schema *schema)
{
    return schema && (schema->holder == SCHEMA_Volume || schema->type == SCHEMA_LabelSelector);
}

/* A probe with no delay is still a probe, whereas {limits: {cpu: null}} asks for no resources. */
static bool must_be_there(const struct pair *pair)
{
    SLICE_EACH(member, pair->expected)
        if (member->type != SLICE_NULL && !slice_is_collection(member) &&
            is_left_out(pair->schema, member))
            return true;
    return counts_when_empty(pair->schema);
}

static void compare_members(struct misses *misses, const struct pair *pair)
{
    if (!pair->found && must_be_there(pair)) {
        add_miss(misses, pair);
        return;
    }
    SLICE_EACH(member, pair->expected) {
        struct pair inner = step_into(misses->arena, pair, member, 0);
        inner.found = slice_find(pair->found, member->key);
        bool has_none = !inner.found || is_left_out(pair->schema, inner.found);
        if (!has_none || (member->type != SLICE_NULL && !is_left_out(pair->schema, member)))
            compare(misses, &inner);
    }
}

static bool has_first_key_of(const struct schema *list, const struct slice *entry,
                             const struct slice *other)
{
    struct text key = list_entry_key(list, entry), other_key = list_entry_key(list, other);

    return schema_keyed_by_path(list) ? is_same_path(key, other_key) : text_equal(key, other_key);
}

static size_t namesakes_after(const struct schema *list, const struct slice *entry)
{
    size_t count = 0;

    for (const struct slice *later = entry->next; later; later = later->next)
        count += has_first_key_of(list, entry, later);
    return count;
}

/* Of variables with one name, a container sees the last. So they are paired from the end. */
static bool can_be_meant(const struct schema *list, const struct slice *expected,
                         const struct slice *entry)
{
    return has_first_key_of(list, expected, entry) &&
           (list->type != SCHEMA_EnvVar ||
            namesakes_after(list, expected) == namesakes_after(list, entry));
}

/* Ports and tolerations may share their first key, and a case needn't give the rest. */
static void compare_with_closest(struct misses *misses, const struct pair *list, struct pair entry)
{
    const struct slice *closest = NULL;
    size_t fewest = SIZE_MAX;

    SLICE_EACH(candidate, list->found) {
        AUTO(arena) scratch = {0};
        struct misses trial = {.arena = &scratch};
        if (!can_be_meant(list->schema, entry.expected, candidate))
            continue;
        entry.found = candidate;
        compare(&trial, &entry);
        if (trial.count < fewest) {
            fewest = trial.count;
            closest = candidate;
        }
    }
    entry.found = closest;
    if (closest)
        compare(misses, &entry);
    else
        miss_add(misses, entry.field, entry.path, miss_value(misses, entry.expected),
                 describe_entries(misses->arena, list->schema, list->found));
}

static void compare_by_identity(struct misses *misses, const struct pair *pair)
{
    size_t index = 0;

    SLICE_EACH(entry, pair->expected)
        compare_with_closest(misses, pair, step_into(misses->arena, pair, entry, index++));
}

static void compare_in_order(struct misses *misses, const struct pair *pair)
{
    const struct slice *found = slice_first(pair->found);
    size_t index = 0;

    if (!slice_is(found, SLICE_OBJECT) || slice_count(pair->expected) != slice_count(pair->found)) {
        if (!slice_equal(pair->expected, pair->found))
            add_miss(misses, pair);
        return;
    }
    SLICE_EACH(entry, pair->expected) {
        struct pair inner = step_into(misses->arena, pair, entry, index++);
        inner.found = found;
        compare(misses, &inner);
        found = found->next;
    }
}

static bool is_empty(const struct schema *schema, const struct slice *value)
{
    if (!value || value->type == SLICE_NULL)
        return !counts_when_empty(schema);
    SLICE_EACH(item, value)
        if (item->type != SLICE_NULL && !is_left_out(schema, item))
            return false;
    return true;
}

/* The tolerance is for the rounding that tells 1.1G from 1100M. */
static bool is_same_amount(const struct slice *expected, const struct slice *found)
{
    double amount = quantity_amount(expected);

    return fabs(amount - quantity_amount(found)) <= 4 * DBL_EPSILON * fabs(amount);
}

static bool is_same_value(const struct pair *pair)
{
    if (pair->expected->type == SLICE_NULL)
        return false;
    if (slice_is_collection(pair->expected))
        return is_empty(pair->schema, pair->found);
    if (pair->schema && pair->schema->type == SCHEMA_Quantity)
        return is_same_amount(pair->expected, pair->found);
    if (pair->schema == &schemas[SCHEMA_ContainerPort_protocol] && !pair->found)
        return text_is(slice_string(pair->expected), POD_DEFAULT_PROTOCOL);
    if (pair->schema == &schemas[SCHEMA_VolumeMount_mountPath] && pair->found)
        return is_same_path(slice_string(pair->expected), slice_string(pair->found));
    return slice_equal(pair->expected, pair->found);
}

static void compare(struct misses *misses, const struct pair *pair)
{
    if (!slice_first(pair->expected)) {
        if (!is_same_value(pair))
            add_miss(misses, pair);
    } else if (pair->expected->type == SLICE_OBJECT) {
        compare_members(misses, pair);
    } else if (schema_merge_strategy(pair->schema, pair->expected) == MERGE_WHOLE) {
        compare_in_order(misses, pair);
    } else {
        compare_by_identity(misses, pair);
    }
}

void check_likeness(struct misses *misses, struct text field, const struct slice *expected,
                    const struct slice *pod)
{
    compare(misses, &(struct pair){expected, pod, expected_pod_schema, field, text_of("")});
}
