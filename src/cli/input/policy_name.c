#include "cli/input/policy_name.h"

#include "cli/input/kinds.h"
#include "policy/scope.h"

struct policy_name policy_name_read(struct text word)
{
    struct text first = scope_of(word), rest = name_within_scope(word);

    if (!first.length)
        return (struct policy_name){RESOURCE_COUNT, .name = word};
    /* kubectl prints a name as podmutationpolicy.podmutator.dev/NAME. */
    enum resource kind = resource_spelt(first);
    if (kind == RESOURCE_POLICY || kind == RESOURCE_TENANT_POLICY)
        return (struct policy_name){kind, .name = rest};
    return (struct policy_name){RESOURCE_TENANT_POLICY, first, rest};
}

struct text policy_name_in(struct arena *arena, struct policy_name name, const char *namespace)
{
    return arena_printf(arena, "%.*s/%.*s",
                        TEXT_ARGS(name.namespace.data ? name.namespace : text_of(namespace)),
                        TEXT_ARGS(name.name));
}
