/*
 * A failed look-up leaves a match undecided only if the answer depends on it: an entry of `anyOf`
 * or `exclude` that holds decides without it. The pod's own controller often settles
 * `workloadKinds`, since we presume that no pod, Job, CronJob, StatefulSet, DaemonSet or
 * ReplicationController controls a ReplicaSet.
 */
#include "engine/match/tests.h"

#include "engine/authors_pod.h"
#include "engine/expressions/evaluation.h"
#include "engine/forgery.h"
#include "engine/match/proven_traits.h"
#include "engine/run_workload.h"
#include "policy/percent.h"

enum {
    ENTRY_STEPS = 10,
    REQUIREMENT_STEPS = 6,
    DIGEST_STEPS = 60,
};

/* Each test is false if it fails. One that can't be made leaves a doubt, and lets the next decide.
 */
static bool fails(struct match_answer *answer, const char *name, const struct texts *listed,
                  const char *subject, struct text found)
{
    answer->failed = (struct failed_test){name, listed, subject, .found = found};
    return false;
}

static bool doubts(struct match_answer *answer, struct doubt doubt)
{
    if (!answer->doubt.problem.data)
        answer->doubt = doubt;
    return true;
}

static bool wants_proof(const struct run *run, const struct match *match)
{
    return match->wants_proof && (run->moment == MOMENT_CREATE || run->moment == MOMENT_DEBUG);
}

static bool has_trait(struct run *run, const struct match *match, enum part part)
{
    const struct texts *globs = part == PART_CONTAINER ? &match->images : &match->volume_types;
    struct texts traits = (wants_proof(run, match) ? proven_traits : authors_traits)(run, part);

    for (size_t i = 0; i < traits.count && !budget_is_spent(&run->budget); i++)
        if (traits.items[i].data && charged_match(&run->budget, globs, traits.items[i]))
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
            if (text_is(name, "*") || (name.length && run_policy(run, name)))
                *hash_index_slot(run->arena, run->opt_outs, name) = run;
        }
    }
    return hash_index_get(run->opt_outs, text_of("*")) ||
           hash_index_get(run->opt_outs, policy->name);
}

bool test_selector(struct run *run, const struct selector *selector, const struct slice *map,
                   const char *name, struct failed_test *failed)
{
    VECTOR_EACH(requirement, selector) {
        struct text value = slice_string(slice_find(map, requirement->key));
        if (!budget_spend(&run->budget, REQUIREMENT_STEPS + requirement->values.count) ||
            !requirement_holds(requirement, value)) {
            *failed = (struct failed_test){name, .found = value, .requirement = requirement};
            return false;
        }
    }
    return true;
}

static bool test_namespace_name(struct run *run, const struct match *match,
                                struct match_answer *answer)
{
    if (match->namespaces.count && !charged_match(&run->budget, &match->namespaces, run->namespace))
        return fails(answer, "namespaces", &match->namespaces, "the namespace is", run->namespace);
    if (charged_match(&run->budget, &match->exclude_namespaces, run->namespace))
        return fails(answer, "excludeNamespaces", &match->exclude_namespaces, "the namespace is",
                     run->namespace);
    return true;
}

static bool test_pod_metadata(struct run *run, const struct match *match,
                              struct match_answer *answer)
{
    const struct slice *const *own = run->own_metadata;

    if (!test_selector(run, &match->pod_selector, own[KEY_LABEL], "podSelector", &answer->failed) ||
        !test_selector(run, &match->annotation_selector, own[KEY_ANNOTATION], "annotationSelector",
                       &answer->failed))
        return false;
    if (match->pod_names.count && !charged_match(&run->budget, &match->pod_names, run->name))
        return fails(answer, "podNames", &match->pod_names, "the name or generateName is",
                     run->name);
    if (match->owner_kinds.count &&
        !charged_match(&run->budget, &match->owner_kinds, run->owner_kind))
        return fails(answer, "ownerKinds", &match->owner_kinds,
                     run->owner_kind.data ? "the controller is a" : "there is no controller",
                     run->owner_kind);
    return true;
}

static bool test_pod_spec(struct run *run, const struct match *match, struct match_answer *answer)
{
    struct text account = NO_TEXT;

    if (match->service_accounts.count)
        account =
            wants_proof(run, match) ? proven_service_account(run) : authors_service_account(run);
    if (match->service_accounts.count &&
        !charged_match(&run->budget, &match->service_accounts, account))
        return fails(answer, "serviceAccounts", &match->service_accounts, "the service account is",
                     account);
    if (match->images.count && !has_trait(run, match, PART_CONTAINER))
        return fails(answer, "images", &match->images, "no container has such an image", NO_TEXT);
    if (match->volume_types.count && !has_trait(run, match, PART_VOLUME))
        return fails(answer, "volumeTypes", &match->volume_types, "no volume has such a source",
                     NO_TEXT);
    return true;
}

static bool test_without_look_ups(struct run *run, const struct match *match,
                                  struct match_answer *answer)
{
    return test_namespace_name(run, match, answer) && test_pod_metadata(run, match, answer) &&
           test_pod_spec(run, match, answer);
}

static bool test_labels_of(struct run *run, struct source_metadata source,
                           const struct selector *selector, const char *name,
                           struct match_answer *answer)
{
    if (source.problem.data)
        return doubts(answer, (struct doubt){source.problem, .test = name});
    return test_selector(run, selector, source.maps[KEY_LABEL], name, &answer->failed);
}

static bool test_workload_kind(struct run *run, const struct texts *kinds,
                               struct match_answer *answer)
{
    const struct workload_name controller = workload_named_by(run->controller);

