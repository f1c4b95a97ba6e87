/* A value of a pod's spec before and after a change, as people are shown it. */
#pragma once

#include "engine/outcome.h"

/* Whether the value is part of env, args or command, or holds one of them. Takes NULL. */
bool may_be_secret(const struct slice *value);

/* `before` and `after` may be NULL. */
struct difference difference_at(struct arena *arena, struct text path, const struct slice *before,
                                const struct slice *after);
