/*
 * How much work one run of the engine may do. It is counted in steps and not in time, so the same
 * input always gets as far. A step is 10 to 25 ns of work, and at most 10 bytes of memory.
 *
 * Code charges for a loop as it goes, and may stop early with any answer once nothing is left.
 * Whoever gave it the rule to run then takes the rule back. docs/limits.md has the figures.
 */
#pragma once

#include "json/slice.h"

/* Each phase has its own allowance, so that one which runs out doesn't starve the next. */
enum {
    BUDGET_TO_MATCH = 2 * 1000 * 1000,
    BUDGET_FOR_CONTAINERS = 2 * 1000 * 1000, /* to add them, and as much again to verify them */
    BUDGET_FOR_SPEC = 4 * 1000 * 1000,
    BUDGET_FOR_METADATA = 1000 * 1000,
    BYTES_READ_IN_A_STEP = 16,
};

/*
 * Expressions have two allowances apart from the phases: one for the first steps of each, and one
 * for the rest. So one that runs away starves no rule without expressions, and no usual expression.
 */
enum reserve {
    RESERVE_OF_FIRST_STEPS,
    RESERVE_OF_FURTHER_STEPS,
    RESERVE_COUNT,
};

enum {
    BUDGET_FOR_AN_EXPRESSION = 1000 * 1000, /* over all of a pod's containers, and all rounds */
    FIRST_STEPS_OF_AN_EXPRESSION = 5 * 1000,
    BUDGET_OF_A_RESERVE = 1200 * 1000,
};

#define OVER_BUDGET "the pod and its policies take more work than one review may"

/* Each pair is by `auditing`: Audit policies take nothing from the enforced ones. */
struct budget {
    ptrdiff_t left[2];
    size_t spent[2];
    size_t spent_of_reserves[2][RESERVE_COUNT]; /* not a part of `spent` */
    bool auditing;
};

static inline void budget_renew(struct budget *budget, ptrdiff_t steps)
{
    budget->left[false] = budget->left[true] = steps;
}

static inline bool budget_is_spent(const struct budget *budget)
{
    return budget->left[budget->auditing] < 0;
}

/* False if that was more than was left. */
static inline bool budget_spend(struct budget *budget, size_t steps)
{
    budget->left[budget->auditing] -= (ptrdiff_t)steps;
    budget->spent[budget->auditing] += steps;
    return !budget_is_spent(budget);
}

static inline ptrdiff_t reserve_left(const struct budget *budget, enum reserve reserve)
{
    return BUDGET_OF_A_RESERVE - (ptrdiff_t)budget->spent_of_reserves[budget->auditing][reserve];
}

/* No more than is left. */
static inline void reserve_spend(struct budget *budget, enum reserve reserve, size_t steps)
{
    budget->spent_of_reserves[budget->auditing][reserve] += steps;
}

static inline size_t budget_total(const struct budget *budget)
{
    size_t total = budget->spent[false] + budget->spent[true];

    for (enum reserve each = 0; each < RESERVE_COUNT; each++)
        total += budget->spent_of_reserves[false][each] + budget->spent_of_reserves[true][each];
    return total;
}

/* For a scan or a comparison of this many bytes. */
static inline bool budget_read(struct budget *budget, size_t bytes)
{
    return budget_spend(budget, 1 + bytes / BYTES_READ_IN_A_STEP);
}

/* SLICE_EACH that pays `steps` for each item, and ends when the budget does. */
#define CHARGED_EACH(item, collection, budget, steps)                                       \
    for (struct slice *item = slice_first(collection); item && budget_spend(budget, steps); \
         item = slice_skip_removed(item->next))

static inline bool charged_match(struct budget *budget, const struct texts *globs, struct text text)
{
    VECTOR_EACH(glob, globs)
        if (budget_spend(budget, 2 + glob->length / 4 + text.length / BYTES_READ_IN_A_STEP) &&
            text_matches_glob(text, *glob))
            return true;
    return false;
}

/* slice_find_by(), for a member that the list has no index of. */
static inline struct slice *charged_find(struct budget *budget, const struct slice *list,
                                         const char *key, struct text value)
{
    CHARGED_EACH(item, list, budget, 2 + value.length / BYTES_READ_IN_A_STEP) {
        struct text found = slice_get_string(item, key);
        if (found.data && text_equal(found, value))
            return item;
    }
    return NULL;
}
