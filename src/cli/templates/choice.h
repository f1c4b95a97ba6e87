/* The rules whose changes one template can take. The others are left to the webhook. */
#pragma once

#include "cli/input/policy_files.h"
#include "cli/templates/trial.h"

struct rule_left_out {
    const struct rule *rule;
    enum misfit misfit;
};

/* Start from `AUTO(choice) choice = {0}`. */
struct choice {
    struct admission admission; /* with the chosen rules alone */
    VECTOR(struct rule_left_out) left_out;

    struct ruleset rules;
    VECTOR(struct policy *) parts; /* of the policies that have lost rules */
    struct arena arena;
};

/* The rules of `admission` come from `files`. `object` is a pod or a workload. */
void choose_rules(struct choice *choice, const struct admission *admission,
                  const struct policy_files *files, const struct slice *object);

void choice_cleanup(struct choice *choice);
