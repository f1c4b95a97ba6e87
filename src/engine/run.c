#include "engine/run.h"

#include "engine/tenants/view.h"
#include "pod/containers.h"

enum {
    /* The API server's limit on an object's annotations, keys and values together. */
    MOST_ANNOTATION_BYTES = 256 * 1024,
    /* etcd's default limit on one write. JSON is larger than etcd's protobuf, so this is safe. */
    MOST_OBJECT_BYTES = 1536 * 1024,
    /* The quotes that the record escapes for each entry, as a string in the object's JSON. */
    ESCAPES_OF_AN_ENTRY = 10,
    /* Far past any real pod. */
    MOST_CONTAINERS = 256,
    MOST_VOLUMES = 2048,
    MOST_LABELS_AND_ANNOTATIONS = 4096,

    FACT_STEPS = 8,
    NOTE_STEPS = 40,
    WANT_STEPS = 24,
    /* A record's entry up to this size is in the price of its edit. */
    USUAL_ENTRY_BYTES = 1024,
};

/* clang-format off */
#define TOO_LARGE(words) {REASON_TOO_LARGE, .detail = {words, sizeof(words) - 1}}
/* clang-format on */

#define FOR_A_TENANT ", the limit for a namespace's own policies"

const struct note over_budget = TOO_LARGE(OVER_BUDGET);

static size_t annotation_bytes(const struct slice *object, const struct slice *left_out)
{
    size_t bytes = 0;

    SLICE_EACH(annotation, metadata_map(object, KEY_ANNOTATION))
        if (annotation != left_out)
            bytes += annotation->key.length + slice_string(annotation).length;
    return bytes;
}

struct mark run_begin(struct run *run)
{
    const struct slice *record =
        slice_get(metadata_map(run->object, KEY_ANNOTATION), RECORD_ANNOTATION);

    run->journal = (struct journal){
        .draft.arena = run->arena, .budget = &run->budget, .pod = run->pod, .spec = run->spec};
    run->first_sizes = (struct sizes){
        .pod_annotations = annotation_bytes(run->pod, record),
        .own_annotations = run->object == run->pod ? 0 : annotation_bytes(run->object, record),
        .object = slice_size(run->object) - (record ? slice_item_size(record) : 0),
    };
    run->record = record_read(run->arena, slice_get(run->object, "metadata"));
    return run_mark(run);
}

const struct note *run_refusal(const struct run *run)
{
    static const struct note many_containers = TOO_LARGE("the pod has more than 256 containers");
    static const struct note many_volumes = TOO_LARGE("the pod has more than 2048 volumes");
    static const struct note much_metadata =
        TOO_LARGE("the pod has more than 4096 labels and annotations");
    size_t containers = 0;

    for (const char *const *list = container_lists; *list; list++)
        containers += slice_count(slice_get(run->spec, *list));
    if (containers > MOST_CONTAINERS || run->debug_containers.count > MOST_CONTAINERS)
        return &many_containers;
    if (slice_count(slice_get(run->spec, "volumes")) > MOST_VOLUMES)
        return &many_volumes;
    if (slice_count(metadata_map(run->pod, KEY_LABEL)) +
            slice_count(metadata_map(run->pod, KEY_ANNOTATION)) >
        MOST_LABELS_AND_ANNOTATIONS)
        return &much_metadata;
    return NULL;
}

static struct sizes sizes_now(const struct run *run)
{
    size_t record = record_size(&run->record);
    struct sizes sizes = run->first_sizes;

    record += record ? strlen(RECORD_ANNOTATION) : 0;
    sizes.record_entries = run->record.count;
    sizes.pod_annotations += run->journal.annotation_growth;
    sizes.own_annotations += record + (run->object == run->pod ? sizes.pod_annotations : 0);
    sizes.object += run->journal.draft.growth + record + ESCAPES_OF_AN_ENTRY * run->record.count;
    return sizes;
}

struct mark run_mark(const struct run *run)
{
    return (struct mark){
        .journal = run->journal,
        .record_edits = draft_mark(&run->record.draft),
        .watches = run->watches.count,
        .resources_seen = run->resources_seen,
        .sizes = sizes_now(run),
        .set_aside = run->set_aside,
        .is_checked = run->is_checked,
    };
}

