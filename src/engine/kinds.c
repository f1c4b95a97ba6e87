#include "engine/kinds.h"

#include "policy/compile.h"

/* In the order in which a policy's rules run. Each row NAME stands for a NAME_kind. */
#define EACH_KIND(ROW)    \
    ROW(volume_injection) \
    ROW(scheduler_rule)   \
    ROW(label_transfer)   \
    ROW(label)            \
    ROW(annotation)       \
    ROW(overlay)

#define DECLARE(name) extern const struct rule_kind name##_kind;
#define LIST(name) &name##_kind,

EACH_KIND(DECLARE)

struct policy *policy_compile(const struct slice *resource)
{
    static const struct rule_kind *const kinds[] = {EACH_KIND(LIST) NULL};

    return compile_policy(resource, kinds);
}
