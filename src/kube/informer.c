#include "kube/informer.h"

#include "base/buffer.h"
#include "base/log.h"

#include <math.h>

struct informer {
    struct feed_source source;
    VECTOR(struct feed *) feeds;
    char *logged;  /* any failure */
    char *failure; /* a serious one */
    bool denied;
};

static const char *first_failure(const struct informer *informer, bool only_serious)
{
    VECTOR_EACH(feed, &informer->feeds) {
        const struct feed_health *health = feed_health(*feed);
        if (health->failure && !health->denied && (health->serious || !only_serious))
            return health->failure;
    }
    return NULL;
}

static bool any_denied(const struct informer *informer)
{
    VECTOR_EACH(feed, &informer->feeds)
        if (feed_health(*feed)->denied)
            return true;
    return false;
}

static void on_health_changed(struct feed_source *source)
{
    struct informer *informer = CONTAINER_OF(source, struct informer, source);
    const char *resource = resources[source->resource].plural;
    const char *failure = first_failure(informer, false);
    bool is_news = string_set(&informer->logged, text_of(failure));
    bool was_denied = informer->denied;

    informer->denied = any_denied(informer);
    if (is_news && failure)
        log_warn("cannot list or watch; will keep trying", "resource", resource, "error", failure);
    else if (is_news && !informer->denied)
        log_info("can list and watch again", "resource", resource);
    if ((string_set(&informer->failure, text_of(first_failure(informer, true))) ||
         informer->denied != was_denied) &&
        source->handler.health_changed)
        source->handler.health_changed(source->context);
}

static void add_feeds(struct informer *informer, const struct texts *namespaces)
{
    if (!namespaces || !namespaces->count || !resources[informer->source.resource].namespaced) {
        VECTOR_PUSH(NULL, &informer->feeds, feed_start(&informer->source, NO_TEXT));
        return;
    }
    for (size_t i = 0; i < namespaces->count; i++) {
        const struct texts earlier = {.items = namespaces->items, .count = i};
        if (!texts_contain(&earlier, namespaces->items[i]))
            VECTOR_PUSH(NULL, &informer->feeds,
                        feed_start(&informer->source, namespaces->items[i]));
    }
}

struct informer *informer_start(struct kube_client *client, const struct informer_options *options,
                                const struct informer_handler *handler, void *context)
{
    struct informer *informer = NEW(informer);

    informer->source = (struct feed_source){
        .client = client,
        .resource = options->resource,
        .field_selector = xstrdup(options->field_selector),
        .metadata_only = options->metadata_only,
        .optional = options->optional,
        .handler = *handler,
        .context = context,
        .health_changed = on_health_changed,
    };
    add_feeds(informer, options->namespaces);
    return informer;
}

void informer_restart(struct informer *informer)
{
    VECTOR_EACH(feed, &informer->feeds)
        feed_restart(*feed);
}

bool informer_synced(const struct informer *informer)
{
    VECTOR_EACH(feed, &informer->feeds)
        if (!feed_health(*feed)->synced)
            return false;
    return true;
}

const char *informer_failure(const struct informer *informer)
{
    return informer->failure;
}

bool informer_denied(const struct informer *informer)
{
    return informer->denied;
}

double informer_last_heard(const struct informer *informer)
{
    double oldest = INFINITY;

    VECTOR_EACH(feed, &informer->feeds)
        oldest = fmin(oldest, feed_health(*feed)->last_heard);
    return oldest;
}

void informer_free(struct informer *informer)
{
    if (!informer)
        return;
    VECTOR_EACH(feed, &informer->feeds)
        feed_free(*feed);
    free(informer->feeds.items);
    free(informer->source.field_selector);
    free(informer->logged);
    free(informer->failure);
    free(informer);
}
