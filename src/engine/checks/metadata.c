/*
 * Labels and annotations that the server validates. Those of security profiles and mirror pods
 * aren't here, since policy/syntax.c lets no rule write them.
 */
#include "engine/checks/checks.h"

#include "base/map.h"
#include "policy/syntax.h"

enum {
    FIRST_TO_MERGE_SPREAD_KEYS = 34
};

static void add_terms(struct run *run, struct slices *terms, const struct slice *list,
                      const char *member)
{
    CHARGED_EACH(entry, list, &run->budget, 4) {
        struct slice *term = member ? slice_get(entry, member) : entry;
        if (slice_get(term, "matchLabelKeys"))
            VECTOR_PUSH(run->arena, terms, term);
    }
}

/*
 * The affinity terms and spread constraints whose `matchLabelKeys` the server adds to a selector.
 */
static struct slices merged_terms(struct run *run)
{
    struct slices terms = {0};

    SLICE_EACH(affinity, slice_get(run->spec, "affinity")) {
        add_terms(run, &terms,
                  slice_get(affinity, "requiredDuringSchedulingIgnoredDuringExecution"), NULL);
        add_terms(run, &terms,
                  slice_get(affinity, "preferredDuringSchedulingIgnoredDuringExecution"),
                  "podAffinityTerm");
    }
    if (run->engine->kubernetes >= FIRST_TO_MERGE_SPREAD_KEYS)
        add_terms(run, &terms, slice_get(run->spec, "topologySpreadConstraints"), NULL);
    return terms;
}

/*
 * For each of the term's keys that the pod has as a label, the server adds a test to the selector.
 * It then refuses a selector that has two tests of that key. With `new_label`, only that key
 * counts.
 */
static const struct note *term_conflict(struct run *run, const struct slice *term,
                                        struct text new_label)
{
    const struct slice *labels = metadata_map(run->pod, KEY_LABEL);
    AUTO(map) tests = {0};

    if (!budget_spend(&run->budget, slice_size(term) / BYTES_CHECKED_IN_A_STEP))
        return &over_budget;
    SLICE_EACH(label, slice_at(term, "labelSelector.matchLabels"))
        map_insert(&tests, label->key)->count++;
    SLICE_EACH(test, slice_at(term, "labelSelector.matchExpressions"))
        map_insert(&tests, slice_get_string(test, "key"))->count++;
    SLICE_EACH(item, slice_get(term, "matchLabelKeys")) {
        struct text key = slice_string(item);
        bool is_label =
            new_label.data ? text_equal(key, new_label) : slice_find(labels, key) != NULL;
        if (is_label && map_insert(&tests, key)->count++)
            return run_conflict(run, REASON_SETTING_CONFLICT,
                                "with the label %.*s, matchLabelKeys would add a second test of it "
                                "to a labelSelector",
                                NAME_ARGS(key));
    }
    return NULL;
}

/* A join copies the pod's own terms, and a stored pod's have the server's tests already. */
static bool was_joined_to(struct run *run, const struct slice *term)
{
    const struct slice *entry = term->parent->type == SLICE_ARRAY ? term : term->parent;
    const struct slice *list = entry->parent;

    CHARGED_EACH(own, list->state == SLICE_REPLACED ? journal_original(&run->journal, list) : NULL,
                 &run->budget, slice_size(entry) / BYTES_CHECKED_IN_A_STEP)
        if (slice_equal(own, entry))
            return true;
    return false;
}

/* A release that doesn't add those tests refuses the selector's own, whatever the pod's labels. */
static const struct note *unmerged_keys_conflict(struct run *run, const struct slice *constraint)
{
    const struct slice *selector = slice_get(constraint, "labelSelector");

    CHARGED_EACH(item, slice_get(constraint, "matchLabelKeys"), &run->budget,
                 slice_size(constraint) / BYTES_CHECKED_IN_A_STEP)
        if (slice_find(slice_get(selector, "matchLabels"), slice_string(item)) ||
            slice_find_by(slice_get(selector, "matchExpressions"), "key", slice_string(item)))
            return run_conflict(run, REASON_SETTING_CONFLICT,
                                "before Kubernetes 1.34, a spread constraint can't have %.*s both "
                                "in matchLabelKeys and in its labelSelector",
                                NAME_ARGS(slice_string(item)));
    return NULL;
}

const struct note *label_keys_conflict(struct run *run)
{
    if (!draft_changed(slice_get(run->spec, "affinity")) &&
        !draft_changed(slice_get(run->spec, "topologySpreadConstraints")))
        return NULL;
    struct slices terms = merged_terms(run);
    VECTOR_EACH(term, &terms)
        if (draft_changed(*term) && !was_joined_to(run, *term))
            RETURN_CONFLICT(term_conflict(run, *term, NO_TEXT));
    if (run->engine->kubernetes < FIRST_TO_MERGE_SPREAD_KEYS)
        CHARGED_EACH(constraint, slice_get(run->spec, "topologySpreadConstraints"), &run->budget, 1)
            if (draft_changed(constraint))
                RETURN_CONFLICT(unmerged_keys_conflict(run, constraint));
    return NULL;
}

static const struct note *new_label_conflict(struct run *run, struct text key)
{
    /* The server adds those tests only as it creates the pod. */
    if (run->moment != MOMENT_CREATE)
        return NULL;
    struct slices terms = merged_terms(run);
    VECTOR_EACH(term, &terms)
        RETURN_CONFLICT(term_conflict(run, *term, key));
    return NULL;
}

const struct note *want_conflict(struct run *run, const struct want *want)
{
    if (want->type == KEY_LABEL)
        return new_label_conflict(run, want->key);
    /* The compiler has vetted every rule but a transfer by prefix. */
    if (!text_is(want->key, DELETION_COST_ANNOTATION) || is_deletion_cost(want->value))
        return NULL;
    return run_conflict(run, REASON_SETTING_CONFLICT,
                        "the annotation " DELETION_COST_ANNOTATION
                        " must be one 32-bit integer, such as -5");
}
