/* What a running pod's spec has from us, and no policy gives any more. */
#pragma once

#include "engine/run.h"

/* Notes each rule's leftovers for the policy that gave them, once the differences are collected. */
void leftovers_report(struct run *run);
