/* What a `match` makes of a pod, and that in words. Engine only. */
#pragma once

#include "engine/workload.h"

/* The first test that didn't hold. */
struct failed_test {
    const char *name;           /* NULL if none has failed */
    const struct texts *listed; /* for a test that is a list */
    const char *subject;
    struct text found;
    const struct requirement *requirement; /* for a selector */
    struct text condition;                 /* for `when`; only when explaining */
    const struct workload_name *workload;  /* for `percent`, with these two */
    int percent, number;
    const struct matches *entries;        /* for `anyOf` and `exclude` */
    size_t entry;                         /* the one of `exclude` that held */
    const struct failed_test *of_entries; /* why each of `anyOf` failed; only when explaining */
};

/* The first test that couldn't be made. */
struct doubt {
    struct text problem; /* absent if there is none */
    const char *test;
    const char *list; /* if the test is in an entry */
    size_t entry;
    const struct note *failure; /* of a `when`, which says all that */
};

/* Yes, no or unknown. A test that fails decides, whatever others couldn't be made. */
struct match_answer {
    struct failed_test failed;
    struct doubt doubt;
};

static inline bool answer_is_yes(const struct match_answer *answer)
{
    return !answer->failed.name && !answer->doubt.problem.data;
}

static inline bool answer_is_unknown(const struct match_answer *answer)
{
    return !answer->failed.name && answer->doubt.problem.data;
}

/* Each starts with the test's path from `match`, as in "anyOf[1].namespaceSelector: ". */
const char *describe_failed_test(struct arena *arena, const struct failed_test *failed);
const char *describe_doubt(struct arena *arena, const struct doubt *doubt);
