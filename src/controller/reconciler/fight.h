/*
 * Notices another writer that keeps undoing a change. A write's goal is a fingerprint of the labels
 * and annotations that are ours after it. Having to reach one goal again and again is a fight;
 * following a source that keeps changing is not, since each write then has another goal than the
 * last.
 */
#pragma once

#include "engine/record.h"

/* Zeroed is none. */
struct fight {
    double written_at;
    uint32_t goal;
    uint32_t writes; /* in a row, of this goal */
};

uint32_t fight_goal(const struct record *record);

/* The earliest time for another write of this goal; 0 if there is no fight over it. */
double fight_next_write(const struct fight *fight, uint32_t goal, double now);

void fight_note_write(struct fight *fight, uint32_t goal, double now);
