/*
 * Runs the rules that give labels and annotations. First each rule says what it wants. Then what is
 * ours and no longer wanted is reverted, which makes room. Then each rule has its turn, in order.
 */
#pragma once

#include "engine/run.h"

void wants_grant(struct run *run);
