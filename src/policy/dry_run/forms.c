/* The normal forms of a rule's fragments: foreseen, completed by the server, and stored. */
#include "policy/dry_run/dry_run.h"

#include "pod/defaults.h"
#include "policy/compile/fragment.h"
#include "policy/compile/holes.h"
#include "policy/dry_run/answer.h"
#include "policy/dry_run/stub.h"

enum {
    PART_CONTAINER,
    PART_POD,
    PART_COUNT,
};

struct part {
    const char *name, *path;
    struct fragment *fragment;
    const struct schema *schema;
    /* Its object in the stub, normalised, with what the stub presumes. NULL if it has holes. */
    struct slice *foreseen;
};

struct parts {
    struct stub_layout layout;
    struct part each[PART_COUNT];
};

static struct slice *find_part(const struct slice *pod_template, const struct stub_layout *layout,
                               int part)
{
    struct slice *spec = slice_at(pod_template, SPEC_PATH);

    if (part == PART_POD)
        return spec;
    return slice_find_by(slice_get(spec, layout->container_list), "name", text_of(STUB_NAME));
}

static struct parts foresee(struct arena *arena, const struct policy *policy, size_t index)
{
    AUTO(buffer) json = {0};
    struct draft draft = {.arena = arena};
    struct stub_layout layout = stub_layout(policy, index);
    struct overlay *overlay = layout.overlay;
    const struct rule_kind *kind = overlay->rule.kind;

    dry_run_write(policy, index, &json);
    struct slice *template = slice_parse(arena, arena_copy(arena, buffer_text(&json)), NULL);
    if (template)
        normalise_spec(&draft, slice_at(template, SPEC_PATH));
    struct parts parts = {
        layout,
        {[PART_CONTAINER] = {"container", kind->container_path, &overlay->container,
                             container_schema, find_part(template, &layout, PART_CONTAINER)},
         [PART_POD] = {"pod", kind->pod_path, &overlay->pod, pod_spec_schema,
                       find_part(template, &layout, PART_POD)}}};
    if (overlay->holes[OVERLAY_CONTAINER].count)
        parts.each[PART_CONTAINER].foreseen = NULL;
    if (overlay->holes[OVERLAY_POD].count)
        parts.each[PART_POD].foreseen = NULL;
    return parts;
}

/* Adds to `parent` the part of `normal` that stands for `written`, without the stub's entries. */
static void add_own(struct draft *draft, struct slice *parent, const struct slice *written,
                    const struct slice *normal)
{
    const struct slice *element = slice_first(normal);

    if (written->type != SLICE_ARRAY || normal->type != SLICE_ARRAY) {
        draft_put(draft, parent, written->key, normal);
        return;
    }
    struct slice *list = draft_put(draft, parent, written->key, DRAFT_EMPTY(SLICE_ARRAY));
    for (size_t left = slice_count(written); left && element; left--, element = element->next)
        draft_append(draft, list, element);
}

/* `answer` is NULL if there is none. */
static const struct slice *normal_form(struct arena *arena, const struct part *part,
                                       const struct slice *answer)
{
    AUTO(arena) scratch = {0};
    struct draft draft = {.arena = &scratch};
    struct slice own = {.type = SLICE_OBJECT};

    if (!part->fragment->written || !part->foreseen)
        return part->fragment->written;
    struct slice *whole = slice_copy(&scratch, part->foreseen);
    answer_learn(&draft, whole, part->schema, answer);
    SLICE_EACH(member, part->fragment->written)
        if (slice_find(whole, member->key))
            add_own(&draft, &own, member, slice_find(whole, member->key));
    return fragment_copy(arena, &own);
}

void dry_run_accept(struct policy *policy, size_t index, const struct slice *pod_template)
{
    AUTO(arena) scratch = {0};
    struct parts parts = foresee(&scratch, policy, index);
    struct field rule = stub_rule_field(policy, &scratch, &parts.layout);

    for (int i = PART_COUNT; i--;) {
        const struct part *part = &parts.each[i];
        const struct slice *answer = find_part(pod_template, &parts.layout, i);
        struct field written = {policy, &scratch, without_holes(&scratch, part->fragment->written),
                                arena_printf(&scratch, "%s%s", rule.path.data, part->path)};
        answer_report_dropped(written, part->schema, answer);
        part->fragment->normal = normal_form(&policy->arena, part, answer);
    }
}

void dry_run_read_forms(struct policy *policy, const struct slice *forms)
{
    for (size_t index = 0; index < dry_run_count(policy); index++) {
        AUTO(arena) scratch = {0};
        struct parts parts = foresee(&scratch, policy, index);
        const struct slice *stored = slice_find(forms, parts.layout.overlay->rule.id);

        for (const struct part *part = parts.each; part < parts.each + PART_COUNT; part++)
            part->fragment->normal =
                normal_form(&policy->arena, part, slice_get(stored, part->name));
    }
}

void dry_run_offline(struct policy *policy)
{
    dry_run_read_forms(policy, NULL);
}

void dry_run_write_forms(const struct policy *policy, struct buffer *out)
{
    AUTO(arena) arena = {0};
    struct draft draft = {.arena = &arena};
    struct slice forms = {.type = SLICE_OBJECT};

    for (size_t index = 0; index < dry_run_count(policy); index++) {
        AUTO(arena) scratch = {0};
        struct parts parts = foresee(&scratch, policy, index);
        const char *id = parts.layout.overlay->rule.id.data;

        for (const struct part *part = parts.each; part < parts.each + PART_COUNT; part++)
            if (!slice_equal(part->fragment->normal, normal_form(&scratch, part, NULL)))
                draft_put(&draft, draft_ensure(&draft, &forms, id, SLICE_OBJECT),
                          text_of(part->name), part->fragment->normal);
    }
    slice_write_canonical(out, &forms);
}
