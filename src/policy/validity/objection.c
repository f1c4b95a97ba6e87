#include "policy/validity/objection.h"

#include "base/buffer.h"

enum {
    MOST_OF_A_KIND = 200
};

void objection_add(struct objections *found, enum objection_kind kind, struct text path,
                   const char *format, ...)
{
    if (found->counts[kind] == MOST_OF_A_KIND)
        return;
    AUTO_FREE char *cause = FORMAT_ARGUMENTS(format);
    objection_keep(found, &(struct objection){kind, arena_copy(found->arena, path),
                                              arena_copy(found->arena, text_of(cause)),
                                              .since = found->since});
}

void objection_keep(struct objections *found, const struct objection *objection)
{
    if (found->counts[objection->kind] == MOST_OF_A_KIND)
        return;
    found->counts[objection->kind]++;
    VECTOR_PUSH(found->arena, found, *objection);
}