void run_rollback(struct run *run, const struct mark *mark)
{
    journal_rollback(&run->journal, &mark->journal);
    draft_rollback(&run->record.draft, mark->record_edits);
    run->record.count = mark->sizes.record_entries;
    run->watches.count = mark->watches;
    run->resources_seen = mark->resources_seen;
    run->set_aside = mark->set_aside;
    run->is_checked = mark->is_checked;
}

/* An object that came too large isn't held against an edit that doesn't add to it. */
static bool outgrows(size_t before, size_t now, size_t aside, size_t most)
{
    return now + aside > most && now > before;
}

static const struct note *overflow(const struct run *run, const struct mark *mark,
                                   struct room aside)
{
    /* A tenant leaves half, since the cluster may come with more at the binding, or later. */
    static const struct limits {
        size_t divisor;
        struct note entries, annotations, object;
    } of_cluster = {1, TOO_LARGE("the record would pass 1024 entries"),
                    TOO_LARGE("the annotations would pass 256 KiB"),
                    TOO_LARGE("the object would pass 1.5 MiB")},
      of_tenant = {2, TOO_LARGE("the record would pass 512 entries" FOR_A_TENANT),
                   TOO_LARGE("the annotations would pass 128 KiB" FOR_A_TENANT),
                   TOO_LARGE("the object would pass 768 KiB" FOR_A_TENANT)};
    const struct limits *limits = run->budget.for_tenant ? &of_tenant : &of_cluster;
    const struct sizes before = mark->sizes, now = sizes_now(run);
    const size_t most_annotations = MOST_ANNOTATION_BYTES / limits->divisor;

    if (outgrows(before.record_entries, now.record_entries, aside.record_entries,
                 RECORD_MOST_ENTRIES / limits->divisor))
        return &limits->entries;
    if (outgrows(before.pod_annotations, now.pod_annotations, aside.bytes, most_annotations) ||
        outgrows(before.own_annotations, now.own_annotations, aside.bytes, most_annotations))
        return &limits->annotations;
    return outgrows(before.object, now.object, aside.bytes, MOST_OBJECT_BYTES / limits->divisor)
               ? &limits->object
               : NULL;
}

const struct note *run_overflow(const struct run *run, const struct mark *mark)
{
    return overflow(run, mark, run->set_aside);
}

const struct note *run_overflow_of_all_room(const struct run *run, const struct mark *mark)
{
    return overflow(run, mark, (struct room){0});
}

void run_out(struct run *run, struct participant *participant)
{
    struct turn turn = turn_of(run, participant, NULL);

    turn_report(&turn, &over_budget);
}

static struct fact find_fact(struct run *run, struct fact_query query)
{
    const struct facts *facts = &run->engine->facts;

    /* Fetching an object with no name would list them all. */
    if (!query.name.length && query.kind != FACT_DEFAULT_CLASS && query.kind != FACT_LIMIT_RANGES)
        return (struct fact){.query = query, .state = FACT_ABSENT};
    budget_spend(&run->budget, FACT_STEPS + query.name.length / BYTES_READ_IN_A_STEP);
    /* The name is enough, since a run asks about one namespace only. */
    void **known = hash_index_slot(run->arena, &run->facts[query.kind], query.name);
    if (!*known) {
        struct fact *fact = *known = ARENA_NEW(run->arena, fact);
        fact->query = query;
        facts->find(facts->context, run->arena, fact);
        run->outcome.incomplete |= fact->state == FACT_PENDING;
        VECTOR_PUSH(run->arena, &run->outcome.facts, *fact);
    }
    return *(const struct fact *)*known;
}

struct fact run_fact(struct run *run, struct fact_query query)
{
    if (!run->budget.for_tenant)
        return find_fact(run, query);
    const struct fact fact = tenant_may_look_up(query.kind)
                                 ? find_fact(run, query)
                                 : (struct fact){query, .state = FACT_FAILED};

