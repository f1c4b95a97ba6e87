/*
 * Makes an explained outcome's differences fit to read. The engine takes a container or a volume
 * whole, and a running pod's has all that the server has added to it.
 */
#pragma once

#include "engine/outcome.h"

/* An entry that is replaced gives way to those of its fields that differ. */
void outcome_narrow(struct outcome *outcome, struct arena *arena);
