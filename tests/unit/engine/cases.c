/*
 * Runs each YAML document in cases/: an object, and steps that the engine takes on it. The document
 * has a `name` and is the first step, and its `then` lists more. A step has no members but these:
 *
 *   object      a pod, or a workload with its kind; a pod with no spec gets one container, "app"
 *   edit        a merge patch, by somebody else, of the object as the last step left it
 *   firstRelease  true to leave the record as the first release wrote it: with no footprints
 *   defaulted   true to give the pod, after any `edit`, what the API server adds: pod/defaults.h
 *   policies    {NAME: SPEC}; `match` may be left out, and NAMESPACE/NAME is a tenant's policy.
 *               This and the next four last until replaced.
 *   objects     the cluster: nodes, namespaces, claims, controllers, LimitRanges, RuntimeClasses
 *   unreadable  kinds whose look-ups fail
 *   invalid     names of policies that exist, but are invalid
 *   kubernetes  the API server's minor release, such as 34; by default the newest
 *   at          create (the default), binding with `node`, reconcile, or debug for the ephemeral
 *               containers that `edit` adds; for workloads update, inspect
 *   onBinding   the labels of the Binding
 *   user        the name of who creates the pod; by default "someone"
 *   explain     true to get the notes that only `explain` shows
 *
 * What it must give:
 *
 *   changes     a merge patch from the object to the result, the record aside; by default none
 *   record      the whole record, or {} for none; if given
 *   recordText  the same, byte for byte
 *   notes       the start of each "POLICY Reason RULE: detail", in order; if given. Otherwise none
 *               may say that a rule was skipped.
 *   differences the start of each "PATH: BEFORE -> AFTER" of those notes, in order; if given
 *   counts      each "POLICY changed" and "POLICY keptOwn" that holds, in order; if given
 *
 * Policies get an offline dry run, so their rules know the server's spelling of what they write.
 * Every step is also taken a second time, and must then change nothing. It must come to the same
 * when the engine explains, and when it reads only what the caches keep. And a sketch must rule out
 * no policy that has a say.
 */
#include "base/file.h"
#include "engine/match/sketch.h"
#include "engine/world.h"
#include "pod/defaults.h"
#include "suite.h"
#include "yaml/yaml.h"
#include "json/draft.h"

#include <glob.h>

static struct arena case_arena;
static struct yaml_documents cases;

struct scenario {
    struct arena arena;
    struct world world;
    const struct slice *object; /* as the last step left it */
    const struct slice *step;
    const char *title;
    bool explain;
};

static void scenario_cleanup(struct scenario *scenario)
{
    world_cleanup(&scenario->world);
    arena_cleanup(&scenario->arena);
}

static struct text json_of(struct arena *arena, const struct slice *value)
{
    AUTO(buffer) json = {0};

    slice_write(&json, value);
    return arena_copy(arena, buffer_text(&json));
}

static struct slice *copy_of(struct arena *arena, const struct slice *value)
{
    return slice_parse(arena, json_of(arena, value), NULL);
}

static void merge_into(struct draft *draft, struct slice *object, const struct slice *patch)
{
    SLICE_EACH(member, patch) {
        struct slice *existing = slice_find(object, member->key);
        if (member->type == SLICE_NULL)
            draft_remove(draft, object, member->key);
        else if (member->type == SLICE_OBJECT && slice_is(existing, SLICE_OBJECT))
            merge_into(draft, existing, member);
        else
            draft_put(draft, object, member->key, member);
    }
}

static struct slice *patched(struct arena *arena, const struct slice *object,
                             const struct slice *patch)
{
    struct slice *copy = copy_of(arena, object);

    merge_into(&(struct draft){.arena = arena}, copy, patch);
    return copy_of(arena, copy);
}

static void drop_if_empty(struct draft *draft, struct slice *object, const char *key)
{
    if (slice_get(object, key) && !slice_first(slice_get(object, key)))
        draft_remove(draft, object, text_of(key));
}

static struct slice *without_record(struct arena *arena, const struct slice *object)
{
    struct draft draft = {.arena = arena};
    struct slice *copy = copy_of(arena, object), *metadata = slice_get(copy, "metadata");

    draft_remove(&draft, slice_get(metadata, "annotations"), text_of(RECORD_ANNOTATION));
    drop_if_empty(&draft, metadata, "annotations");
    drop_if_empty(&draft, metadata, "labels");
    drop_if_empty(&draft, copy, "metadata");
    return copy;
}

static bool step_is_at(const struct scenario *scenario, const char *moment)
{
    struct text at = slice_get_string(scenario->step, "at");

    return text_is(at.data ? at : text_of("create"), moment);
}

