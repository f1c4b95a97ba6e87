/* What a policy's status says, from what is known of the policy. No I/O, and no clock. */
#pragma once

#include "controller/reconciler/reports.h"
#include "kube/lacks.h"
#include "json/build.h"

struct condition {
    const char *type, *status, *reason;
    struct text message;
};

struct status_facts {
    int64_t generation;
    int64_t enforced_generation; /* 0 if none is in force */
    bool audit, is_tenants;
    struct condition ready;
    const struct report *report;   /* NULL if the pods haven't been counted */
    const struct slice *stored;    /* the status as it is */
    double now;                    /* since 1970 */
    const char *lacks[LACK_COUNT]; /* their messages, or NULL */
    bool lacks_are_known;          /* if not, what the stored status says of them stands */
};

/* The members of status.pods, by enum coverage. */
extern const char *const coverage_fields[COVERAGE_COUNT];

/* A condition's message. `parts` has at least the first few of `total`. */
struct text join_parts(const struct texts *parts, size_t total, struct arena *arena);

bool condition_holds(struct condition condition);

/* Whether the stored Ready condition is for another generation, or says something else. */
bool status_has_news_of_ready(const struct status_facts *facts);

/* The whole status, with null for each member that a merge patch has to remove. */
struct json_object *status_build(const struct status_facts *facts);
