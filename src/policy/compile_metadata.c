/* The rules that write labels and annotations. */
#include "policy/compile.h"

#include "policy/syntax.h"
#include "policy/transfer.h"

enum {
    LONGEST_ANNOTATION_VALUE = 64 * 1024
};

static bool selector_tests(const struct selector *selector, struct text key, bool is_prefix)
{
    VECTOR_EACH(requirement, selector)
        if (is_prefix ? text_starts_with(requirement->key, key) : text_equal(requirement->key, key))
            return true;
    return false;
}

/* The field that tests this key of the pod, or NULL. */
static const char *tested_by(const struct policy *policy, enum key_type type, struct text key,
                             bool is_prefix)
{
    if (type == KEY_ANNOTATION)
        return selector_tests(&policy->match.annotation_selector, key, is_prefix)
                   ? "match.annotationSelector"
                   : NULL;
    VECTOR_EACH(selector, &policy->rule_selectors)
        if (selector_tests(selector, key, is_prefix))
            return "a scheduler rule's podSelector";
    return selector_tests(&policy->match.pod_selector, key, is_prefix) ? "match.podSelector" : NULL;
}

void check_key_not_matched(struct field field, enum key_type type, struct text key, bool is_prefix)
{
    const char *test = key.data ? tested_by(field.policy, type, key, is_prefix) : NULL;

    if (test)
        field_problem(field,
                      "would change %s%s, which %s tests: a policy may not change what it "
                      "matches on",
                      is_prefix ? "a key that starts with " : "", field_quote(field, key), test);
}

static bool check_target(struct field field, enum key_type type, struct text key)
{
    return key.data && field_passes(field, key, key_fault(type, key)) &&
           field_passes(field, key, key_reservation(type, key));
}

static const char *source_key_fault(struct text key)
{
    if (!text_ends_with(key, text_of("*")))
        return label_key_fault(key);
    key.length--;
    /* The star stands either for the end of the name, or for the end of the prefix as well. */
    AUTO_FREE char *in_name = xasprintf("%.*sx", TEXT_ARGS(key));
    AUTO_FREE char *in_prefix = xasprintf("%.*sx/x", TEXT_ARGS(key));
    if (memchr(key.data, '\0', key.length) ||
        (label_key_fault(text_of(in_name)) && label_key_fault(text_of(in_prefix))))
        return "must be the start of a label's key, and then one '*'";
    return NULL;
}

static void compile_transfer_keys(struct field field, struct label_transfer *transfer)
{
    struct field source = field_member(field, "sourceKey");
    struct field target = field_member(field, "targetKey");

    field_require(source);
    transfer->source_key = field_string(source, source_key_fault);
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

void compile_label_transfer(struct field field, struct rule *rule)
{
    struct label_transfer *transfer = (struct label_transfer *)rule;
    struct field on_conflict = field_member(field, "onConflict");

    field_object(field, NAMES("name", "source", "sourceKey", "sourceSelector", "targetKey",
                              "targetType", "onConflict"));
    transfer->source = field_choice(field_member(field, "source"), NAMES("Node", "Namespace"));
    transfer->source_selector = compile_selector(field_member(field, "sourceSelector"), KEY_LABEL);
    transfer->target_type =
        field_choice(field_member(field, "targetType"), NAMES("Label", "Annotation"));
    compile_transfer_keys(field, transfer);
    transfer->on_conflict = field_choice(on_conflict, NAMES("Keep", "Overwrite"));
    if (transfer->on_conflict != ON_CONFLICT_KEEP)
        check_key_not_matched(on_conflict, transfer->target_type, transfer->target_key,
                              transfer->is_prefix);
}

static struct metadata_rule *compile_key(struct field field, struct rule *rule, enum key_type type,
                                         const char *const *conflict_names)
{
    struct field on_conflict = field_member(field, "onConflict");
    struct metadata_rule *entry = (struct metadata_rule *)rule;

    entry->type = type;
    check_target(field_member(field, "key"), type, rule->name);
    entry->on_conflict = field_choice(on_conflict, conflict_names);
    if (entry->on_conflict != ON_CONFLICT_KEEP)
        check_key_not_matched(on_conflict, type, rule->name, false);
    return entry;
}

void compile_label(struct field field, struct rule *rule)
{
    struct field value = field_member(field, "value");

    field_object(field, NAMES("key", "value", "onConflict"));
    struct metadata_rule *label = compile_key(field, rule, KEY_LABEL, NAMES("Keep", "Overwrite"));
    label->value = value.value ? field_string(value, label_value_fault) : text_of("");
}

static const char *annotation_value_fault(const struct metadata_rule *annotation)
{
    struct text value = annotation->value;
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

void compile_annotation(struct field field, struct rule *rule)
{
    struct field value = field_member(field, "value");

    field_object(field, NAMES("key", "value", "onConflict", "alsoOnTemplatesOf"));
    struct metadata_rule *annotation =
        compile_key(field, rule, KEY_ANNOTATION, NAMES("Keep", "Overwrite", "Append"));
    annotation->value =
        value.value ? field_long_string(value, LONGEST_ANNOTATION_VALUE) : text_of("");
    if (annotation->value.data)
        field_passes(value, annotation->value, annotation_value_fault(annotation));
    annotation->template_kinds =
        field_choice_set(field_member(field, "alsoOnTemplatesOf"), workload_kind_names);
}
