/*
 * Notices that our writes to a pod never come to an end. A write's goal is a fingerprint of the
 * labels and annotations that are ours after it. Having to reach one goal again and again is a
 * fight. So is a long and quick run of changing goals, which may be answers to our own writes.
 */
#pragma once

#include "engine/record/record.h"

/* Why a pod needs a write. */
enum fight_cause {
    CAUSE_UNDONE, /* the goal is that of the last write */
    CAUSE_POD,    /* the pod has changed, and with it the goal */
    CAUSE_INPUT,  /* a policy has, or an object that one reads */
    CAUSE_COUNT,
};

/* Zeroed is none. Every pod has one, so it has to stay small. */
struct fight {
    double written_at;
    uint32_t goal;
    uint8_t writes[CAUSE_COUNT]; /* those that are still held against the pod */
    uint8_t calm;                /* 1 + the seconds until another was needed; 0 while none is */
};

uint32_t fight_goal(const struct record *record);

enum fight_cause fight_cause(const struct fight *fight, uint32_t goal, bool input_changed,
                             double now);

/* For the finding. */
const char *fight_message(enum fight_cause cause);

/* Says whether the pod, as it is after our last write, needs another. */
void fight_note_need(struct fight *fight, bool needed, double now);

/* The earliest time for a write with this cause; 0 if there is no fight. */
double fight_next_write(const struct fight *fight, enum fight_cause cause, double now);

void fight_note_write(struct fight *fight, uint32_t goal, enum fight_cause cause, double now);
