#include "engine/heavy.h"

#include "suite.h"

void heavy_cleanup(struct heavy *heavy)
{
    world_cleanup(&heavy->world);
    arena_cleanup(&heavy->arena);
}

static void add_filled_in(struct buffer *out, const char *form, char blank, struct text filling)
{
    struct text rest = text_of(form), part;

    while (text_split(&rest, blank, &part)) {
        buffer_add_text(out, part);
        buffer_add_text(out, rest.data ? filling : NO_TEXT);
    }
}

const char *heavy_list(struct heavy *heavy, int count, const char *item)
{
    AUTO(buffer) list = {0};

    for (int i = 0; i < count; i++) {
        buffer_add(&list, i ? "," : "");
        add_filled_in(&list, item, '#', arena_printf(&heavy->arena, "%d", i));
    }
    return arena_copy(&heavy->arena, buffer_text(&list)).data;
}

void heavy_add_policy(struct heavy *heavy, const char *name, int priority, const char *members)
{
    AUTO(arena) arena = {0};
    AUTO(buffer) json = {0};

    buffer_printf(&json, "{\"metadata\":{\"name\":\"%s\"},\"spec\":{\"priority\":%d,%s", name,
                  priority, strstr(members, "\"match\"") ? "" : "\"match\":{},");
    add_filled_in(&json, members, '@', text_of(name));
    buffer_add(&json, "}}");
    world_add_policy(&heavy->world, slice_constant(&arena, buffer_string(&json)));
}

struct text heavy_name(struct heavy *heavy, const char *prefix, int rank)
{
    return arena_printf(&heavy->arena, "%s-%04d", prefix, 9999 - rank);
}

void heavy_add_policies(struct heavy *heavy, const char *prefix, int count, const char *members)
{
    for (int rank = 0; rank < count; rank++)
        heavy_add_policy(heavy, heavy_name(heavy, prefix, rank).data, -rank, members);
}

struct slice *heavy_pod(struct heavy *heavy, const char *metadata, int containers, int variables)
{
    struct arena *arena = &heavy->arena;
    struct text container =
        arena_printf(arena, "{\"name\":\"app-#\",\"image\":\"app:1\",\"env\":[%s]}",
                     heavy_list(heavy, variables, "{\"name\":\"V#\",\"value\":\"v\"}"));
    struct text json = arena_printf(arena, "{\"metadata\":{%s},\"spec\":{\"containers\":[%s]}}",
                                    metadata, heavy_list(heavy, containers, container.data));
    struct slice *pod = slice_parse(arena, json, NULL);

    ck_assert_ptr_nonnull(pod);
    return pod;
}

const char *heavy_recorded_labels(struct heavy *heavy, int count)
{
    return arena_printf(&heavy->arena,
                        "\"labels\":{%s},\"annotations\":{\"" RECORD_ANNOTATION
                        "\":\"{\\\"v\\\":1,\\\"policies\\\":{\\\"deleted\\\":"
                        "{\\\"onRemoval\\\":\\\"Retain\\\",\\\"labels\\\":{%s}}}}\"}",
                        heavy_list(heavy, count, "\"left-#\":\"set\""),
                        heavy_list(heavy, count, "\\\"left-#\\\":\\\"set\\\""))
        .data;
}

const char *heavy_annotations(struct heavy *heavy, int room)
{
    int length = MOST_ANNOTATION_BYTES - (int)strlen("padding") - room;

    return arena_printf(&heavy->arena, "\"annotations\":{\"padding\":\"%*s\"}", length, "").data;
}

struct result heavy_run(struct heavy *heavy, const struct slice *pod, enum moment moment)
{
    struct engine engine = world_engine(&heavy->world);
    struct pod_request request = {moment, slice_copy(&heavy->arena, pod),
                                  .namespace = text_of("shop")};

    engine.explain = heavy->explain;
    return (struct result){engine_run_pod(&engine, &request, &heavy->arena), request.pod};
}

const struct verdict *result_verdict(const struct result *result, struct text policy)
{
    VECTOR_EACH(verdict, &result->outcome.verdicts)
        if (text_equal(verdict->name, policy))
            return verdict;
    ck_abort_msg("%.*s has no verdict", TEXT_ARGS(policy));
    return NULL;
}

bool verdict_has(const struct verdict *verdict, enum reason reason)
{
    VECTOR_EACH(note, &verdict->notes)
        if (note->reason == reason)
            return true;
    return false;
}

struct text heavy_refusal(struct heavy *heavy, const struct verdict *verdict)
{
    AUTO(buffer) words = {0};

    VECTOR_EACH(note, &verdict->notes) {
        if (note->reason != REASON_TOO_LARGE)
            continue;
        note_describe(&words, note);
        return arena_copy(&heavy->arena, buffer_text(&words));
    }
    return NO_TEXT;
}
