#include "engine/match.h"

#include "engine/authors_pod.h"
#include "engine/workload.h"
#include "policy/percent.h"

enum {
    POLICY_STEPS = 30,
    REQUIREMENT_STEPS = 6,
    DIGEST_STEPS = 60,
    /* For a test that only says why a pod is stale. Each stale rule may ask for one. */
    HINDSIGHT_STEPS = 2000,
};

/* The first test that didn't hold. */
struct mismatch {
    const char *test;
    const struct texts *listed; /* for a test that is a list */
    const char *subject;
    struct text found;
    const struct requirement *requirement; /* for a selector */
    const struct workload_name *workload;  /* for `percent`, with these two */
    int percent, number;
    struct text problem; /* if the test couldn't be made */
};

static bool has_image(struct run *run, const struct texts *globs)
{
    struct slices containers = run_containers(run, NULL, SIZE_MAX);

    VECTOR_EACH(container, &containers) {
        struct text image = authors_trait(run, PART_CONTAINER, *container);
        if (image.data && charged_match(&run->budget, globs, image))
            return true;
    }
    return false;
}

static bool has_volume_type(struct run *run, const struct texts *types)
{
    CHARGED_EACH(volume, slice_get(run->spec, "volumes"), &run->budget, types->count)
        if (texts_contain(types, authors_trait(run, PART_VOLUME, volume)))
            return true;
    return false;
}

/* Reads the pod's list once, however many policies ask. */
static bool has_opted_out(struct run *run, const struct policy *policy)
{
    struct text rest = slice_get_string(run->own_metadata[KEY_ANNOTATION], SKIP_ANNOTATION), name;

    if (!run->opt_outs) {
        run->opt_outs = ARENA_NEW(run->arena, hash_index);
        while (text_split(&rest, ',', &name)) {
            name = text_trim(name);
            if (text_is(name, "*") || (name.length && ruleset_find(run->engine->rules, name)))
                *hash_index_slot(run->arena, run->opt_outs, name) = run;
        }
    }
    return hash_index_get(run->opt_outs, text_of("*")) ||
           hash_index_get(run->opt_outs, policy->name);
}

static bool fails(struct mismatch *mismatch, const char *test, const struct texts *listed,
                  const char *subject, struct text found)
{
    mismatch->listed = listed;
    mismatch->test = test;
    mismatch->subject = subject;
    mismatch->found = found;
    return false;
}

static bool test_selector(struct run *run, const struct selector *selector, const struct slice *map,
                          const char *test, struct mismatch *mismatch)
{
    VECTOR_EACH(requirement, selector) {
        struct text value = slice_string(slice_find(map, requirement->key));
        if (!budget_spend(&run->budget, REQUIREMENT_STEPS + requirement->values.count) ||
            !requirement_holds(requirement, value)) {
            mismatch->requirement = requirement;
            return fails(mismatch, test, NULL, NULL, value);
        }
    }
    return true;
}

static bool test_namespace_labels(struct run *run, const struct selector *selector,
                                  struct mismatch *mismatch)
{
    struct fact namespace = run_namespace(run);

    if (namespace.state == FACT_FOUND)
        return test_selector(run, selector,
                             slice_get(slice_get(namespace.object, "metadata"), "labels"),
                             "namespaceSelector", mismatch);
    mismatch->problem = fact_problem(run->arena, &namespace);
    return fails(mismatch, "namespaceSelector", NULL, NULL, NO_TEXT);
}

static void ask_through_run(void *run, UNUSED struct arena *arena, struct fact *fact)
{
    *fact = run_fact(run, fact->query);
}

static const struct workload_name *run_workload(struct run *run)
{
    if (run->workload)
        return run->workload;
    struct workload_name *found = ARENA_NEW(run->arena, workload_name);
    if (run->moment == MOMENT_TEMPLATE)
        *found = (struct workload_name){.kind = slice_get_string(run->object, "kind"),
                                        .name = slice_string_at(run->object, "metadata.name")};
    else
        *found = find_workload(run->pod, run->namespace, &(struct facts){ask_through_run, run},
                               run->arena);
    return run->workload = found;
}

static bool test_percent(struct run *run, int percent, struct mismatch *mismatch)
{
    const struct workload_name *workload = run_workload(run);

    mismatch->problem = workload->problem;
    if (workload->problem.data ||
        !budget_spend(&run->budget, DIGEST_STEPS + workload->name.length / BYTES_READ_IN_A_STEP))
        return fails(mismatch, "percent", NULL, NULL, NO_TEXT);
    /* Under generateName, the server makes the name up after admission. */
    if (!workload->name.length)
        return fails(mismatch, "percent", NULL, "the workload has no name yet", NO_TEXT);
    int number = workload_number(run->namespace, workload->name);
    if (number < percent)
        return true;
    *mismatch = (struct mismatch){
        .test = "percent", .workload = workload, .percent = percent, .number = number};
    return false;
}

