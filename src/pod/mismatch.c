#include "pod/mismatch.h"

#include "base/escape.h"
#include "pod/quantity.h"

#include <math.h>

enum {
    /* No valid key is as long, and paths end up in a policy's status. */
    LONGEST_KEY = 320
};

struct walk {
    struct arena *arena;
    struct buffer path;
    struct mismatches found;
};

static bool has_type(const struct schema *field, const struct slice *value)
{
    bool may_be_number = field->form == FORM_ONE &&
                         (field->type == SCHEMA_IntOrString || field->type == SCHEMA_Quantity);

    return value->type == schema_json_type(field) || (may_be_number && value->type == SLICE_NUMBER);
}

/* Policies read these. How other quantities are spelled is for the server to judge. */
static bool holds_amounts(const struct schema *field)
{
    return field->type == SCHEMA_Quantity && (field->holder == SCHEMA_ResourceRequirements ||
                                              field->holder == SCHEMA_VolumeResourceRequirements);
}

static void note(struct walk *walk, const struct schema *field, const struct slice *value)
{
    VECTOR_PUSH(walk->arena, &walk->found,
                (struct mismatch){arena_copy(walk->arena, buffer_text(&walk->path)), value,
                                  schema_json_type(field),
                                  field->form == FORM_ONE && field->type == SCHEMA_Quantity});
}

static void add_step(struct buffer *path, const struct schema *field, const struct slice *item,
                     size_t index)
{
    if (field->form == FORM_ONE) {
        buffer_printf(path, "%s%.*s", path->length ? "." : "", TEXT_ARGS(item->key));
    } else if (field->form == FORM_LIST) {
        buffer_printf(path, "[%zu]", index);
    } else {
        buffer_add_byte(path, '[');
        escape_json(path, text_truncate(item->key, LONGEST_KEY));
        buffer_add_byte(path, ']');
    }
}

static void check(struct walk *walk, const struct schema *field, const struct slice *value)
{
    size_t length = walk->path.length, index = 0;

    if (!field || !value || value->type == SLICE_NULL || field->type == SCHEMA_FieldsV1)
        return;
    if (!has_type(field, value)) {
        note(walk, field, value);
        return;
    }
    SLICE_EACH(item, value) {
        const struct schema *inner = schema_item(field, item);
        add_step(&walk->path, field, item, index++);
        if (holds_amounts(field) && item->type != SLICE_NULL && isnan(quantity_amount(item)))
            note(walk, inner, item);
        else
            check(walk, inner, item);
        walk->path.length = length;
    }
}

struct mismatches find_mismatches(struct arena *arena, const struct schema *field,
                                  const struct slice *value, struct text path)
{
    struct walk walk = {.arena = arena};

    buffer_add_text(&walk.path, path);
    check(&walk, field, value);
    buffer_cleanup(&walk.path);
    return walk.found;
}
