/*
 * What this replica's installation lacks, as when the image was upgraded and the RBAC or the CRD
 * wasn't. The operator goes on without each, and says so in its log, a metric and every status.
 */
#pragma once

enum lack {
    LACK_REVISIONS,          /* the permission to keep the last valid generations */
    LACK_VALIDATING_WEBHOOK, /* the permission to register it */
    LACK_OWNERSHIP,          /* the permission to correct the owner of a webhook configuration */
    LACK_CURRENT_CRD,
    LACK_TENANT_POLICIES, /* their CRD, or the permission to read them, while they are on */
    LACK_COUNT,
};

/* `message` says what is missing and what it costs, and is copied. NULL ends the lack. */
void lack_set(enum lack lack, const char *message);

/* For one who has stopped looking. It raises no alert, and claims no repair. */
void lack_forget(enum lack lack);

/* NULL if there is no such lack. */
const char *lack_message(enum lack lack);

/* Calls `changed` after each change. There is one watcher; NULL removes it. */
void lacks_watch(void (*changed)(void *context), void *context);