    budget_spend(&run->budget, REQUIREMENT_STEPS * kinds->count);
    if (may_be_go_between(&controller) && !kinds_look_above(kinds, controller.fact))
        return texts_contain(kinds, controller.kind) ||
               fails(answer, "workloadKinds", kinds, "the pod's controller is a", controller.kind);
    const struct workload_name *workload = run_workload(run);
    if (workload->problem.data)
        return doubts(answer, (struct doubt){workload->problem, .test = "workloadKinds"});
    return texts_contain(kinds, workload->kind) ||
           fails(answer, "workloadKinds", kinds, "the workload is a", workload->kind);
}

static bool test_with_look_ups(struct run *run, const struct match *match,
                               struct match_answer *answer)
{
    return (!match->namespace_selector.count ||
            test_labels_of(run, metadata_of_fact(run, run_namespace(run)),
                           &match->namespace_selector, "namespaceSelector", answer)) &&
           (!match->workload_kinds.count ||
            test_workload_kind(run, &match->workload_kinds, answer)) &&
           (!match->workload_selector.count ||
            test_labels_of(run, run_workload_metadata(run), &match->workload_selector,
                           "workloadSelector", answer));
}

/* `asked` has the policy and the trust. */
static bool test_condition(struct run *run, struct question asked, const struct match *match,
                           struct match_answer *answer)
{
    if (!match->when)
        return true;
    asked.expression = match->when;
    struct computed result = compute_condition(run, &asked);
    if (result.failure)
        return doubts(answer, (struct doubt){result.failure->detail, .failure = result.failure});
    if (result.holds)
        return true;
    fails(answer, "when", NULL, "is false", NO_TEXT);
    if (run->engine->explain)
        answer->failed.condition = describe_expression(run, asked.policy, match->when);
    return false;
}

static struct match_answer test_entry(struct run *run, struct question asked, const char *list,
                                      const struct matches *entries, size_t index)
{
    struct match_answer answer = {0};

    budget_spend(&run->budget, ENTRY_STEPS);
    if (test_without_look_ups(run, &entries->items[index], &answer) &&
        test_with_look_ups(run, &entries->items[index], &answer))
        test_condition(run, asked, &entries->items[index], &answer);
    answer.doubt.list = list;
    answer.doubt.entry = index;
    return answer;
}

static bool test_any_of(struct run *run, struct question asked, const struct matches *entries,
                        struct match_answer *answer)
{
    VECTOR(struct failed_test) failures = {0};
    struct match_answer open = {0};

    for (size_t i = 0; i < entries->count && !budget_is_spent(&run->budget); i++) {
        struct match_answer own = test_entry(run, asked, "anyOf", entries, i);
        if (answer_is_yes(&own))
            return true;
        if (answer_is_unknown(&own))
            doubts(&open, own.doubt);
        else if (run->engine->explain)
            VECTOR_PUSH(run->arena, &failures, own.failed);
    }
    if (answer_is_unknown(&open))
        return doubts(answer, open.doubt);
    answer->failed =
        (struct failed_test){"anyOf", .entries = entries, .of_entries = failures.items};
    return false;
}

static bool test_exclude(struct run *run, struct question asked, const struct matches *entries,
                         struct match_answer *answer)
{
    for (size_t i = 0; i < entries->count && !budget_is_spent(&run->budget); i++) {
        struct match_answer own = test_entry(run, asked, "exclude", entries, i);
        if (answer_is_yes(&own)) {
            answer->failed = (struct failed_test){"exclude", .entries = entries, .entry = i};
            return false;
        }
        if (answer_is_unknown(&own))
            doubts(answer, own.doubt);
    }
    return true;
}

static bool test_percent(struct run *run, int percent, struct match_answer *answer)
{
    const struct workload_name *workload = run_workload(run);

    if (workload->problem.data)
        return doubts(answer, (struct doubt){workload->problem, .test = "percent"});
    /* Under generateName, the server makes the name up after admission. */
    if (!workload->name.length ||
        !budget_spend(&run->budget, DIGEST_STEPS + workload->name.length / BYTES_READ_IN_A_STEP))
        return fails(answer, "percent", NULL, "the workload has no name yet", NO_TEXT);
    int number = workload_number(run->namespace, workload->name);
    if (number >= percent)
        answer->failed = (struct failed_test){"percent", .workload = workload, .percent = percent,
                                              .number = number};
    return number < percent;
}

/* Cheap tests first, then those that need a look-up, and `when` last. */
static bool test_all(struct run *run, struct question asked, const struct match *match,
                     struct match_answer *answer)
{
    if (!test_without_look_ups(run, match, answer))
        return false;
    if (match->allow_opt_out && has_opted_out(run, asked.policy))
        return fails(answer, "allowOptOut", NULL, "the pod opts out with",
                     text_of(SKIP_ANNOTATION));
    if (match->percent == 0)
        return fails(answer, "percent", NULL, "is 0", NO_TEXT);
    return test_with_look_ups(run, match, answer) &&
           (!match->any_of.count || test_any_of(run, asked, &match->any_of, answer)) &&
           test_exclude(run, asked, &match->exclude, answer) &&
           (match->percent == 100 || test_percent(run, match->percent, answer)) &&
           test_condition(run, asked, match, answer);
}

struct match_answer test_match(struct run *run, const struct policy *policy,
                               const struct match *match)
{
    struct match_answer answer = {0}, by_proof = {0};

    test_all(run, (struct question){policy, .trust = TRUST_RECORD}, match, &answer);
    if (answer_is_yes(&answer) || !match->conditions.count || !match->wants_proof ||
        is_tenants(policy) || !record_may_be_forged(run))
        return answer;
    test_all(run, (struct question){policy, .trust = TRUST_PROOF}, match, &by_proof);
    return answer_is_yes(&by_proof) ? by_proof : answer;
}
