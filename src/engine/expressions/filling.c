/*
 * No dry run sees a part with holes, so our own checks stand in for the server's verdict. At apply
 * they cover the constants around a hole: all of its field of `pod` or `container`, such as `env`,
 * or all of the volume or added container that it is in.
 *
 * A computed value can make a name clash where a constant wouldn't. Say one rule adds the emptyDir
 * `cache`, and a volume overlay gives it a sizeLimit. An author's volume that is just that counts
 * as the rule's if the limit is a constant. If it is computed, the rule may be skipped with
 * NameTaken.
 */
#include "engine/expressions/filling.h"

#include "engine/expressions/evaluation.h"
#include "engine/expressions/self_reference.h"
#include "pod/defaults.h"
#include "policy/compile/fragment.h"
#include "policy/validity/result.h"

enum {
    /* The part is copied three times, and its lists' entries are compared with each other. */
    STEPS_FOR_A_BYTE = 3
};

struct filling {
    struct run *run;
    struct draft draft;
    struct question question; /* the latest */
    const struct hole *next;
    struct hash_index *held; /* the target's strings in env, and in args and command; on demand */
};

/* The fields in which the kubelet replaces $(NAME). */
enum expanding {
    EXPANDS_NOT,
    EXPANDS_IN_ENV,
    EXPANDS_IN_ARGUMENTS,
    EXPANDING_COUNT,
};

static enum expanding expanding_of(const struct visit *string)
{
    const struct schema *holder = string->outer->field;

    if (string->field == &schemas[SCHEMA_EnvVar_value])
        return EXPANDS_IN_ENV;
    if (holder == &schemas[SCHEMA_Container_args] || holder == &schemas[SCHEMA_Container_command] ||
        (holder == &schemas[SCHEMA_ExecAction_command] &&
         string->outer->outer->field == &schemas[SCHEMA_Probe_exec]))
        return EXPANDS_IN_ARGUMENTS;
    return EXPANDS_NOT;
}

static void note_held(struct filling *filling, enum expanding where, const struct slice *list)
{
    struct run *run = filling->run;

    SLICE_EACH(entry, list) {
        struct text text =
            slice_string(where == EXPANDS_IN_ENV ? slice_get(entry, "value") : entry);
        if (budget_read(&run->budget, text.length) && text.length)
            *hash_index_slot(run->arena, &filling->held[where], text) = run;
    }
}

/* Such a string is the author's, and means by $(NAME) what it did. */
static bool is_held(struct filling *filling, enum expanding where, struct text text)
{
    const struct slice *container = filling->question.subject.container;
    size_t size = EXPANDING_COUNT * sizeof(*filling->held);

    if (!filling->held) {
        filling->held = arena_zeroed(filling->run->arena, size);
        note_held(filling, EXPANDS_IN_ENV, slice_get(container, "env"));
        for (const char *const *list =
                 NAMES("args", "command", "livenessProbe.exec.command",
                       "readinessProbe.exec.command", "startupProbe.exec.command");
             *list; list++)
            note_held(filling, EXPANDS_IN_ARGUMENTS, slice_at(container, *list));
    }
    return hash_index_get(&filling->held[where], text);
}

static struct text with_dollars_doubled(struct arena *arena, struct text rest)
{
    AUTO(buffer) out = {0};

    for (struct text part; text_split(&rest, '$', &part);) {
        buffer_add_text(&out, part);
        buffer_add(&out, rest.data ? "$$" : "");
    }
    return arena_copy(arena, buffer_text(&out));
}

static bool keep_as_data(void *context, const struct visit *visit)
{
    struct filling *filling = context;
    struct text text = slice_string(visit->value);
    enum expanding where =
        text.length && memchr(text.data, '$', text.length) ? expanding_of(visit) : EXPANDS_NOT;

    if (where != EXPANDS_NOT && !is_held(filling, where, text))
        draft_replace(&filling->draft, (struct slice *)visit->value,
                      DRAFT_STRING(with_dollars_doubled(filling->run->arena, text)));
    return true;
}

static const struct note *fill_hole(struct filling *filling, struct slice *hole,
                                    const struct visit *visit)
{
    struct run *run = filling->run;

    filling->question.expression = filling->next++->expression;
    struct computed result = compute_value(run, &filling->question);
    RETURN_CONFLICT(result.failure);
    if (!result.json) {
        draft_remove_item(&filling->draft, hole);
        return NULL;
    }
    draft_replace(&filling->draft, hole, result.json);
    const char *fault = result_fault(run->arena, visit, run->engine->kubernetes);
    if (fault)
        return bad_result(run, &filling->question, fault);
    pod_walk_from(visit, keep_as_data, filling);
    return NULL;
}

/* What a volume's source requires may be in the pod's own volume. The merged one is checked. */
static bool is_partial(const struct visit *visit)
{
    for (; visit->outer; visit = visit->outer)
        if (visit->value->type == SLICE_ARRAY)
            return false;
    return visit->field == &schemas[SCHEMA_Volume];
}

static const struct note *fill_within(struct filling *filling, const struct visit *holder)
{
    const struct hole *first = filling->next;

    SLICE_EACH(item, holder->value) {
        if (!slice_is_collection(item))
            continue;
        const struct visit inner = {item, schema_item(holder->field, item), holder, NO_TEXT};
        RETURN_CONFLICT(is_hole(item) ? fill_hole(filling, item, &inner)
                                      : fill_within(filling, &inner));
    }
    const char *fault = filling->next == first || is_partial(holder)
                            ? NULL
                            : holder_fault(filling->run->arena, holder);
    return fault ? bad_result(filling->run, &filling->question, fault) : NULL;
}

static struct fragment with_normal_form(struct run *run, const struct schema *field,
                                        const struct slice *written)
{
    struct draft draft = {.arena = run->arena};
    struct slice *normal = slice_copy(run->arena, written);

    normalise_items(&draft, field, normal);
    return (struct fragment){written,
                             draft_mark(&draft) ? slice_copy(run->arena, normal) : written};
}

struct filled fill_holes(struct run *run, const struct overlay *overlay, enum overlay_part part,
                         const struct slice *target)
{
    const struct schema *const fields[] = {pod_spec_schema, container_schema,
                                           &schemas[SCHEMA_Volume]};
    const struct slice *shape = overlay_part(overlay, part).written;
    struct filling filling = {
        .run = run,
        .draft.arena = run->arena,
        .question = {overlay->rule.policy,
                     .subject = {.container = part == OVERLAY_CONTAINER ? target : NULL,
                                 .volume = part == OVERLAY_VOLUME ? target : NULL}},
        .next = overlay->holes[part].items,
    };

    filling.question.expression = unrepeatable_hole(run, overlay, part);
    if (filling.question.expression)
        return (struct filled){
            .failure = bad_result(
                run, &filling.question,
                "builds on what the rule changes, and no record here can say that it is done")};
    if (!budget_spend(&run->budget, STEPS_FOR_A_BYTE * shape->raw.length))
        return (struct filled){.failure = &over_budget};
    struct slice *copy = slice_copy(run->arena, shape);
    const struct note *failure =
        fill_within(&filling, &(struct visit){copy, .field = fields[part]});
    if (failure)
        return (struct filled){.failure = failure};
    drop_empty_lists(&filling.draft, copy);
    return (struct filled){.part =
                               with_normal_form(run, fields[part], slice_copy(run->arena, copy))};
}