static const struct slice *user_info(struct scenario *scenario)
{
    struct slice *info = slice_copy(&scenario->arena, DRAFT_EMPTY(SLICE_OBJECT));

    draft_put(&(struct draft){.arena = &scenario->arena}, info, text_of("username"),
              slice_get(scenario->step, "user") ?: DRAFT_STRING(text_of("someone")));
    return info;
}

static struct outcome run_engine(struct scenario *scenario, struct slice *object,
                                 const struct slice *stored)
{
    struct engine engine = world_engine(&scenario->world);
    struct text namespace = slice_string_at(object, "metadata.namespace");
    enum workload_kind kind = workload_kind_named(slice_get_string(object, "kind"));

    namespace = namespace.data ? namespace : text_of("shop");
    engine.explain = scenario->explain;
    engine.sketches = step_is_at(scenario, "reconcile") || step_is_at(scenario, "inspect");
    if (kind) {
        struct workload_request request = {WORKLOAD_CREATE, kind, object, stored, namespace};
        if (!step_is_at(scenario, "create"))
            request.operation = step_is_at(scenario, "update") ? WORKLOAD_UPDATE : WORKLOAD_INSPECT;
        return engine_run_workload(&engine, &request, &scenario->arena);
    }
    struct pod_request request = {MOMENT_CREATE, object, namespace,
                                  slice_get_string(scenario->step, "node"),
                                  .binding_labels = slice_get(scenario->step, "onBinding")};
    request.old_pod = scenario->object;
    if (step_is_at(scenario, "debug"))
        request.moment = MOMENT_DEBUG;
    else if (!step_is_at(scenario, "create"))
        request.moment = step_is_at(scenario, "binding") ? MOMENT_BINDING : MOMENT_RECONCILE;
    if (request.moment == MOMENT_CREATE || request.moment == MOMENT_DEBUG)
        request.user_info = user_info(scenario);
    return engine_run_pod(&engine, &request, &scenario->arena);
}

static void assert_same(struct scenario *scenario, const char *what, const struct slice *actual,
                        const struct slice *expected)
{
    ck_assert_msg(slice_equal(actual, expected), "%s: %s\n   is %s\n  not %s", scenario->title,
                  what, json_of(&scenario->arena, actual).data,
                  json_of(&scenario->arena, expected).data);
}

static void check_record(struct scenario *scenario, const struct slice *result)
{
    struct text json =
        slice_get_string(slice_at(result, "metadata.annotations"), RECORD_ANNOTATION);
    struct text exact = slice_get_string(scenario->step, "recordText");

    ck_assert_msg(!exact.data || text_equal(json, exact), "%s: the record is %.*s", scenario->title,
                  TEXT_ARGS(json));
    if (slice_get(scenario->step, "record"))
        assert_same(scenario, "the record",
                    slice_parse(&scenario->arena, json.data ? json : text_of("{}"), NULL),
                    slice_get(scenario->step, "record"));
}

/* One a line, but for those of reasons that `listed` refuses. */
static struct text lines_of(struct arena *arena, const struct outcome *outcome,
                            bool (*listed)(enum reason))
{
    AUTO(buffer) lines = {0};

    VECTOR_EACH(verdict, &outcome->verdicts) {
        VECTOR_EACH(note, &verdict->notes) {
            if (listed && !listed(note->reason))
                continue;
            buffer_printf(&lines, "%s%s %s ", lines.length ? "\n" : "", verdict->name.data,
                          reasons[note->reason].name);
            note_describe(&lines, note);
        }
    }
    return lines.length ? arena_copy(arena, buffer_text(&lines)) : NO_TEXT;
}

static bool is_skip(enum reason reason)
{
    return reasons[reason].coverage == COVERAGE_SKIPPED;
}

static void check_lines(struct scenario *scenario, const char *what, struct text lines)
{
    const struct slice *listed = slice_get(scenario->step, what);
    struct text rest = lines, line;
    bool agree = true;

    SLICE_EACH(wanted, listed)
        agree &= text_split(&rest, '\n', &line) && text_starts_with(line, slice_string(wanted));
    ck_assert_msg(agree && !rest.data, "%s: the %s are:\n%.*s", scenario->title, what,
                  TEXT_ARGS(lines));
}

static void add_differences(struct buffer *lines, const struct note *note)
{
    VECTOR_EACH(each, &note->differences)
        buffer_printf(lines, "\n%s: %s -> %s%s", each->path.data, each->before.data ?: "none",
                      each->after_is_unknown ? "unknown" : each->after.data ?: "none",
                      each->may_be_secret ? " (secret)" : "");
}

