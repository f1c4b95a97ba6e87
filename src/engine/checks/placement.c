/* Where the pod may run: its runtime class, and the node that it is tied to. */
#include "engine/checks/checks.h"

#include "base/names.h"
#include "engine/tenants/view.h"
#include "policy/selector.h"

enum {
    TEST_STEPS = 8
};

struct fact run_runtime_class(struct run *run, const struct slice *name)
{
    return run_fact(run, (struct fact_query){FACT_RUNTIME_CLASS, .name = slice_string(name)});
}

static bool has_changed(const struct run *run, const char *path)
{
    return draft_changed_at(run->spec, path);
}

const struct slice *class_scheduling(struct run *run)
{
    return slice_get(run_runtime_class(run, slice_get(run->spec, "runtimeClassName")).object,
                     "scheduling");
}

static const struct note *runtime_class_conflict(struct run *run)
{
    const struct slice *name = slice_get(run->spec, "runtimeClassName");
    const struct slice *selector = slice_get(run->spec, "nodeSelector");

    if (!name || !(draft_changed(name) || draft_changed(selector)))
        return NULL;
    struct fact class = run_runtime_class(run, name);
    if (class.state == FACT_ABSENT && draft_changed(name))
        return run_conflict(run, REASON_LOOKUP_FAILED, "%s", fact_problem(run->arena, &class).data);
    CHARGED_EACH(label, slice_get(class_scheduling(run), "nodeSelector"), &run->budget,
                 TEST_STEPS) {
        const struct slice *own = slice_find(selector, label->key);
        if (own && !slice_equal(own, label))
            return run_conflict(
                run, REASON_SETTING_CONFLICT,
                "the pod and RuntimeClass \"%.*s\" would select different values of "
                "the node label %.*s",
                NAME_ARGS(slice_string(name)), NAME_ARGS(label->key));
    }
    return NULL;
}

/* One of a node selector term's tests, of a label's value or the node's name. */
static bool test_holds(const struct slice *test, struct text value)
{
    struct text comparison = slice_get_string(test, "operator");
    const struct slice *values = slice_get(test, "values");
    int64_t number, bound;

    switch (name_index(selector_operator_names, comparison)) {
    case SELECTOR_IN:
        return value.data && has_string(values, value);
    case SELECTOR_NOT_IN:
        return !value.data || !has_string(values, value);
    case SELECTOR_EXISTS:
        return value.data != NULL;
    case SELECTOR_DOES_NOT_EXIST:
        return value.data == NULL;
    default:
        return text_to_integer(value, &number) &&
               text_to_integer(slice_string(slice_first(values)), &bound) &&
               (text_is(comparison, "Gt") ? number > bound : number < bound);
    }
}

/* A label that a tenant doesn't see may be anything. */
static bool is_hidden(const struct fact *node, struct text key)
{
    return node->is_partial && !slice_find(metadata_map(node->object, KEY_LABEL), key);
}

/* A term without tests fits no node. */
static bool term_fits(const struct slice *term, const struct fact *node)
{
    const struct slice *labels = metadata_map(node->object, KEY_LABEL);
    const struct slice *of_labels = slice_get(term, "matchExpressions");
    const struct slice *of_name = slice_get(term, "matchFields");

    SLICE_EACH(test, of_labels)
        if (!is_hidden(node, slice_get_string(test, "key")) &&
            !test_holds(test, slice_string(slice_find(labels, slice_get_string(test, "key")))))
            return false;
    SLICE_EACH(test, of_name)
        if (!test_holds(test, node->query.name))
            return false;
    return slice_first(of_labels) || slice_first(of_name);
}

static const struct note *affinity_conflict(struct run *run, const struct fact *node)
{
    const struct slice *terms = required_node_terms(run);

    CHARGED_EACH(term, terms, &run->budget, slice_size(term) / BYTES_CHECKED_IN_A_STEP)
        if (term_fits(term, node))
            return NULL;
    return terms ? run_conflict(run, REASON_SETTING_CONFLICT,
                                "the node affinity would rule out the pod's own node, \"%.*s\"",
                                NAME_ARGS(node->query.name))
                 : NULL;
}

