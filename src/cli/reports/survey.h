/* Runs the engine over a cluster's pods and workloads, as the reconciler does. */
#pragma once

#include "cli/input/inventory.h"
#include "cli/reports/rows.h"
#include "controller/reconciler/decisions.h"

/* What a policy's status would say. */
struct tally {
    struct text policy;
    size_t matched, pods[COVERAGE_COUNT];
    size_t changed, kept_own, leftover;
};

/* Start from `AUTO(survey) survey = {0}`. */
struct survey {
    struct rows rows;
    struct map tallies; /* by the name of each policy that has had a verdict */
    size_t pods;        /* all that were looked at */
    bool is_partial;    /* the user may not read some of what it takes */
};

/* A pod or a workload that the operator would look at. It lasts for one call. */
struct specimen {
    const struct slice *object;
    enum workload_kind kind; /* 0 for a pod */
    struct text namespace;
    struct outcome outcome; /* without explanations or differences, which cost more */
    struct arena *arena;
    const struct surveyor *surveyor;
    struct subject subject; /* see specimen_subject() */
};

struct surveyor {
    struct survey *survey;
    struct cluster *cluster;
    const struct inventory *inventory; /* which the engine's facts come from */
    struct engine engine;
    /* All pods come before the first workload. */
    void (*on_pod)(void *context, struct specimen *pod);
    void (*on_workload)(void *context, struct specimen *workload);
    void *context;
};

/* An inventory that reads whole lists, of the namespace that -n names or of all. */
struct inventory survey_inventory(struct cluster *cluster);

/* Fails if anything that the cluster's policies need can't be read, since the operator could. */
bool survey_run(struct surveyor *surveyor, struct error **error);

/* All zero for a policy that has had no verdict. */
struct tally survey_tally(const struct survey *survey, struct text policy);

void survey_cleanup(struct survey *survey);

/* Runs an engine on the object as it is stored, and has it explain. */
struct outcome specimen_explain(const struct specimen *specimen, struct engine engine);

/* A pod's may take a look-up, so it is made only when it is asked for. */
struct subject specimen_subject(struct specimen *specimen);

/* Opens the row, and counts a pod in it. `note` may be NULL. */
struct row *specimen_report(struct specimen *specimen, const struct verdict *verdict,
                            const struct note *note, unsigned topic);
