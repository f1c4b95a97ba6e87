#include "engine/engine.h"

#include "engine/authors_pod.h"
#include "engine/expressions/evaluation.h"
#include "engine/match/match.h"
#include "engine/tenants/referee.h"
#include "pod/containers.h"
#include "json/patch.h"

/* The server lets nobody change or remove the earlier ones, but they may come in any order. */
static struct slices new_debug_containers(struct run *run, const struct slice *old_pod)
{
    struct slice *list = slice_get(run->spec, DEBUG_CONTAINERS);
    struct hash_index earlier = {0};
    struct slices added = {0};

    SLICE_EACH(container, slice_get(slice_get(old_pod, "spec"), DEBUG_CONTAINERS))
        *hash_index_slot(run->arena, &earlier, container_name(container)) = container;
    SLICE_EACH(container, slice_is(list, SLICE_ARRAY) ? list : NULL)
        if (container->type == SLICE_OBJECT && !hash_index_get(&earlier, container_name(container)))
            VECTOR_PUSH(run->arena, &added, container);
    return added;
}

struct outcome engine_run_pod(const struct engine *engine, const struct pod_request *request,
                              struct arena *arena)
{
    struct run run = run_on_pod(engine, request, arena);

    if (!slice_is(run.spec, SLICE_OBJECT) || pod_is_mirror(run.pod))
        return run.outcome;
    if (request->moment == MOMENT_DEBUG) {
        run.debug_containers = new_debug_containers(&run, request->old_pod);
        if (!run.debug_containers.count)
            return run.outcome;
    }
    struct mark start = run_begin(&run);
    match_policies(&run);
    return evaluate_with_referee(&run, &start);
}

bool engine_show_expression(const struct engine *engine, const struct pod_request *request,
                            struct arena *arena, struct slice **value, struct error **error)
{
    const struct policy *policy = engine->rules->cluster.policies.items[0];
    struct run run = run_on_pod(engine, request, arena);
    const struct subject subject = {slice_first(slice_get(run.spec, "containers")),
                                    slice_first(slice_get(run.spec, "volumes")),
                                    request->node_name};

    run_begin(&run);
    budget_renew(&run.budget, BUDGET_TO_MATCH);
    authors_pod_read(&run);
    return compute_to_show(
        &run, &(struct question){policy, policy->cel.expressions.items[0], .subject = subject},
        value, error);
}

void write_metadata_patch(struct buffer *out, struct arena *arena, struct slice *object,
                          struct text resource_version)
{
    struct draft draft = {.arena = arena};
    struct slice *metadata = draft_ensure(&draft, object, "metadata", SLICE_OBJECT);
    struct text uid = slice_get_string(metadata, "uid");

    draft_put(&draft, metadata, text_of("uid"), DRAFT_STRING(uid));
    draft_put(&draft, metadata, text_of("resourceVersion"), DRAFT_STRING(resource_version));
    buffer_add(out, "{\"metadata\":");
    patch_write_merge(out, metadata);
    buffer_add_byte(out, '}');
    draft_rollback(&draft, 0);
}
