/* The types that the checker reasons with, and that say how to read a variable's JSON. */
#pragma once

#include "pod/schema.h"

enum cel_kind {
    CEL_NULL,
    CEL_BOOL,
    CEL_INT,
    CEL_UINT,
    CEL_DOUBLE,
    CEL_STRING,
    CEL_BYTES,
    CEL_LIST,
    CEL_MAP,
    CEL_OPTIONAL,
    CEL_TYPE,
    CEL_QUANTITY,
    CEL_IMAGE,
    CEL_ERROR,  /* only values have this kind, and only types have the rest */
    CEL_OBJECT, /* a map whose keys are known, each with a type of its own */
    CEL_DYN,
    CEL_UNSET, /* what an empty list holds: it fits anything, and gives way to any other type */
    CEL_PARAMETER_A, /* in the signatures of functions */
    CEL_PARAMETER_B,
};

struct cel_field {
    const char *name;
    const struct cel_type *type;
};

struct cel_type {
    enum cel_kind kind;
    enum schema_id schema;          /* the type of the pod's schema that this stands for, if any */
    const struct cel_type *key;     /* of a map. It has no parts, so a type is a chain. */
    const struct cel_type *element; /* of a list, a map or an optional */
    const char *name;               /* of an object that the schema lacks, with its fields */
    const struct cel_field *fields;
};

extern const struct cel_type cel_dyn_type, cel_unset_type, cel_null_type, cel_bool_type,
    cel_int_type, cel_uint_type, cel_double_type, cel_string_type, cel_bytes_type, cel_type_type,
    cel_quantity_type, cel_image_type, cel_string_list_type, cel_string_map_type;

const struct cel_type *cel_list_type(struct arena *arena, const struct cel_type *element);
const struct cel_type *cel_optional_type(struct arena *arena, const struct cel_type *element);
const struct cel_type *cel_map_type(struct arena *arena, const struct cel_type *key,
                                    const struct cel_type *value);

/*
 * That of a field, or of a type's own row. A Quantity and a Time are strings. NULL, an IntOrString
 * and FieldsV1 are dyn.
 */
const struct cel_type *cel_schema_type(const struct schema *field);

/* The fields end with a NULL name. They are copied, but their names and types are borrowed. */
const struct cel_type *cel_object_type(struct arena *arena, const char *name,
                                       const struct cel_field *fields);

/* Such as "list(Container)". */
struct text cel_type_name(struct arena *arena, const struct cel_type *type);

/* As type() gives it. */
const char *cel_kind_name(enum cel_kind kind);

/* Whether nothing is known of the value before it is evaluated. */
static inline bool cel_type_is_open(const struct cel_type *type)
{
    return type->kind >= CEL_DYN;
}

static inline bool cel_type_has_keys(const struct cel_type *type)
{
    return type->kind == CEL_MAP || type->kind == CEL_OBJECT;
}

static inline bool cel_kind_is_key(enum cel_kind kind)
{
    return kind == CEL_STRING || kind == CEL_INT || kind == CEL_UINT || kind == CEL_BOOL;
}

/* That of a map's or an object's keys. Otherwise dyn. */
const struct cel_type *cel_key_type(const struct cel_type *type);

/* That of what a list, a map or an optional holds. Otherwise dyn. */
static inline const struct cel_type *cel_element_type(const struct cel_type *type)
{
    return type->element ? type->element : &cel_dyn_type;
}

/* That of an object's field, or NULL if it has no such field. */
const struct cel_type *cel_field_type(const struct cel_type *object, struct text name);

/* The same for a member of anything. It is dyn where nothing is known. */
const struct cel_type *cel_member_type(const struct cel_type *type, struct text name);

/* Ended by NULL. */
const char *const *cel_field_names(struct arena *arena, const struct cel_type *object);

bool cel_same_object(const struct cel_type *a, const struct cel_type *b);

/* How many lists, maps and optionals it nests. */
size_t cel_type_depth(const struct cel_type *type);

enum cel_strictness {
    CEL_STRICT,
    /* Maps with string keys may stand for objects, whose members differ in type. */
    CEL_MAPS_MAY_DIFFER,
};

/* The type that covers both, or NULL if no value could be of both. */
const struct cel_type *cel_common_type(struct arena *arena, const struct cel_type *a,
                                       const struct cel_type *b, enum cel_strictness strictness);
