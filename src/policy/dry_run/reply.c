/* Reading the API server's refusal of a stub pod. */
#include "policy/dry_run/dry_run.h"

#include "base/escape.h"
#include "policy/compile/holes.h"
#include "policy/dry_run/stub.h"
#include "policy/gates.h"

#define UNKNOWN_FIELD "unknown field \""

enum {
    LONGEST_CAUSE = 512
};

/* The offset of `needle`, or the text's length. */
static size_t offset_of(struct text text, const char *needle)
{
    const char *found = text.length ? memmem(text.data, text.length, needle, strlen(needle)) : NULL;

    return found ? (size_t)(found - text.data) : text.length;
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
    bool in_container = take_prefix(&path, entry.data) ||
                        (!layout->container_index && take_prefix(&path, list.data));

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

    if (!take_prefix(&path, SPEC_PATH)) {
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

/* What the server can't decode is told only in words. */
static void report_message(struct field rule, const struct stub_layout *layout, struct text message)
{
    struct text rest = without_preamble(message);

    do {
        struct text complaint = {rest.data, offset_of(rest, ", " UNKNOWN_FIELD)};
        report_complaint(rule, layout, complaint);
        rest = text_from(rest, complaint.length);
    } while (take_prefix(&rest, ", "));
}

/*
 * The stub has every volume that is mounted. But the server forgets one that it has refused, and a
 * webhook may have removed one.
 */
static bool misses_a_volume(const struct slice *cause)
{
    return text_is(slice_get_string(cause, "reason"), "FieldValueNotFound") &&
           text_ends_with(slice_get_string(cause, "field"), text_of("].name"));
}

/* Whatever admission denies, the server puts its own words first: a webhook can't pose as it. */
enum dry_run_refusal dry_run_refusal(const struct slice *status)
{
    struct text message = slice_get_string(status, "message");

    if (text_starts_with(message, text_of("PodTemplate in version ")))
        return REFUSAL_UNDECODABLE;
    if (text_starts_with(message, text_of("PodTemplate \"")))
        SLICE_EACH(cause, slice_at(status, "details.causes"))
            if (!misses_a_volume(cause))
                return REFUSAL_INVALID;
    return REFUSAL_OTHER;
}

/* Without its holes, the rule's volume may be of another type than a device or a variable needs. */
static bool is_about_a_computed_volume(struct field rule, const struct overlay *overlay,
                                       const struct slice *cause)
{
    struct text volumes = arena_printf(rule.scratch, "%s.pod.volumes", rule.path.data);
    bool is_about_its_type =
        text_ends_with(slice_get_string(cause, "field"), text_of(".fileKeyRef.volumeName")) ||
        text_matches_glob(slice_get_string(cause, "message"), text_of("*volume source type*"));

    return is_about_its_type && has_hole_within(overlay, volumes);
}

struct gate_search {
    struct text refused; /* the path */
    bool is_found;
};

/* A server without its gate drops any other such field, and takes the rest. */
static bool find_gated(void *context, const struct visit *visit)
{
    struct gate_search *search = context;

    if (visit->field && (first_release_with_value(visit) > first_release_with_place(visit) ||
                         visit->field == &schemas[SCHEMA_EnvVarSource_fileKeyRef]))
        search->is_found |= path_is_within(visit->path, search->refused);
    return true;
}

/* Beside a hole, what is constant is checked offline. But only the server knows its gates. */
static bool is_about_constants(struct field rule, const struct overlay *overlay, struct text path)
{
    const struct rule_kind *kind = overlay->rule.kind;
    enum nearness nearness = nearness_to_holes(overlay, path);
    struct gate_search search = {path, false};

    if (nearness != BESIDE_A_HOLE)
        return nearness == FAR_FROM_HOLES;
    pod_walk(pod_spec_schema, without_holes(rule.scratch, overlay->pod.written),
             arena_printf(rule.scratch, "%s%s", rule.path.data, kind->pod_path), find_gated,
             &search);
    pod_walk(container_schema, without_holes(rule.scratch, overlay->container.written),
             arena_printf(rule.scratch, "%s%s", rule.path.data, kind->container_path), find_gated,
             &search);
    return search.is_found;
}

void dry_run_reject(struct policy *policy, size_t index, const struct slice *status)
{
    AUTO(arena) scratch = {0};
    struct stub_layout layout = stub_layout(policy, index);
    struct field rule = stub_rule_field(policy, &scratch, &layout);
    struct text message = slice_get_string(status, "message");
    bool has_causes = false;

    SLICE_EACH(cause, slice_at(status, "details.causes")) {
        struct text path = slice_get_string(cause, "field");
        if (!take_prefix(&path, SPEC_PATH) || misses_a_volume(cause))
            continue;
        struct field field = own_field(rule, &layout, path);
        if (is_about_constants(rule, layout.overlay, field.path) &&
            !is_about_a_computed_volume(rule, layout.overlay, cause))
            report_cause(field, slice_get_string(cause, "message"));
        has_causes = true;
    }
    if (!has_causes)
        report_message(rule, &layout, message.data ? message : text_of(""));
    else if (!policy->problems.count)
        dry_run_accept(policy, index, NULL);
}
