#include "controller/webhook_config/annotated_jobs.h"

#include "base/map.h"
#include "kube/informer.h"

struct annotated_jobs {
    struct informer *informer;
    struct map names; /* "namespace/name", with a count of 0 until a new list has shown it */
    void (*changed)(void *context);
    void *context;
};

static void report(const struct annotated_jobs *jobs)
{
    if (!jobs->names.count)
        jobs->changed(jobs->context);
}

static bool is_in(const struct map_entry *job, struct text namespace)
{
    return !namespace.length ||
           (text_starts_with(map_key(job), namespace) && job->key[namespace.length] == '/');
}

static void on_list_started(void *context, struct text namespace)
{
    struct annotated_jobs *jobs = context;

    MAP_EACH(job, &jobs->names)
        if (is_in(job, namespace))
            job->count = 0;
}

static void on_list_finished(void *context, struct text namespace)
{
    struct annotated_jobs *jobs = context;

    MAP_EACH(job, &jobs->names)
        if (!job->count && is_in(job, namespace))
            map_remove(&jobs->names, job);
    report(jobs);
}

static char *name_of(const struct slice *job)
{
    struct text namespace = slice_string_at(job, "metadata.namespace");
    struct text name = slice_string_at(job, "metadata.name");

    return xasprintf("%.*s/%.*s", TEXT_ARGS(namespace), TEXT_ARGS(name));
}

static void on_deleted(void *context, const struct slice *job)
{
    struct annotated_jobs *jobs = context;
    AUTO_FREE char *name = name_of(job);
    struct map_entry *known = map_find(&jobs->names, text_of(name));

    if (!known)
        return;
    map_remove(&jobs->names, known);
    report(jobs);
}

static void on_seen(void *context, const struct slice *job)
{
    struct annotated_jobs *jobs = context;
    AUTO_FREE char *name = name_of(job);

    if (slice_get(slice_at(job, "metadata.annotations"), RECORD_ANNOTATION))
        map_insert(&jobs->names, text_of(name))->count = 1;
    else
        on_deleted(jobs, job);
}

struct annotated_jobs *annotated_jobs_watch(struct kube_client *client,
                                            const struct cache_options *scope,
                                            void (*changed)(void *context), void *context)
{
    static const struct informer_handler handler = {on_list_started, on_list_finished, on_seen,
                                                    .deleted = on_deleted};
    struct annotated_jobs *jobs = NEW(annotated_jobs);
    struct informer_options options = {
        .resource = RESOURCE_JOB, .namespaces = &scope->watch_namespaces, .metadata_only = true};

    jobs->changed = changed;
    jobs->context = context;
    jobs->informer = informer_start(client, &options, &handler, jobs);
    return jobs;
}

bool annotated_jobs_may_remain(const struct annotated_jobs *jobs)
{
    return jobs->names.count || !informer_synced(jobs->informer);
}

void annotated_jobs_free(struct annotated_jobs *jobs)
{
    if (!jobs)
        return;
    informer_free(jobs->informer);
    map_cleanup(&jobs->names);
    free(jobs);
}
