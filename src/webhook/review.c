#include "webhook/review.h"

#include "base/escape.h"
#include "json/draft.h"
#include "json/patch.h"

#include <sys/param.h>

#define REVIEW_API_VERSION "admission.k8s.io/v1"

enum {
    USUAL_REVIEW_MEMORY = 60 * 1024,
    USUAL_PATCH_SIZE = 4096,
    LONGEST_NAMESPACE = 63,
    LONGEST_PREAMBLE = 256,
};

static void classify(const struct slice *request, struct review *review)
{
    const struct slice *kind = slice_get(request, "kind");
    struct text group = slice_get_string(kind, "group"), name = slice_get_string(kind, "kind");
    struct text operation = slice_get_string(request, "operation");
    struct text part = slice_get_string(request, "subResource");
    bool create = text_is(operation, "CREATE"), update = text_is(operation, "UPDATE");
    bool is_pod = !group.length && text_is(name, "Pod");
    bool writes_whole = !part.length && (create || update);

    review->kind = REVIEW_OTHER;
    if (is_pod && create && !part.length) {
        review->kind = REVIEW_POD;
    } else if (is_pod && update && text_is(part, "ephemeralcontainers")) {
        review->kind = REVIEW_DEBUG;
    } else if (!group.length && create && text_is(name, "Binding")) {
        review->kind = REVIEW_BINDING;
    } else if (text_is(group, POLICY_GROUP) && writes_whole &&
               (text_is(name, POLICY_KIND) || text_is(name, TENANT_POLICY_KIND))) {
        review->kind = REVIEW_POLICY;
    } else if ((text_is(group, "apps") || text_is(group, "batch")) && writes_whole) {
        review->workload_kind = workload_kind_named(name);
        if (review->workload_kind)
            review->kind = REVIEW_WORKLOAD;
    }
}

static bool check_object(const struct review *review, struct error **error)
{
    if (!slice_is(review->object, SLICE_OBJECT))
        return error_set(error, "request.object: must be an object");
    if (review->kind == REVIEW_POLICY)
        return true;
    if (!review->namespace.length)
        return error_set(error, "request.namespace: must be a string that isn't empty");
    if (review->kind == REVIEW_BINDING)
        return slice_is(slice_get(review->object, "target"), SLICE_OBJECT) ||
               error_set(error, "request.object.target: must be an object");
    return slice_is(slice_get(review->object, "spec"), SLICE_OBJECT) ||
           error_set(error, "request.object.spec: must be an object");
}

struct text review_peek_namespace(struct text body)
{
    struct text key = text_of("\"namespace\":"), space, name = NO_TEXT;
    const char *found = memmem(body.data, body.length, key.data, key.length);
    struct text rest = found ? text_from(body, (size_t)(found - body.data) + key.length) : NO_TEXT;

    text_split(&rest, '"', &space);
    text_split(&rest, '"', &name);
    return text_truncate(name, LONGEST_NAMESPACE);
}

/* As the API server writes it, ahead of all that is the user's. */
static bool starts_with_kind(struct text body, const char *kind)
{
    return memmem(body.data, MIN(body.length, LONGEST_PREAMBLE), kind, strlen(kind));
}

static bool starts_as_a_pods(struct text body)
{
    return starts_with_kind(body, "\"kind\":{\"group\":\"\",\"version\":\"v1\",\"kind\":\"Pod\"}");
}

struct text review_peek_tenant(struct text body)
{
    return starts_with_kind(body, "\"kind\":\"" TENANT_POLICY_KIND "\"}")
               ? review_peek_namespace(body)
               : NO_TEXT;
}

bool review_read(struct arena *arena, struct text body, struct review *review, struct error **error)
{
    arena_grow(arena, USUAL_REVIEW_MEMORY);
    const struct slice *root = starts_as_a_pods(body)
                                   ? slice_parse_but_field_sets(arena, body, error)
                                   : slice_parse(arena, body, error);
    if (!root)
        return false;
    if (!text_is(slice_get_string(root, "apiVersion"), REVIEW_API_VERSION) ||
        !text_is(slice_get_string(root, "kind"), "AdmissionReview"))
        return error_set(error, "expected an AdmissionReview of " REVIEW_API_VERSION);
    const struct slice *request = slice_get(root, "request");
    if (!slice_is(request, SLICE_OBJECT))
        return error_set(error, "request: must be an object");
    *review = (struct review){
        .uid = slice_get_string(request, "uid"),
        .namespace = slice_get_string(request, "namespace"),
        .dry_run = slice_is_true(slice_get(request, "dryRun")),
        .object = slice_get(request, "object"),
        .user_info = slice_get(request, "userInfo"),
    };
    if (!review->uid.length)
        return error_set(error, "request.uid: must be a string that isn't empty");
    if (!slice_get_string(slice_get(request, "kind"), "kind").length)
        return error_set(error, "request.kind.kind: must be a string that isn't empty");
    classify(request, review);
    if (review->kind != REVIEW_OTHER && text_is(slice_get_string(request, "operation"), "UPDATE")) {
        review->old_object = slice_get(request, "oldObject");
        if (!slice_is(review->old_object, SLICE_OBJECT))
            return error_set(error, "request.oldObject: must be an object");
    }
    return review->kind == REVIEW_OTHER || check_object(review, error);
}

