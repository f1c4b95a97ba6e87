/*
 * In a fight the next repair waits 2 s, and each later one twice as long as the one before, up to
 * the longest wait for that sort of damage. A policy's edit, a new CA, and damage of another sort
 * are still written at once. So is any repair, if the one before it held for a minute. The fight is
 * over when a repair has held for 10 s, and for twice as long as the one before.
 */
#include "controller/webhook_config/repairs.h"

#include "base/backoff.h"

enum {
    PROMPT_REPAIRS = 3
};

static const struct backoff FIGHT_PAUSE = {.first = 2, .longest = 600};
/* Damage that keeps pods from us mustn't stay for long once the other writer has stopped. */
#define LONGEST_UNBEARABLE_SECONDS 60.0
/* A repair that holds this long was worth making, so the next needn't wait. */
#define WORTHWHILE_SECONDS 60.0
/* Long enough to notice a tool that puts its own version back every few minutes. */
#define MEMORY_SECONDS 1200.0
#define SHORTEST_TRUCE_SECONDS 10.0

static double truce_of(const struct streak *streak)
{
    if (!streak->contested || streak->damaged)
        return INFINITY;
    return streak->repaired_at + fmax(SHORTEST_TRUCE_SECONDS, 2 * streak->lasted);
}

static void note_damage(struct streak *streak, double now)
{
    streak->lasted = now - streak->repaired_at;
    if (streak->lasted > MEMORY_SECONDS)
        streak->repairs = 0;
    else if (streak->lasted >= WORTHWHILE_SECONDS && streak->repairs > PROMPT_REPAIRS)
        streak->repairs = PROMPT_REPAIRS;
    streak->contested = streak->repairs >= PROMPT_REPAIRS;
}

void repairs_observe(struct repairs *repairs, unsigned damage, double now)
{
    for (enum damage each = 0; each < DAMAGE_COUNT; each++) {
        struct streak *streak = &repairs->streaks[each];
        bool damaged = damage & DAMAGE_BIT(each);
        if (damaged && !streak->damaged)
            note_damage(streak, now);
        streak->damaged = damaged;
        if (now >= truce_of(streak))
            streak->contested = false;
    }
}

void repairs_made(struct repairs *repairs, double now)
{
    for (enum damage each = 0; each < DAMAGE_COUNT; each++) {
        struct streak *streak = &repairs->streaks[each];
        if (!streak->damaged)
            continue;
        streak->damaged = false;
        streak->repairs++;
        streak->repaired_at = now;
    }
}

static double due_of(const struct streak *streak, bool is_bearable)
{
    double pause = backoff_pause(FIGHT_PAUSE, streak->repairs - PROMPT_REPAIRS);

    if (!streak->damaged)
        return INFINITY;
    if (!streak->contested)
        return -INFINITY;
    return streak->repaired_at + (is_bearable ? pause : fmin(pause, LONGEST_UNBEARABLE_SECONDS));
}

double repairs_due(const struct repairs *repairs)
{
    double due = INFINITY;

    for (enum damage each = 0; each < DAMAGE_COUNT; each++)
        due = fmin(due, due_of(&repairs->streaks[each], BEARABLE_DAMAGE & DAMAGE_BIT(each)));
    return due;
}

double repairs_truce(const struct repairs *repairs)
{
    double truce = INFINITY;

    for (enum damage each = 0; each < DAMAGE_COUNT; each++)
        truce = fmin(truce, truce_of(&repairs->streaks[each]));
    return truce;
}

enum damage repairs_contested(const struct repairs *repairs)
{
    enum damage damage = 0;

    while (damage < DAMAGE_COUNT && !repairs->streaks[damage].contested)
        damage++;
    return damage;
}
