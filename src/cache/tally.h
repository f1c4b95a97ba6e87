/* Counts what policies change and skip, for the webhook and the reconciler alike. */
#pragma once

#include "engine/engine.h"

/* Call it once a review's edits are on their way to the object, and never for a dry run. */
void tally_outcome(const struct outcome *outcome, enum moment moment);

/* Its parts, for a caller that learns only later whether the edits were made. */
bool verdict_changes(const struct verdict *verdict, enum moment moment);
void tally_change(const char *policy, enum moment moment);
void tally_skips(const struct outcome *outcome);