static void check_notes(struct scenario *scenario, const struct outcome *outcome)
{
    bool (*listed)(enum reason) = slice_get(scenario->step, "notes") ? NULL : is_skip;
    AUTO(buffer) differences = {0};
    AUTO(buffer) counts = {0};

    check_lines(scenario, "notes", lines_of(&scenario->arena, outcome, listed));
    VECTOR_EACH(verdict, &outcome->verdicts) {
        VECTOR_EACH(note, &verdict->notes)
            add_differences(&differences, note);
        if (verdict->has_changed_pod)
            buffer_printf(&counts, "\n%s changed", verdict->name.data);
        if (verdict->kept_own)
            buffer_printf(&counts, "\n%s keptOwn", verdict->name.data);
    }
    if (slice_get(scenario->step, "differences"))
        check_lines(scenario, "differences",
                    differences.length ? text_from(buffer_text(&differences), 1) : NO_TEXT);
    if (slice_get(scenario->step, "counts"))
        check_lines(scenario, "counts",
                    counts.length ? text_from(buffer_text(&counts), 1) : NO_TEXT);
}

static void check_same_from_caches(struct scenario *scenario, const struct slice *sent,
                                   const struct outcome *expected)
{
    struct arena *arena = &scenario->arena;
    struct slice *object = step_is_at(scenario, "reconcile")
                               ? world_cached_pod(&scenario->world, arena, sent)
                               : copy_of(arena, sent);

    scenario->world.cached = true;
    struct outcome outcome = run_engine(scenario, object, scenario->object);
    scenario->world.cached = false;
    struct text lines = lines_of(arena, &outcome, NULL);
    ck_assert_msg(outcome.changed == expected->changed &&
                      text_equal(lines, lines_of(arena, expected, NULL)),
                  "%s: from the caches, the notes are:\n%.*s", scenario->title, TEXT_ARGS(lines));
}

static void check_sketch(struct scenario *scenario, const struct slice *sent,
                         const struct outcome *outcome)
{
    const struct text namespace = slice_string_at(sent, "metadata.namespace");

    VECTOR_EACH(verdict, &outcome->verdicts) {
        const bool may_match = verdict->matched || verdict->undecided;

        ck_assert_msg(
            !outcome->sketch.data ||
                (sketch_involves(outcome->sketch, verdict->name) &&
                 (!may_match || !verdict->policy ||
                  sketch_may_match(outcome->sketch, &verdict->policy->match,
                                   &(struct sketched_namespace){
                                       namespace.data ? namespace : text_of("shop"), NULL},
                                   &(struct sketch_memo){.arena = &scenario->arena}))),
            "%s: the sketch rules out %s", scenario->title, verdict->name.data);
    }
}

/* To explain, the engine tests every policy, and not only those that the index finds. */
static void check_same_when_explaining(struct scenario *scenario, const struct slice *sent,
                                       const struct slice *expected)
{
    struct slice *object = copy_of(&scenario->arena, sent);

    scenario->explain = !scenario->explain;
    run_engine(scenario, object, scenario->object);
    scenario->explain = !scenario->explain;
    assert_same(scenario, "the result with `explain` turned over", object, expected);
}

/* Of a pod that exists, only the metadata is ever written. */
static struct slice *as_stored(struct scenario *scenario, const struct slice *sent,
                               const struct slice *edited)
{
    struct slice *result = copy_of(&scenario->arena, edited);

    if (step_is_at(scenario, "reconcile"))
        draft_replace(&(struct draft){.arena = &scenario->arena}, slice_get(result, "spec"),
                      slice_get(sent, "spec"));
    return copy_of(&scenario->arena, result);
}

static void drop_footprints(struct arena *arena, struct slice *object)
{
    struct draft draft = {.arena = arena};
    struct slice *stored = slice_get(slice_at(object, "metadata.annotations"), RECORD_ANNOTATION);
    struct slice *record = slice_parse(arena, slice_string(stored), NULL);

    SLICE_EACH(policy, slice_get(record, "policies"))
        draft_remove(&draft, policy, text_of("gave"));
    draft_replace(&draft, stored, DRAFT_STRING(json_of(arena, record)));
}

static struct slice *object_sent(struct scenario *scenario)
{
    struct arena *arena = &scenario->arena;
    const struct slice *step = scenario->step;
    struct slice *sent =
        patched(arena, slice_get(step, "object") ?: scenario->object, slice_get(step, "edit"));
    struct text usual = text_of("{\"containers\":[{\"name\":\"app\",\"image\":\"app:1\"}]}");

