#include "policy/field.h"

#include "base/utf8.h"
#include "pod/mismatch.h"
#include "pod/walk.h"

#include <inttypes.h>

enum {
    /* Nobody reads further, and a status has no room for more. */
    MOST_PROBLEMS = 200,
};

void field_problem(struct field field, const char *format, ...)
{
    struct policy *policy = field.policy;
    va_list arguments;

    if (policy->problems.count >= MOST_PROBLEMS)
        return;
    va_start(arguments, format);
    struct text cause = arena_vprintf(&policy->arena, format, arguments);
    va_end(arguments);
    VECTOR_EACH(noted, &policy->problems)
        if (text_equal(noted->field, field.path) && text_equal(noted->cause, cause))
            return;
    VECTOR_PUSH(&policy->arena, &policy->problems,
                (struct policy_problem){arena_copy(&policy->arena, field.path), cause});
}

const char *field_quote(struct field field, struct text text)
{
    return quoted(field.scratch, text);
}

bool field_passes(struct field field, struct text text, const char *fault)
{
    if (fault)
        field_problem(field, "%s %s", field_quote(field, text), fault);
    return !fault;
}

static struct field named_child(struct field object, struct text name, const struct slice *value)
{
    object.value = value;
    object.path = arena_printf(object.scratch, "%.*s%s%.*s", TEXT_ARGS(object.path),
                               object.path.length ? "." : "", TEXT_ARGS(name));
    return object;
}

struct field field_member(struct field object, const char *name)
{
    return named_child(object, text_of(name), slice_get(object.value, name));
}

struct field field_element(struct field list, size_t index, const struct slice *value)
{
    list.value = value;
    list.path = arena_printf(list.scratch, "%.*s[%zu]", TEXT_ARGS(list.path), index);
    return list;
}

struct field field_entry(struct field map, const struct slice *member)
{
    map.value = member;
    map.path =
        arena_printf(map.scratch, "%.*s[%s]", TEXT_ARGS(map.path), field_quote(map, member->key));
    return map;
}

struct field field_given(struct field object, const struct slice *member)
{
    return field_child(object, NULL, 0, member);
}

struct field field_child(struct field collection, const struct schema *schema, size_t index,
                         const struct slice *item)
{
    AUTO(buffer) path = {0};

    buffer_add_text(&path, collection.path);
    path_add_item(&path, schema, item, index);
    collection.value = item;
    collection.path = arena_copy(collection.scratch, buffer_text(&path));
    return collection;
}

bool field_require(struct field field)
{
    if (!field.value)
        field_problem(field, "is required");
    return field.value != NULL;
}

bool field_has_type(struct field field, enum slice_type type)
{
    static const char *const descriptions[] = {
        [SLICE_NULL] = "null",       [SLICE_BOOLEAN] = "a boolean", [SLICE_NUMBER] = "a number",
        [SLICE_STRING] = "a string", [SLICE_ARRAY] = "a list",      [SLICE_OBJECT] = "an object",
    };

    if (!field.value || field.value->type == type)
        return field.value != NULL;
    if (is_hole(field.value)) {
        field_problem(field, "can't be computed with " HOLE_KEY "; it must be %s",
                      descriptions[type]);
        return false;
    }
    bool lacks_quotes = type == SLICE_STRING &&
                        (field.value->type == SLICE_BOOLEAN || field.value->type == SLICE_NUMBER);
    field_problem(field, "must be %s, not %s%s", descriptions[type],
                  descriptions[field.value->type], lacks_quotes ? ": put it in quotes" : "");
    return false;
}

bool field_object(struct field field, const char *const *known)
{
    if (!field_has_type(field, SLICE_OBJECT))
        return false;
    SLICE_EACH(member, field.value)
        if (name_index(known, member->key) < 0 && field.policy->problems.count < MOST_PROBLEMS)
            field_problem(field_given(field, member), "unknown field; %s",
                          spelling_advice(field.scratch, known, member->key));
    return true;
}