enum moment review_moment(const struct review *review)
{
    if (review->kind == REVIEW_WORKLOAD)
        return MOMENT_TEMPLATE;
    return review->kind == REVIEW_DEBUG ? MOMENT_DEBUG : MOMENT_CREATE;
}

struct outcome review_evaluate(const struct review *review, const struct engine *engine,
                               struct arena *arena)
{
    if (review->kind != REVIEW_WORKLOAD) {
        struct pod_request request = {review_moment(review), review->object,
                                      .namespace = review->namespace, .old_pod = review->old_object,
                                      .user_info = review->user_info};
        return engine_run_pod(engine, &request, arena);
    }
    struct workload_request request = {review->old_object ? WORKLOAD_UPDATE : WORKLOAD_CREATE,
                                       review->workload_kind, review->object, review->old_object,
                                       review->namespace};
    return engine_run_workload(engine, &request, arena);
}

/* Patches reach the audit log, so none repeats what may hold a secret, such as `env` or `args`. */
static const char *const REPEATABLE_LISTS[] = {"volumes", "volumeMounts", "tolerations", NULL};

static void write_patch(struct buffer *out, const struct slice *object)
{
    AUTO(buffer) patch = {0};

    buffer_reserve(&patch, USUAL_PATCH_SIZE);
    patch_write_with_whole_lists(&patch, object, REPEATABLE_LISTS);
    buffer_add(out, ",\"patchType\":\"JSONPatch\",\"patch\":\"");
    base64_encode(out, buffer_text(&patch));
    buffer_add_byte(out, '"');
}

static void begin_reply(struct buffer *out, const struct review *review, bool allowed)
{
    buffer_add(out, "{\"apiVersion\":\"" REVIEW_API_VERSION "\",\"kind\":\"AdmissionReview\","
                    "\"response\":{\"allowed\":");
    buffer_add(out, allowed ? "true,\"uid\":" : "false,\"uid\":");
    escape_json(out, review->uid);
}

static void write_warnings(struct buffer *out, const struct texts *warnings)
{
    if (!warnings || !warnings->count)
        return;
    buffer_add(out, ",\"warnings\":[");
    for (size_t i = 0; i < warnings->count; i++) {
        if (i)
            buffer_add_byte(out, ',');
        escape_json(out, warnings->items[i]);
    }
    buffer_add_byte(out, ']');
}

void review_write_reply(struct buffer *out, const struct review *review,
                        const struct texts *warnings)
{
    begin_reply(out, review, true);
    if (draft_changed(review->object))
        write_patch(out, review->object);
    write_warnings(out, warnings);
    buffer_add(out, "}}");
}

/* kubectl prints the causes, one to a line. Most other clients print only the message. */
void review_write_denial(struct buffer *out, const struct review *review,
                         const struct policy *policy, const struct texts *warnings)
{
    AUTO(buffer) message = {0};

    begin_reply(out, review, false);
    write_warnings(out, warnings);
    buffer_printf(out,
                  ",\"status\":{\"status\":\"Failure\",\"code\":422,\"reason\":\"Invalid\","
                  "\"details\":{\"group\":\"" POLICY_GROUP "\",\"kind\":\"%s\",\"name\":",
                  is_tenants(policy) ? TENANT_POLICY_KIND : POLICY_KIND);
    escape_json(out, name_within_scope(policy->name));
    buffer_add(out, ",\"causes\":[");
    VECTOR_EACH(problem, &policy->problems) {
        bool is_first = problem == policy->problems.items;
        buffer_add(out, is_first ? "{" : ",{");
        buffer_add(out, "\"reason\":\"FieldValueInvalid\",\"field\":");
        escape_json(out, problem->field);
        buffer_add(out, ",\"message\":");
        escape_json(out, problem->cause);
        buffer_add_byte(out, '}');
        buffer_printf(&message, "%s%s: %s", is_first ? "" : "; ", problem->field.data,
                      problem->cause.data);
    }
    buffer_add(out, "]},\"message\":");
    escape_json(out, buffer_text(&message));
    buffer_add(out, "}}}");
}
