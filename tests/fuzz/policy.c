/*
 * YAML to policy: a document reads back as it was written, and a valid policy admits a pod.
 *
 * Each problem has a position. A valid policy passes the checks of the target `review`, on a pod
 * and on a debug container. No old value of env, args or command reaches the record or a warning.
 * The paths of removals are also drawn from the pod's schema.
 */
#include "support/admit.h"
#include "support/cluster.h"
#include "support/reference.h"
#include "support/target.h"

#include "engine/kinds.h"
#include "policy/dry_run/dry_run.h"
#include "json/draft.h"

static void assert_reads_back(struct arena *arena, const struct slice *document)
{
    AUTO(buffer) yaml = {0};
    struct yaml_documents again = {0};

    yaml_write(&yaml, document);
    bool read = yaml_read(arena, "written", buffer_text(&yaml), &again, NULL);
    assert(read && again.count == 1);
    assert(!is_ordinary_json(document) || slice_equal(document, again.items[0].root));
}

/* Plays an API server that has no defaults to add. */
static void dry_run(struct arena *arena, struct policy *policy)
{
    for (size_t i = 0; i < dry_run_count(policy) && !policy->problems.count; i++) {
        AUTO(buffer) template = {0};
        dry_run_write(policy, i, &template);
        dry_run_accept(policy, i, must_parse(arena, buffer_text(&template)));
    }
}

static bool tells_secret(struct text text)
{
    return text.length && memmem(text.data, text.length, CLUSTER_SECRET, strlen(CLUSTER_SECRET));
}

static void assert_secret_is_kept(struct arena *arena, struct review review,
                                  const struct engine *engine)
{
    review.object = reparsed(arena, review.object);
    struct outcome outcome = review_evaluate(&review, engine, arena);
    struct texts warnings = outcome_warnings(&outcome, arena, REVIEW_MOST_WARNINGS);

    assert(!tells_secret(reparsed(arena, slice_get(review.object, "metadata"))->raw));
    VECTOR_EACH(warning, &warnings)
        assert(!tells_secret(*warning));
}

/* The pod's container comes again as a debug container. */
static struct review debug_review(struct arena *arena, struct review review)
{
    struct draft draft = {.arena = arena};
    struct slice *pod = reparsed(arena, review.object), *spec = slice_get(pod, "spec");

    draft_put(&draft, spec, text_of("ephemeralContainers"), slice_get(spec, "containers"));
    review.kind = REVIEW_DEBUG;
    review.old_object = reparsed(arena, review.object);
    review.object = reparsed(arena, pod);
    return review;
}

static void admit_a_pod(struct arena *arena, const struct policy *policy, bool knows_secret)
{
    AUTO(ruleset) rules = {0};
    struct engine engine = cluster_engine();
    struct review review = {
        .kind = REVIEW_POD,
        .uid = text_of("1"),
        .namespace = text_of("shop"),
        .object = reparsed(arena, cluster_find("Pod", text_of("web-0"))),
    };

    ruleset_put(&rules, policy);
    engine.rules = &rules;
    engine.explain = true;
    if (!knows_secret)
        assert_secret_is_kept(arena, review, &engine);
    struct review debug = debug_review(arena, review);
    assert_admitted_soundly(&debug, &engine, arena);
    assert_admitted_soundly(&review, &engine, arena);
}

static void check_policy(struct arena *arena, const struct yaml_document *document)
{
    AUTO(policy) *policy = policy_compile(document->root);

    dry_run(arena, policy);
    VECTOR_EACH(problem, &policy->problems)
        assert(problem->cause.length && yaml_locate(document, problem->field).line > 0);
    if (!policy->problems.count && is_ordinary_json(document->root))
        admit_a_pod(arena, policy, tells_secret(reparsed(arena, document->root)->raw));
}

FUZZ(file)
{
    AUTO(arena) arena = {0};
    AUTO(error) *error = NULL;
    struct yaml_documents documents = {0};

    if (!yaml_read(&arena, "input", file, &documents, &error)) {
        assert(text_starts_with(text_of(error->message), text_of("input:")));
        return;
    }
    VECTOR_EACH(document, &documents) {
        assert_reads_back(&arena, document->root);
        check_policy(&arena, document);
    }
}
