#include "cel/type.h"

#include "base/spelling.h"

const struct cel_type cel_dyn_type = {.kind = CEL_DYN};
const struct cel_type cel_unset_type = {.kind = CEL_UNSET};
const struct cel_type cel_null_type = {.kind = CEL_NULL};
const struct cel_type cel_bool_type = {.kind = CEL_BOOL};
const struct cel_type cel_int_type = {.kind = CEL_INT};
const struct cel_type cel_uint_type = {.kind = CEL_UINT};
const struct cel_type cel_double_type = {.kind = CEL_DOUBLE};
const struct cel_type cel_string_type = {.kind = CEL_STRING};
const struct cel_type cel_bytes_type = {.kind = CEL_BYTES};
const struct cel_type cel_type_type = {.kind = CEL_TYPE};
const struct cel_type cel_quantity_type = {.kind = CEL_QUANTITY};
const struct cel_type cel_image_type = {.kind = CEL_IMAGE};
const struct cel_type cel_string_list_type = {CEL_LIST, .element = &cel_string_type};
const struct cel_type cel_string_map_type = {CEL_MAP, .key = &cel_string_type,
                                             .element = &cel_string_type};

/* clang-format off */
#define FORMS(name, kind) \
    static const struct cel_type forms_of_##name[] = { \
        [FORM_ONE] = {kind, .schema = SCHEMA_##name}, \
        [FORM_LIST] = {CEL_LIST, .element = forms_of_##name}, \
        [FORM_MAP] = {CEL_MAP, .key = &cel_string_type, .element = forms_of_##name}};
#define TYPE(name) FORMS(name, CEL_OBJECT)
#define FIELD(...)
#define KEYED FIELD
#define KEYED_TWICE FIELD
FORMS(String, CEL_STRING) FORMS(Boolean, CEL_BOOL) FORMS(Int32, CEL_INT) FORMS(Int64, CEL_INT)
FORMS(IntOrString, CEL_DYN) FORMS(Quantity, CEL_STRING) FORMS(Time, CEL_STRING)
FORMS(FieldsV1, CEL_DYN)
#include "pod/schema_table.h"
#undef TYPE

/* Each type of the schema in each form, so that the evaluator can follow a field at no cost. */
#define TYPE(name) [SCHEMA_##name] = forms_of_##name,
static const struct cel_type *const schema_forms[SCHEMA_COUNT] = {
    TYPE(String) TYPE(Boolean) TYPE(Int32) TYPE(Int64) TYPE(IntOrString) TYPE(Quantity) TYPE(Time)
    TYPE(FieldsV1)
#include "pod/schema_table.h"
};
/* clang-format on */

static const struct cel_type *new_type(struct arena *arena, struct cel_type type)
{
    return arena_duplicate(arena, &type, sizeof(type));
}

const struct cel_type *cel_list_type(struct arena *arena, const struct cel_type *element)
{
    return new_type(arena, (struct cel_type){CEL_LIST, .element = element});
}

const struct cel_type *cel_optional_type(struct arena *arena, const struct cel_type *element)
{
    return new_type(arena, (struct cel_type){CEL_OPTIONAL, .element = element});
}

const struct cel_type *cel_map_type(struct arena *arena, const struct cel_type *key,
                                    const struct cel_type *value)
{
    return new_type(arena, (struct cel_type){CEL_MAP, .key = key, .element = value});
}

const struct cel_type *cel_schema_type(const struct schema *field)
{
    return field ? &schema_forms[field->type][field->form] : &cel_dyn_type;
}

const struct cel_type *cel_object_type(struct arena *arena, const char *name,
                                       const struct cel_field *fields)
{
    size_t size = sizeof(*fields);

    for (const struct cel_field *field = fields; field->name; field++)
        size += sizeof(*fields);
    fields = arena_duplicate(arena, fields, size);
    return new_type(arena, (struct cel_type){CEL_OBJECT, .name = name, .fields = fields});
}

const char *cel_kind_name(enum cel_kind kind)
{
    static const char *const names[] = {
        [CEL_NULL] = "null_type", [CEL_BOOL] = "bool",
        [CEL_INT] = "int",        [CEL_UINT] = "uint",
        [CEL_DOUBLE] = "double",  [CEL_STRING] = "string",
        [CEL_BYTES] = "bytes",    [CEL_LIST] = "list",
        [CEL_MAP] = "map",        [CEL_OPTIONAL] = "optional_type",
        [CEL_TYPE] = "type",      [CEL_QUANTITY] = "kubernetes.Quantity",
        [CEL_IMAGE] = "image",    [CEL_ERROR] = "error",
        [CEL_OBJECT] = "map",     [CEL_DYN] = "dyn",
        [CEL_UNSET] = "dyn",      [CEL_PARAMETER_A] = "A",
        [CEL_PARAMETER_B] = "B",
    };

    return names[kind];
}

struct text cel_type_name(struct arena *arena, const struct cel_type *type)
{
    const char *element = type->element ? cel_type_name(arena, type->element).data : "";

    switch (type->kind) {
    case CEL_LIST:
        return arena_printf(arena, "list(%s)", element);
    case CEL_OPTIONAL:
        return arena_printf(arena, "optional(%s)", element);
    case CEL_MAP:
        return arena_printf(arena, "map(%s, %s)", cel_kind_name(type->key->kind), element);
    case CEL_OBJECT:
        return type->schema ? schemas[type->schema].name : text_of(type->name);
    case CEL_NULL:
        return text_of("null");
    case CEL_QUANTITY:
        return text_of("quantity");
    default:
        return text_of(cel_kind_name(type->kind));
    }
}

const struct cel_type *cel_key_type(const struct cel_type *type)
{
    if (type->kind == CEL_OBJECT)
        return &cel_string_type;
    return type->key ? type->key : &cel_dyn_type;
}

const struct cel_type *cel_field_type(const struct cel_type *object, struct text name)
{
    if (object->schema) {
        const struct schema *field = schema_member(&schemas[object->schema], name);
        return field ? cel_schema_type(field) : NULL;
    }
    for (const struct cel_field *field = object->fields; field->name; field++)
        if (text_is(name, field->name))
            return field->type;
    return NULL;
}

const struct cel_type *cel_member_type(const struct cel_type *type, struct text name)
{
    if (type->kind == CEL_MAP)
        return type->element;
    const struct cel_type *field = type->kind == CEL_OBJECT ? cel_field_type(type, name) : NULL;
    return field ? field : &cel_dyn_type;
}

const char *const *cel_field_names(struct arena *arena, const struct cel_type *object)
{
    VECTOR(const char *) names = {0};

    if (object->schema)
        return member_names(arena, &schemas[object->schema]);
    for (const struct cel_field *field = object->fields; field->name; field++)
        VECTOR_PUSH(arena, &names, field->name);
    VECTOR_PUSH(arena, &names, NULL);
    return names.items;
}

bool cel_same_object(const struct cel_type *a, const struct cel_type *b)
{
    return a->kind == CEL_OBJECT && b->kind == CEL_OBJECT && a->schema == b->schema &&
           (a->schema || strcmp(a->name, b->name) == 0);
}

size_t cel_type_depth(const struct cel_type *type)
{
    size_t depth = 0;

    for (; type->element; type = type->element)
        depth++;
    return depth;
}

static bool is_nullable(const struct cel_type *type)
{
    return type->kind == CEL_OBJECT || type->kind == CEL_OPTIONAL || type->kind == CEL_QUANTITY ||
           type->kind == CEL_IMAGE;
}

/* A map is the only way to write an object. With `{}` as a default, fields are still checked. */
static const struct cel_type *object_with(const struct cel_type *object,
                                          const struct cel_type *other)
{
    if (other->kind != CEL_MAP)
        return cel_same_object(object, other) ? object : NULL;
    if (other->key->kind == CEL_UNSET)
        return object;
    return other->key->kind == CEL_STRING || other->key->kind == CEL_DYN ? &cel_dyn_type : NULL;
}

static const struct cel_type *common_container(struct arena *arena, const struct cel_type *a,
                                               const struct cel_type *b,
                                               enum cel_strictness strictness)
{
    const struct cel_type *key = a->key ? cel_common_type(arena, a->key, b->key, strictness) : NULL;
    const struct cel_type *element = cel_common_type(arena, a->element, b->element, strictness);

    if (!element && strictness == CEL_MAPS_MAY_DIFFER && key && key->kind == CEL_STRING)
        element = &cel_dyn_type;
    if (!element || (a->key && !key))
        return NULL;
    if (key == a->key && element == a->element)
        return a;
    if (key == b->key && element == b->element)
        return b;
    return new_type(arena, (struct cel_type){a->kind, .key = key, .element = element});
}

const struct cel_type *cel_common_type(struct arena *arena, const struct cel_type *a,
                                       const struct cel_type *b, enum cel_strictness strictness)
{
    if (a == b || b->kind == CEL_UNSET || (b->kind == CEL_NULL && is_nullable(a)))
        return a;
    if (a->kind == CEL_UNSET || (a->kind == CEL_NULL && is_nullable(b)))
        return b;
    if (a->kind == CEL_DYN || b->kind == CEL_DYN)
        return &cel_dyn_type;
    if (a->kind == CEL_OBJECT || b->kind == CEL_OBJECT)
        return a->kind == CEL_OBJECT ? object_with(a, b) : object_with(b, a);
    if (a->kind != b->kind)
        return NULL;
    return a->element ? common_container(arena, a, b, strictness) : a;
}
