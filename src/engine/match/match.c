#include "engine/match/match.h"

#include "engine/authors_pod.h"
#include "engine/expressions/evaluation.h"
#include "engine/match/sketch.h"
#include "engine/match/tests.h"

enum {
    POLICY_STEPS = 30,
    /* For a test that only says why a pod is stale. Each stale rule may ask for one. */
    HINDSIGHT_STEPS = 2000,
};

bool rule_selector_holds(const struct turn *turn, const char *field,
                         const struct selector *selector, const struct slice *labels)
{
    struct failed_test failed = {0};
    bool holds = test_selector(turn->run, selector, labels, field, &failed);

    if (!holds && turn->run->engine->explain)
        turn_note(turn, REASON_NO_MATCH, "%s", describe_failed_test(turn->run->arena, &failed));
    return holds;
}

/* The caches may well lack what only an earlier match read. */
static bool reads_no_more(const struct match *match, const struct policy *policy)
{
    struct needs needs = policy->needs;

    match_add_needs(match, &needs);
    return needs.service_account == policy->needs.service_account &&
           needs.workload_labels == policy->needs.workload_labels;
}

enum hindsight match_in_hindsight(struct run *run, const struct policy *policy,
                                  const struct match *match)
{
    const struct budget own = run->budget;

    if (!reads_no_more(match, policy))
        return HINDSIGHT_UNKNOWN;
    run_work_for(run, policy);
    budget_renew(&run->budget, HINDSIGHT_STEPS);
    struct match_answer answer = test_match(run, policy, match);
    bool is_known = !budget_is_spent(&run->budget) && !answer_is_unknown(&answer);
    run->budget = own;
    if (!is_known)
        return HINDSIGHT_UNKNOWN;
    if (!answer.failed.name)
        return HINDSIGHT_MATCHED;
    return strcmp(answer.failed.name, "percent") == 0 ? HINDSIGHT_BEYOND_PERCENT
                                                      : HINDSIGHT_LEFT_OUT;
}

/* The author's and the present ones, since a policy may go by either: see engine/forgery.h. */
static void add_traits(struct run *run, struct match_query *query, enum trait trait, enum part part)
{
    if (!match_index_reads(query->index, trait))
        return;
    struct texts traits = authors_traits(run, part);
    struct slices parts = run->record.count ? parts_of(run, part) : (struct slices){0};
    VECTOR_EACH(each, &traits)
        match_query_add(query, trait, *each);
    VECTOR_EACH(entry, &parts) {
        match_query_add(query, trait, present_trait(part, *entry));
        if (part == PART_CONTAINER)
            match_query_add(query, trait,
                            image_before_rewrite(run, part, slice_get_string(*entry, "name")));
    }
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
    add_traits(run, &query, TRAIT_IMAGE, PART_CONTAINER);
    add_traits(run, &query, TRAIT_VOLUME_TYPE, PART_VOLUME);
    if (match_index_reads(index, TRAIT_SERVICE_ACCOUNT)) {
        match_query_add(&query, TRAIT_SERVICE_ACCOUNT, authors_service_account(run));
        match_query_add(&query, TRAIT_SERVICE_ACCOUNT,
                        slice_get_string(run->spec, "serviceAccountName"));
    }
    if (match_index_reads(index, TRAIT_NAMESPACE_LABEL))
        add_namespace_labels(run, &query);
    return query;
}

/* What can't be tested again came out, when the pod was created, as its record shows. */
static void go_by_the_record(struct run *run, const struct policy *policy,
                             struct match_answer *answer)
{
    if (!answer_is_unknown(answer) || !is_unanswerable(answer->doubt.failure))
        return;
    *answer = (struct match_answer){0};
    if (!record_has_policy(&run->record, policy->name))
        answer->failed = (struct failed_test){"when", .subject = LOST_VALUE};
}

static void match_policy(struct run *run, const struct policy *policy)
{
    struct match_answer answer = {0};

    run->budget.auditing = policy->audit;
    run_work_for(run, policy);
    if (budget_spend(&run->budget, POLICY_STEPS))
        answer = test_match(run, policy, &policy->match);
    go_by_the_record(run, policy, &answer);
    bool is_spent = budget_is_spent(&run->budget);
    if (answer.failed.name && !is_spent && !run->engine->explain)
        return;
    struct turn turn = turn_of(run, run_participant(run, policy->name), NULL);
    turn.participant->verdict.matched = answer_is_yes(&answer) && !is_spent;
    turn.participant->verdict.undecided = is_spent || answer_is_unknown(&answer);
    if (is_spent)
        turn_report(&turn, &over_budget);
    else if (answer_is_unknown(&answer) && answer.doubt.failure)
        turn_report(&turn, answer.doubt.failure);
    else if (answer_is_unknown(&answer))
        turn_note(&turn, REASON_LOOKUP_FAILED, "match.%s",
                  describe_doubt(run->arena, &answer.doubt));
    else if (answer.failed.name)
        turn_note(&turn, REASON_NO_MATCH, "match.%s",
                  describe_failed_test(run->arena, &answer.failed));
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
    run->workings = (struct hash_index){0};
    memset(run->authors_pods, 0, sizeof(run->authors_pods));
    run->participants.count = 0;
    run->participants_by_name = (struct hash_index){0};
    budget_renew(&run->budget, BUDGET_TO_MATCH);
    struct budget spare = run->budget;
    authors_pod_read(run);
    struct match_query query = query_index(run);
    /* What the query was told can't be trusted if the budget ended in the middle of it. */
    bool is_indexed = !budget_is_spent(&run->budget);
    for (size_t i = 0; i < rules->cluster.policies.count; i++) {
        bool may_match = !is_indexed || match_query_finds(&query, i);
        if (may_match && has_a_say(run, rules->cluster.policies.items[i]))
            match_policy(run, rules->cluster.policies.items[i]);
        else if (run->engine->explain && has_a_say(run, rules->cluster.policies.items[i]))
            explain_ruled_out(run, rules->cluster.policies.items[i], &spare);
    }
    /* They are too few to need an index. */
    VECTOR_EACH(policy, &run->tenant->policies)
        if (has_a_say(run, *policy))
            match_policy(run, *policy);
    run->budget.auditing = false;
    run_work_for(run, NULL);
    if (run->engine->sketches)
        run->outcome.sketch = sketch_of(run);
}
