/* A PodMutationTest: its reading, and its expectations, held against each case's inline object. */
#include "support/target.h"

#include "cli/testing/absence.h"
#include "cli/testing/likeness.h"
#include "yaml/yaml.h"

static void try_case(const struct yaml_document *document, const struct test_case *test)
{
    AUTO(arena) arena = {0};
    struct misses misses = {.arena = &arena};
    const struct slice *pod = slice_copy(&arena, test->object ?: document->root);

    assert(test->name.length && (test->object || test->manifests.count));
    if (test->expect)
        check_likeness(&misses, test->field, test->expect, pod);
    VECTOR_EACH(path, &test->expect_absent)
        check_absence(&misses, path, pod, pod);
    VECTOR_EACH(miss, &misses)
        assert(miss->subject.length && yaml_locate(document, miss->field).line);
}

FUZZ(file)
{
    AUTO(arena) arena = {0};
    struct yaml_documents documents = {0};

    yaml_read(&arena, "test.yaml", file, &documents, NULL);
    VECTOR_EACH(document, &documents) {
        AUTO(policy_test) test = {0};
        struct yaml_lost_members lost = yaml_lost_members(&arena, document);
        VECTOR_EACH(member, &lost)
            assert(member->position.line);
        policy_test_read(&test, document->root);
        if (test.reading.problems.count)
            continue;
        assert(is_meant_as_test(document->root) && test.policies.count && test.cases.count);
        VECTOR_EACH(test_case, &test.cases)
            try_case(document, test_case);
    }
}
