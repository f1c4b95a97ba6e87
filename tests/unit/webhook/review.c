#include "webhook/review.h"

#include "suite.h"
#include "json/draft.h"

#define REVIEW(request)                                                                          \
    "{\"apiVersion\":\"admission.k8s.io/v1\",\"kind\":\"AdmissionReview\",\"request\":{" request \
    "}}"
#define OF(group, kind, operation)                                         \
    "\"uid\":\"u\\\"1\",\"namespace\":\"shop\",\"operation\":\"" operation \
    "\",\"kind\":{\"group\":\"" group "\",\"kind\":\"" kind "\"}"
#define OBJECT ",\"object\":{\"spec\":{},\"target\":{}}"

static const struct {
    const char *body, *error;
} BAD[] = {
    {"", "bad JSON at byte 0: the text ends too soon"},
    {"[]", "expected an AdmissionReview of admission.k8s.io/v1"},
    {REVIEW(""), "request.uid: must be a string that isn't empty"},
    {REVIEW("\"uid\":\"u\""), "request.kind.kind: must be a string that isn't empty"},
    {REVIEW(OF("", "Pod", "CREATE")), "request.object: must be an object"},
    {REVIEW(OF("", "Pod", "CREATE") ",\"object\":{\"spec\":[]}"),
     "request.object.spec: must be an object"},
    {REVIEW(OF("", "Binding", "CREATE") ",\"object\":{}"),
     "request.object.target: must be an object"},
    {REVIEW(OF("", "Pod", "UPDATE") OBJECT ",\"subResource\":\"ephemeralcontainers\""),
     "request.oldObject: must be an object"},
    {REVIEW(OF("apps", "Deployment", "UPDATE") OBJECT), "request.oldObject: must be an object"},
};

START_TEST(a_bad_review_gets_a_reason)
{
    AUTO(arena) arena = {0};
    AUTO(error) *error = NULL;
    struct review review;

    ck_assert(!review_read(&arena, text_of(BAD[_i].body), &review, &error));
    ck_assert_str_eq(error->message, BAD[_i].error);
}
END_TEST

static const struct {
    const char *body;
    enum review_kind kind;
} GOOD[] = {
    {REVIEW(OF("", "Pod", "CREATE") OBJECT), REVIEW_POD},
    {REVIEW(OF("", "Pod", "UPDATE") OBJECT), REVIEW_OTHER},
    {REVIEW(OF("", "Pod", "CREATE") OBJECT ",\"subResource\":\"status\""), REVIEW_OTHER},
    {REVIEW(OF("", "Pod", "UPDATE") OBJECT
            ",\"oldObject\":{},\"subResource\":\"ephemeralcontainers\""),
     REVIEW_DEBUG},
    {REVIEW(OF("", "Pod", "UPDATE") OBJECT ",\"subResource\":\"resize\""), REVIEW_OTHER},
    {REVIEW(OF("example.com", "Pod", "CREATE") OBJECT), REVIEW_OTHER},
    {REVIEW(OF("", "Binding", "CREATE") OBJECT ",\"subResource\":\"binding\""), REVIEW_BINDING},
    {REVIEW(OF("batch", "CronJob", "CREATE") OBJECT), REVIEW_WORKLOAD},
    {REVIEW(OF("apps", "ReplicaSet", "CREATE") OBJECT), REVIEW_OTHER},
    {REVIEW(OF("apps", "Deployment", "DELETE")), REVIEW_OTHER},
};

START_TEST(only_what_we_register_for_is_ours)
{
    AUTO(arena) arena = {0};
    struct review review;

    ck_assert(review_read(&arena, text_of(GOOD[_i].body), &review, NULL));
    ck_assert_int_eq(review.kind, GOOD[_i].kind);
}
END_TEST

