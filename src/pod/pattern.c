#include "pod/pattern.h"

#include "base/spelling.h"
#include "pod/mount_path.h"

/* The bytes ahead of the first that is in `stops`. */
static struct text up_to(struct text text, const char *stops)
{
    size_t length = 0;

    while (length < text.length && !strchr(stops, text.data[length]))
        length++;
    return (struct text){text.data, length};
}

bool path_take_step(struct text *rest, struct path_step *step)
{
    bool in_brackets = text_starts_with(*rest, text_of("["));

    if (!in_brackets && !text_starts_with(*rest, text_of(".")))
        return false;
    struct text word = up_to(text_from(*rest, 1), in_brackets ? "]" : ".[]");
    struct text after = text_from(*rest, 1 + word.length);
    if (in_brackets ? !text_starts_with(after, text_of("]")) : !word.length)
        return false;
    *step = (struct path_step){word, in_brackets, NULL};
    *rest = text_from(after, in_brackets);
    return true;
}

bool step_fits(const struct path_step *step, struct text key)
{
    if (step_is_glob(step))
        return text_matches_glob(key.data ? key : text_of(""), step->word);
    if (step->in_brackets && schema_keyed_by_path(step->field))
        return key.length && is_same_path(key, step->word);
    return text_equal(key, step->word);
}

/* Where a path has got to. */
struct reader {
    struct arena *scratch;
    const struct schema *at;
    bool is_entry; /* of `at`, a list */
};

static const char *at_name(const struct reader *reader)
{
    return reader->at->name.data;
}

static bool has_keys(const struct schema *list)
{
    return schema_key(list, 0) || schema_json_type(&schemas[list->type]) != SLICE_OBJECT ||
           list->type == SCHEMA_EnvFromSource || schema_member(list, text_of("name"));
}

/* Each of these says why the step leads nowhere, or is NULL. */
static const char *enter_list(struct reader *reader, struct path_step *step)
{
    struct arena *arena = reader->scratch;

    if (!step->in_brackets)
        return arena_printf(arena, "goes into the list %s, so it needs [NAME] or [*] there",
                            at_name(reader))
            .data;
    if (!has_keys(reader->at) && !text_is(step->word, "*"))
        return arena_printf(arena, "names an entry of %s, whose entries have no names; use [*]",
                            at_name(reader))
            .data;
    step->field = reader->at;
    return NULL;
}

static const char *enter_object(struct reader *reader, struct path_step *step)
{
    struct arena *arena = reader->scratch;
    const struct schema *type = reader->is_entry ? &schemas[reader->at->type] : reader->at;

    if (schema_json_type(type) != SLICE_OBJECT)
        return "goes on past a single value";
    if (step->in_brackets && type->form != FORM_MAP)
        return "has brackets where there is no list or map; write .FIELD";
    step->field = schema_member(type, step->word);
    if (!step->field)
        return arena_printf(arena, "has the unknown field %s; %s", quoted(arena, step->word),
                            spelling_advice(arena, member_names(arena, type), step->word))
            .data;
    if (!step->in_brackets && text_is_glob(step->word))
        return "has a glob outside brackets; write [GLOB]";
    return NULL;
}

static const char *take_step(struct reader *reader, struct path_step *step)
{
    bool is_list = reader->at->form == FORM_LIST && !reader->is_entry;
    const char *fault = is_list ? enter_list(reader, step) : enter_object(reader, step);

    if (step->in_brackets && !step->word.length)
        return "has empty brackets; [*] stands for every entry";
    /* Such a name would be part of the key, and fit nothing. */
    if (step->in_brackets && strchr("\"'", step->word.data[0]) && reader->at->type != SCHEMA_String)
        return "has quotes in its brackets; write the name as it is";
    if (fault)
        return fault;
    reader->at = step->field;
    reader->is_entry = is_list;
    return NULL;
}

const char *pattern_read(struct arena *arena, struct arena *scratch, const struct schema *root,
                         struct text *rest, struct pattern *pattern)
{
    struct reader reader = {scratch, root, false};
    struct path_step step;

    while (path_take_step(rest, &step)) {
        const char *fault = take_step(&reader, &step);
        if (fault)
            return fault;
        VECTOR_PUSH(arena, pattern, step);
    }
    return NULL;
}