static const struct note *selector_conflict(struct run *run, const struct fact *node,
                                            const struct slice *selector, bool is_all_new)
{
    const struct slice *labels = metadata_map(node->object, KEY_LABEL);

    CHARGED_EACH(label, selector, &run->budget, TEST_STEPS)
        if ((is_all_new || draft_changed(label)) && !is_hidden(node, label->key) &&
            !slice_equal(slice_find(labels, label->key), label))
            return run_conflict(
                run, REASON_SETTING_CONFLICT,
                "the node selector %.*s=%.*s would rule out the pod's own node, \"%.*s\"",
                NAME_ARGS(label->key), NAME_ARGS(slice_string(label)), NAME_ARGS(node->query.name));
    return NULL;
}

/* As a DaemonSet's controller writes it: with one test of the node's name. */
static struct text node_named_in(const struct slice *term)
{
    const struct slice *test = slice_first(slice_get(term, "matchFields"));

    return text_is(slice_get_string(test, "operator"), "In")
               ? slice_string(slice_first(slice_get(test, "values")))
               : NO_TEXT;
}

static struct text daemons_node(const struct run *run)
{
    const struct slice *terms = required_node_terms(run);

    return text_is(run->owner_kind, "DaemonSet") ? node_named_in(slice_first(terms)) : NO_TEXT;
}

/* The `nodeName` that the pod has at its creation, as against one that a scheduler gave it. */
static struct text named_node(const struct run *run)
{
    const struct slice *name = slice_get(run->spec, "nodeName");

    return run->moment == MOMENT_CREATE || draft_changed(name) || pod_named_its_node(run->pod)
               ? slice_string(name)
               : NO_TEXT;
}

static bool tenant_has_placed_it(const struct run *run)
{
    EDITS_EACH(edit, &run->journal, 0) {
        if (!edit->rule || !is_tenants(edit->rule->policy) || !draft_changed(edit->place))
            continue;
        const struct slice *field = journal_locate(&run->journal, edit->place).field;
        if (field && name_index(NAMES("nodeName", "nodeSelector", "affinity", "runtimeClassName"),
                                field->key) >= 0)
            return true;
    }
    return false;
}

/* A later check for the cluster's rules must not try a tenant's guess at a label either. */
static struct fact own_node(struct run *run)
{
    struct text name = named_node(run).length ? named_node(run) : daemons_node(run);
    struct fact node = run_fact(run, (struct fact_query){FACT_NODE, .name = name});

    return node.state == FACT_FOUND && run->tenant->policies.count && tenant_has_placed_it(run)
               ? tenants_view(run->arena, &run->budget, &run->engine->tenancy, node)
               : node;
}

/* The kubelet fails such a pod for good, and a DaemonSet's stays Pending. */
static const struct note *own_node_conflict(struct run *run)
{
    bool has_moved = has_changed(run, "nodeName");
    bool has_new_class = has_changed(run, "runtimeClassName");
    bool has_new_affinity = has_changed(run, REQUIRED_AFFINITY);

    if (!has_moved && !has_new_class && !has_new_affinity && !has_changed(run, "nodeSelector"))
        return NULL;
    const struct fact node = own_node(run);
    if (node.state != FACT_FOUND)
        return NULL;
    RETURN_CONFLICT(selector_conflict(run, &node, slice_get(run->spec, "nodeSelector"), has_moved));
    if (has_moved || has_new_class)
        RETURN_CONFLICT(
            selector_conflict(run, &node, slice_get(class_scheduling(run), "nodeSelector"), true));
    return has_moved || has_new_affinity ? affinity_conflict(run, &node) : NULL;
}

/* Terms that a rule has only narrowed still name the node. */
static bool has_lost_its_pin(const struct run *run)
{
    const struct slice *terms = required_node_terms(run);
    struct text node =
        node_named_in(terms ? slice_first(journal_original(&run->journal, terms)) : NULL);

    if (!has_changed(run, REQUIRED_AFFINITY))
        return false;
    SLICE_EACH(term, terms)
        if (!text_equal(node_named_in(term), node))
            return true;
    return !terms || !node.length || terms->state != SLICE_REPLACED;
}

const struct note *placement_conflict(struct run *run)
{
    /* A DaemonSet that can't tell which node a pod is for makes another, without end. */
    if (text_is(run->owner_kind, "DaemonSet") &&
        (has_changed(run, "nodeName") || has_lost_its_pin(run)))
        return run_conflict(run, REASON_SETTING_CONFLICT,
                            "a DaemonSet's pod must stay tied to the node that it was made for");
    if (named_node(run).length && slice_first(slice_get(run->spec, "schedulingGates")))
        return run_conflict(run, REASON_SETTING_CONFLICT,
                            "nodeName and schedulingGates exclude each other");
    return runtime_class_conflict(run) ?: own_node_conflict(run);
}