    if (!slice_get(sent, "spec"))
        draft_put(&(struct draft){.arena = arena}, sent, text_of("spec"),
                  slice_parse(arena, usual, NULL));
    if (slice_is_true(slice_get(step, "firstRelease")))
        drop_footprints(arena, sent);
    return copy_of(arena,
                   slice_is_true(slice_get(step, "defaulted")) ? defaulted_pod(arena, sent) : sent);
}

static void take_step(struct scenario *scenario, const struct slice *step)
{
    struct arena *arena = &scenario->arena;

    scenario->step = step;
    scenario->explain = slice_is_true(slice_get(step, "explain"));
    world_update(&scenario->world, step);
    const struct slice *sent = object_sent(scenario);
    struct slice *edited = copy_of(arena, sent);
    struct outcome outcome = run_engine(scenario, edited, scenario->object);
    const struct slice *result = as_stored(scenario, sent, edited);

    check_notes(scenario, &outcome);
    assert_same(scenario, "the result", without_record(arena, result),
                without_record(arena, patched(arena, sent, slice_get(step, "changes"))));
    check_record(scenario, result);
    ck_assert_msg(outcome.changed || slice_equal(result, sent), "%s: an edit went unreported",
                  scenario->title);
    check_sketch(scenario, sent, &outcome);
    check_same_from_caches(scenario, sent, &outcome);
    check_same_when_explaining(scenario, sent, edited);

    struct slice *again = copy_of(arena, result);
    outcome = run_engine(scenario, again, result);
    ck_assert_msg(!outcome.changed ||
                      !(step_is_at(scenario, "create") || step_is_at(scenario, "debug")) ||
                      slice_get(sent, "kind"),
                  "%s: the result, admitted again, gets a patch", scenario->title);
    assert_same(scenario, "the second result", as_stored(scenario, result, again), result);
    scenario->object = result;
}

static const struct step_member {
    const char *name;
    enum slice_type type;
    bool first_step_only;
} step_members[] = {
    {"name", SLICE_STRING, true},        {"then", SLICE_ARRAY, true},
    {"object", SLICE_OBJECT, false},     {"edit", SLICE_OBJECT, false},
    {"policies", SLICE_OBJECT, false},   {"objects", SLICE_ARRAY, false},
    {"unreadable", SLICE_ARRAY, false},  {"invalid", SLICE_ARRAY, false},
    {"at", SLICE_STRING, false},         {"node", SLICE_STRING, false},
    {"user", SLICE_STRING, false},       {"explain", SLICE_BOOLEAN, false},
    {"changes", SLICE_OBJECT, false},    {"record", SLICE_OBJECT, false},
    {"notes", SLICE_ARRAY, false},       {"defaulted", SLICE_BOOLEAN, false},
    {"recordText", SLICE_STRING, false}, {"kubernetes", SLICE_NUMBER, false},
    {"onBinding", SLICE_OBJECT, false},  {"firstRelease", SLICE_BOOLEAN, false},
    {"differences", SLICE_ARRAY, false}, {"counts", SLICE_ARRAY, false},
};

static bool check_member(const struct slice *member, bool in_first_step, struct error **error)
{
    for (size_t i = 0; i < COUNT_OF(step_members); i++) {
        const struct step_member *known = &step_members[i];
        if (!text_is(member->key, known->name))
            continue;
        if (known->first_step_only && !in_first_step)
            return error_set(error, "`%s` is only for the first step", known->name);
        return member->type == known->type ||
               error_set(error, "`%s` has the wrong type", known->name);
    }
    return error_set(error, "a step has no member `%.*s`", TEXT_ARGS(member->key));
}

static bool check_moment(const struct slice *step, const struct slice *object, struct error **error)
{
    struct text kind = slice_get_string(object, "kind"), at = slice_get_string(step, "at");
    bool is_pod = !kind.data || text_is(kind, "Pod");
    const char *moments = is_pod ? "create, binding, reconcile, debug" : "create, update, inspect";

    if (!is_pod && !workload_kind_named(kind))
        return error_set(error, "%.*s is neither a pod nor a workload", TEXT_ARGS(kind));
    if (at.data && !text_list_contains(text_of(moments), at))
        return error_set(error, "`at: %.*s` is none of %s", TEXT_ARGS(at), moments);
    if ((at.data && text_is(at, "binding")) != (slice_get(step, "node") != NULL))
        return error_set(error, "`at: binding` and `node` go together");
    if (!is_pod && slice_get(step, "defaulted"))
        return error_set(error, "`defaulted` is only for a pod");
    return true;
}

