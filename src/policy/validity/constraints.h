/* What the API server asks of each single field of a pod. */
#pragma once

#include "policy/field.h"

struct range {
    int64_t least, most;
};

/* That of a list or a map holds for each entry, but for `is_required` and `most_entries`. */
struct constraint {
    const char *const *choices;
    text_fault *fault, *key_fault;
    struct range range; /* if `most` isn't 0 */
    bool is_mode;       /* a file's, which people think of in octal */
    bool is_required;
    bool is_never_empty;  /* for most strings, "" stands for none */
    uint8_t most_entries; /* of a list, if not 0 */
};

/* Never NULL. It asks only what every release that we know asks. */
const struct constraint *constraint_of(const struct schema *field);
