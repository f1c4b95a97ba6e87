/* Runs the tests at a path. What can't be read or run becomes a result too, and stops no other. */
#pragma once

#include "cli/options/settings.h"
#include "cli/testing/results.h"

/* `path` is a file, a folder or "-". Problems and warnings also go to standard error. */
void run_tests_at(struct text path, const struct settings *settings, struct results *results);
