#include "policy/critique/rules.h"

#include "policy/compile/compile.h"
#include "policy/critique/contradiction.h"
#include "policy/critique/match.h"
#include "policy/critique/placeholders.h"
#include "policy/transfer.h"

#define NEVER "the rule never applies"

/* The policy's `match` has its own warning if it contradicts itself. */
static void check_against_match(struct objections *found, struct field field,
                                const struct selector *selector, const struct selector *of_match,
                                const char *name)
{
    struct text key = selectors_contradiction(selector, of_match);

    if (key.data && !own_contradiction(of_match).data)
        objection_add(found, OBJECTION_POINTLESS, field.path,
                      "its tests of %s contradict those of match.%s, so " NEVER,
                      field_quote(field, key), name);
}

static bool tests_no_more(const struct slice *earlier, const struct slice *later, const char *test)
{
    const struct slice *first = slice_get(earlier, test);

    return (!slice_first(first) && !slice_is(first, SLICE_STRING)) ||
           slice_equal(first, slice_get(later, test));
}

static void critique_scheduler_rule(struct objections *found, struct field field)
{
    struct field pod_selector = field_member(field, "podSelector");
    struct selector selector = compile_selector(pod_selector, KEY_LABEL);

    critique_list(found, field_member(field, "storageDrivers"), "pod");
    if (critique_selector(found, pod_selector, &selector, "pod", NEVER))
        check_against_match(found, pod_selector, &selector, &field.policy->match.pod_selector,
                            "podSelector");
    for (const struct slice *earlier = slice_first(field.value->parent); earlier != field.value;
         earlier = earlier->next)
        if (tests_no_more(earlier, field.value, "podSelector") &&
            tests_no_more(earlier, field.value, "storageDrivers") &&
            tests_no_more(earlier, field.value, "when")) {
            objection_add(found, OBJECTION_POINTLESS, field.path,
                          "the earlier rule %s takes all of its pods, so " NEVER,
                          field_quote(field, slice_get_string(earlier, "name")));
            return;
        }
}

static void critique_transfer(struct objections *found, struct field field,
                              const struct label_transfer *transfer)
{
    struct field source_selector = field_member(field, "sourceSelector");
    const struct selector *selector = &transfer->source_selector;
    const struct match *match = &field.policy->match;
    struct requirement has_key = {transfer->source_key, SELECTOR_EXISTS, {0}};

    if (!critique_selector(found, source_selector, selector, transfer_source_noun(transfer->source),
                           NEVER))
        return;
    if (!transfer->is_prefix && transfer->source_type == KEY_LABEL &&
        selectors_contradiction(selector, &(struct selector){&has_key, .count = 1}).data)
        objection_add(found, OBJECTION_POINTLESS, source_selector.path,
                      "selects only sources that lack %s, so there is never a value to copy",
                      field_quote(field, transfer->source_key));
    else if (transfer->source == SOURCE_NAMESPACE)
        check_against_match(found, source_selector, selector, &match->namespace_selector,
                            "namespaceSelector");
    else if (transfer->source == SOURCE_WORKLOAD)
        check_against_match(found, source_selector, selector, &match->workload_selector,
                            "workloadSelector");
}

static bool lacks(const struct texts *kinds, const char *kind)
{
    return kinds->count && !texts_contain(kinds, text_of(kind));
}

static void critique_templates(struct objections *found, struct field field, unsigned kinds)
{
    const struct match *match = &field.policy->match;

    for (size_t i = 0; workload_kind_names[i]; i++) {
        const char *kind = workload_kind_names[i], *controller = workload_pods_controller(1U << i);
        bool lacks_owner = lacks(&match->owner_kinds, controller);
        if ((kinds & (1U << i)) && (lacks_owner || lacks(&match->workload_kinds, kind)))
            objection_add(found, OBJECTION_POINTLESS, field.path,
                          "no %s gets the annotation, since match.%s lacks %s", kind,
                          lacks_owner ? "ownerKinds" : "workloadKinds",
                          lacks_owner ? controller : kind);
    }
}

static void critique_annotation(struct objections *found, struct field field,
                                const struct metadata_rule *annotation)
{
    const char *placeholder = placeholder_in_free_text(annotation->value);

    if (placeholder)
        objection_add(found, OBJECTION_POINTLESS, field_member(field, "value").path, "%s",
                      placeholder);
    critique_templates(found, field_member(field, "alsoOnTemplatesOf"), annotation->template_kinds);
}

void critique_rule(struct objections *found, struct field field, const struct rule *rule)
{
    if (rule->kind->compile == compile_label_transfer)
        critique_transfer(found, field, (const struct label_transfer *)rule);
    else if (rule->kind->compile == compile_annotation)
        critique_annotation(found, field, (const struct metadata_rule *)rule);
    else if (strcmp(rule->kind->list, "schedulerRules") == 0)
        critique_scheduler_rule(found, field);
}