    return tenants_view(run->arena, &run->budget, &run->engine->tenancy, fact);
}

const struct policy *run_policy(const struct run *run, struct text name)
{
    if (!scope_of(name).data)
        return ruleset_find(run->engine->rules, name);
    VECTOR_EACH(policy, &run->tenant->policies)
        if (text_equal((*policy)->name, name))
            return *policy;
    return NULL;
}

bool run_policy_is_deleted(struct run *run, struct text name)
{
    return !run_policy(run, name) && scope_reaches(name, run->namespace) &&
           run_fact(run, (struct fact_query){FACT_POLICY, .name = name}).state == FACT_ABSENT;
}

/* Callers ask only for the three inputs below: the others are made for one policy at a time. */
const struct reads *run_reads(struct run *run)
{
    const struct reads *of_cluster = &run->engine->rules->cluster.reads, *own = &run->tenant->reads;

    if (!own->of[INPUT_OBJECT] && !own->of[INPUT_CONTAINER] && !own->of[INPUT_VOLUME])
        return of_cluster;
    if (!run->reads) {
        struct reads *both = ARENA_NEW(run->arena, reads);

        reads_merge(run->arena, both, of_cluster);
        reads_merge(run->arena, both, own);
        run->reads = both;
    }
    return run->reads;
}

struct participant *run_participant(struct run *run, struct text policy_name)
{
    void **known = hash_index_slot(run->arena, &run->participants_by_name, policy_name);

    if (!*known) {
        struct participant *participant = *known = ARENA_NEW(run->arena, participant);
        participant->verdict.name = policy_name;
        participant->verdict.policy = run_policy(run, policy_name);
        VECTOR_PUSH(run->arena, &run->participants, participant);
    }
    return *known;
}

void run_write_metadata(struct run *run, const struct rule *rule, struct slice *object,
                        enum key_type type, struct text key, struct text value)
{
    struct journal *journal = &run->journal;
    struct slice *place = slice_member(metadata_map(object, type), key);

    if (!value.data) {
        journal_remove(journal, rule, place);
    } else if (!slice_is(place, SLICE_STRING) || !text_equal(place->string, value)) {
        struct slice *metadata = draft_ensure(&journal->draft, object, "metadata", SLICE_OBJECT);
        journal_set(journal, rule,
                    draft_ensure(&journal->draft, metadata, metadata_map_names[type], SLICE_OBJECT),
                    key, journal_string(journal, value));
    }
}

void run_write_record(struct run *run)
{
    run_write_metadata(run, NULL, run->object, KEY_ANNOTATION, text_of(RECORD_ANNOTATION),
                       record_text(&run->record));
}

const struct record_entry *run_record(struct run *run, struct record_entry entry)
{
    ptrdiff_t paid_up_to = run->record.draft.growth + USUAL_ENTRY_BYTES;
    const struct record_entry *put = record_put(&run->record, entry);

    if (run->record.draft.growth > paid_up_to)
        budget_spend(&run->budget, (size_t)(run->record.draft.growth - paid_up_to));
    return put;
}

struct slices run_containers(struct run *run)
{
    struct slices all = {0};

    if (run->sees_only_debug_containers)
        return run->debug_containers;
    for (const char *const *list = container_lists; *list; list++) {
        struct slice *containers = slice_get(run->spec, *list);
        CHARGED_EACH(container, slice_is(containers, SLICE_ARRAY) ? containers : NULL, &run->budget,
                     3)
            if (container->type == SLICE_OBJECT)
                VECTOR_PUSH(run->arena, &all, container);
    }
    return all;
}

struct slice *run_find(struct run *run, enum schema_id list, struct text name)
{
    struct slices found = list_find(
        run->arena, &run->budget, slice_find(run->spec, schemas[list].name), &schemas[list], name);

    return found.count ? found.items[0] : NULL;
}

struct slice *run_find_container(struct run *run, struct text name)
{
    return run_find(run, SCHEMA_PodSpec_containers, name)
               ?: run_find(run, SCHEMA_PodSpec_initContainers, name);
}

