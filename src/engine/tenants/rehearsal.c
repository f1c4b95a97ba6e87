#include "engine/tenants/rehearsal.h"

#include "engine/evaluate.h"
#include "engine/expressions/authors_spec.h"
#include "engine/match/match.h"
#include "engine/replay/replay.h"
#include "pod/pod.h"

enum {
    BYTES_COPIED_IN_A_STEP = 2
};

/* The real run keeps the query for longer than the rehearsal lasts. */
static void ask_real_run(void *context, UNUSED struct arena *arena, struct fact *fact)
{
    struct run *real = context;
    const struct fact_query *query = &fact->query;

    *fact = run_fact(real, (struct fact_query){query->kind, query->namespace,
                                               arena_copy(real->arena, query->name),
                                               arena_copy(real->arena, query->uid)});
}

struct stage stage_for(struct run *real)
{
    struct stage stage = {real, .engine = *real->engine};

    stage.engine.facts = (struct facts){ask_real_run, real};
    stage.engine.explain = stage.engine.sketches = false;
    return stage;
}

static struct run *set_up(struct stage *stage, struct arena *arena, struct rehearsal rehearsal)
{
    static const struct lineup nobody;
    const struct pod_request request = {rehearsal.moment, slice_copy(arena, rehearsal.pod),
                                        stage->real->namespace,
                                        .user_info = stage->real->user_info};
    struct run *run = ARENA_NEW(arena, run);

    *run = run_on_pod(&stage->engine, &request, arena);
    run->tenant = rehearsal.without_tenant ? &nobody : run->tenant;
    run->bars = rehearsal.bars;
    stage->steps += slice_size(run->pod) / BYTES_COPIED_IN_A_STEP;
    return run;
}

struct run *rehearse_run(struct stage *stage, struct arena *arena, struct rehearsal rehearsal)
{
    struct run *run = set_up(stage, arena, rehearsal);
    const struct mark start = run_begin(run);

    match_policies(run);
    stage->steps += evaluate(run, &start).steps;
    return run;
}

const struct slice *pod_without_changes(struct stage *stage, struct arena *arena)
{
    struct run *run =
        set_up(stage, arena, (struct rehearsal){MOMENT_RECONCILE, .pod = stage->real->pod});
    struct draft draft = {.arena = arena};

    run_begin(run);
    match_policies(run);
    authors_spec_set_aside(run);
    replay_begin(run);
    run_write_record(run);
    struct slice *spec = draft_put(&draft, run->pod, text_of("spec"), slice_copy(arena, run->spec));
    if (!pod_named_its_node(run->pod))
        draft_remove(&draft, spec, text_of("nodeName"));
    stage->steps += budget_total(&run->budget);
    return run->pod;
}
