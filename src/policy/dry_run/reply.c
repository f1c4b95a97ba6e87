/* Reading the API server's verdict on a stub pod. */
#include "policy/dry_run/dry_run.h"

#include "base/escape.h"
#include "pod/defaults.h"
#include "pod/quantity.h"
#include "policy/dry_run/stub.h"
#include "policy/fragment.h"

#include <math.h>

#define SPEC_PATH "template.spec"
#define UNKNOWN_FIELD "unknown field \""

enum {
    LONGEST_CAUSE = 512
};

static struct field rule_field(struct policy *policy, struct arena *scratch,
                               const struct stub_layout *layout)
{
    const struct rule *rule = &layout->overlay->rule;
    struct text path = arena_printf(scratch, "spec.%s[%zu]", rule->kind->list, rule->position);

    return (struct field){policy, scratch, NULL, path};
}

/* Some values whose feature is off are reset, not dropped. Only quantities are merely respelled. */
static bool is_reset(const struct slice *written, const struct slice *normal)
{
    return slice_string(written).length && !slice_equal(written, normal) &&
           isnan(quantity_amount(normal));
}

static void report_dropped(struct field written, const struct schema *schema,
                           const struct slice *normal)
{
    const struct slice *element = slice_first(normal);
    size_t index = 0;

    if (normal ? is_reset(written.value, normal) : !is_same_as_absent(schema, written.value))
        field_problem(written, "the API server drops this field; is its feature gate off?");
    if (!normal)
        return;
    SLICE_EACH(item, written.value) {
        report_dropped(field_child(written, schema, index++, item), schema_item(schema, item),
                       written.value->type == SLICE_OBJECT ? slice_find(normal, item->key)
                                                           : element);
        element = element ? element->next : NULL;
    }
}

/* Adds to `parent` the part of `reply` that answers `written`, without the stub's own entries. */
static void add_answer(struct draft *draft, struct slice *parent, const struct slice *written,
                       const struct slice *reply)
{
    const struct slice *element = slice_first(reply);

    if (written->type != SLICE_ARRAY || reply->type != SLICE_ARRAY) {
        draft_put(draft, parent, written->key, reply);
        return;
    }
    struct slice *list = draft_put(draft, parent, written->key, DRAFT_EMPTY(SLICE_ARRAY));
    for (size_t left = slice_count(written); left && element; left--, element = element->next)
        draft_append(draft, list, element);
}

static void accept_part(struct field rule, struct fragment *part, const char *path,
                        const struct schema *schema, const struct slice *reply)
{
    struct draft draft = {.arena = rule.scratch};
    struct slice answers = {.type = SLICE_OBJECT};
    struct field field = {rule.policy, rule.scratch, part->written,
                          arena_printf(rule.scratch, "%s%s", rule.path.data, path)};

    if (!field.value)
        return;
    report_dropped(field, schema, reply);
    SLICE_EACH(member, field.value)
        if (slice_find(reply, member->key))
            add_answer(&draft, &answers, member, slice_find(reply, member->key));
    part->normal = fragment_copy(&rule.policy->arena, &answers);
}

void dry_run_accept(struct policy *policy, size_t index, const struct slice *pod_template)
{
    AUTO(arena) scratch = {0};
    struct stub_layout layout = stub_layout(policy, index);
    struct field rule = rule_field(policy, &scratch, &layout);
    const struct slice *spec = slice_at(pod_template, SPEC_PATH);
    const struct slice *container = slice_first(slice_get(spec, layout.container_list));

    for (size_t i = 0; container && i < layout.container_index; i++)
        container = container->next;
    const struct rule_kind *kind = layout.overlay->rule.kind;
    accept_part(rule, &layout.overlay->pod, kind->pod_path, pod_spec_schema, spec);
    accept_part(rule, &layout.overlay->container, kind->container_path, container_schema,
                container);
}

void dry_run_offline(struct policy *policy)
{
    for (size_t i = 0; i < dry_run_count(policy); i++) {
        AUTO(arena) arena = {0};
        AUTO(buffer) json = {0};
        struct draft draft = {.arena = &arena};

        dry_run_write(policy, i, &json);
        struct slice *template = slice_parse(&arena, buffer_text(&json), NULL);
        if (!template)
            continue;
        normalise_spec(&draft, slice_at(template, SPEC_PATH));
        dry_run_accept(policy, i, template);
    }
}

/* The offset of `needle`, or the text's length. */
static size_t offset_of(struct text text, const char *needle)
{
    size_t offset = 0;

    while (offset < text.length && !text_starts_with(text_from(text, offset), text_of(needle)))
        offset++;
    return offset;
}

