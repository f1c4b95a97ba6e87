#include "cli/input/live.h"

#include "base/escape.h"
#include "cache/policies/policy_check.h"
#include "cli/terminal/terminal.h"
#include "kube/version.h"
#include "policy/dry_run/dry_run.h"
#include "policy/scope.h"

#include <assert.h>
#include <event2/event.h>

enum {
    /* Few enough that all but the largest objects stay within the limits on a reply. */
    PAGE_SIZE = 100,
    PAGE_SHRINKAGE = 10,
};

/* What a caller waits for. */
struct answer {
    struct arena *arena;
    bool done;
    int status;
    struct slice *body;
    char *failure;
};

bool live_open(struct live *live, const struct kube_client_options *options, struct error **error)
{
    live->loop = loop_new();
    live->client = kube_client_new(live->loop, options, error);
    return live->client;
}

void live_cleanup(struct live *live)
{
    kube_client_free(live->client);
    if (live->loop)
        event_base_free(live->loop);
}

struct slice *live_keep(struct arena *arena, const struct slice *object)
{
    return slice_parse(arena, arena_copy(arena, object->raw), NULL);
}

static void take_failure(void *context, const char *failure)
{
    struct answer *answer = context;

    answer->done = true;
    answer->failure = xstrdup(failure);
}

static void take_reply(void *context, const struct kube_reply *reply)
{
    struct answer *answer = context;

    answer->status = reply->status;
    if (reply->body)
        answer->body = live_keep(answer->arena, reply->body);
    take_failure(answer, reply->failure || answer->body ? reply->failure : "the reply isn't JSON");
}

static bool await(struct live *live, struct answer *answer, struct error **error)
{
    while (!answer->done)
        event_base_loop(live->loop, EVLOOP_ONCE);
    AUTO_FREE char *failure = MOVE(answer->failure);
    live->status = answer->status;
    return !failure || error_set(error, "%s", failure);
}

static struct slice *fetch(struct live *live, const struct kube_request *request,
                           struct arena *arena, struct error **error)
{
    struct answer answer = {.arena = arena};

    kube_send(live->client, request, take_reply, &answer);
    if (!await(live, &answer, error))
        return NULL;
    assert(answer.body);
    return answer.body;
}

struct slice *live_get(struct live *live, enum resource resource, struct text namespace,
                       struct text name, struct arena *arena, struct error **error)
{
    struct kube_request request = {
        .verb = KUBE_GET, .resource = resource, .namespace = namespace, .name = name};

    return fetch(live, &request, arena, error);
}

int live_kubernetes(struct live *live)
{
    AUTO(arena) arena = {0};

    return version_minor(live_get(live, RESOURCE_VERSION, NO_TEXT, NO_TEXT, &arena, NULL));
}

static void show_progress(enum resource resource, size_t count, const struct slice *page)
{
    int64_t remaining = slice_integer(slice_at(page, "metadata.remainingItemCount"), 0);

    if (remaining > 0)
        progress_show("Reading %s: %zu of %zu", resources[resource].plural, count,
                      count + (size_t)remaining);
    else
        progress_show("Reading %s: %zu", resources[resource].plural, count);
}

/* If a server that has been answering gives nothing that can be read, the page may be too large. */
static const struct slice *fetch_page(struct live *live, struct kube_request request,
                                      const char *token, struct arena *arena, struct error **error)
{
    bool has_answered = live->status != KUBE_NO_REPLY;

    for (int size = PAGE_SIZE;; size /= PAGE_SHRINKAGE) {
        AUTO(error) *failure = NULL;
        request.query = arena_printf(arena, "limit=%d&continue=%s", size, token).data;
        const struct slice *page = fetch(live, &request, arena, &failure);
        if (page)
            return page;
        if (!has_answered || live->status != KUBE_NO_REPLY || size == 1) {
            error_format(error, "cannot list %s: %s", resources[request.resource].plural,
                         failure->message);
            return NULL;
        }
    }
}

bool live_list(struct live *live, enum resource resource, struct text namespace,
               live_visitor *visit, void *context, struct error **error)
{
    struct kube_request request = {.verb = KUBE_GET, .resource = resource, .namespace = namespace};
    AUTO(buffer) token = {0};
    size_t count = 0;

    do {
        AUTO(arena) arena = {0};
        const struct slice *page = fetch_page(live, request, buffer_string(&token), &arena, error);
        if (!page) {
            progress_clear();
            return false;
        }
        SLICE_EACH(object, slice_get(page, "items")) {
            visit(context, resource, object);
            count++;
        }
        token.length = 0;
        escape_url(&token, slice_string_at(page, "metadata.continue"));
        if (token.length)
            show_progress(resource, count, page);
    } while (token.length);
    progress_clear();
    return true;
}

bool live_may_list(struct live *live, enum resource resource, struct text namespace)
{
    struct kube_request request = {
        .verb = KUBE_GET, .resource = resource, .namespace = namespace, .query = "limit=1"};
    AUTO(arena) arena = {0};

    return fetch(live, &request, &arena, NULL) || live->status != KUBE_FORBIDDEN;
}

bool live_check_policy(struct live *live, const char *namespace, struct policy *policy,
                       struct error **error)
{
    struct answer answer = {0};

    if (!dry_run_count(policy))
        return true;
    policy_check_start(live->client, namespace, policy, take_failure, &answer);
    return await(live, &answer, error) ||
           error_wrap(error, "the API server gave no verdict on %s", policy->name.data);
}

/* Without the rest of the file's metadata, since a resourceVersion would get it refused. */
static void write_new_policy(struct buffer *out, const struct policy *policy,
                             const struct slice *spec)
{
    buffer_add(out, "{\"apiVersion\":\"" POLICY_API_VERSION "\",\"kind\":\"" TENANT_POLICY_KIND
                    "\",\"metadata\":{\"name\":");
    escape_json(out, name_within_scope(policy->name));
    buffer_add(out, "},\"spec\":");
    slice_write(out, spec);
    buffer_add(out, "}");
}

static void add_causes(struct policy *policy, const struct slice *refusal)
{
    struct arena *arena = &policy->arena;

    SLICE_EACH(cause, slice_at(refusal, "details.causes"))
        VECTOR_PUSH(
            arena, &policy->problems,
            (struct policy_problem){
                arena_printf(arena, "%.*s", TEXT_ARGS(slice_get_string(cause, "field"))),
                arena_printf(arena, "%.*s", TEXT_ARGS(slice_get_string(cause, "message")))});
}

bool live_try_policy(struct live *live, const struct slice *spec, struct policy *policy,
                     struct error **error)
{
    AUTO(error) *failure = NULL;
    AUTO(buffer) body = {0};
    AUTO(arena) arena = {0};
    struct answer answer = {.arena = &arena};

    write_new_policy(&body, policy, spec);
    kube_send(live->client,
              &(struct kube_request){KUBE_CREATE, RESOURCE_TENANT_POLICY, policy->namespace,
                                     .query = "dryRun=All", .body = buffer_text(&body)},
              take_reply, &answer);
    /* The server finds that a name is taken only after admission. */
    if (await(live, &answer, &failure) || live->status == KUBE_CONFLICT)
        return true;
    if (live->status == KUBE_INVALID)
        add_causes(policy, answer.body);
    return policy->problems.count || error_set(error, "the API server gave no verdict on %s: %s",
                                               policy->name.data, failure->message);
}
