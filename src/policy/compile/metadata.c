/* The rules that write labels and annotations. */
#include "policy/compile/compile.h"

#include "cel/cel.h"
#include "policy/compile/expression.h"
#include "policy/syntax.h"
#include "policy/transfer.h"

#define NODE_AND_REQUEST \
    "reads both the node and request, but the node is known only after the request"

enum {
    LONGEST_ANNOTATION_VALUE = 64 * 1024
};

static bool reads_annotation(const struct expression *expression, struct text key)
{
    return expression &&
           subset_member(subset_at(expression->reads.of[INPUT_OBJECT], "metadata.annotations"),
                         key);
}

static bool selects_on_annotation(const struct match *match, struct text key)
{
    VECTOR_EACH(requirement, &match->annotation_selector)
        if (text_equal(requirement->key, key))
            return true;
    if (reads_annotation(match->when, key))
        return true;
    VECTOR_EACH(entry, &match->any_of)
        if (selects_on_annotation(entry, key))
            return true;
    VECTOR_EACH(entry, &match->exclude)
        if (selects_on_annotation(entry, key))
            return true;
    return false;
}

static bool check_target(struct field field, enum key_type type, struct text key)
{
    return key.data && field_passes(field, key, key_fault(type, key)) &&
           field_passes(field, key, key_reservation(type, key));
}

static const char *source_key_fault(enum key_type type, struct text key)
{
    if (!text_ends_with(key, text_of("*")))
        return key_fault(type, key);
    key.length--;
    /* The star stands either for the end of the name, or for the end of the prefix as well. */
    AUTO_FREE char *in_name = xasprintf("%.*sx", TEXT_ARGS(key));
    AUTO_FREE char *in_prefix = xasprintf("%.*sx/x", TEXT_ARGS(key));
    if (!memchr(key.data, '\0', key.length) &&
        (!key_fault(type, text_of(in_name)) || !key_fault(type, text_of(in_prefix))))
        return NULL;
    return type == KEY_LABEL ? "must be the start of a label's key, and then one '*'"
                             : "must be the start of an annotation's key, and then one '*'";
}

static const char *source_label_fault(struct text key)
{
    return source_key_fault(KEY_LABEL, key);
}

static const char *source_annotation_fault(struct text key)
{
    return annotation_is_never_copied(key)
               ? "is never copied: it is podmutator's own, or holds a whole manifest"
               : source_key_fault(KEY_ANNOTATION, key);
}

static void compile_transfer_keys(struct field field, struct label_transfer *transfer)
{
    struct field source = field_member(field, "sourceKey");
    struct field target = field_member(field, "targetKey");

    field_require(source);
    transfer->source_key = field_string(
        source, transfer->source_type == KEY_LABEL ? source_label_fault : source_annotation_fault);
    transfer->is_prefix = text_ends_with(transfer->source_key, text_of("*"));
    transfer->source_key.length -= transfer->is_prefix;
    transfer->target_key = target.value ? field_string(target, NULL) : transfer->source_key;

    struct text key = transfer->target_key;
    struct field named_by = target.value ? target : source;
    if (transfer->is_prefix && target.value)
        field_problem(target, "must be absent when sourceKey ends in '*'");
    else if (transfer->is_prefix)
        field_passes(source, key, key_reservation(transfer->target_type, key));
    else if (check_target(named_by, transfer->target_type, key) &&
             transfer->target_type == KEY_ANNOTATION && text_is(key, DELETION_COST_ANNOTATION))
        field_passes(named_by, key, "takes only integers, and a label may hold anything");
}

static enum key_type compile_key_type(struct field field)
{
    return field_choice(field, NAMES("Label", "Annotation"));
}

void compile_label_transfer(struct field field, struct rule *rule)
{
    struct label_transfer *transfer = (struct label_transfer *)rule;

    field_object(field, NAMES("name", "when", "source", "sourceType", "sourceKey", "sourceSelector",
                              "targetKey", "targetType", "onConflict"));
    transfer->source =
        field_choice(field_member(field, "source"), NAMES("Node", "Namespace", "Workload"));
    rule->reads_node = transfer->source == SOURCE_NODE;
    transfer->source_type = compile_key_type(field_member(field, "sourceType"));
    transfer->source_selector = compile_selector(field_member(field, "sourceSelector"), KEY_LABEL);
    transfer->target_type = compile_key_type(field_member(field, "targetType"));
    compile_transfer_keys(field, transfer);
    if (rule->reads_node && rule->when && has_input(rule->when->inputs, INPUT_REQUEST))
        field_problem(field, NODE_AND_REQUEST);
    transfer->on_conflict =
        field_choice(field_member(field, "onConflict"), NAMES("Keep", "Overwrite"));
}

