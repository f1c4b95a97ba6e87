/*
 * Results that the server admits, and that the pod's author may not live with. They get a warning.
 */
#pragma once

#include "engine/run.h"

/*
 * Tells the rules whose edits, from this one on, cause them. Call it once the rules
 * are done, since a later one may undo the harm.
 */
void warn_of_harms(struct run *run, size_t first_edit);
