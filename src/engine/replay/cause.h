/*
 * Why a running pod lacks what a rule gives: its age against the policy's history, and its record.
 */
#pragma once

#include "engine/run.h"

/*
 * `was_edited` says that the pod got an earlier form of the rule. The answer is a constant, since
 * findings are grouped by their words.
 */
const char *staleness_cause(const struct turn *turn, bool was_edited);

/*
 * For a pod that got the policy's changes and no longer matches it: whether that is only because
 * somebody has edited its labels, annotations or images. Its controller's next pod would match.
 */
bool has_drifted_out_of_match(struct run *run, const struct policy *policy);

/* Whether the policy's `match` is known to have been edited since the pod was created. */
bool has_other_match_by_now(const struct run *run, const struct policy *policy);
