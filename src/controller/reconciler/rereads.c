#include "controller/reconciler/rereads.h"

#include "base/escape.h"
#include "base/log.h"
#include "kube/framing.h"

enum {
    /* With the size of a page, this bounds the text that waits for its assessment. */
    MOST_NAMESPACES_AT_ONCE = 2,
    PAGE_SIZE = 100,
    /* A pod in a list costs the API server about a twentieth of what one on its own does. */
    LISTED_FOR_ONE_READ = 20,
    FEWEST_TO_LIST = 10,
    /* In a row, which takes about a second. One failure is no reason to alarm anybody. */
    FAILURES_TO_REPORT = 5,
};

/* One request: for a pod, or for a page of a namespace's. */
struct reread {
    LIST_ENTRY(reread) link;
    struct reconciler *reconciler;
    struct kube_call *call;
    char *namespace;
    char *name; /* NULL for a page */
    struct framer framer;
    bool is_for_write;
    bool has_helped;
};

static struct store *pods_of(const struct reread *reread)
{
    return cache_store(reread->reconciler->cache, RESOURCE_POD);
}

static struct tracked *find_pod(const struct reread *reread, struct text name)
{
    return tracked_of(store_find(pods_of(reread), text_of(reread->namespace), name));
}

static size_t *count_for(const struct reread *reread)
{
    struct reconciler *reconciler = reread->reconciler;

    return reread->is_for_write ? &reconciler->rereads_for_writes : &reconciler->rereads_of_lines;
}

static struct reread *reread_new(struct reconciler *reconciler, const struct tracked *pod,
                                 bool is_for_write)
{
    struct reread *reread = NEW(reread);

    *reread = (struct reread){.reconciler = reconciler,
                              .namespace = text_copy(stored_object_namespace(pod->object)),
                              .framer.framing = FRAMING_LIST,
                              .is_for_write = is_for_write};
    LIST_INSERT_HEAD(&reconciler->rereads, reread, link);
    ++*count_for(reread);
    return reread;
}

static void reread_free(struct reread *reread)
{
    --*count_for(reread);
    LIST_REMOVE(reread, link);
    kube_cancel(reread->call);
    framer_cleanup(&reread->framer);
    free(reread->namespace);
    free(reread->name);
    free(reread);
}

/* A pod that has changed meanwhile, or gone, is left to the watch. */
static void take_pod(struct reread *reread, const struct slice *fresh)
{
    struct tracked *pod = find_pod(reread, slice_string_at(fresh, "metadata.name"));

    if (!pod || !(reread->is_for_write || pod->stage == STAGE_UNREAD) ||
        !store_restore(pods_of(reread), pod->object, fresh))
        return;
    reread->has_helped = true;
    pod->has_turn_to_write = reread->is_for_write;
    requeue(pod);
}

/* Statuses and rollouts treat a namespace that can't be read as they do a store that fails. */
static void announce_health(struct reconciler *reconciler)
{
    reconciler->observer.health_changed(reconciler, RESOURCE_POD);
}

static void note_unreadable(struct reconciler *reconciler, const char *namespace,
                            const char *failure)
{
    struct map_entry *entry = map_insert(&reconciler->unreadable, text_of(namespace));

    if (entry->value)
        return;
    entry->value = xstrdup(failure);
    log_warn("cannot read pods again; will keep trying", "namespace", namespace, "error", failure);
    announce_health(reconciler);
}

static void note_readable(struct reconciler *reconciler, struct map_entry *entry)
{
    if (!entry)
        return;
    free(entry->value);
    map_remove(&reconciler->unreadable, entry);
    announce_health(reconciler);
}

/* A pod that the read didn't bring joins its namespace's line, which pauses after failures. */
static void end_read_for_write(const struct reread *reread)
{
    struct tracked *pod = find_pod(reread, text_of(reread->name));

    if (pod && pod->stage == STAGE_RESTING && !tracked_was_swept(pod) &&
        stored_object_is_shed(pod->object))
        queue_move(pod, STAGE_UNREAD);
    else
        requeue(pod);
}

static void end_read_of_line(const struct reread *reread, const char *failure,
                             struct text next_page)
{
    struct reconciler *reconciler = reread->reconciler;
    const struct text namespace = text_of(reread->namespace);
    const int futile_reads = queue_end_read(&reconciler->queue, namespace, next_page,
                                            reread->has_helped || next_page.length);

