/* What render --keep-workloads says of a template, beside the warnings that its pods would get. */
#pragma once

#include "cli/templates/choice.h"

void warn_of_rules_left_out(const struct choice *choice, struct text title);

/* With no record, nothing tells a later admission that the template has our changes already. */
void warn_of_further_changes(const struct choice *choice, const struct slice *changed,
                             struct text title);