static bool check_step(const struct slice *step, bool is_first, const struct slice *object,
                       struct error **error)
{
    if (!slice_is(step, SLICE_OBJECT))
        return error_set(error, "a step must be an object");
    SLICE_EACH(member, step)
        if (!check_member(member, is_first, error))
            return false;
    return check_moment(step, object, error);
}

/* What the runner doesn't know, it wouldn't check, and the case would pass whatever it says. */
static bool check_case(const struct slice *first, struct error **error)
{
    const struct slice *object = slice_get(first, "object");

    if (!check_step(first, true, object, error))
        return false;
    SLICE_EACH(step, slice_get(first, "then")) {
        if (slice_get(step, "object"))
            object = slice_get(step, "object");
        if (!check_step(step, false, object, error))
            return false;
    }
    return true;
}

static const struct {
    const char *yaml, *message;
} faulty_cases[] = {
    {"{recrod: {}}", "a step has no member `recrod`"},
    {"{then: [{}, {att: reconcile}]}", "a step has no member `att`"},
    {"{record: null}", "`record` has the wrong type"},
    {"{notes: p Changed}", "`notes` has the wrong type"},
    {"{then: [reconcile]}", "a step must be an object"},
    {"{then: [{then: []}]}", "`then` is only for the first step"},
    {"{then: [{name: second}]}", "`name` is only for the first step"},
    {"{at: reconcil}", "`at: reconcil` is none of create, binding, reconcile, debug"},
    {"{at: update}", "`at: update` is none of create, binding, reconcile, debug"},
    {"{object: {kind: Job}, then: [{at: reconcile}]}",
     "`at: reconcile` is none of create, update, inspect"},
    {"{then: [{object: {kind: Job}}, {at: binding, node: a}]}",
     "`at: binding` is none of create, update, inspect"},
    {"{object: {kind: Deploymnet}}", "Deploymnet is neither a pod nor a workload"},
    {"{at: binding}", "`at: binding` and `node` go together"},
    {"{node: a}", "`at: binding` and `node` go together"},
    {"{object: {kind: Job}, defaulted: true}", "`defaulted` is only for a pod"},
};

START_TEST(a_faulty_case_is_refused)
{
    AUTO(arena) arena = {0};
    AUTO(error) *error = NULL;
    struct yaml_documents documents = {0};

    ck_assert(yaml_read(&arena, "case", text_of(faulty_cases[_i].yaml), &documents, NULL));
    ck_assert(!check_case(documents.items[0].root, &error));
    ck_assert_str_eq(error->message, faulty_cases[_i].message);
}
END_TEST

START_TEST(gives_what_the_case_says)
{
    const struct slice *first = cases.items[_i].root;
    AUTO(scenario) scenario = {0};
    struct text name = slice_get_string(first, "name");
    AUTO(error) *error = NULL;
    int number = 1;

    if (!check_case(first, &error))
        ck_abort_msg("%.*s: %s", TEXT_ARGS(name), error->message);
    scenario.object = slice_parse(&scenario.arena, text_of("{}"), NULL);
    scenario.title = arena_copy(&scenario.arena, name).data;
    take_step(&scenario, first);
    SLICE_EACH(step, slice_get(first, "then")) {
        scenario.title =
            arena_printf(&scenario.arena, "%.*s, step %d", TEXT_ARGS(name), ++number).data;
        take_step(&scenario, step);
    }
}
END_TEST

static bool load_cases(struct error **error)
{
    glob_t files;
    bool loaded = true;

    if (glob(SOURCE_DIR "/tests/unit/engine/cases/*.yaml", 0, NULL, &files) != 0)
        return error_set(error, "there are no cases");
    for (size_t i = 0; loaded && i < files.gl_pathc; i++) {
        AUTO(buffer) bytes = {0};
        loaded = file_read(files.gl_pathv[i], YAML_LARGEST_FILE, &bytes, error) &&
                 yaml_read(&case_arena, files.gl_pathv[i], buffer_text(&bytes), &cases, error);
    }
    globfree(&files);
    return loaded;
}

static struct error *load_error;

START_TEST(the_cases_can_be_read)
{
    ck_assert_msg(!load_error, "%s", load_error ? load_error->message : "");
}
END_TEST

SUITE(engine_cases)
{
    load_cases(&load_error);
    tcase_add_test(tests, the_cases_can_be_read);
    tcase_add_loop_test(tests, a_faulty_case_is_refused, 0, COUNT_OF(faulty_cases));
    tcase_add_loop_test(tests, gives_what_the_case_says, 0, (int)cases.count);
}
