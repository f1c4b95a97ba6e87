/* Gives a pod now what the API server would derive from the rules' values after we have replied. */
#pragma once

#include "engine/run.h"

/* Whether a rule could have been skipped for a value that the server would fill in. Takes NULL. */
bool may_be_mended_by_derived(const struct note *conflict);

/* What it derives from the rules' amounts and class, and from AppArmor annotations. */
void fill_in_all(struct run *run);

/* Once the rules are done, fills in what the server would fill in too late, or not at all. */
void fill_in_for_the_server(struct run *run);
