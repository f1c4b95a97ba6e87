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

/* A tenant's policies together get this part of each allowance, on top of the cluster's. */
enum {
    TENANTS_DIVISOR = 4
};

/* Nobody takes from the cluster's enforced policies, and Audit policies take from nobody. */
enum account {
    ACCOUNT_ENFORCED,
    ACCOUNT_AUDITED,
    ACCOUNT_TENANTS_ENFORCED,
    ACCOUNT_TENANTS_AUDITED,
    ACCOUNT_COUNT,
};

struct budget {
    ptrdiff_t left[ACCOUNT_COUNT];
    size_t spent[ACCOUNT_COUNT];
    size_t spent_of_reserves[ACCOUNT_COUNT][RESERVE_COUNT]; /* not a part of `spent` */
    bool auditing, for_tenant;                              /* whose work is in hand */
};

static inline enum account budget_account(const struct budget *budget)
{
    return (budget->for_tenant ? ACCOUNT_TENANTS_ENFORCED : ACCOUNT_ENFORCED) + budget->auditing;
}

static inline void budget_renew(struct budget *budget, ptrdiff_t steps)
{
    budget->left[ACCOUNT_ENFORCED] = budget->left[ACCOUNT_AUDITED] = steps;
    budget->left[ACCOUNT_TENANTS_ENFORCED] = budget->left[ACCOUNT_TENANTS_AUDITED] =
        steps / TENANTS_DIVISOR;
}

static inline bool budget_is_spent(const struct budget *budget)
{
    return budget->left[budget_account(budget)] < 0;
}

/* False if that was more than was left. */
static inline bool budget_spend(struct budget *budget, size_t steps)
{
    enum account account = budget_account(budget);

    budget->spent[account] += steps;
    return (budget->left[account] -= (ptrdiff_t)steps) >= 0;
}

static inline ptrdiff_t reserve_left(const struct budget *budget, enum reserve reserve)
{
    return BUDGET_OF_A_RESERVE / (budget->for_tenant ? TENANTS_DIVISOR : 1) -
           (ptrdiff_t)budget->spent_of_reserves[budget_account(budget)][reserve];
}

/* No more than is left. */
static inline void reserve_spend(struct budget *budget, enum reserve reserve, size_t steps)
{
    budget->spent_of_reserves[budget_account(budget)][reserve] += steps;
}

static inline size_t budget_total(const struct budget *budget)
{
    size_t total = 0;

    for (enum account account = 0; account < ACCOUNT_COUNT; account++) {
        total += budget->spent[account];
        for (enum reserve each = 0; each < RESERVE_COUNT; each++)
            total += budget->spent_of_reserves[account][each];
    }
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
