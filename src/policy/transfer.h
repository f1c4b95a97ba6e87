/* An entry of `labelTransfers`, compiled. */
#pragma once

#include "policy/policy.h"

enum transfer_source {
    SOURCE_NODE,
    SOURCE_NAMESPACE,
    SOURCE_WORKLOAD,
};

static inline const char *transfer_source_noun(enum transfer_source source)
{
    return (const char *[]){"node", "namespace", "workload"}[source];
}

#define LAST_APPLIED_ANNOTATION "kubectl.kubernetes.io/last-applied-configuration"

/* A copy of our own would feed on itself, and kubectl's holds a whole manifest, secrets and all. */
static inline bool annotation_is_never_copied(struct text key)
{
    return text_starts_with(key, text_of(POLICY_GROUP "/")) ||
           text_is(key, LAST_APPLIED_ANNOTATION);
}

struct label_transfer {
    struct rule rule;
    enum transfer_source source;
    enum key_type source_type;
    struct text source_key;          /* without a final `*` */
    bool is_prefix;                  /* it had one: each key that starts so is copied as it is */
    struct selector source_selector; /* of its labels */
    struct text target_key;          /* `source_key` by default */
    enum key_type target_type;
    enum on_conflict on_conflict;
};