static const struct note *keep_note(struct run *run, struct note note)
{
    budget_spend(&run->budget, NOTE_STEPS + note.detail.length / 8);
    return memcpy(ARENA_NEW(run->arena, note), &note, sizeof(note));
}

const struct note *run_conflict(struct run *run, enum reason reason, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    struct text detail = arena_vprintf(run->arena, format, arguments);
    va_end(arguments);
    return keep_note(run, (struct note){reason, .detail = detail});
}

static const struct note *loss(struct run *run, const char *rule, struct text policy,
                               struct text what)
{
    struct text winner = arena_copy(run->arena, policy);
    struct text detail = arena_printf(run->arena, "%s goes to %s%spolicy %s", what.data, rule,
                                      *rule ? " of " : "", winner.data);

    return keep_note(run, (struct note){REASON_OUTRANKED, .detail = detail, .winner = winner,
                                        .contested = what});
}

const struct note *run_yielded(struct run *run, struct text winner, struct text what)
{
    return loss(run, "", winner, what);
}

const struct note *run_outranked(struct run *run, const struct rule *winner, struct text what)
{
    bool is_hidden = run->budget.for_tenant && !is_tenants(winner->policy);

    return loss(run, is_hidden ? "" : winner->id.data, winner->policy->name, what);
}

void turn_report(const struct turn *turn, const struct note *note)
{
    VECTOR_PUSH(turn->run->arena, turn->notes, *note)->rule = turn->rule ? turn->rule->id : NO_TEXT;
}

void turn_note(const struct turn *turn, enum reason reason, const char *format, ...)
{
    struct run *run = turn->run;
    bool explain = run->engine->explain;
    struct note note = {.reason = reason};
    va_list arguments;

    if (!explain && reason < REASON_CHANGED)
        return;
    va_start(arguments, format);
    if (explain || reason != REASON_CHANGED || turn->participant->verdict.policy->audit)
        note.detail = arena_vprintf(run->arena, format, arguments);
    va_end(arguments);
    /* The other notes are free, so that explaining a run or repeating it gets no further. */
    if (reasons[reason].coverage == COVERAGE_SKIPPED)
        budget_spend(&run->budget, NOTE_STEPS + note.detail.length / 8);
    turn_report(turn, &note);
}

void turn_want(const struct turn *turn, enum key_type type, struct text key, struct text value,
               enum on_conflict on_conflict)
{
    struct participant *participant = turn->participant;

    if (budget_spend(&turn->run->budget, WANT_STEPS))
        VECTOR_PUSH(turn->run->arena,
                    turn->rule->kind->apply ? &participant->spec_wants : &participant->wants,
                    (struct want){turn->rule, type, on_conflict, key, value, turn->conflict});
}

void turn_watch(const struct turn *turn, edit_test *test)
{
    struct run *run = turn->run;

    VECTOR_EACH(watch, &run->watches)
        if (*watch == test)
            return;
    VECTOR_PUSH(run->arena, &run->watches, test);
}

bool is_any_change(const struct journal *journal UNUSED, const struct edit *edit UNUSED)
{
    return true;
}

struct run run_on_pod(const struct engine *engine, const struct pod_request *request,
                      struct arena *arena)
{
    struct slice *pod = request->pod, *metadata = slice_get(pod, "metadata");
    struct run run = {
        .engine = engine,
        .arena = arena,
        .moment = request->moment,
        .tenant = ruleset_tenant(engine->rules, request->namespace),
        .object = pod,
        .pod = pod,
        .spec = slice_get(pod, "spec"),
        .namespace = request->namespace,
        .name = slice_get_string(metadata, "generateName"),
        .node_name = request->node_name,
        .binding_labels = request->binding_labels,
        .user_info = request->user_info,
        .controller = controller_of(pod),
    };

    /* The server makes the name up after admission, so it must not count later either. */
    if (!run.name.length)
        run.name = slice_get_string(metadata, "name");
    if (request->moment == MOMENT_RECONCILE)
        run.node_name = slice_get_string(run.spec, "nodeName");
    run.owner_kind = slice_get_string(run.controller, "kind");
    return run;
}