void field_check_spelling(struct field object, const char *const *known)
{
    SLICE_EACH(member, object.value) {
        const char *meant =
            name_index(known, member->key) < 0 ? name_mistyped(known, member->key) : NULL;
        if (meant)
            field_problem(field_given(object, member), "unknown field; did you mean \"%s\"?",
                          meant);
    }
}

void field_check_types(struct field field, const struct schema *schema)
{
    struct mismatches found = find_mismatches(field.scratch, schema, field.value, field.path);

    VECTOR_EACH(mismatch, &found) {
        struct field wrong = {field.policy, field.scratch, mismatch->value, mismatch->path};
        if (mismatch->is_port)
            field_problem(wrong, MUST_BE_A_PORT);
        else
            field_has_type(wrong, mismatch->wanted);
    }
}

struct fields field_list(struct field field, size_t most)
{
    struct fields elements = {0};

    if (!field_has_type(field, SLICE_ARRAY))
        return elements;
    SLICE_EACH(item, field.value) {
        if (elements.count == most) {
            field_problem(field, "has %zu items; the limit is %zu", slice_count(field.value), most);
            break;
        }
        VECTOR_PUSH(field.scratch, &elements, field_element(field, elements.count, item));
    }
    return elements;
}

void field_check_unique(const struct fields *list, const struct field *element, const char *key)
{
    struct text identity = slice_get_string(element->value, key);

    for (const struct field *other = list->items; identity.length && other < element; other++)
        if (text_equal(identity, slice_get_string(other->value, key))) {
            field_problem(field_member(*element, key), "%s is a duplicate: %s has it too",
                          field_quote(*element, identity), other->path.data);
            return;
        }
}

struct text field_long_string(struct field field, size_t most_characters)
{
    if (!field_has_type(field, SLICE_STRING))
        return NO_TEXT;
    /* The API server measures strings in characters. */
    size_t count = utf8_count(field.value->string);
    if (count <= most_characters)
        return arena_copy(&field.policy->arena, field.value->string);
    field_problem(field, "has %zu characters; the limit is %zu", count, most_characters);
    return NO_TEXT;
}

struct text field_string(struct field field, text_fault *fault)
{
    struct text text = field_long_string(field, POLICY_LONGEST_STRING);

    return !text.data || !fault || field_passes(field, text, fault(text)) ? text : NO_TEXT;
}

struct texts field_strings(struct field field, text_fault *fault)
{
    struct fields elements = field_list(field, POLICY_MOST_ITEMS);
    struct texts texts = {0};

    VECTOR_EACH(element, &elements) {
        struct text text = field_string(*element, fault);
        if (text.data)
            VECTOR_PUSH(&field.policy->arena, &texts, text);
    }
    return texts;
}

bool field_boolean(struct field field)
{
    return field_has_type(field, SLICE_BOOLEAN) && slice_is_true(field.value);
}

int64_t field_integer(struct field field, int64_t fallback, int64_t least, int64_t most)
{
    int64_t number;

    if (!field_has_type(field, SLICE_NUMBER))
        return fallback;
    if (text_to_integer(field.value->raw, &number) && number >= least && number <= most)
        return number;
    field_problem(field, "must be a whole number from %" PRId64 " to %" PRId64, least, most);
    return fallback;
}

/* -1 if it is absent or bad. */
static int find_choice(struct field field, const char *const *names)
{
    if (!field_has_type(field, SLICE_STRING))
        return -1;
    struct text word = field.value->string;
    int index = name_index(names, word);
    if (index < 0)
        field_problem(field, "unsupported value %s; %s", field_quote(field, word),
                      spelling_advice(field.scratch, names, word));
    return index;
}

unsigned field_choice(struct field field, const char *const *names)
{
    int index = find_choice(field, names);

    return index < 0 ? 0 : (unsigned)index;
}

uint64_t field_choice_set(struct field field, const char *const *names)
{
    struct fields elements = field_list(field, POLICY_MOST_ITEMS);
    uint64_t set = 0;

    VECTOR_EACH(element, &elements) {
        int index = find_choice(*element, names);
        if (index < 0)
            continue;
        if (set & (UINT64_C(1) << index))
            field_problem(*element, "\"%s\" is a duplicate", names[index]);
        set |= UINT64_C(1) << index;
    }
    return set;
}
