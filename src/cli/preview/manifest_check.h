/* Mistakes that a server would refuse, in an object's kind, its metadata and its pod. */
#pragma once

#include "cli/input/manifests.h"

/* Prints every problem to standard error, and is false if there was one. */
bool manifest_check(const struct manifest *manifest);
