#include "pod/mismatch.h"

#include "pod/walk.h"

struct search {
    struct arena *arena;
    struct mismatches found;
};

bool has_json_type_of(const struct schema *field, const struct slice *value)
{
    if (field->form == FORM_ONE && field->type == SCHEMA_Quantity)
        return true;
    if (field->form == FORM_ONE && field->type == SCHEMA_IntOrString && value->type == SLICE_NUMBER)
        return true;
    return value->type == schema_json_type(field);
}

static bool check(void *context, const struct visit *visit)
{
    struct search *search = context;

    if (visit->field && !has_json_type_of(visit->field, visit->value))
        VECTOR_PUSH(search->arena, &search->found,
                    (struct mismatch){arena_copy(search->arena, visit->path), visit->value,
                                      schema_json_type(visit->field),
                                      visit->field->type == SCHEMA_IntOrString});
    return true;
}

struct mismatches find_mismatches(struct arena *arena, const struct schema *field,
                                  const struct slice *value, struct text path)
{
    struct search search = {.arena = arena};

    pod_walk(field, value, path, check, &search);
    return search.found;
}
