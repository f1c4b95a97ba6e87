#include "policy/validity/pod.h"

#include "base/spelling.h"
#include "pod/defaults.h"
#include "pod/quantity.h"
#include "pod/walk.h"
#include "policy/gates.h"
#include "policy/validity/caution.h"
#include "policy/validity/constraints.h"
#include "policy/validity/relations.h"
#include "policy/validity/sources.h"

#include <inttypes.h>
#include <math.h>

void object_to_unknown_field(struct objections *found, struct text path, const char *meant)
{
    if (meant)
        objection_add(found, OBJECTION_UNKNOWN, path, "unknown field; did you mean \"%s\"?", meant);
    else
        objection_add(found, OBJECTION_UNKNOWN, path,
                      "unknown field in Kubernetes " SCHEMA_RELEASE
                      "; a later release may have it");
}

static void check_unknown(struct objections *found, const struct visit *visit,
                          const struct schema *holder)
{
    AUTO(arena) scratch = {0};

    object_to_unknown_field(found, visit->path,
                            name_resembling(member_names(&scratch, holder), visit->value->key));
}

static void check_quantity(struct objections *found, const struct visit *visit)
{
    double amount = quantity_amount(visit->value);

    if (quantity_lacks_digits(visit->value))
        objection_add(found, OBJECTION_POINTLESS, visit->path,
                      "has no digits, so the API server reads it as 0");
    else if (isnan(amount))
        objection_add(found, OBJECTION_UNREADABLE, visit->path, MUST_BE_A_QUANTITY);
    else if (amount < 0)
        objection_add(found, OBJECTION_INVALID, visit->path, "must not be negative");
}

static void check_number(struct objections *found, const struct visit *visit,
                         const struct constraint *constraint)
{
    struct range readable = visit->field->type == SCHEMA_Int64
                                ? (struct range){INT64_MIN, INT64_MAX}
                                : (struct range){INT32_MIN, INT32_MAX};
    struct range valid = constraint->range.most ? constraint->range : readable;
    int64_t number;
    bool is_read = text_to_integer(visit->value->raw, &number) && number >= readable.least &&
                   number <= readable.most;

    if (!is_read || number < valid.least || number > valid.most)
        objection_add(found, is_read ? OBJECTION_INVALID : OBJECTION_UNREADABLE, visit->path,
                      "must be a whole number from %" PRId64 " to %" PRId64 "%s", valid.least,
                      valid.most, constraint->is_mode ? ", which is 0777 in octal" : "");
}

static void check_text(struct objections *found, struct text path, struct text text,
                       text_fault *find_fault)
{
    const char *fault = find_fault ? find_fault(text) : NULL;
    AUTO(arena) scratch = {0};

    if (fault && found->hides_values)
        objection_add(found, OBJECTION_INVALID, path, "%s", fault);
    else if (fault)
        objection_add(found, OBJECTION_INVALID, path, "%s %s", quoted(&scratch, text), fault);
}

/* An empty member stands for an absent one. */
static void check_string(struct objections *found, const struct visit *visit,
                         const struct constraint *constraint)
{
    struct text text = visit->value->string;
    AUTO(arena) scratch = {0};

    if (!text.length && constraint->is_never_empty)
        objection_add(found, OBJECTION_INVALID, visit->path, "must not be empty");
    if (!text.length && visit->value->key.data)
        return;
    bool is_unsupported = constraint->choices && name_index(constraint->choices, text) < 0;
    if (is_unsupported && found->hides_values)
        objection_add(found, OBJECTION_INVALID, visit->path, "unsupported value; %s",
                      spelling_advice(&scratch, constraint->choices, text_of("")));
    else if (is_unsupported)
        objection_add(found, OBJECTION_INVALID, visit->path, "unsupported value %s; %s",
                      quoted(&scratch, text), spelling_advice(&scratch, constraint->choices, text));
    check_text(found, visit->path, text, constraint->fault);
}

static bool is_empty(const struct slice *value)
{
    return !value || (value->type == SLICE_STRING && !value->string.length) ||
           (value->type == SLICE_ARRAY && !slice_first(value));
}

/* An overlay on volumes has only some of a source's fields. The merged volume is checked. */
static bool is_part_of_a_source(const struct visit *visit)
{
    for (; visit->outer; visit = visit->outer)
        if (visit->value->type == SLICE_ARRAY)
            return false;
    return visit->field == &schemas[SCHEMA_Volume];
}

void find_joint_objections(struct objections *found, const struct visit *visit)
{
    if (found->is_unjudged && is_part_of_a_source(visit))
        return;
    SCHEMA_EACH(member, visit->field)
        if (visit->outer && constraint_of(member)->is_required &&
            is_empty(slice_find(visit->value, member->name))) {
            AUTO_FREE char *path = xasprintf("%.*s.%s", TEXT_ARGS(visit->path), member->name.data);
            objection_add(found, OBJECTION_INVALID, text_of(path), "is required");
        }
    size_t earlier = found->count;
    check_relations(found, visit);
    check_source(found, visit);
    for (; earlier < found->count; earlier++)
        found->items[earlier].related =
            (struct text){found->items[earlier].path.data, visit->path.length};
}

/* Nothing is said within a field that comes as late. */
static void check_gate(struct objections *found, const struct visit *visit)
{
    found->since = first_release_with_value(visit);
    if (found->since <= first_release_with_place(visit->outer) ||
        is_dropped(visit->field, visit->value))
        return;
    if (found->since == NO_RELEASE_YET)
        objection_add(found, OBJECTION_GATED, visit->path,
                      "needs a feature gate that is off by default");
    else
        objection_add(found, OBJECTION_GATED, visit->path,
                      "Kubernetes has this by default only from 1.%d", found->since);
}

static void check_length(struct objections *found, const struct visit *list)
{
    size_t most = constraint_of(list->field)->most_entries;

    if (most && slice_count(list->value) > most)
        objection_add(found, OBJECTION_INVALID, list->path, "must have at most %zu entries", most);
}

static void check_single(struct objections *found, const struct visit *visit)
{
    const struct schema *field = visit->field, *holder = visit->outer ? visit->outer->field : NULL;
    bool is_entry = holder && holder->form != FORM_ONE;
    const struct constraint *constraint = constraint_of(is_entry ? holder : field);
    check_text(found, visit->path, visit->value->key, constraint->key_fault);
    enum slice_type type = visit->value->type;
    size_t earlier = found->count;
    if (field->type == SCHEMA_Quantity)
        check_quantity(found, visit);
    else if (type == SLICE_NUMBER &&
             (schema_json_type(field) == type || field->type == SCHEMA_IntOrString))
        check_number(found, visit, constraint);
    else if (type == SLICE_STRING && schema_json_type(field) == type)
        check_string(found, visit, constraint);
    else if (type == SLICE_OBJECT && schema_json_type(field) == type)
        find_joint_objections(found, visit);
    if (found->is_unjudged && found->count == earlier)
        check_cautiously(found, visit);
}

static bool check(void *context, const struct visit *visit)
{
    const struct schema *field = visit->field;
    struct objections *found = context;

    if (!field) {
        check_unknown(found, visit, visit->outer ? visit->outer->field : NULL);
        return false;
    }
    check_gate(found, visit);
    found->since = first_release_with_place(visit);
    (field->form == FORM_ONE ? check_single : check_length)(found, visit);
    return true;
}

void find_objections(struct objections *found, const struct schema *field,
                     const struct slice *value, struct text path)
{
    pod_walk(field, value, path, check, found);
}

void find_objections_from(struct objections *found, const struct visit *visit)
{
    pod_walk_from(visit, check, found);
}
