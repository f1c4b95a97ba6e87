/*
 * Reading a resource field by field. A reader that meets a bad value notes the problem under the
 * field's path and answers as if the field were absent, so that one run finds every problem.
 */
#pragma once

#include "base/spelling.h"
#include "pod/schema.h"
#include "policy/policy.h"

/* The CRD states the same limits. */
enum {
    POLICY_MOST_RULES = 64,     /* of each kind; also a selector's tests */
    POLICY_MOST_VOLUMES = 48,   /* in one injection, and as many mounts */
    POLICY_MOST_ITEMS = 256,    /* in any other list */
    POLICY_LONGEST_STRING = 512 /* in characters; annotations' values have their own limit */
};

/* Of a whole policy. */
enum {
    POLICY_MOST_EXPRESSIONS = 512,
    POLICY_MOST_CEL_BYTES = 64 * 1024,
    POLICY_MOST_STEPS_TO_COMPILE = 500 * 1000, /* its patterns, above all */
};

struct field {
    struct policy *policy;     /* takes the problems, and the copies of what is read */
    struct arena *scratch;     /* holds paths and lists of fields */
    const struct slice *value; /* NULL if absent */
    struct text path;
};

struct fields {
    VECTOR_FIELDS(struct field);
};

/* A check in the manner of policy/syntax.h. */
typedef const char *text_fault(struct text text);

/* Whether the path is `outer`, or leads into it. */
static inline bool path_is_within(struct text path, struct text outer)
{
    return text_starts_with(path, outer) &&
           (path.length == outer.length || strchr(".[", path.data[outer.length]));
}

void field_problem(struct field field, const char *format, ...) PRINTF_LIKE(2, 3);

/* Notes `"TEXT" FAULT`, unless `fault` is NULL. True if it is. */
bool field_passes(struct field field, struct text text, const char *fault);

/* Users' text as a problem shows it: quoted, escaped and cut short. */
const char *field_quote(struct field field, struct text text);

struct field field_member(struct field object, const char *name);
struct field field_element(struct field list, size_t index, const struct slice *value);

/* A member that the author chose, as a field (`.name`) where its name allows, or a map's key. */
struct field field_given(struct field object, const struct slice *member);
struct field field_entry(struct field map, const struct slice *member);

/* The item at `index` of an object, a map or a list, whose `schema` may be NULL. */
struct field field_child(struct field collection, const struct schema *schema, size_t index,
                         const struct slice *item);

/* Both are false for an absent field, which is a problem only to the first. */
bool field_require(struct field field);
bool field_has_type(struct field field, enum slice_type type);

/* Whether it is an object. Members other than `known` are problems. */
bool field_object(struct field field, const char *const *known);

/*
 * For parts of Kubernetes' own types, which may be newer than this build, so that only the API
 * server can judge them in full. The first notes members that are a typo away from a known one. The
 * second notes, at any depth, a known field of the wrong type. It leaves quantities alone, of which
 * the server takes more spellings than we do.
 */
void field_check_spelling(struct field object, const char *const *known);
void field_check_types(struct field field, const struct schema *schema);

struct fields field_list(struct field field, size_t most);

/* Notes a problem if an earlier element of `list` has the same string as its member `key`. */
void field_check_unique(const struct fields *list, const struct field *element, const char *key);

/* Terminated copies in the policy. `fault` may be NULL. */
struct text field_string(struct field field, text_fault *fault);
struct text field_long_string(struct field field, size_t most_characters);
struct texts field_strings(struct field field, text_fault *fault);

bool field_boolean(struct field field);
int64_t field_integer(struct field field, int64_t fallback, int64_t least, int64_t most);

/* The value's position in `names`. The first is the default. */
unsigned field_choice(struct field field, const char *const *names);

/* A list of different choices, as bits `1 << position`. */
uint64_t field_choice_set(struct field field, const char *const *names);