    if (!failure)
        note_readable(reconciler, map_find(&reconciler->unreadable, namespace));
    else if (futile_reads >= FAILURES_TO_REPORT)
        note_unreadable(reconciler, reread->namespace, failure);
}

static void finish(struct reread *reread, const char *failure, struct text next_page)
{
    reread->call = NULL;
    if (reread->is_for_write)
        end_read_for_write(reread);
    else
        end_read_of_line(reread, failure, next_page);
    timer_ensure(reread->reconciler->queue.turn, 0);
    reread_free(reread);
}

static void on_pod(void *context, const struct kube_reply *reply)
{
    if (!reply->failure)
        take_pod(context, reply->body);
    finish(context, reply->status == KUBE_NOT_FOUND ? NULL : reply->failure, NO_TEXT);
}

static void read_pod(struct reread *reread, const struct tracked *pod)
{
    const struct kube_request request = {.resource = RESOURCE_POD,
                                         .namespace = text_of(reread->namespace),
                                         .name = stored_object_name(pod->object)};

    reread->name = text_copy(request.name);
    reread->call = kube_send(cache_client(reread->reconciler->cache), &request, on_pod, reread);
}

static void on_page_opened(UNUSED void *context)
{
}

static bool read_item(void *context, struct text *bytes)
{
    struct reread *reread = context;
    AUTO(arena) arena = {0};
    struct text json = NO_TEXT;
    const enum frame frame = framer_next(&reread->framer, bytes, &json);

    if (frame == FRAME_OBJECT)
        take_pod(reread, slice_parse(&arena, json, NULL));
    return frame != FRAME_MALFORMED;
}

/* A list that has expired starts again, and passes over the pods that it has brought. */
static void on_page(void *context, const struct kube_reply *reply)
{
    struct reread *reread = context;
    AUTO(arena) arena = {0};
    const struct slice *list = slice_parse(&arena, buffer_text(&reread->framer.envelope), NULL);
    const char *failure = reply->status == KUBE_GONE ? NULL : reply->failure;

    if (!reply->failure && !list)
        failure = "the API server's reply is not a list";
    finish(reread, failure, slice_string_at(list, "metadata.continue"));
}

static void read_page(struct reread *reread, const char *page)
{
    static const struct kube_reader reader = {on_page_opened, read_item, on_page};
    AUTO(buffer) query = {0};

    buffer_printf(&query, "limit=%d%s", PAGE_SIZE, page ? "&continue=" : "");
    escape_url(&query, text_of(page));
    const struct kube_request request = {.resource = RESOURCE_POD,
                                         .namespace = text_of(reread->namespace),
                                         .query = buffer_string(&query)};
    reread->call = kube_stream(cache_client(reread->reconciler->cache), &request, &reader, reread);
}

static bool is_worth_listing(const struct district *district)
{
    const size_t unread = district->lines[STAGE_UNREAD].count;

    return unread >= FEWEST_TO_LIST && unread * LISTED_FOR_ONE_READ >= district_size(district);
}

void rereads_start(struct reconciler *reconciler)
{
    struct tracked *pod = NULL;

    MAP_EACH(entry, &reconciler->unreadable)
        if (queue_is_drained_in(&reconciler->queue, map_key(entry)))
            note_readable(reconciler, entry);
    /* While a store has yet to answer, the pods would only be shed again. */
    if (cache_awaits_a_list(reconciler->cache))
        return;
    while (reconciler->rereads_of_lines < MOST_NAMESPACES_AT_ONCE &&
           (pod = queue_first(&reconciler->queue, STAGE_UNREAD))) {
        struct reread *reread = reread_new(reconciler, pod, false);

        if (pod->district->next_page || is_worth_listing(pod->district))
            read_page(reread, pod->district->next_page);
        else
            read_pod(reread, pod);
        queue_begin_read(pod);
    }
}

void reread_for_write(struct reconciler *reconciler, struct tracked *pod)
{
    read_pod(reread_new(reconciler, pod, true), pod);
    queue_charge_write(pod);
    queue_move(pod, STAGE_RESTING);
}

void rereads_cleanup(struct reconciler *reconciler)
{
    for (struct reread *each = LIST_FIRST(&reconciler->rereads), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        reread_free(each);
    }
    MAP_EACH(entry, &reconciler->unreadable)
        free(entry->value);
    map_cleanup(&reconciler->unreadable);
}
