#include "kube/owner.h"

#include "base/backoff.h"
#include "base/escape.h"
#include "base/log.h"
#include "base/map.h"
#include "kube/informer.h"

#define ROLE_NAME "podmutator"
/* Longer than a pod takes to stop. If we still run by then, our rights come from elsewhere. */
#define UNINSTALL_SECONDS 60.0

/* Without a Role to give them, each edit of a policy would add one for good. */
enum {
    MOST_ORPHANS = 1024
};

static const struct backoff ADOPTION_RETRY = {.first = 1, .longest = 600};

struct orphan {
    enum resource resource;
    char *name, *version;
    bool is_untried; /* no patch has been sent for that version */
};

struct owner {
    struct kube_client *client;
    const char *namespace;
    struct informer *informer;
    bool listed;
    char *references;        /* NULL if there is no owner */
    struct timer *uninstall; /* runs from the Role's deletion until we forget it */

    struct map orphans; /* by kind and name */
    struct timer *next_adoption;
    struct kube_call *call;
    struct map_entry *subject; /* of that call */
    int failures;              /* in a row */
};

const char *owner_references(const struct owner *owner)
{
    return owner ? owner->references : NULL;
}

bool owner_has_gone(const struct owner *owner)
{
    return owner && timer_running(owner->uninstall);
}

static void remove_orphan(struct owner *owner, struct map_entry *entry)
{
    AUTO_FREE struct orphan *orphan = entry->value;

    free(orphan->name);
    free(orphan->version);
    map_remove(&owner->orphans, entry);
}

/* Trying again can't help with these, and would hold up the other objects. */
static bool is_final(int status)
{
    return status == KUBE_CONFLICT || status == KUBE_NOT_FOUND || status == KUBE_INVALID;
}

/* After a conflict there is a newer version, which owner_adopt() gets before or after the reply. */
static void on_patched(void *context, const struct kube_reply *reply)
{
    struct owner *owner = context;
    const struct orphan *orphan = owner->subject->value;
    bool failed = reply->failure && !is_final(reply->status);

    owner->call = NULL;
    if (failed && !owner->failures)
        log_warn("cannot give an object its owner, so an uninstall may leave it behind", "object",
                 owner->subject->key, "error", reply->failure);
    if (!failed && !orphan->is_untried)
        remove_orphan(owner, owner->subject);
    timer_start(owner->next_adoption, failed ? backoff_pause(ADOPTION_RETRY, owner->failures) : 0);
    owner->failures = failed ? owner->failures + 1 : 0;
}

/* The resourceVersion keeps the patch from replacing an owner that somebody has just added. */
static void patch_orphan(struct owner *owner, struct orphan *orphan)
{
    AUTO(buffer) patch = {0};

    buffer_printf(&patch, "{\"metadata\":{\"ownerReferences\":%s,\"resourceVersion\":",
                  owner_references(owner));
    escape_json(&patch, text_of(orphan->version));
    buffer_add(&patch, "}}");
    struct kube_request request = {.verb = KUBE_MERGE_PATCH,
                                   .resource = orphan->resource,
                                   .namespace = text_of(owner->namespace),
                                   .name = text_of(orphan->name),
                                   .body = buffer_text(&patch),
                                   .metadata_only = true};
    orphan->is_untried = false;
    owner->call = kube_send(owner->client, &request, on_patched, owner);
}

static void adopt_next(void *context)
{
    struct owner *owner = context;

    if (owner->call || !owner_references(owner) || owner_has_gone(owner))
        return;
    owner->subject = map_next(&owner->orphans, NULL);
    if (owner->subject)
        patch_orphan(owner, owner->subject->value);
}

void owner_adopt(struct owner *owner, enum resource resource, const struct slice *object)
{
    if (!owner || !object || slice_count(slice_at(object, "metadata.ownerReferences")))
        return;
    struct text name = slice_string_at(object, "metadata.name");
    AUTO_FREE char *key = xasprintf("%s %.*s", resources[resource].kind, TEXT_ARGS(name));
    if (owner->orphans.count >= MOST_ORPHANS && !map_find(&owner->orphans, text_of(key)))
        return;
    struct map_entry *entry = map_insert(&owner->orphans, text_of(key));
    struct orphan *orphan = entry->value = entry->value ? entry->value : NEW(orphan);

    orphan->resource = resource;
    string_set(&orphan->name, name);
    if (string_set(&orphan->version, slice_string_at(object, "metadata.resourceVersion")))
        orphan->is_untried = true;
    if (!owner->failures)
        timer_start(owner->next_adoption, 0);
}

static void forget_role(void *context)
{
    struct owner *owner = context;

    free(MOVE(owner->references));
    timer_stop(owner->uninstall);
}

/* The API server may go on allowing our writes for a moment, so they must still name the Role. */
static void on_deleted(void *context, UNUSED const struct slice *role)
{
    struct owner *owner = context;

    if (owner_references(owner))
        timer_ensure(owner->uninstall, UNINSTALL_SECONDS);
}

static void on_seen(void *context, const struct slice *role)
{
    struct owner *owner = context;
    AUTO(buffer) references = {0};

    buffer_printf(&references,
                  "[{\"apiVersion\":\"%s\",\"kind\":\"%s\",\"name\":\"" ROLE_NAME "\",\"uid\":",
                  resources[RESOURCE_ROLE].api_version, resources[RESOURCE_ROLE].kind);
    escape_json(&references, slice_string_at(role, "metadata.uid"));
    buffer_add(&references, "}]");
    forget_role(owner);
    owner->references = buffer_take(&references);
    owner->listed = true;
    if (slice_at(role, "metadata.deletionTimestamp"))
        on_deleted(owner, role);
    timer_start(owner->next_adoption, 0);
}

static void on_list_started(void *context, UNUSED struct text namespace)
{
    ((struct owner *)context)->listed = false;
}

static void on_list_finished(void *context, UNUSED struct text namespace)
{
    if (!((struct owner *)context)->listed)
        on_deleted(context, NULL);
}

/*
 * A Role that we can't see may have been replaced, and its old uid would get our objects deleted.
 * If it hasn't been, a watch that goes on where it stopped would never show it again.
 */
static void on_health_changed(void *context)
{
    struct owner *owner = context;

    if (!informer_denied(owner->informer) || !owner->references || owner_has_gone(owner))
        return;
    forget_role(owner);
    informer_restart(owner->informer);
}

struct owner *owner_watch(struct kube_client *client, const char *namespace)
{
    static const struct informer_handler handler = {on_list_started, on_list_finished,  on_seen,
                                                    on_deleted,      on_health_changed, NULL};
    struct owner *owner = NEW(owner);
    struct text only = text_of(namespace);
    struct informer_options watched = {.resource = RESOURCE_ROLE,
                                       .namespaces = &(struct texts){.items = &only, .count = 1},
                                       .field_selector = "metadata.name=" ROLE_NAME,
                                       .metadata_only = true,
                                       .optional = true};

    owner->client = client;
    owner->namespace = namespace;
    owner->uninstall = timer_new(kube_client_loop(client), forget_role, owner);
    owner->next_adoption = timer_new(kube_client_loop(client), adopt_next, owner);
    owner->informer = informer_start(client, &watched, &handler, owner);
    return owner;
}

void owner_free(struct owner *owner)
{
    if (!owner)
        return;
    kube_cancel(owner->call);
    informer_free(owner->informer);
    timer_free(owner->uninstall);
    timer_free(owner->next_adoption);
    MAP_EACH(entry, &owner->orphans)
        remove_orphan(owner, entry);
    map_cleanup(&owner->orphans);
    free(owner->references);
    free(owner);
}
