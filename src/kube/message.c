#include "kube/message.h"

#include "base/escape.h"

#define ACCEPT_METADATA(kind) \
    "Accept: application/json;as=" kind ";g=meta.k8s.io;v=v1,application/json"

static const struct {
    const char *method, *verb, *content_type;
} forms[] = {
    [KUBE_GET] = {"GET", "get", NULL},
    [KUBE_CREATE] = {"POST", "create", "Content-Type: application/json"},
    [KUBE_UPDATE] = {"PUT", "update", "Content-Type: application/json"},
    [KUBE_MERGE_PATCH] = {"PATCH", "patch", "Content-Type: application/merge-patch+json"},
    [KUBE_APPLY] = {"PATCH", "patch", "Content-Type: application/apply-patch+yaml"},
    [KUBE_DELETE] = {"DELETE", "delete", NULL},
};

/* Go's servers decode a path before they split it, so escaping doesn't make these safe. */
static bool add_segment(struct buffer *target, struct text segment, struct error **error)
{
    if (!segment.length)
        return true;
    if (text_is(segment, ".") || text_is(segment, "..") ||
        memchr(segment.data, '/', segment.length))
        return error_set(error, "\"%.*s\" cannot be the name of an object", TEXT_ARGS(segment));
    buffer_add_byte(target, '/');
    escape_url(target, segment);
    return true;
}

static bool add_path(struct buffer *target, const struct kube_request *request,
                     struct error **error)
{
    const struct resource_info *resource = &resources[request->resource];

    if (*resource->api_version)
        buffer_printf(target, "/%s/%s", strchr(resource->api_version, '/') ? "apis" : "api",
                      resource->api_version);
    if (resource->namespaced && request->namespace.length) {
        buffer_add(target, "/namespaces");
        if (!add_segment(target, request->namespace, error))
            return false;
    }
    return add_segment(target, text_of(resource->plural), error) &&
           add_segment(target, request->verb == KUBE_CREATE ? NO_TEXT : request->name, error) &&
           add_segment(target, text_of(request->subresource), error);
}

static void add_query(struct buffer *target, const struct kube_request *request)
{
    bool writes = forms[request->verb].content_type != NULL;

    if (writes)
        buffer_add(target, "?fieldManager=" KUBE_FIELD_MANAGER);
    if (request->verb == KUBE_APPLY)
        buffer_add(target, "&force=true");
    if (request->query && *request->query)
        buffer_printf(target, "%c%s", writes ? '&' : '?', request->query);
}

bool message_compose(struct message *message, const struct kube_request *request,
                     struct error **error)
{
    bool watches = request->lane == KUBE_LANE_WATCH;
    bool lists = request->verb == KUBE_GET && !request->name.length && !watches &&
                 request->resource != RESOURCE_VERSION;

    *message = (struct message){
        .method = forms[request->verb].method,
        .accept = "Accept: application/json",
        .content_type = forms[request->verb].content_type,
        .verb = forms[request->verb].verb,
    };
    if (watches || lists)
        message->verb = watches ? "watch" : "list";
    if (request->metadata_only)
        message->accept = lists ? ACCEPT_METADATA("PartialObjectMetadataList")
                                : ACCEPT_METADATA("PartialObjectMetadata");
    if (!add_path(&message->target, request, error))
        return false;
    add_query(&message->target, request);
    buffer_add_text(&message->body, request->body);
    return true;
}

void message_cleanup(struct message *message)
{
    buffer_cleanup(&message->target);
    buffer_cleanup(&message->body);
}

const char *message_refusal(struct arena *arena, int status, const struct slice *body)
{
    struct text words = slice_get_string(body, "message");

    if (words.length)
        return arena_copy(arena, words).data;
    if (status == KUBE_NOT_FOUND) /* A resource that isn't installed gets no Status. */
        return "the server could not find the requested resource";
    return arena_printf(arena, "the API server answered with status %d", status).data;
}
