/*
 * Review to reply: any request body, under the policies of cluster.yaml.
 *
 * The reply is JSON, its patch applies, and a second pass gives none. For debug containers, only
 * the new ones change. For a policy, the reply has each problem, and its warnings fit. JSON is
 * mutated by whole values, so that most inputs reach the engine.
 */
#include "support/admit.h"
#include "support/cluster.h"
#include "support/reference.h"
#include "support/target.h"

#include "webhook/policy_review.h"

enum {
    MOST_WARNING_BYTES = 4096
};

static void assert_judged_soundly(const struct review *review, struct arena *arena)
{
    AUTO(buffer) reply = {0};
    AUTO(policy) *policy = policy_review_compile(review);
    struct circumstances known = {.installation = &(struct installation){.namespace = "system"}};
    struct texts warnings = policy_review_conclude(review, policy, &known, NULL, arena);
    size_t bytes = 0;

    if (policy->problems.count)
        review_write_denial(&reply, review, policy, &warnings);
    else
        review_write_reply(&reply, review, &warnings);
    const struct slice *response = slice_get(must_parse(arena, buffer_text(&reply)), "response");
    assert(slice_count(slice_at(response, "status.details.causes")) == policy->problems.count);
    assert(!slice_get(response, "patch"));
    VECTOR_EACH(warning, &warnings)
        bytes += warning->length;
    assert(bytes <= MOST_WARNING_BYTES);
}

FUZZ(body)
{
    AUTO(arena) arena = {0};
    AUTO(error) *error = NULL;
    struct engine engine = cluster_engine();
    struct review review;

    if (!review_read(&arena, body, &review, &error))
        assert(error && *error->message);
    else if (review.kind == REVIEW_POD || review.kind == REVIEW_DEBUG ||
             review.kind == REVIEW_WORKLOAD)
        assert_admitted_soundly(&review, &engine, &arena);
    else if (review.kind == REVIEW_POLICY && !policy_review_keeps_spec(&review))
        assert_judged_soundly(&review, &arena);
}