/* Cheap tests first, and those that need a look-up last. */
static bool test_match(struct run *run, const struct policy *policy, const struct match *match,
                       struct mismatch *mismatch)
{
    const struct slice *const *own = run->own_metadata;

    if (match->namespaces.count && !charged_match(&run->budget, &match->namespaces, run->namespace))
        return fails(mismatch, "namespaces", &match->namespaces, "the namespace is",
                     run->namespace);
    if (match->exclude_namespaces.count &&
        charged_match(&run->budget, &match->exclude_namespaces, run->namespace))
        return fails(mismatch, "excludeNamespaces", &match->exclude_namespaces, "the namespace is",
                     run->namespace);
    if (!test_selector(run, &match->pod_selector, own[KEY_LABEL], "podSelector", mismatch) ||
        !test_selector(run, &match->annotation_selector, own[KEY_ANNOTATION], "annotationSelector",
                       mismatch))
        return false;
    if (match->pod_names.count && !charged_match(&run->budget, &match->pod_names, run->name))
        return fails(mismatch, "podNames", &match->pod_names, "the name or generateName is",
                     run->name);
    if (match->owner_kinds.count && !texts_contain(&match->owner_kinds, run->owner_kind))
        return fails(mismatch, "ownerKinds", &match->owner_kinds,
                     run->owner_kind.data ? "the controller is a" : "there is no controller",
                     run->owner_kind);
    if (match->images.count && !has_image(run, &match->images))
        return fails(mismatch, "images", &match->images, "no container has such an image", NO_TEXT);
    if (match->volume_types.count && !has_volume_type(run, &match->volume_types))
        return fails(mismatch, "volumeTypes", &match->volume_types, "no volume has such a source",
                     NO_TEXT);
    if (match->allow_opt_out && has_opted_out(run, policy))
        return fails(mismatch, "allowOptOut", NULL, "the pod opts out with",
                     text_of(SKIP_ANNOTATION));
    if (match->percent == 0)
        return fails(mismatch, "percent", NULL, "is 0", NO_TEXT);
    if (match->namespace_selector.count &&
        !test_namespace_labels(run, &match->namespace_selector, mismatch))
        return false;
    return match->percent == 100 || test_percent(run, match->percent, mismatch);
}

static void add_quoted(struct buffer *out, const struct texts *values)
{
    VECTOR_EACH(value, values)
        buffer_printf(out, "%s\"%.*s\"", value == values->items ? " " : ", ", TEXT_ARGS(*value));
}

static void describe_requirement(struct buffer *out, const struct requirement *requirement,
                                 struct text found)
{
    buffer_printf(out, "wants %.*s %s", TEXT_ARGS(requirement->key),
                  selector_operator_names[requirement->comparison]);
    add_quoted(out, &requirement->values);
    if (found.data)
        buffer_printf(out, ", but it is \"%.*s\"", NAME_ARGS(found));
    else
        buffer_add(out, ", but there is no such key");
}

static const char *describe_mismatch(struct arena *arena, const struct mismatch *mismatch)
{
    AUTO(buffer) out = {0};

    buffer_printf(&out, "%s: ", mismatch->test);
    if (mismatch->listed) {
        buffer_add(&out, "lists");
        add_quoted(&out, mismatch->listed);
        buffer_add(&out, "; ");
    }
    if (mismatch->requirement)
        describe_requirement(&out, mismatch->requirement, mismatch->found);
    else if (mismatch->workload)
        buffer_printf(&out, "takes numbers below %d, but %.*s %.*s has %d", mismatch->percent,
                      NAME_ARGS(mismatch->workload->kind), NAME_ARGS(mismatch->workload->name),
                      mismatch->number);
    else
        buffer_printf(&out, "%s%s%.*s", mismatch->subject, mismatch->found.data ? " " : "",
                      NAME_ARGS(mismatch->found));
    return arena_copy(arena, buffer_text(&out)).data;
}

bool rule_selector_holds(const struct turn *turn, const char *field,
                         const struct selector *selector, const struct slice *labels)
{
    struct mismatch mismatch = {0};
    bool holds = test_selector(turn->run, selector, labels, field, &mismatch);

    if (!holds && turn->run->engine->explain)
        turn_note(turn, REASON_NO_MATCH, "%s", describe_mismatch(turn->run->arena, &mismatch));
    return holds;
}

enum hindsight match_in_hindsight(struct run *run, const struct policy *policy,
                                  const struct match *match)
{
    const struct budget own = run->budget;
    struct mismatch mismatch = {0};

    budget_renew(&run->budget, HINDSIGHT_STEPS);
    bool holds = test_match(run, policy, match, &mismatch);
    bool is_known = !budget_is_spent(&run->budget) && !mismatch.problem.data;
    run->budget = own;
    if (!is_known)
        return HINDSIGHT_UNKNOWN;
    if (holds)
        return HINDSIGHT_MATCHED;
    return strcmp(mismatch.test, "percent") == 0 ? HINDSIGHT_BEYOND_PERCENT : HINDSIGHT_LEFT_OUT;
}

