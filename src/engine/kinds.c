/*
 * To add a kind of rule, give it a struct that starts with a `struct rule`, and a `struct
 * rule_kind`. For `hostnames: [{name: web, value: web-1}]`, that would have:
 *
 * - list, identity, identity_fault, size: "hostnames", "name", dns_label_fault, and the size of the
 *   struct.
 * - compile: reads the rule with policy/field.h, and lists `when` among its members, which then
 *   works by itself. It sets rule->hash with policy/compile/recipe.h, so that the rule is recorded
 *   with its footprint. Staleness and leftovers follow.
 * - add_needs: sets whole_spec, or the reconciler's cache would leave out `hostname`. A kind that
 *   looks up other objects names them in `facts`.
 * - apply: edits the pod with journal_set(), and returns NULL. To skip the rule, it returns
 *   run_conflict(), or run_outranked() if journal_rival() names an earlier rule.
 * - change: what `explain` says of it, "set the hostname".
 *
 * `apply` also runs on pods that already have the change, and must then edit nothing. It calls
 * journal_hold() instead, so that a later rule can't take the value. A loop over a part of the pod
 * must charge the budget, as CHARGED_EACH does, and a message must quote the pod's text with
 * NAME_ARGS, which cuts it short. If the kind:
 *
 * - gives labels or annotations, put it in engine/metadata/, with `want` and `covers` in place of
 *   `apply`, as entries.c does. Conflicts, the record, Audit, patching running pods and revert
 *   follow;
 * - adds containers, set rule->has_containers, and give it `add_containers` and `verify`: see
 *   engine/rounds/rounds.h;
 * - chooses containers, point rule->containers at its selector, and use engine/merge/selection.h;
 * - could get a pod refused, return what the functions of engine/checks/checks.h find, and add what
 *   they look up to `facts`, as checks_facts() does;
 * - reads what a later rule may change, call turn_watch(), which gets it another round;
 * - reads a new kind of object, extend policy/needs.h, engine/facts.c, cache/projection.c and the
 *   ClusterRole;
 * - has a new reason to be skipped, add that to engine/outcome.h, engine/outcome.c and
 *   docs/status.md.
 */
#include "engine/kinds.h"

#include "policy/compile/compile.h"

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
