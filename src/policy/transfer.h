/* An entry of `labelTransfers`, compiled. */
#pragma once

#include "policy/policy.h"

enum transfer_source {
    SOURCE_NODE,
    SOURCE_NAMESPACE,
};

struct label_transfer {
    struct rule rule;
    enum transfer_source source;
    struct text source_key; /* without a final `*` */
    bool is_prefix;         /* it had one: each key that starts so is copied as it is */
    struct selector source_selector;
    struct text target_key; /* `source_key` by default */
    enum key_type target_type;
    enum on_conflict on_conflict;
};
