/* A forecast on standard output. */
#pragma once

#include "cli/reports/forecast.h"

void forecast_print(const struct forecast *forecast);
void forecast_print_json(const struct forecast *forecast);
