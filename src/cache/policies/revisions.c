#include "cache/policies/revisions.h"

#include "base/log.h"
#include "kube/informer.h"

/* It leaves time for dry runs before a replica must be ready. */
#define PATIENCE_SECONDS 4.0

struct revisions {
    struct informer *informer;
    struct owner *owner;
    struct map by_policy;
    struct map unseen; /* names, during a list */
    struct timer *patience;
    enum revisions_access access;
    void (*changed)(void *context, struct text policy, struct text uid);
    void *context;
};

static void review_access(void *context)
{
    struct revisions *revisions = context;

    if (informer_denied(revisions->informer))
        revisions->access = REVISIONS_DENIED;
    else if (informer_synced(revisions->informer))
        revisions->access = REVISIONS_KNOWN;
    else if (!timer_running(revisions->patience))
        revisions->access = REVISIONS_OVERDUE;
    revisions->changed(revisions->context, NO_TEXT, NO_TEXT);
}

static void forget(struct revisions *revisions, struct text name)
{
    struct map_entry *entry = map_find(&revisions->by_policy, revision_policy_uid(name));

    if (!entry)
        return;
    struct revision *first = entry->value, **link = &first;
    while (*link && !text_is(name, (*link)->name))
        link = &(*link)->next;
    struct revision *gone = *link;
    if (!gone)
        return;
    *link = MOVE(gone->next);
    revision_free(gone);
    entry->value = first;
    if (!first)
        map_remove(&revisions->by_policy, entry);
}

static void on_seen(void *context, const struct slice *object)
{
    struct revisions *revisions = context;
    struct text name = slice_string_at(object, "metadata.name");
    struct map_entry *unseen = map_find(&revisions->unseen, name);
    const struct revision *known = revisions_find(revisions, name);

    if (unseen)
        map_remove(&revisions->unseen, unseen);
    if (known && text_is(slice_string_at(object, "metadata.resourceVersion"), known->version))
        return;
    struct revision *revision = revision_read(object);
    if (!revision)
        return;
    owner_adopt(revisions->owner, RESOURCE_REVISION, object);
    if (revision->form != REVISION_READABLE)
        log_warn("ignoring a stored generation", "revision", revision->name, "cause",
                 revision->form == REVISION_GARBLED ? "it is garbled" : "it is a later release's");
    forget(revisions, name);
    struct map_entry *entry = map_insert(&revisions->by_policy, text_of(revision->policy_uid));
    revision->next = entry->value;
    entry->value = revision;
    revisions->changed(revisions->context, text_of(revision->policy_name),
                       text_of(revision->policy_uid));
}

static void on_deleted(void *context, const struct slice *object)
{
    struct revisions *revisions = context;
    struct text name = slice_string_at(object, "metadata.name");
    const struct revision *revision = revisions_find(revisions, name);

    if (!revision)
        return;
    AUTO_FREE char *policy = xstrdup(revision->policy_name);
    forget(revisions, name);
    revisions->changed(revisions->context, text_of(policy), revision_policy_uid(name));
}

static void on_list_started(void *context, UNUSED struct text namespace)
{
    struct revisions *revisions = context;

    MAP_EACH(entry, &revisions->by_policy)
        for (const struct revision *each = entry->value; each; each = each->next)
            map_insert(&revisions->unseen, text_of(each->name));
}

static void on_list_finished(void *context, UNUSED struct text namespace)
{
    struct revisions *revisions = context;

    MAP_EACH(entry, &revisions->unseen)
        forget(revisions, map_key(entry));
    map_cleanup(&revisions->unseen);
    review_access(revisions);
}

struct revisions *
revisions_watch(struct kube_client *client, const char *namespace, struct owner *owner,
                void (*changed)(void *context, struct text policy, struct text uid), void *context)
{
    static const struct informer_handler handler = {on_list_started, on_list_finished, on_seen,
                                                    on_deleted,      review_access,    NULL};
    struct revisions *revisions = NEW(revisions);
    struct text only = text_of(namespace);
    struct texts namespaces = {.items = &only, .count = 1};
    struct informer_options options = {
        .resource = RESOURCE_REVISION, .namespaces = &namespaces, .optional = true};

    revisions->owner = owner;
    revisions->changed = changed;
    revisions->context = context;
    revisions->patience = timer_new(kube_client_loop(client), review_access, revisions);
    timer_start(revisions->patience, PATIENCE_SECONDS);
    revisions->informer = informer_start(client, &options, &handler, revisions);
    return revisions;
}

void revisions_free(struct revisions *revisions)
{
    if (!revisions)
        return;
    informer_free(revisions->informer);
    timer_free(revisions->patience);
    MAP_EACH(entry, &revisions->by_policy)
        revision_free(entry->value);
    map_cleanup(&revisions->by_policy);
    map_cleanup(&revisions->unseen);
    free(revisions);
}

enum revisions_access revisions_access(const struct revisions *revisions)
{
    return revisions->access;
}

void revisions_relist(struct revisions *revisions)
{
    if (revisions->access == REVISIONS_DENIED)
        return;
    if (revisions->access != REVISIONS_AWAITED)
        informer_restart(revisions->informer);
    revisions->access = REVISIONS_AWAITED;
    timer_start(revisions->patience, PATIENCE_SECONDS);
}

struct revision *revisions_of(const struct revisions *revisions, struct text policy_uid)
{
    return map_get(&revisions->by_policy, policy_uid);
}

struct revision *revisions_find(const struct revisions *revisions, struct text name)
{
    struct revision *found = revisions_of(revisions, revision_policy_uid(name));

    while (found && !text_is(name, found->name))
        found = found->next;
    return found;
}

const struct map *revisions_by_policy(const struct revisions *revisions)
{
    return &revisions->by_policy;
}
