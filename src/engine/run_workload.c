#include "engine/run_workload.h"

#include <strings.h>

static void ask_through_run(void *run, UNUSED struct arena *arena, struct fact *fact)
{
    *fact = run_fact(run, fact->query);
}

/* The caches keep no `kind`. */
static struct workload_name owner_of_template(const struct run *run)
{
    return (struct workload_name){
        .kind = text_of(workload_kind_names[ffs((int)run->template_kind) - 1]),
        .name = slice_string_at(run->object, "metadata.name")};
}

const struct workload_name *run_workload(struct run *run)
{
    if (run->workload)
        return run->workload;
    struct workload_name *found = ARENA_NEW(run->arena, workload_name);
    if (run->moment == MOMENT_TEMPLATE)
        *found = owner_of_template(run);
    else
        *found = find_workload(run->pod, run->namespace, &(struct facts){ask_through_run, run},
                               run->arena);
    return run->workload = found;
}

static struct source_metadata metadata_of(const struct slice *object)
{
    return (struct source_metadata){
        .maps = {metadata_map(object, KEY_LABEL), metadata_map(object, KEY_ANNOTATION)}};
}

struct source_metadata metadata_of_fact(struct run *run, struct fact fact)
{
    if (fact.state != FACT_FOUND)
        return (struct source_metadata){.problem = fact_problem(run->arena, &fact)};
    return metadata_of(fact.object);
}

struct source_metadata run_workload_metadata(struct run *run)
{
    if (run->moment == MOMENT_TEMPLATE)
        return metadata_of(run->object);
    if (run_is_on_bare_pod(run))
        return (struct source_metadata){
            .maps = {run->own_metadata[KEY_LABEL], run->own_metadata[KEY_ANNOTATION]}};
    const struct workload_name *workload = run_workload(run);
    if (workload->problem.data || !workload->is_built_in)
        return (struct source_metadata){.problem = workload->problem};
    const struct fact_query query = {workload->fact, run->namespace, workload->name, workload->uid};
    return metadata_of_fact(run, run_fact(run, query));
}
