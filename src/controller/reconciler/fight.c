#include "controller/reconciler/fight.h"

#include "base/backoff.h"

enum {
    /* The first write, and two repairs. */
    PROMPT_WRITES = 3
};

static const struct backoff PAUSE = {.first = 2, .longest = 600};
#define TRUCE_SECONDS (2 * PAUSE.longest)

uint32_t fight_goal(const struct record *record)
{
    AUTO(buffer) line = {0};
    uint64_t goal = 0;

    /* What we overwrote is left out, since the other writer chooses it. */
    VECTOR_EACH(entry, &record->entries) {
        line.length = 0;
        buffer_printf(&line, "%d %.*s %.*s=%.*s", entry->type, TEXT_ARGS(entry->policy),
                      TEXT_ARGS(entry->key), TEXT_ARGS(entry->value));
        goal += text_fingerprint(buffer_text(&line));
    }
    return (uint32_t)goal;
}

static uint32_t earlier_writes(const struct fight *fight, uint32_t goal, double now)
{
    return fight->goal == goal && now - fight->written_at < TRUCE_SECONDS ? fight->writes : 0;
}

double fight_next_write(const struct fight *fight, uint32_t goal, double now)
{
    uint32_t writes = earlier_writes(fight, goal, now);

    if (writes < PROMPT_WRITES)
        return 0;
    return fight->written_at + backoff_pause(PAUSE, (int)(writes - PROMPT_WRITES));
}

void fight_note_write(struct fight *fight, uint32_t goal, double now)
{
    *fight = (struct fight){now, goal, earlier_writes(fight, goal, now) + 1};
}
