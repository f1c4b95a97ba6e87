/* Options from a YAML file, whose keys are their names in camel case. */
#pragma once

#include "cli/options/option.h"

#define CONFIG_OPTION "config"

bool options_read_file(const struct option *table, const char *path, struct invocation *invocation,
                       struct error **error);
