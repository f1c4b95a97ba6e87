/*
 * Sees to it that the cluster's policies fare with a tenant's as they would without.
 *
 * A tenant's rules come last, and give way wherever they meet the cluster's. But there are many
 * ways to get at a rule without meeting it: a sidecar that it can't be applied to, a pod that has
 * grown too large for it, a host path that its `match` takes for ours. So the referee doesn't ask
 * how. It rehearses the pod's admission with and without the tenant's rules, and demands that:
 *
 *   - the same policies of the cluster's match, and none of their rules is newly skipped;
 *   - each place that they settle alone is just the same;
 *   - they would leave the result as it is, were it sent to them with no tenant around. So the
 *     pod's author could have had the very same pod by writing it out, record and all.
 *
 * A rule that spoils this is barred from the real run. Labels and annotations need no referee: they
 * come after all of the cluster's work, which reads only the author's.
 */
#pragma once

#include "engine/run.h"

/* evaluate(), for a pod. */
struct outcome evaluate_with_referee(struct run *run, const struct mark *start);
