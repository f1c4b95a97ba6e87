/* Globs of namespaces as CEL, for match conditions. A namespaceSelector can't hold a glob. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/vector.h"

/* "|team-.*" for "team-*": one alternative. Absent if it is too long to fit any namespace. */
struct text namespace_pattern(struct arena *arena, struct text glob);

/* Whether `request.namespace` fits one of these alternatives. It can't fail to evaluate. */
struct text namespace_matches(struct arena *arena, const struct buffer *patterns);

/* Whether it fits none of the globs among `names`. Absent if there is no glob. */
struct text namespace_avoids_globs(struct arena *arena, const struct texts *names);
