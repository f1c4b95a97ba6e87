/* A PodMutationTest document, read and checked. It opens none of the files that it names. */
#pragma once

#include "engine/outcome.h"
#include "pod/pattern.h"

/* Something that a test lists. */
struct named_path {
    struct text field; /* where the test has it: "cases[0].manifests[1]" */
    struct text path;  /* terminated */
};

struct named_paths {
    VECTOR_FIELDS(struct named_path);
};

struct absent_path {
    struct named_path written;
    struct pattern pattern;
};

struct test_case {
    struct text field; /* "cases[0]" */
    struct text name, node;
    struct named_paths manifests;
    /* Each is NULL if the case doesn't have it. */
    const struct slice *object, *expect, *expect_skipped, *expect_unchanged;
    VECTOR(struct absent_path) expect_absent;
};

/* It borrows from the document. With any problem, only the name is sure. */
struct policy_test {
    struct text name; /* may be absent */
    struct named_paths policies;
    VECTOR(struct test_case) cases;
    /* A test is read as a policy is. Of this one, only the problems and the arena are used. */
    struct policy reading;
};

/* The schema of what `expect` and `expectAbsent` describe. */
extern const struct schema *const expected_pod_schema;

/* Also true of a document that only a typo keeps from being one, so that the typo is reported. */
bool is_meant_as_test(const struct slice *document);

/* Start from `AUTO(policy_test) test = {0}`. */
void policy_test_read(struct policy_test *test, const struct slice *document);
void policy_test_cleanup(struct policy_test *test);
