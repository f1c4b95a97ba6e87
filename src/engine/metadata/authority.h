/* What a policy may do to a label or annotation at this moment. */
#pragma once

#include "engine/run.h"

enum authority {
    MAY_NOTHING,
    MAY_REPORT,
    MAY_WRITE,
};

enum authority policy_authority(struct run *run, const struct key_ownership *key,
                                const struct policy *policy);

/* Over what an entry of the record stands for. Its policy may be gone. */
enum authority entry_authority(struct run *run, const struct key_ownership *key,
                               const struct record_entry *entry);

/* The same, for taking it back because no policy wants it any more. */
enum authority revert_authority(struct run *run, const struct key_ownership *key,
                                const struct record_entry *entry);
