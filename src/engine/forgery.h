/*
 * A removal or a rewrite is applied at every creation, whatever the record says. But `match` asks
 * the record what the author's pod was, and a forged one could say that a host path is ours. So for
 * a policy with such rules, it is believed only as far as the rules that it names bear it out.
 */
#pragma once

#include "engine/authors_pod.h"

/* authors_traits(), and the present ones of the parts that no recorded rule would have given.
 * Some may be absent. */
struct texts proven_traits(struct run *run, enum part part);

/* The author's service account, or the pod's if no recorded rule would have given that. */
struct text proven_service_account(struct run *run);
