/* What `match` tests of the author's pod, where the record may be forged: see engine/forgery.h. */
#pragma once

#include "engine/authors_pod.h"

/*
 * authors_traits(), and the present ones of the parts that no recorded rule would have given. Some
 * may be absent.
 */
struct texts proven_traits(struct run *run, enum part part);

/* The author's service account, or the pod's if no recorded rule would have given that. */
struct text proven_service_account(struct run *run);
