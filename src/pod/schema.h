/*
 * The fields of a pod: their types, and how their lists merge. A field that is newer than the table
 * has no schema, so each function here takes NULL for one, except where it asks for a keyed list.
 */
#pragma once

#include "json/slice.h"

/* That of pod/schema_table.h. */
#define SCHEMA_RELEASE "1.34"

/* The one default that matters here, since it is part of a port's key. */
#define POD_DEFAULT_PROTOCOL "TCP"

/* Each type and field has a row: SCHEMA_Container, SCHEMA_Container_env and so on. */
enum schema_id {
    SCHEMA_NONE,
    SCHEMA_String,
    SCHEMA_Boolean,
    SCHEMA_Int32,
    SCHEMA_Int64,
    SCHEMA_IntOrString,
    SCHEMA_Quantity,
    SCHEMA_Time,
    SCHEMA_FieldsV1, /* an object that may hold anything */
#define TYPE(type) SCHEMA_##type,
#define FIELD(holder, name, ...) SCHEMA_##holder##_##name,
#define KEYED FIELD
#define KEYED_TWICE FIELD
#include "pod/schema_table.h"
#undef TYPE
#undef FIELD
#undef KEYED
#undef KEYED_TWICE
    SCHEMA_COUNT
};

enum schema_form {
    FORM_ONE,
    FORM_LIST,
    FORM_MAP, /* an object whose keys are the user's */
};

/* A field. A type's own row describes one value of that type, such as an entry of a list. */
struct schema {
    struct text name;
    enum schema_id holder : 16; /* SCHEMA_NONE in a type's own row */
    enum schema_id type : 16;   /* of the value, or of each entry of a list or a map */
    enum schema_form form;
    uint16_t keys[2]; /* the fields by which the server tells a list's entries apart, if any */
};

/* Indexed by enum schema_id. The fields of a type follow its own row. */
extern const struct schema schemas[];

extern const struct schema *const pod_spec_schema, *const container_schema;

/* Declares `member` as each field of the type of `parent`, which may not be NULL. */
#define SCHEMA_EACH(member, parent)                                  \
    for (const struct schema *member = &schemas[(parent)->type + 1]; \
         member->holder == (parent)->type; member++)

/* A member of an object, of a list's entries or of a map. NULL if there is no such field. */
const struct schema *schema_member(const struct schema *parent, struct text name);

/* The same for a member, or for an entry of a list. */
const struct schema *schema_item(const struct schema *parent, const struct slice *item);

/* How JSON writes the field, which may not be NULL. Some strings can be given as numbers too. */
enum slice_type schema_json_type(const struct schema *field);

enum merge_strategy {
    MERGE_WHOLE,     /* one value, never blended */
    MERGE_BY_MEMBER, /* an object */
    MERGE_BY_KEY,    /* a list of objects that their keys tell apart, each merged whole */
    /* The same, for a list that the first release took whole. A rule may repeat its keys. */
    MERGE_BY_LATER_KEY,
    MERGE_AS_UNION, /* a list in which each entry is its own key */
};

/* Unless the field says otherwise, an object merges by member and any other value whole. */
enum merge_strategy schema_merge_strategy(const struct schema *field, const struct slice *value);

/* The first or second key of a list that merges by key. NULL if there is no such key. */
const struct schema *schema_key(const struct schema *list, size_t position);

/* The value of the entry's first key: a string, or a number as written. Otherwise absent. */
struct text schema_entry_key(const struct schema *list, const struct slice *entry);

/* Whether two entries of a list that merges by key agree in its keys. */
bool schema_same_keys(const struct schema *list, const struct slice *a, const struct slice *b);

/* Whether they are the same entry. For tolerations and a container's claims that takes more. */
bool schema_same_entry(const struct schema *list, const struct slice *a, const struct slice *b);

/* Whether the first key is a path, so that spellings of it which differ can be the same key. */
bool schema_keyed_by_path(const struct schema *list);

/* The names of an object's fields, and then NULL. */
const char *const *member_names(struct arena *arena, const struct schema *object);
