#include "policy/validity/result.h"

#include "pod/defaults.h"
#include "pod/image.h"
#include "pod/mismatch.h"
#include "policy/field.h"
#include "policy/validity/pod.h"

static bool has_earlier_twin(const struct schema *list, const struct slice *entry)
{
    for (const struct slice *other = slice_first(entry->parent); other != entry;
         other = slice_skip_removed(other->next))
        if (schema_same_entry(list, entry, other))
            return true;
    return false;
}

/* Two entries with the same keys would displace each other at every admission. */
static const char *list_fault(const struct visit *list)
{
    enum merge_strategy strategy = schema_merge_strategy(list->field, list->value);

    if (strategy != MERGE_BY_KEY && strategy != MERGE_BY_LATER_KEY)
        return NULL;
    if (slice_count(list->value) > POLICY_MOST_ITEMS)
        return "has more than 256 entries";
    SLICE_EACH(entry, list->value) {
        if (list->field->type != SCHEMA_Toleration && !schema_entry_key(list->field, entry).length)
            return "has an entry without the field that tells it from the others";
        if (strategy == MERGE_BY_KEY && has_earlier_twin(list->field, entry))
            return "has the same entry twice";
    }
    return NULL;
}

/* The server admits most of these, but the container then doesn't start. */
static const char *string_fault(const struct visit *visit)
{
    struct text text = visit->value->string;

    if (memchr(text.data, '\0', text.length))
        return "has a NUL character";
    if (visit->field == &schemas[SCHEMA_Container_image] ||
        visit->field == &schemas[SCHEMA_ImageVolumeSource_reference])
        return image_is_well_formed(text) ? NULL : "is not a reference to an image";
    return !text.length && is_always_defaulted(visit->field) ? "must not be empty" : NULL;
}

static const char *own_fault(const struct visit *visit)
{
    static const char *const wrong_types[] = {
        [SLICE_BOOLEAN] = "must be a boolean", [SLICE_NUMBER] = "must be a number",
        [SLICE_STRING] = "must be a string",   [SLICE_ARRAY] = "must be a list",
        [SLICE_OBJECT] = "must be an object",
    };

    if (!visit->field)
        return "has an unknown field";
    if (!has_json_type_of(visit->field, visit->value))
        return wrong_types[schema_json_type(visit->field)];
    if (visit->value->type == SLICE_STRING)
        return string_fault(visit);
    return visit->value->type == SLICE_ARRAY ? list_fault(visit) : NULL;
}

static bool check(void *found, const struct visit *visit)
{
    const char *fault = own_fault(visit);
    struct text path = visit->path;

    /* The name of an unknown field is a value too. */
    path.length = visit->field ? path.length : visit->outer->path.length;
    if (fault)
        objection_add(found, OBJECTION_INVALID, path, "%s", fault);
    return !fault;
}

/* A map's keys may have been computed. */
static void add_path_without_keys(struct buffer *out, struct text path)
{
    const char *key = path.length ? memmem(path.data, path.length, "[\"", 2) : NULL;

    path.length = key ? (size_t)(key - path.data) : path.length;
    buffer_add_text(out, text_from(path, text_starts_with(path, text_of("."))));
    buffer_add(out, key ? "[*]" : "");
}

static const char *first_fault(const struct objections *found, int kubernetes)
{
    AUTO(buffer) words = {0};

    VECTOR_EACH(objection, found) {
        if (objection->kind == OBJECTION_GATED && objection->since <= kubernetes)
            continue;
        add_path_without_keys(&words, objection->path);
        buffer_printf(&words, "%s%s", words.length ? ": " : "", objection->cause.data);
        return arena_copy(found->arena, buffer_text(&words)).data;
    }
    return NULL;
}

const char *result_fault(struct arena *arena, const struct visit *result, int kubernetes)
{
    struct objections found = {.arena = arena, .is_unjudged = true, .hides_values = true};

    pod_walk_from(result, check, &found);
    if (!found.count)
        find_objections_from(&found, result);
    return first_fault(&found, kubernetes);
}

const char *holder_fault(struct arena *arena, const struct visit *holder)
{
    struct objections found = {.arena = arena, .is_unjudged = true, .hides_values = true};

    if (!holder->field || holder->value->type != schema_json_type(holder->field))
        return NULL;
    if (holder->field->form == FORM_LIST)
        return list_fault(holder);
    if (holder->field->form == FORM_ONE)
        find_joint_objections(&found, holder);
    return first_fault(&found, 0);
}
