/* An overview on standard output. */
#pragma once

#include "cli/reports/overview.h"

void overview_print(const struct overview *overview);
void overview_print_json(const struct overview *overview);