static unsigned inputs_of(const struct metadata_rule *entry)
{
    return (entry->rule.when ? entry->rule.when->inputs : 0) |
           (entry->value_expression ? entry->value_expression->inputs : 0);
}

static void compile_value_expression(struct field rule, struct metadata_rule *entry)
{
    struct field field = field_member(rule, "valueExpression");

    entry->value_expression =
        compile_expression(field, INPUTS_OF_A_RULE | 1U << INPUT_NODE, &cel_string_type);
    if (field.value && slice_get(rule.value, "value"))
        field_problem(field, "can't stand beside value");
    if (has_input(inputs_of(entry), INPUT_NODE) && has_input(inputs_of(entry), INPUT_REQUEST))
        field_problem(rule, NODE_AND_REQUEST);
}

static struct metadata_rule *compile_key(struct field field, struct rule *rule, enum key_type type,
                                         const char *const *conflict_names)
{
    struct metadata_rule *entry = (struct metadata_rule *)rule;

    entry->type = type;
    check_target(field_member(field, "key"), type, rule->name);
    entry->on_conflict = field_choice(field_member(field, "onConflict"), conflict_names);
    rule->appends = entry->on_conflict == ON_CONFLICT_APPEND;
    compile_value_expression(field, entry);
    return entry;
}

void compile_label(struct field field, struct rule *rule)
{
    struct field value = field_member(field, "value");

    field_object(field, NAMES("key", "when", "value", "valueExpression", "onConflict"));
    struct metadata_rule *label = compile_key(field, rule, KEY_LABEL, NAMES("Keep", "Overwrite"));
    label->value = value.value ? field_string(value, label_value_fault) : text_of("");
}

const char *annotation_value_fault(const struct metadata_rule *annotation, struct text value)
{
    bool appends = annotation->on_conflict == ON_CONFLICT_APPEND;

    if (appends && (!value.length || memchr(value.data, ',', value.length) ||
                    text_trim(value).length != value.length))
        return "must be one list item for Append: not empty, with no comma, and with no space at "
               "either end";
    if (text_is(annotation->rule.name, DELETION_COST_ANNOTATION) &&
        (appends || !is_deletion_cost(value)))
        return "must be a 32-bit integer for this key, and can't be appended";
    return NULL;
}

/* A pod takes its template's annotations for its own, so its record can't restore the author's. */
static void check_template_stays_matched(struct field on_conflict,
                                         const struct metadata_rule *annotation)
{
    struct text key = annotation->rule.name;

    if (!annotation->template_kinds || annotation->on_conflict == ON_CONFLICT_KEEP || !key.data)
        return;
    if (reads_annotation(annotation->rule.when, key) ||
        reads_annotation(annotation->value_expression, key))
        field_problem(on_conflict,
                      "would change %s on templates, and then again on their pods: with "
                      "alsoOnTemplatesOf, a rule may not change what it reads",
                      field_quote(on_conflict, key));
    if (selects_on_annotation(&on_conflict.policy->match, key))
        field_problem(
            on_conflict,
            "would change %s on templates, where match no longer sees the "
            "author's value: with alsoOnTemplatesOf, a policy may not change what it matches on",
            field_quote(on_conflict, key));
}

void compile_annotation(struct field field, struct rule *rule)
{
    struct field value = field_member(field, "value");

    field_object(
        field, NAMES("key", "when", "value", "valueExpression", "onConflict", "alsoOnTemplatesOf"));
    struct metadata_rule *annotation =
        compile_key(field, rule, KEY_ANNOTATION, NAMES("Keep", "Overwrite", "Append"));
    annotation->value =
        value.value ? field_long_string(value, LONGEST_ANNOTATION_VALUE) : text_of("");
    if (annotation->value.data && !slice_get(field.value, "valueExpression"))
        field_passes(value, annotation->value,
                     annotation_value_fault(annotation, annotation->value));
    annotation->template_kinds =
        field_choice_set(field_member(field, "alsoOnTemplatesOf"), workload_kind_names);
    check_template_stays_matched(field_member(field, "onConflict"), annotation);
    if (annotation->template_kinds &&
        (inputs_of(annotation) & (1U << INPUT_NODE | 1U << INPUT_REQUEST)))
        field_problem(field_member(field, "alsoOnTemplatesOf"),
                      "can't go with node or request, which only a pod has");
}
