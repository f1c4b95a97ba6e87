#include "engine/tenants/fouls.h"

#include <inttypes.h>

enum {
    LONGEST_REMEMBERED_PATH = 512
};

const struct note *foul_note(struct run *run, const struct rule *rule, struct foul foul)
{
    if (!text_is(foul.loss, FOUL_OF_RULES) && !text_is(foul.loss, FOUL_OF_RESULT))
        return run_yielded(run, foul.policy, arena_copy(run->arena, foul.loss));
    struct note *note = ARENA_NEW(run->arena, note);

    *note = (struct note){
        REASON_OUTRANKED,
        .detail = arena_printf(run->arena,
                               text_is(foul.loss, FOUL_OF_RULES)
                                   ? "it would keep policy %s from applying to the whole pod"
                                   : "policy %s wouldn't leave its result as it is",
                               foul.policy.data),
        .winner = foul.policy, .contested = arena_printf(run->arena, "over %s", rule->id.data)};
    return note;
}

static struct text key_for(struct run *run, const struct rule *rule)
{
    return arena_printf(run->arena, RECORD_GAVE_WAY "%s]", rule->id.data);
}

/* Of the policies that had a say. The winner needn't match: it may be one that would come to. */
static struct text circumstances(struct run *run, const struct policy *winner)
{
    uint64_t digest = winner->spec_digest;

    VECTOR_EACH(participant, &run->participants) {
        const struct verdict *verdict = &(*participant)->verdict;

        if (verdict->matched && !verdict->policy->audit)
            digest += text_fingerprint(verdict->name) ^ verdict->policy->spec_digest;
    }
    return arena_printf(run->arena, "%08" PRIx32, (uint32_t)digest);
}

void foul_remember(struct run *run, const struct rule *rule, struct foul foul)
{
    /* What the first admission let in stays in the pod, whatever a second makes of it. */
    if (run->moment != MOMENT_CREATE || run->record.stored.data)
        return;
    struct text loss =
        foul.loss.length <= LONGEST_REMEMBERED_PATH ? foul.loss : text_of(FOUL_OF_RULES);
    struct text value = arena_printf(run->arena, "%s %s %.*s",
                                     circumstances(run, run_policy(run, foul.policy)).data,
                                     foul.policy.data, TEXT_ARGS(loss));

    VECTOR_PUSH(run->arena, &run->memos,
                record_rule_entry(rule->policy, key_for(run, rule), value));
}

/* A forged one only keeps a tenant's rule from the forger's own pod. */
struct foul foul_recall(struct run *run, const struct rule *rule)
{
    struct text rest = record_find_rule(&run->record, rule->policy->name, key_for(run, rule));
    struct text digest, name;

    if (!text_split(&rest, ' ', &digest) || !text_split(&rest, ' ', &name) || !rest.length ||
        rest.length > LONGEST_REMEMBERED_PATH)
        return (struct foul){0};
    const struct policy *winner = run_policy(run, name);
    if (!winner || is_tenants(winner) || !text_equal(digest, circumstances(run, winner)))
        return (struct foul){0};
    return (struct foul){winner->name, rest};
}
