/*
 * The API server's rules for names, keys and values, and the keys that are not ours to write. Each
 * function answers NULL for a good text, and otherwise a static string that says what is wrong.
 */
#pragma once

#include "policy/policy.h"

const char *dns_label_fault(struct text name);
const char *dns_subdomain_fault(struct text name);

const char *label_key_fault(struct text key);
const char *label_value_fault(struct text value);
const char *annotation_key_fault(struct text key);

static inline const char *key_fault(enum key_type type, struct text key)
{
    return type == KEY_LABEL ? label_key_fault(key) : annotation_key_fault(key);
}

/*
 * Why no rule may write this key. A transfer by prefix finds its keys only when it runs, and has to
 * ask for each of them.
 */
const char *key_reservation(enum key_type type, struct text key);

/* The server refuses a pod on which this isn't a 32-bit integer, with no leading zero. */
#define DELETION_COST_ANNOTATION "controller.kubernetes.io/pod-deletion-cost"
bool is_deletion_cost(struct text text);
