#include "kube/lacks.h"

#include "base/buffer.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/metrics.h"

static const char *const LACK_NAMES[LACK_COUNT] = {
    [LACK_REVISIONS] = "controllerrevisions",
    [LACK_VALIDATING_WEBHOOK] = "validatingwebhookconfigurations",
    [LACK_OWNERSHIP] = "ownerreferences",
    [LACK_CURRENT_CRD] = "crd",
    [LACK_TENANT_POLICIES] = "namespacedpodmutationpolicies",
};

static struct metric lacking_gauge = {
    .name = "podmutator_installation_lacks",
    .help = "1 while the installation lacks a permission or the CRD of this release.",
    .type = METRIC_GAUGE,
    .labels = {"what"},
};

static char *messages[LACK_COUNT];

static struct {
    void (*changed)(void *context);
    void *context;
} watcher;

void lack_set(enum lack lack, const char *message)
{
    if (!string_set(&messages[lack], text_of(message)))
        return;
    metric_set(&lacking_gauge, message != NULL, LABELS(LACK_NAMES[lack]));
    if (message)
        log_warn("the installation is incomplete", "lacks", LACK_NAMES[lack], "detail", message);
    else
        log_info("the installation no longer lacks something", "lacked", LACK_NAMES[lack]);
    if (watcher.changed)
        watcher.changed(watcher.context);
}

void lack_forget(enum lack lack)
{
    if (messages[lack])
        metric_set(&lacking_gauge, 0, LABELS(LACK_NAMES[lack]));
    free(MOVE(messages[lack]));
}

const char *lack_message(enum lack lack)
{
    return messages[lack];
}

void lacks_watch(void (*changed)(void *context), void *context)
{
    watcher.changed = changed;
    watcher.context = context;
}
