/* What a run of tests has found, and its two reports. */
#pragma once

#include "cli/options/command.h"

#include <stdio.h>

enum verdict_of_case {
    CASE_PASSED,
    CASE_FAILED,
    CASE_BROKEN, /* it couldn't run. A whole test or file that couldn't counts as one case. */
    CASE_VERDICT_COUNT,
};

struct case_result {
    size_t suite;           /* the same for the cases of one test */
    struct text file, test; /* for a test with no name, both are its file */
    struct text name;       /* absent for a whole test or file */
    unsigned line;          /* 0 for a whole file */
    enum verdict_of_case verdict;
    struct texts lines; /* what is wrong; not yet escaped */
};

/* Start from `AUTO(results) results = {0}`. */
struct results {
    VECTOR_FIELDS(struct case_result);
    size_t counts[CASE_VERDICT_COUNT];
    size_t suites;
    enum exit_status status;
    struct arena arena;
};

/* Copies the result. The run's status becomes `status`, if that is worse. */
void results_add(struct results *results, struct case_result result, enum exit_status status);

/* For people. What has broken a case has gone to standard error, and isn't repeated. */
void results_print(const struct results *results, FILE *stream);

void results_write_junit(struct buffer *out, const struct results *results);

void results_cleanup(struct results *results);
