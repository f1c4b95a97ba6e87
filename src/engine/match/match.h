/* A policy's `match`, tested on the pod as it would be without what we added. */
#pragma once

#include "engine/run.h"

/* Fills in the run's participants, in place of any that it has. */
void match_policies(struct run *run);

/* Tests a selector of the turn's rule. An explanation gets the requirement that failed. */
bool rule_selector_holds(const struct turn *turn, const char *field,
                         const struct selector *selector, const struct slice *labels);

enum hindsight {
    HINDSIGHT_MATCHED,
    HINDSIGHT_LEFT_OUT,
    HINDSIGHT_BEYOND_PERCENT,
    HINDSIGHT_UNKNOWN,
};

/* What another `match` of the policy makes of the pod. The run's budget doesn't pay. */
enum hindsight match_in_hindsight(struct run *run, const struct policy *policy,
                                  const struct match *match);
