#include "cli/preview/remarks.h"

#include "cli/preview/workload_pod.h"
#include "cli/terminal/terminal.h"

enum {
    MOST_NAMES_SHOWN = 10
};

static const char *const caveat_words[CAVEAT_COUNT] = {
    [CAVEAT_ABSENT_NAMESPACE] =
        "namespaces that aren't among the manifests are taken to have no labels",
    [CAVEAT_ABSENT_CONTROLLER] =
        "to relabel a pod or find its workload, its controller must be given; these aren't",
    [CAVEAT_ABSENT_RUNTIME_CLASS] =
        "rules aren't checked against runtime classes that aren't among the manifests",
    [CAVEAT_UNBOUND] = "without --node, the node labels that these policies copy are left out",
    [CAVEAT_NOT_IN_TEMPLATES] = "only the operator can give what these policies copy from a node",
    [CAVEAT_UNKNOWN_WORKLOAD] =
        "these kinds pass through, though policies apply to any pods that are made from them",
};

static void add_caveat(struct remarks *remarks, enum caveat caveat, struct text name)
{
    struct caveat_names *names = &remarks->caveats[caveat];

    if (!map_insert(&names->all, name)->count++ && names->all.count <= MOST_NAMES_SHOWN)
        buffer_printf(&names->first, "%s%.*s", names->all.count > 1 ? ", " : "", TEXT_ARGS(name));
}

static void take_fact(struct remarks *remarks, const struct fact *fact)
{
    if (fact->query.kind == FACT_NAMESPACE &&
        !map_find(&remarks->admission->inventory->given_namespaces, fact->query.name))
        add_caveat(remarks, CAVEAT_ABSENT_NAMESPACE, fact->query.name);
    else if (fact->state == FACT_ABSENT && pod_path_prefix(fact_resource(fact->query.kind)))
        add_caveat(remarks, CAVEAT_ABSENT_CONTROLLER, fact->query.name);
    else if (fact->query.kind == FACT_RUNTIME_CLASS && fact->state == FACT_FAILED)
        add_caveat(remarks, CAVEAT_ABSENT_RUNTIME_CLASS, fact->query.name);
}

static void print_warnings(const struct admitted_pod *pod, struct text title)
{
    AUTO(arena) arena = {0};
    AUTO(map) printed = {0};

    if (!pod->steps.count)
        print_line(stderr, STYLE_YELLOW, "Warning: %s: the operator leaves this namespace alone",
                   title.data);
    VECTOR_EACH(step, &pod->steps) {
        struct texts warnings = outcome_warnings(&step->outcome, &arena, SIZE_MAX);
        VECTOR_EACH(warning, &warnings)
            if (!map_insert(&printed, *warning)->count++)
                print_line(stderr, STYLE_YELLOW, "Warning: %s: %s", title.data, warning->data);
    }
}

void remarks_take(struct remarks *remarks, const struct admitted_pod *pod, struct text title)
{
    bool bound =
        remarks->admission->settings->node || slice_string_at(pod->after, "spec.nodeName").length;
    enum caveat unbound =
        remarks->admission->settings->keep_workloads ? CAVEAT_NOT_IN_TEMPLATES : CAVEAT_UNBOUND;

    print_warnings(pod, title);
    remarks->pods++;
    remarks->changed_pods += !slice_equal(pod->before, pod->after);
    VECTOR_EACH(step, &pod->steps) {
        VECTOR_EACH(fact, &step->outcome.facts)
            take_fact(remarks, fact);
        VECTOR_EACH(verdict, &step->outcome.verdicts)
            if (!bound && verdict->matched && verdict->policy->needs.bindings)
                add_caveat(remarks, unbound, verdict->name);
    }
}

void remarks_take_other(struct remarks *remarks, const struct slice *object)
{
    if (slice_at(object, "spec.template.spec.containers"))
        add_caveat(remarks, CAVEAT_UNKNOWN_WORKLOAD, slice_get_string(object, "kind"));
}

static void print_caveat(const char *words, const struct caveat_names *names)
{
    size_t count = names->all.count;
    AUTO_FREE char *rest = count > MOST_NAMES_SHOWN
                               ? xasprintf(" and %zu more", count - MOST_NAMES_SHOWN)
                               : xstrdup("");

    if (count)
        print_line(stderr, STYLE_PLAIN, "Note: %s: %.*s%s", words,
                   TEXT_ARGS(buffer_text(&names->first)), rest);
}

void remarks_print(const struct remarks *remarks)
{
    for (enum caveat caveat = 0; caveat < CAVEAT_COUNT; caveat++)
        print_caveat(caveat_words[caveat], &remarks->caveats[caveat]);
    if (!remarks->pods)
        print_line(stderr, STYLE_PLAIN, "Note: the manifests have no pod or workload");
    else if (!remarks->changed_pods && !remarks->admission->engine.explain)
        print_line(stderr, STYLE_PLAIN, "Note: no pod is changed; -o explain says why");
}

void remarks_cleanup(struct remarks *remarks)
{
    for (enum caveat caveat = 0; caveat < CAVEAT_COUNT; caveat++) {
        map_cleanup(&remarks->caveats[caveat].all);
        buffer_cleanup(&remarks->caveats[caveat].first);
    }
}