static const struct {
    const char *body, *namespace;
} PEEKS[] = {
    {REVIEW(OF("", "Pod", "CREATE") ",\"object\":{\"namespace\":\"other\"}"), "shop"},
    {REVIEW("\"name\":\"namespace\", \"namespace\": \"shop\""), "shop"},
    {REVIEW("\"name\":\"\\\"namespace\\\":\\\"other\\\"\",\"namespace\":\"shop\""), "shop"},
    {"{\"namespace\":", ""},
    {"", ""},
};

START_TEST(a_name_cannot_pass_for_the_namespace)
{
    ck_assert(text_is(review_peek_namespace(text_of(PEEKS[_i].body)), PEEKS[_i].namespace));
}
END_TEST

#define REPLY(rest)                                                                       \
    "{\"apiVersion\":\"admission.k8s.io/v1\",\"kind\":\"AdmissionReview\",\"response\":{" \
    "\"allowed\":true,\"uid\":\"u\\\"1\"" rest "}}"

START_TEST(a_reply_has_a_patch_only_after_an_edit)
{
    AUTO(arena) arena = {0};
    AUTO(buffer) reply = {0};
    struct review review;
    struct texts warnings = {0};

    ck_assert(review_read(&arena, text_of(GOOD[0].body), &review, NULL));
    review_write_reply(&reply, &review, &warnings);
    ck_assert_str_eq(buffer_string(&reply), REPLY(""));

    reply.length = 0;
    draft_remove(&(struct draft){.arena = &arena}, review.object, text_of("target"));
    VECTOR_PUSH(&arena, &warnings, text_of("\"a\""));
    review_write_reply(&reply, &review, &warnings);
    /* The patch is [{"op":"remove","path":"/target"}]. */
    ck_assert_str_eq(buffer_string(&reply),
                     REPLY(",\"patchType\":\"JSONPatch\","
                           "\"patch\":\"W3sib3AiOiJyZW1vdmUiLCJwYXRoIjoiL3RhcmdldCJ9XQ==\","
                           "\"warnings\":[\"\\\"a\\\"\"]"));
}
END_TEST

/* As the API server starts one, which lets the slicer pass over field sets. */
#define DEBUG_REVIEW(fields)                                                                    \
    REVIEW("\"uid\":\"u\",\"kind\":{\"group\":\"\",\"version\":\"v1\",\"kind\":\"Pod\"},"       \
           "\"namespace\":\"shop\",\"operation\":\"UPDATE\",\"oldObject\":{},"                  \
           "\"subResource\":\"ephemeralcontainers\",\"object\":{\"spec\":{\"nodeName\":\"n\"}," \
           "\"metadata\":{\"managedFields\":[{\"fieldsV1\":{}},{\"fieldsV1\":" fields "}]}}")

static const struct {
    const char *body;
    bool named_its_node;
} PLACED[] = {
    {DEBUG_REVIEW("{\"f:spec\":{\"f:dnsPolicy\":{},\"f:nodeName\":{}}}"), true},
    {DEBUG_REVIEW("{\"f:spec\":{\"f:dnsPolicy\":{}}}"), false},
    {DEBUG_REVIEW("{\"f:metadata\":{\"f:labels\":{\"f:nodeName\":{}}}}"), false},
};

START_TEST(a_review_tells_whether_the_pod_named_its_node)
{
    AUTO(arena) arena = {0};
    struct review review;

    ck_assert(review_read(&arena, text_of(PLACED[_i].body), &review, NULL));
    ck_assert_int_eq(pod_named_its_node(review.object), PLACED[_i].named_its_node);
}
END_TEST

SUITE(review)
{
    tcase_add_loop_test(tests, a_bad_review_gets_a_reason, 0, COUNT_OF(BAD));
    tcase_add_loop_test(tests, only_what_we_register_for_is_ours, 0, COUNT_OF(GOOD));
    tcase_add_loop_test(tests, a_name_cannot_pass_for_the_namespace, 0, COUNT_OF(PEEKS));
    tcase_add_loop_test(tests, a_review_tells_whether_the_pod_named_its_node, 0, COUNT_OF(PLACED));
    tcase_add_test(tests, a_reply_has_a_patch_only_after_an_edit);
}
