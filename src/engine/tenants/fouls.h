/*
 * Why the referee bars a rule, and how the record remembers that. Once the cluster's rules have
 * changed a pod, it may no longer show why. A second admission would then let the rule in after
 * all, and the reconciler would find the pod stale for lacking it.
 */
#pragma once

#include "engine/run.h"

/* In place of a path: the policy would be held up on the way, or would change the result again. */
#define FOUL_OF_RULES "rules"
#define FOUL_OF_RESULT "result"

struct foul {
    struct text policy; /* the cluster's enforced one that would suffer; absent if none would */
    struct text loss;   /* the path of a place, or one of the above */
};

/* The reason to skip the rule. */
const struct note *foul_note(struct run *run, const struct rule *rule, struct foul foul);

/* Has a pod's first admission record it. */
void foul_remember(struct run *run, const struct rule *rule, struct foul foul);

/* None, if other policies match the pod by now, or one has been edited. */
struct foul foul_recall(struct run *run, const struct rule *rule);
