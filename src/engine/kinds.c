#include "engine/kinds.h"

#include "policy/compile.h"

/* In the order in which a policy's rules run. Each row NAME stands for a NAME_kind. */
#define EACH_KIND(ROW)    \
    ROW(removal)          \
    ROW(volume_injection) \
    ROW(scheduler_rule)   \
    ROW(label_transfer)   \
    ROW(label)            \
    ROW(annotation)       \
    ROW(overlay)          \
    ROW(image_rewrite)

#define DECLARE(name) extern const struct rule_kind name##_kind;
#define LIST(name) &name##_kind,

EACH_KIND(DECLARE)

static const struct rule_kind *const KINDS[] = {EACH_KIND(LIST) NULL};

struct policy *policy_compile(const struct slice *resource)
{
    return compile_policy(resource, KINDS);
}

const struct rule_kind *kind_of_rule(struct text id)
{
    struct text list = NO_TEXT;

    text_split(&id, '[', &list);
    for (const struct rule_kind *const *kind = KINDS; id.data && *kind; kind++)
        if (text_is(list, (*kind)->list))
            return *kind;
    return NULL;
}
