/* What the API server would refuse in an overlay or a volume injection, but no dry run shows. */
#pragma once

#include "policy/field.h"

/*
 * Notes what is wrong in an overlay's `volume`, whatever volume it is merged into, and beside the
 * values that are computed.
 */
void check_beyond_dry_run(struct field rule, const struct overlay *overlay);
