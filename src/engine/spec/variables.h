/* The order of a container's variables. */
#pragma once

#include "engine/run.h"

/* Whether this list is a container's `env`. */
bool is_env_list(const struct schema *list);
