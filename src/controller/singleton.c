#include "controller/singleton.h"

#include "kube/informer.h"

struct singleton {
    struct informer *informer;
    struct buffer json; /* empty if there is no such object */
    struct buffer uid;  /* outlasts the object */
    int64_t generation;
    bool listed;
    void (*changed)(void *context);
    void *context;
};

static void on_health_changed(void *context)
{
    const struct singleton *singleton = context;

    singleton->changed(singleton->context);
}

static void on_list_started(void *context, UNUSED struct text namespace)
{
    ((struct singleton *)context)->listed = false;
}

static void on_list_finished(void *context, UNUSED struct text namespace)
{
    struct singleton *singleton = context;

    if (!singleton->listed)
        singleton->json.length = 0;
    singleton->changed(singleton->context);
}

static int64_t generation_of(const struct slice *object)
{
    return slice_integer(slice_at(object, "metadata.generation"), 0);
}

static bool is_known(const struct singleton *singleton, const struct slice *object)
{
    return text_equal(slice_string_at(object, "metadata.uid"), buffer_text(&singleton->uid));
}

static void keep(struct singleton *singleton, const struct slice *object)
{
    singleton->json.length = 0;
    slice_write(&singleton->json, object);
    buffer_set(&singleton->uid, slice_string_at(object, "metadata.uid"));
    singleton->generation = generation_of(object);
}

void singleton_note_write(struct singleton *singleton, const struct slice *object)
{
    if (!is_known(singleton, object) ||
        (singleton->json.length && generation_of(object) > singleton->generation))
        keep(singleton, object);
}

static void on_seen(void *context, const struct slice *object)
{
    struct singleton *singleton = context;

    singleton->listed = true;
    keep(singleton, object);
    singleton->changed(singleton->context);
}

static void on_deleted(void *context, UNUSED const struct slice *object)
{
    struct singleton *singleton = context;

    singleton->json.length = 0;
    singleton->changed(singleton->context);
}

struct singleton *singleton_watch(struct kube_client *client, enum resource resource,
                                  const char *namespace, const char *name,
                                  void (*changed)(void *context), void *context)
{
    static const struct informer_handler handler = {on_list_started, on_list_finished,  on_seen,
                                                    on_deleted,      on_health_changed, NULL};
    struct singleton *singleton = NEW(singleton);
    AUTO_FREE char *selector = xasprintf("metadata.name=%s", name);
    struct text only = text_of(namespace);
    struct texts namespaces = {.items = &only, .count = namespace ? 1 : 0};
    struct informer_options options = {
        .resource = resource, .namespaces = &namespaces, .field_selector = selector};

    singleton->changed = changed;
    singleton->context = context;
    singleton->informer = informer_start(client, &options, &handler, singleton);
    return singleton;
}

bool singleton_synced(const struct singleton *singleton)
{
    return informer_synced(singleton->informer);
}

const char *singleton_failure(const struct singleton *singleton)
{
    return informer_failure(singleton->informer);
}

struct slice *singleton_parse(const struct singleton *singleton, struct arena *arena)
{
    if (!singleton->json.length)
        return NULL;
    return slice_parse(arena, arena_copy(arena, buffer_text(&singleton->json)), NULL);
}

void singleton_free(struct singleton *singleton)
{
    if (!singleton)
        return;
    informer_free(singleton->informer);
    buffer_cleanup(&singleton->json);
    buffer_cleanup(&singleton->uid);
    free(singleton);
}
