#include "suite.h"

#include "engine/differences/narrowing.h"

#define DEFAULTS                                                                  \
    "\"resources\":{},\"terminationMessagePath\":\"/dev/termination-log\","       \
    "\"terminationMessagePolicy\":\"File\",\"imagePullPolicy\":\"IfNotPresent\"," \
    "\"volumeMounts\":[{\"name\":\"kube-api-access-abcde\",\"readOnly\":true,"    \
    "\"mountPath\":\"/var/run/secrets/kubernetes.io/serviceaccount\"}]"
#define CONTAINER(image, more) "{\"name\":\"c\",\"image\":\"" image "\"" more "}"
#define VARIABLE(value) ",\"env\":[{\"name\":\"A\",\"value\":\"" value "\"}]"

/* What may be secret is hidden in `shown`. */
static const struct {
    const char *path, *before, *after, *shown;
} cases[] = {
    {"spec.containers[c]", CONTAINER("a:1", VARIABLE("x") "," DEFAULTS),
     CONTAINER("a:2", VARIABLE("x")), "spec.containers[c].image: \"a:1\" -> \"a:2\"\n"},
    {"spec.initContainers[c]", CONTAINER("a:1", VARIABLE("x") ",\"args\":[\"y\"]," DEFAULTS),
     CONTAINER("a:1", VARIABLE("z")),
     "spec.initContainers[c].env[A].value: (hidden) -> (hidden)\n"
     "spec.initContainers[c].args: (hidden) -> (none)\n"},
    {"spec.containers[c]", CONTAINER("a:1", "," DEFAULTS), NULL,
     "spec.containers[c]: " CONTAINER("a:1", "") " -> (none)\n"},
    {"spec.containers[c]", CONTAINER("a:1", VARIABLE("x") "," DEFAULTS), NULL,
     "spec.containers[c]: " CONTAINER("a:1", ",\"env\":\"(hidden)\"") " -> (none)\n"},
    {"spec.volumes[v]", "{\"name\":\"v\",\"secret\":{\"secretName\":\"a\",\"defaultMode\":420}}",
     "{\"name\":\"v\",\"secret\":{\"secretName\":\"b\"}}",
     "spec.volumes[v].secret.secretName: \"a\" -> \"b\"\n"},
    {"spec.containers[c].env[A]", "{\"value\":\"x\"}", "{\"value\":\"y\"}",
     "spec.containers[c].env[A]: (hidden) -> (hidden)\n"},
};

START_TEST(only_what_differs_is_left)
{
    AUTO(arena) arena = {0};
    AUTO(buffer) shown = {0};
    struct difference whole = {text_of(cases[_i].path), text_of(cases[_i].before),
                               text_of(cases[_i].after), .may_be_secret = true};
    struct note note = {.differences = {.items = &whole, .count = 1}};
    struct verdict verdict = {.notes = {.items = &note, .count = 1}};

    outcome_narrow(&(struct outcome){.verdicts = {.items = &verdict, .count = 1}}, &arena);
    VECTOR_EACH(difference, &note.differences) {
        const struct difference safe = difference_without_secrets(difference, &arena);
        difference_describe(&shown, &safe, SIZE_MAX);
        buffer_add(&shown, "\n");
    }
    ck_assert_str_eq(buffer_string(&shown), cases[_i].shown);
}
END_TEST

SUITE(narrowing)
{
    tcase_add_loop_test(tests, only_what_differs_is_left, 0, COUNT_OF(cases));
}