static void add_namespace_labels(struct run *run, struct match_query *query)
{
    struct fact namespace = run_namespace(run);

    if (namespace.state == FACT_FOUND)
        match_query_add_map(query, TRAIT_NAMESPACE_LABEL,
                            slice_at(namespace.object, "metadata.labels"));
    else
        match_query_waive(query, TRAIT_NAMESPACE_LABEL);
}

static struct match_query query_index(struct run *run)
{
    const struct match_index *index = ruleset_index(run->engine->rules);
    struct match_query query = match_query_begin(index, run->arena);

    match_query_add(&query, TRAIT_NAMESPACE, run->namespace);
    match_query_add(&query, TRAIT_NAME, run->name);
    match_query_add(&query, TRAIT_OWNER_KIND, run->owner_kind);
    match_query_add_map(&query, TRAIT_LABEL, run->own_metadata[KEY_LABEL]);
    match_query_add_map(&query, TRAIT_ANNOTATION, run->own_metadata[KEY_ANNOTATION]);
    if (match_index_reads(index, TRAIT_IMAGE)) {
        struct slices containers = run_containers(run, NULL, SIZE_MAX);
        VECTOR_EACH(container, &containers)
            match_query_add(&query, TRAIT_IMAGE, authors_trait(run, PART_CONTAINER, *container));
    }
    if (match_index_reads(index, TRAIT_VOLUME_TYPE))
        SLICE_EACH(volume, slice_get(run->spec, "volumes"))
            match_query_add(&query, TRAIT_VOLUME_TYPE, authors_trait(run, PART_VOLUME, volume));
    if (match_index_reads(index, TRAIT_NAMESPACE_LABEL))
        add_namespace_labels(run, &query);
    return query;
}

static void match_policy(struct run *run, const struct policy *policy)
{
    struct mismatch mismatch = {0};

    run->budget.auditing = policy->audit;
    bool holds = budget_spend(&run->budget, POLICY_STEPS) &&
                 test_match(run, policy, &policy->match, &mismatch);
    bool is_spent = budget_is_spent(&run->budget);
    if (!holds && !is_spent && !mismatch.problem.data && !run->engine->explain)
        return;
    struct turn turn = turn_of(run, run_participant(run, policy->name), NULL);
    turn.participant->verdict.matched = holds && !is_spent;
    turn.participant->verdict.undecided = is_spent || mismatch.problem.data;
    if (is_spent)
        turn_report(&turn, &over_budget);
    else if (mismatch.problem.data)
        turn_note(&turn, REASON_LOOKUP_FAILED, "match.%s: %s", mismatch.test,
                  mismatch.problem.data);
    else if (!holds)
        turn_note(&turn, REASON_NO_MATCH, "match.%s", describe_mismatch(run->arena, &mismatch));
}

/* A policy that the index rules out is tested only to say why, and so at nobody else's cost. */
static void explain_ruled_out(struct run *run, const struct policy *policy, struct budget *spare)
{
    struct budget own = run->budget;

    run->budget = *spare;
    match_policy(run, policy);
    *spare = run->budget;
    run->budget = own;
    run_participant(run, policy->name)->verdict.undecided = false;
}

static bool has_a_say(const struct run *run, const struct policy *policy)
{
    if (run->moment == MOMENT_TEMPLATE)
        return policy->needs.templates & run->template_kind;
    if (run->moment == MOMENT_DEBUG)
        return policy->needs.debug_containers;
    return run->moment != MOMENT_BINDING || !policy->audit;
}

void match_policies(struct run *run)
{
    const struct ruleset *rules = run->engine->rules;

    run->opt_outs = NULL;
    run->participants.count = 0;
    run->participants_by_name = (struct hash_index){0};
    budget_renew(&run->budget, BUDGET_TO_MATCH);
    struct budget spare = run->budget;
    authors_pod_read(run);
    struct match_query query = query_index(run);
    /* What the query was told can't be trusted if the budget ended in the middle of it. */
    bool is_indexed = !budget_is_spent(&run->budget);
    for (size_t i = 0; i < rules->policies.count; i++) {
        bool may_match = !is_indexed || match_query_finds(&query, i);
        if (may_match && has_a_say(run, rules->policies.items[i]))
            match_policy(run, rules->policies.items[i]);
        else if (run->engine->explain && has_a_say(run, rules->policies.items[i]))
            explain_ruled_out(run, rules->policies.items[i], &spare);
    }
    run->budget.auditing = false;
}
