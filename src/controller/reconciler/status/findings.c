/*
 * A reason's lines are spread over namespaces, workloads and messages. Where a pod's ReplicaSet or
 * Job can't be read, a line names that in place of its Deployment or CronJob. One rule can have
 * many messages for a pod, as when it loses a variable in every container. The status goes by the
 * first 20 for each reason, also where Conflict says "and 12 more".
 */
#include "controller/reconciler/status/findings.h"

#include "base/escape.h"

enum {
    LONGEST_MESSAGE = 600
};

enum urgency {
    URGENCY_STUCK, /* the reconciler can't go on by itself */
    URGENCY_NEEDS_RECREATION,
    URGENCY_PENDING,
    URGENCY_ROLLOUT,
    URGENCY_SKIP,
    URGENCY_CAUTION, /* the rule applies, and may do harm */
    URGENCY_EXPECTED,
    URGENCY_COUNT,
};

static const struct {
    const char *name;
    enum urgency urgency;
} OWN_FINDINGS[FINDING_COUNT] = {
    [FINDING_WRITE_FAILED] = {"WriteFailed", URGENCY_STUCK},
    [FINDING_FIGHT] = {"Fight", URGENCY_STUCK},
    [FINDING_ROLLOUT_STALLED] = {"RolloutStalled", URGENCY_STUCK},
    [FINDING_PODS_REFUSED] = {"PodsRefused", URGENCY_STUCK},
    [FINDING_NOT_SCHEDULED] = {"NotScheduled", URGENCY_STUCK},
    [FINDING_ROLLING] = {"Rolling", URGENCY_ROLLOUT},
    [FINDING_ROLLOUT_WAITING] = {"RolloutWaiting", URGENCY_ROLLOUT},
    [FINDING_ALREADY_ROLLED] = {"AlreadyRolled", URGENCY_ROLLOUT},
    [FINDING_PAUSED] = {"Paused", URGENCY_ROLLOUT},
    [FINDING_ON_DELETE] = {"OnDelete", URGENCY_ROLLOUT},
    [FINDING_OWNED] = {"Owned", URGENCY_ROLLOUT},
};

/* One reason's part of the lines. */
struct share {
    unsigned finding;
    size_t available, lines;
};

struct shares {
    VECTOR_FIELDS(struct share);
};

const char *finding_name(unsigned finding)
{
    return finding < REASON_COUNT ? reasons[finding].name : OWN_FINDINGS[finding].name;
}

static enum urgency urgency_of(unsigned finding)
{
    if (finding >= REASON_COUNT)
        return OWN_FINDINGS[finding].urgency;
    if (finding == REASON_NEEDS_RECREATION || finding == REASON_LEFTOVER)
        return URGENCY_NEEDS_RECREATION;
    if (finding <= REASON_TEMPLATE_OUTDATED)
        return URGENCY_PENDING;
    if (!reasons[finding].warns)
        return URGENCY_EXPECTED;
    return reasons[finding].coverage == COVERAGE_SKIPPED ? URGENCY_SKIP : URGENCY_CAUTION;
}

struct text finding_printable(struct arena *arena, struct text text)
{
    AUTO(buffer) line = {0};

    escape_line(&line, text);
    struct text shown = text_truncate(buffer_text(&line), LONGEST_MESSAGE);
    return arena_printf(arena, "%.*s%s", TEXT_ARGS(shown), shown.length < line.length ? "..." : "");
}

size_t findings_count(const struct findings *findings, unsigned finding)
{
    return findings->sets[finding] ? findings->sets[finding]->groups.count : 0;
}

void findings_cleanup(struct findings *findings)
{
    for (unsigned finding = 0; finding < FINDING_COUNT; finding++)
        free(MOVE(findings->sets[finding]));
}

const char *findings_obstacle(const struct findings *findings)
{
    for (unsigned finding = 0; finding < FINDING_COUNT; finding++)
        if (findings_count(findings, finding) && urgency_of(finding) == URGENCY_STUCK)
            return finding_name(finding);
    return NULL;
}

static void deal_lines(struct shares *shares)
{
    size_t left = SHORTLIST_LENGTH;

    for (size_t round = 0; round < SHORTLIST_LENGTH; round++) {
        VECTOR_EACH(share, shares) {
            if (left && share->lines < share->available) {
                share->lines++;
                left--;
            }
        }
    }
}

static struct text line_of(struct arena *arena, unsigned finding, const struct group *group)
{
    struct finding_subject subject = finding_group_subject(group);
    AUTO(buffer) line = {0};

    buffer_printf(&line, "%s: %.*s %.*s/%.*s", finding_name(finding), TEXT_ARGS(subject.kind),
                  TEXT_ARGS(subject.namespace), TEXT_ARGS(subject.name));
    if (subject.stands_for_pods)
        buffer_printf(&line, " (%u pod%s)", group->count, group->count == 1 ? "" : "s");
    buffer_printf(&line, ": %s", finding_printable(arena, finding_group_message(group)).data);
    return arena_copy(arena, buffer_text(&line));
}

static struct shares shares_of(const struct findings *findings, struct arena *arena)
{
    struct shares shares = {0};

    for (enum urgency urgency = 0; urgency < URGENCY_COUNT; urgency++)
        for (unsigned finding = 0; finding < FINDING_COUNT; finding++)
            if (findings_count(findings, finding) && urgency_of(finding) == urgency)
                VECTOR_PUSH(
                    arena, &shares,
                    (struct share){finding, .available = findings_count(findings, finding)});
    deal_lines(&shares);
    return shares;
}

struct texts findings_choose(const struct findings *findings, const char *policy,
                             struct arena *arena)
{
    struct shares shares = shares_of(findings, arena);
    struct texts lines = {0};
    size_t left_out = 0;

    VECTOR_EACH(share, &shares) {
        struct shortlist shown = finding_groups_shown(findings->sets[share->finding], share->lines);
        for (size_t i = 0; i < shown.count; i++)
            VECTOR_PUSH(arena, &lines, line_of(arena, share->finding, shown.items[i]));
        left_out += share->available - shown.count;
    }
    /* A line of its own would lack the form on which readers of the others rely. */
    if (left_out && lines.count) {
        struct text *last = &lines.items[lines.count - 1];
        *last = arena_printf(arena, "%s [%zu more: run podmutator status %s]", last->data, left_out,
                             policy);
    }
    return lines;
}
