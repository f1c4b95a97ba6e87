/* An explanation on standard output. */
#pragma once

#include "cli/reports/explanation.h"

void explanation_print(const struct explanation *explanation);
void explanation_print_json(const struct explanation *explanation);
