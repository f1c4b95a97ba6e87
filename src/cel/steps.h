/*
 * What an evaluation pays for its work and its memory. Once the steps are spent, code may stop
 * early with any value that is safe to use: cel_evaluate() puts the failure in its place.
 */
#pragma once

#include "cel/cel.h"

enum {
    CEL_BYTES_IN_A_STEP = 16,        /* taken from the arena, copied or compared */
    CEL_BYTES_SCANNED_IN_A_STEP = 8, /* by a loop that looks at each */
    CEL_BYTES_DECODED_IN_A_STEP = 3, /* by a loop that takes each character */
    CEL_STEPS_FOR_A_BUFFER = 3,      /* its malloc() and free() */
    CEL_STEPS_FOR_AN_AMOUNT = 40,    /* for any function of pod/exact_amount.h, beside its text */
    CEL_SMALL_ALLOCATION = 2048,
    CEL_LARGEST_ALLOCATION = 1 << 30, /* whatever the budget, since lengths have 32 bits */
};

/* False if that was more than was left. No more is then taken than it takes to show that. */
static inline bool cel_spend(struct cel_evaluation *evaluation, uint64_t steps)
{
    if (__builtin_expect(evaluation->steps_left < 0 || steps > (uint64_t)evaluation->steps_left,
                         0)) {
        evaluation->steps_left = -1;
        return false;
    }
    evaluation->steps_left -= (ptrdiff_t)steps;
    return true;
}

static inline bool cel_is_spent(const struct cel_evaluation *evaluation)
{
    return evaluation->steps_left < 0;
}

static inline bool cel_spend_reading(struct cel_evaluation *evaluation, size_t bytes)
{
    return cel_spend(evaluation, 1 + bytes / CEL_BYTES_IN_A_STEP);
}

static inline bool cel_spend_scanning(struct cel_evaluation *evaluation, size_t bytes)
{
    return cel_spend(evaluation, 1 + bytes / CEL_BYTES_SCANNED_IN_A_STEP);
}

static inline bool cel_spend_decoding(struct cel_evaluation *evaluation, size_t bytes)
{
    return cel_spend(evaluation, 1 + bytes / CEL_BYTES_DECODED_IN_A_STEP);
}

static inline struct cel_value cel_over_budget(void)
{
    static const char words[] = "the expression takes more work than it may";
    static const struct text message = {words, sizeof(words) - 1};

    return (struct cel_value){CEL_ERROR, .message = &message};
}

/* Uninitialised memory, or NULL if the steps don't cover it. */
static inline void *cel_allocate(struct cel_evaluation *evaluation, uint64_t count, size_t size)
{
    if (count > CEL_LARGEST_ALLOCATION / size) {
        cel_spend(evaluation, SIZE_MAX);
        return NULL;
    }
    size_t bytes = (size_t)count * size;
    /* One that doesn't fit in the arena's block leaves up to as much of that unused. */
    size_t taken = bytes > CEL_SMALL_ALLOCATION ? 2 * bytes : bytes;
    return cel_spend(evaluation, (taken + CEL_BYTES_IN_A_STEP - 1) / CEL_BYTES_IN_A_STEP)
               ? arena_allocate(evaluation->arena, bytes)
               : NULL;
}

#define CEL_NEW(evaluation, type, count) \
    ((struct type *)cel_allocate(evaluation, count, sizeof(struct type)))

/* Appends to a text that is being built on the heap. */
static inline bool cel_write(struct cel_evaluation *evaluation, struct buffer *out,
                             struct text text)
{
    if (!cel_spend_scanning(evaluation, text.length))
        return false;
    buffer_add_text(out, text);
    return true;
}

/* A string with a copy of a text, which is usually a buffer's. */
static inline struct cel_value cel_copied(struct cel_evaluation *evaluation, struct text text)
{
    char *copy = cel_spend(evaluation, CEL_STEPS_FOR_A_BUFFER)
                     ? cel_allocate(evaluation, text.length, 1)
                     : NULL;

    if (!copy)
        return cel_over_budget();
    return cel_string((struct text){memcpy(copy, text.data, text.length), text.length});
}