static bool skip_prefix(struct text *text, struct text prefix)
{
    bool found = text_starts_with(*text, prefix);

    if (found)
        *text = text_from(*text, prefix.length);
    return found;
}

/* The server writes a map's key as [cpu], and we as ["cpu"]. */
static void add_path(struct buffer *out, struct text path)
{
    struct text part, key;

    text_split(&path, '[', &part);
    escape_line(out, part);
    while (text_split(&path, '[', &part) && text_split(&part, ']', &key)) {
        int64_t index;
        buffer_add_byte(out, '[');
        (text_to_integer(key, &index) ? buffer_add_text : escape_json)(out, key);
        buffer_add_byte(out, ']');
        escape_line(out, part);
    }
}

/* `path` is what follows "template.spec". Messages about a value's type give no indexes. */
static struct field own_field(struct field rule, const struct stub_layout *layout, struct text path)
{
    AUTO(buffer) own = {0};
    const struct rule_kind *kind = layout->overlay->rule.kind;
    struct text list = arena_printf(rule.scratch, ".%s", layout->container_list);
    struct text entry = arena_printf(rule.scratch, "%s[%zu]", list.data, layout->container_index);
    bool in_container =
        skip_prefix(&path, entry) || (!layout->container_index && skip_prefix(&path, list));

    buffer_add_text(&own, rule.path);
    buffer_add(&own, in_container ? kind->container_path : kind->pod_path);
    add_path(&own, path);
    rule.path = arena_copy(rule.scratch, buffer_text(&own));
    return rule;
}

static void report_cause(struct field field, struct text cause)
{
    AUTO(buffer) line = {0};

    escape_line(&line, text_truncate(cause, LONGEST_CAUSE));
    field_problem(field, "the API server says: %s", buffer_string(&line));
}

/* One of `unknown field "PATH"`, `cannot unmarshal ... PATH of type T`, or any other words. */
static void report_complaint(struct field rule, const struct stub_layout *layout,
                             struct text complaint)
{
    size_t start = offset_of(complaint, SPEC_PATH);
    struct text path = text_from(complaint, start), cause = complaint;

    if (!skip_prefix(&path, text_of(SPEC_PATH))) {
        report_cause(rule, complaint);
        return;
    }
    struct text after = path;
    for (path.length = 0; path.length < after.length; path.length++)
        if (strchr(":\" ", after.data[path.length]))
            break;
    after = text_from(after, path.length);
    if (text_starts_with(complaint, text_of(UNKNOWN_FIELD)))
        cause = text_of("unknown field");
    else if (offset_of(complaint, " into Go ") < start)
        cause =
            arena_printf(rule.scratch, "%.*s into a field%.*s",
                         (int)offset_of(complaint, " into Go "), complaint.data, TEXT_ARGS(after));
    report_cause(own_field(rule, layout, path), cause);
}

static struct text without_preamble(struct text message)
{
    static const char *const preambles[] = {
        " as a PodTemplate: ", "strict decoding error: ", "json: "};

    for (size_t i = 0; i < COUNT_OF(preambles); i++) {
        size_t offset = offset_of(message, preambles[i]);
        if (offset < offset_of(message, SPEC_PATH))
            message = text_from(message, offset + strlen(preambles[i]));
    }
    return message;
}

/* What the server can't decode, or another webhook refuses, is told only in words. */
static void report_message(struct field rule, const struct stub_layout *layout, struct text message)
{
    struct text rest = without_preamble(message);

    do {
        struct text complaint = {rest.data, offset_of(rest, ", " UNKNOWN_FIELD)};
        report_complaint(rule, layout, complaint);
        rest = text_from(rest, complaint.length);
    } while (skip_prefix(&rest, text_of(", ")));
}

/* The stub has every volume that is mounted, but the server forgets one that it has refused. */
static bool follows_from_bad_volume(const struct slice *cause)
{
    return text_is(slice_get_string(cause, "reason"), "FieldValueNotFound") &&
           text_ends_with(slice_get_string(cause, "field"), text_of("].name"));
}

void dry_run_reject(struct policy *policy, size_t index, const struct slice *status,
                    struct text message)
{
    AUTO(arena) scratch = {0};
    struct stub_layout layout = stub_layout(policy, index);
    struct field rule = rule_field(policy, &scratch, &layout);
    bool reported = false;

    SLICE_EACH(cause, slice_at(status, "details.causes")) {
        struct text path = slice_get_string(cause, "field");
        if (!skip_prefix(&path, text_of(SPEC_PATH)) || (reported && follows_from_bad_volume(cause)))
            continue;
        report_cause(own_field(rule, &layout, path), slice_get_string(cause, "message"));
        reported = true;
    }
    if (!reported)
        report_message(rule, &layout, message);
}
