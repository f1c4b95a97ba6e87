/* What costly pods and policies get, and what that costs: in steps, and never in time. */
#include "engine/budget.h"

#include "base/file.h"
#include "engine/heavy.h"
#include "engine/record/record.h"
#include "pod/defaults.h"
#include "pod/parsed.h"

#include <glob.h>

/* The rules of a policy: `count` items, as heavy_list() takes them, and what encloses them. */
struct rules {
    const char *start, *item, *end;
    int count;
};

#define LABELS "\"labels\":[", "{\"key\":\"@-#\",\"value\":\"set\"}", "]"
#define VARIABLES                                             \
    "\"overlays\":[{\"name\":\"o\",\"container\":{\"env\":[", \
        "{\"name\":\"@-#\",\"value\":\"set\"}", "]}}]"

static const struct rules label = {LABELS, 1}, most_labels = {LABELS, MOST_LABELS_IN_A_POLICY};
static const struct rules variable = {VARIABLES, 1}, ten_variables = {VARIABLES, 10};
static const struct rules sidecar = {"\"overlays\":[{\"name\":\"o\",\"pod\":{\"containers\":[",
                                     "{\"name\":\"@\",\"image\":\"app:1\"}", "]}}]", 1};
static const struct rules mount = {
    "\"volumeInjections\":[{\"name\":\"v\",\"volumes\":[{\"name\":\"@\",\"emptyDir\":{}}],"
    "\"volumeMounts\":[",
    "{\"name\":\"@\",\"mountPath\":\"/mnt/@\"}", "]}]", 1};
static const struct rules sysctl = {
    "\"overlays\":[{\"name\":\"o\",\"pod\":{\"securityContext\":{\"sysctls\":[",
    "{\"name\":\"net.@\",\"value\":\"1\"}", "]}}}]", 1};
/* These policies share most of their keys, so it is the budget that ends, and not the record. */
static const struct rules all_namespace_labels = {
    "\"labelTransfers\":[",
    "{\"name\":\"t\",\"source\":\"Namespace\",\"sourceKey\":\"example.com/*\"}", "]", 1};
static const struct rules some_namespace_labels = {
    "\"labelTransfers\":[{\"name\":\"t\",\"source\":\"Namespace\","
    "\"sourceKey\":\"example.com/1*\"}],\"labels\":[",
    "{\"key\":\"@-#\",\"value\":\"set\"}", "]", 2};
static const struct rules image_globs = {
    "\"labels\":[{\"key\":\"@\",\"value\":\"set\"}],\"match\":{\"images\":[",
    "\"*/no-such-image-#:*\"", "]}", 32};

static const struct rules all_variables = {
    "\"removals\":[", "{\"name\":\"r\",\"containerFields\":[\"env[V*]\"]}", "]", 1};
static const struct rules joined_variable = {
    "\"overlays\":[{\"name\":\"o\",\"onConflict\":\"Append\",\"container\":{\"env\":[",
    "{\"name\":\"V#\",\"value\":\"@\"}", "]}}]", 1};
static const struct rules mirror = {
    "\"imageRewrites\":[", "{\"name\":\"r\",\"from\":\"*\",\"to\":\"m.example/@\"}", "]", 1};
/* Each policy doubles the terms. */
static const struct rules two_terms = {
    "\"overlays\":[{\"name\":\"o\",\"onConflict\":\"Append\",\"pod\":{\"affinity\":{"
    "\"nodeAffinity\":{"
    "\"requiredDuringSchedulingIgnoredDuringExecution\":{\"nodeSelectorTerms\":[",
    "{\"matchExpressions\":[{\"key\":\"@-#\",\"operator\":\"Exists\"}]}", "]}}}}}]", 2};

typedef const char *metadata_maker(struct heavy *heavy);

static const char *full_record(struct heavy *heavy)
{
    return heavy_recorded_labels(heavy, RECORD_MOST_ENTRIES);
}

static const char *full_annotations(struct heavy *heavy)
{
    return heavy_annotations(heavy, 10);
}

struct load {
    int policies;
    const struct rules *rules;
    int containers, variables;
    metadata_maker *metadata; /* may be NULL */
    enum moment moment;
};

static const char *members_of(struct heavy *heavy, const struct rules *rules, bool audit)
{
    return arena_printf(&heavy->arena, "\"mode\":\"%s\",%s%s%s", audit ? "Audit" : "Enforce",
                        rules->start, heavy_list(heavy, rules->count, rules->item), rules->end)
        .data;
}

static void add_policies(struct heavy *heavy, int count, const struct rules *rules, bool audit)
{
    heavy_add_policies(heavy, audit ? "audited" : "heavy", count, members_of(heavy, rules, audit));
}

static struct slice *pod_of(struct heavy *heavy, const struct load *load)
{
    return heavy_pod(heavy, load->metadata ? load->metadata(heavy) : "", load->containers,
                     load->variables);
}

static struct result run_load(struct heavy *heavy, const struct load *load)
{
    add_policies(heavy, load->policies, load->rules, false);
    return heavy_run(heavy, pod_of(heavy, load), load->moment);
}

static size_t count_too_large(const struct result *result)
{
    size_t count = 0;

    VECTOR_EACH(verdict, &result->outcome.verdicts)
        count += verdict_has(verdict, REASON_TOO_LARGE);
    return count;
}

/* How many of the pod's labels, variables, volumes, mounts and containers start with `prefix`. */
static size_t count_named(const struct slice *value, struct text prefix)
{
    bool is_label = value->parent && text_is(value->parent->key, "labels");
    size_t count =
        text_starts_with(is_label ? value->key : slice_get_string(value, "name"), prefix);

    SLICE_EACH(item, value)
        count += count_named(item, prefix);
    return count;
}

/* What one policy adds to the pod when it applies whole. */
static size_t additions_of(const struct load *load)
{
    if (load->moment == MOMENT_RECONCILE)
        return 0;
    if (load->rules == &variable || load->rules == &ten_variables || load->rules == &mount)
        return (size_t)load->rules->count * load->containers + (load->rules == &mount);
    return load->rules->count;
}

/*
 * The first policies apply, and each of the rest is skipped. Where the budget draws that line, it
 * moves with what each step is charged for, so only a range is given.
 */
static const struct costly_run {
    struct load load;
    size_t least_applied, most_applied;
    const char *first_refusal;
    size_t most_steps;
} costly_runs[] = {
    /* clang-format off */
    {{21, &most_labels, .containers = 1},
     16, 16, "labels[heavy-9983-0]: " FULL_RECORD, 300000},
    {{1, &most_labels, .containers = 1, .metadata = full_record},
     0, 0, "labels[heavy-9999-0]: " FULL_RECORD, 20000},
    {{500, &label, .containers = 1, .metadata = full_annotations},
     0, 0, "labels[heavy-9999-0]: " FULL_ANNOTATIONS, 180000},
    {{1100, &label, .containers = 1},
     1024, 1024, "labels[heavy-8975-0]: " FULL_RECORD, 270000},
    {{1100, &variable, .containers = 1},
     1024, 1024, "overlays[o]: " FULL_RECORD, 500000},
    {{1100, &mount, .containers = 1},
     512, 512, "volumeInjections[v]: " FULL_RECORD, 550000},
    {{30, &variable, .containers = 200, .variables = 160, .moment = MOMENT_RECONCILE},
     30, 30, NULL, 1500000},
    {{30, &ten_variables, .containers = 200, .variables = 160, .moment = MOMENT_RECONCILE},
     9, 9, "overlays[o]: " FULL_OBJECT, 3100000},
    {{200, &label, .containers = 200, .variables = 100},
     200, 200, NULL, 47000},
    {{200, &variable, .containers = 200, .variables = 100},
     133, 133, "overlays[o]: " FULL_OBJECT, BUDGET_FOR_SPEC + 50000},
    {{200, &mount, .containers = 200, .variables = 100},
     96, 96, "volumeInjections[v]: " FULL_OBJECT, BUDGET_FOR_SPEC + 50000},
    {{200, &mount, .containers = 200},
     75, 115, "volumeInjections[v]: " OVER_BUDGET, BUDGET_FOR_SPEC + 50000},
    /* clang-format on */
};

static void assert_first_apply(const struct result *result, size_t applied, enum moment moment)
{
    enum reason done = moment == MOMENT_CREATE ? REASON_CHANGED : REASON_NEEDS_RECREATION;
    size_t rank = 0;

    VECTOR_EACH(verdict, &result->outcome.verdicts) {
        bool applies = rank++ < applied;
        if (verdict_has(verdict, done) != applies ||
            verdict_has(verdict, REASON_TOO_LARGE) == applies)
            ck_abort_msg("%s should %s", verdict->name.data, applies ? "apply" : "be skipped");
    }
}

START_TEST(a_costly_run_applies_what_fits_at_a_bounded_cost)
{
    const struct costly_run *row = &costly_runs[_i];
    AUTO(heavy) heavy = {0};
    struct result result = run_load(&heavy, &row->load);
    size_t applied = row->load.policies - count_too_large(&result);

    ck_assert_uint_eq(result.outcome.verdicts.count, row->load.policies);
    ck_assert_uint_ge(applied, row->least_applied);
    ck_assert_uint_le(applied, row->most_applied);
    assert_first_apply(&result, applied, row->load.moment);
    ck_assert_uint_eq(count_named(result.pod, text_of("heavy-")),
                      applied * additions_of(&row->load));
    if (row->first_refusal) {
        const struct verdict *first =
            result_verdict(&result, heavy_name(&heavy, "heavy", (int)applied));
        assert_text_eq(heavy_refusal(&heavy, first), row->first_refusal);
        ck_assert_uint_eq(count_named(result.pod, first->name), 0);
    }
    ck_assert_uint_le(result.outcome.steps, row->most_steps);
}
END_TEST

static size_t steps_within_budget(struct load load, bool audit)
{
    AUTO(heavy) heavy = {0};

    add_policies(&heavy, load.policies, load.rules, audit);
    struct result result = heavy_run(&heavy, pod_of(&heavy, &load), load.moment);
    ck_assert_uint_eq(result.outcome.verdicts.count, load.policies);
    assert_first_apply(&result, load.policies, load.moment);
    return result.outcome.steps;
}

static const struct {
    struct load load;
    size_t most_steps;
} audited_loads[] = {
    {{200, &label, .containers = 1}, 95000},
    {{200, &variable, .containers = 1}, 180000},
    {{200, &sidecar, .containers = 1}, 650000},
};

START_TEST(audit_policies_cost_what_they_do_alone)
{
    const struct load *load = &audited_loads[_i].load;
    size_t sum = steps_within_budget(*load, false) + steps_within_budget(*load, true);
    AUTO(heavy) heavy = {0};

    add_policies(&heavy, load->policies, load->rules, true);
    struct result result = run_load(&heavy, load);
    assert_first_apply(&result, 2 * (size_t)load->policies, MOMENT_CREATE);
    ck_assert_uint_eq(count_named(result.pod, text_of("heavy-")), load->policies);
    ck_assert_uint_eq(count_named(result.pod, text_of("audited-")), 0);
    /* A policy that adds containers may get a second trial, within a fixed allowance. */
    ck_assert_uint_le(result.outcome.steps, sum + sum / (load->rules == &sidecar ? 3 : 20));
    ck_assert_uint_le(result.outcome.steps, audited_loads[_i].most_steps);
}
END_TEST

static const struct {
    struct load small, large;
} tenfold_loads[] = {
    {{1, &all_variables, .containers = 1, .variables = 300},
     {1, &all_variables, .containers = 1, .variables = 3000}},
    {{1, &all_variables, .containers = 20, .variables = 10},
     {1, &all_variables, .containers = 200, .variables = 10}},
    {{5, &joined_variable, .containers = 20, .variables = 5},
     {5, &joined_variable, .containers = 200, .variables = 5}},
    {{1, &mirror, .containers = 20}, {1, &mirror, .containers = 200}},
    {{50, &label, .containers = 1}, {500, &label, .containers = 1}},
    {{1, &most_labels, .containers = 1}, {10, &most_labels, .containers = 1}},
    {{20, &variable, .containers = 1}, {200, &variable, .containers = 1}},
    {{30, &mount, .containers = 1}, {300, &mount, .containers = 1}},
    {{20, &sidecar, .containers = 1}, {200, &sidecar, .containers = 1}},
    {{3, &variable, .containers = 50, .variables = 20, .moment = MOMENT_RECONCILE},
     {30, &variable, .containers = 50, .variables = 20, .moment = MOMENT_RECONCILE}},
    {{10, &variable, .containers = 20, .variables = 20},
     {10, &variable, .containers = 200, .variables = 20}},
    {{10, &variable, .containers = 20, .variables = 20},
     {10, &variable, .containers = 20, .variables = 200}},
    {{10, &mount, .containers = 20, .variables = 20},
     {10, &mount, .containers = 200, .variables = 20}},
    {{10, &sidecar, .containers = 20, .variables = 20},
     {10, &sidecar, .containers = 200, .variables = 20}},
    {{10, &variable, .containers = 20, .variables = 20, .moment = MOMENT_RECONCILE},
     {10, &variable, .containers = 200, .variables = 20, .moment = MOMENT_RECONCILE}},
};

START_TEST(ten_times_as_much_costs_about_ten_times_as_much)
{
    bool audit = _i % 2;
    size_t small = steps_within_budget(tenfold_loads[_i / 2].small, audit);
    size_t large = steps_within_budget(tenfold_loads[_i / 2].large, audit);

    ck_assert_uint_gt(large, small);
    ck_assert_uint_le(large, 12 * small);
}
END_TEST

/* Between them they use up each allowance: to match, for the spec, to want and to grant. */
static const struct load exhausting_loads[] = {
    {60, &image_globs, .containers = 200},
    {40, &ten_variables, .containers = 200},
    {150, &mount, .containers = 200},
    {240, &all_namespace_labels, .containers = 1},
    {300, &some_namespace_labels, .containers = 1},
};

static void add_labelled_namespace(struct heavy *heavy)
{
    struct text json =
        arena_printf(&heavy->arena,
                     "[{\"kind\":\"Namespace\",\"metadata\":{\"name\":\"shop\",\"labels\":{%s}}}]",
                     heavy_list(heavy, 500, "\"example.com/#\":\"set\""));

    heavy->world.objects = slice_constant(&heavy->arena, json.data);
}

static bool ran_out(struct heavy *heavy, const struct verdict *verdict)
{
    return text_ends_with(heavy_refusal(heavy, verdict), text_of(OVER_BUDGET));
}

static bool last_ran_out(struct heavy *heavy, const struct result *result, const char *prefix,
                         const struct load *load)
{
    return ran_out(heavy, result_verdict(result, heavy_name(heavy, prefix, load->policies - 1)));
}

/* The pod's JSON, and what was too large. */
static struct text summary_of(struct heavy *heavy, const struct result *result)
{
    AUTO(buffer) summary = {0};

    slice_write(&summary, result->pod);
    VECTOR_EACH(verdict, &result->outcome.verdicts)
        if (verdict_has(verdict, REASON_TOO_LARGE) && !verdict->policy->audit)
            buffer_printf(&summary, "\n%s %s", verdict->name.data,
                          heavy_refusal(heavy, verdict).data);
    return arena_copy(&heavy->arena, buffer_text(&summary));
}

START_TEST(a_run_that_runs_out_always_gets_as_far)
{
    const struct load *load = &exhausting_loads[_i];
    AUTO(heavy) heavy = {0};

    add_labelled_namespace(&heavy);
    struct result first = run_load(&heavy, load);
    struct result second = heavy_run(&heavy, pod_of(&heavy, load), MOMENT_CREATE);
    heavy.explain = true;
    struct result explained = heavy_run(&heavy, pod_of(&heavy, load), MOMENT_CREATE);

    ck_assert(last_ran_out(&heavy, &first, "heavy", load));
    ck_assert_uint_lt(count_too_large(&first), load->policies);
    ck_assert_uint_eq(second.outcome.steps, first.outcome.steps);
    ck_assert(text_equal(summary_of(&heavy, &second), summary_of(&heavy, &first)));
    ck_assert(text_equal(summary_of(&heavy, &explained), summary_of(&heavy, &first)));
}
END_TEST

START_TEST(what_a_run_that_ran_out_gave_is_admitted_unchanged)
{
    const struct load *load = &exhausting_loads[_i];
    AUTO(heavy) heavy = {0};

    add_labelled_namespace(&heavy);
    struct result first = run_load(&heavy, load);
    struct result again = heavy_run(&heavy, first.pod, MOMENT_CREATE);

    ck_assert(last_ran_out(&heavy, &first, "heavy", load));
    ck_assert(!again.outcome.changed);
}
END_TEST

/* Checking a setting of the pod's reads each container's mounts, and so must finding it set. */
START_TEST(what_ran_out_on_checks_is_admitted_unchanged)
{
    const struct load load = {.policies = 100, .rules = &sysctl};
    AUTO(heavy) heavy = {0};
    struct text container =
        arena_printf(&heavy.arena, "{\"name\":\"app-#\",\"volumeMounts\":[%s]}",
                     heavy_list(&heavy, 200, "{\"name\":\"v\",\"mountPath\":\"/#\"}"));
    struct text pod = arena_printf(&heavy.arena, "{\"spec\":{\"containers\":[%s]}}",
                                   heavy_list(&heavy, 100, container.data));

    add_policies(&heavy, load.policies, load.rules, false);
    struct result first = heavy_run(&heavy, slice_constant(&heavy.arena, pod.data), MOMENT_CREATE);

    ck_assert(last_ran_out(&heavy, &first, "heavy", &load));
    ck_assert(!heavy_run(&heavy, first.pod, MOMENT_CREATE).outcome.changed);
}
END_TEST

static const char *const overwritten_values[] = {
    "\"value\":\"v\"",
    "\"value\":\"a value that is far longer than the one that takes its place\"",
    "\"valueFrom\":{\"secretKeyRef\":{\"name\":\"secret\",\"key\":\"key\",\"optional\":true}}",
};

START_TEST(what_ran_out_on_overwriting_is_admitted_unchanged)
{
    const struct load load = {.policies = 240};
    AUTO(heavy) heavy = {0};
    struct text own = arena_printf(&heavy.arena, "{\"name\":\"V#\",%s}", overwritten_values[_i]);
    struct text container = arena_printf(&heavy.arena, "{\"name\":\"app-#\",\"env\":[%s]}",
                                         heavy_list(&heavy, load.policies, own.data));
    struct text pod = arena_printf(&heavy.arena, "{\"spec\":{\"containers\":[%s]}}",
                                   heavy_list(&heavy, 170, container.data));

    for (int i = 0; i < load.policies; i++) {
        struct text rules =
            arena_printf(&heavy.arena,
                         "\"overlays\":[{\"name\":\"o\",\"onConflict\":\"Overwrite\","
                         "\"container\":{\"env\":[{\"name\":\"V%d\",\"value\":\"\"}]}}]",
                         i);
        heavy_add_policy(&heavy, heavy_name(&heavy, "heavy", i).data, -i, rules.data);
    }
    struct result first = heavy_run(&heavy, slice_constant(&heavy.arena, pod.data), MOMENT_CREATE);

    ck_assert(first.outcome.changed);
    ck_assert(last_ran_out(&heavy, &first, "heavy", &load));
    ck_assert(!heavy_run(&heavy, first.pod, MOMENT_CREATE).outcome.changed);
}
END_TEST

/* It runs last, and has a part in each phase. */
static void add_last_policy(struct heavy *heavy)
{
    heavy_add_policy(
        heavy, "last", -1000,
        "\"match\":{\"images\":[\"*:1\"]},"
        "\"labels\":[{\"key\":\"last\",\"value\":\"set\"}],"
        "\"annotations\":[{\"key\":\"tags\",\"value\":\"last\",\"onConflict\":\"Append\"}],"
        "\"volumeInjections\":[{\"name\":\"v\",\"safeToEvict\":true,"
        "\"volumes\":[{\"name\":\"last\",\"emptyDir\":{}}],"
        "\"volumeMounts\":[{\"name\":\"last\",\"mountPath\":\"/last\"}]}]");
}

static size_t count_entries(struct heavy *heavy, const struct slice *pod, const char *policy)
{
    struct record record = record_read(&heavy->arena, slice_get(pod, "metadata"));
    size_t count = 0;

    VECTOR_EACH(entry, &record.entries)
        count += text_is(entry->policy, policy);
    return count;
}

static void assert_has_last_policy(struct heavy *heavy, const struct slice *pod)
{
    const struct slice *annotations = slice_at(pod, "metadata.annotations");

    assert_text_eq(slice_string_at(pod, "metadata.labels.last"), "set");
    assert_text_eq(slice_get_string(annotations, "tags"), "last");
    assert_text_eq(slice_get_string(annotations, SAFE_TO_EVICT_ANNOTATION), "last");
    ck_assert_uint_eq(count_entries(heavy, pod, "last"), 5);
}

START_TEST(audit_policies_that_run_out_take_nothing_from_the_enforced)
{
    struct load load = exhausting_loads[_i];
    AUTO(heavy) heavy = {0};

    add_labelled_namespace(&heavy);
    add_last_policy(&heavy);
    struct result alone = heavy_run(&heavy, pod_of(&heavy, &load), MOMENT_CREATE);
    /* An Audit policy's trial leaves the lists short, so the next one costs less. */
    load.policies *= load.rules == &mount ? 2 : 1;
    add_policies(&heavy, load.policies, load.rules, true);
    struct result audited = heavy_run(&heavy, pod_of(&heavy, &load), MOMENT_CREATE);

    ck_assert(last_ran_out(&heavy, &audited, "audited", &load));
    assert_has_last_policy(&heavy, audited.pod);
    ck_assert(text_equal(summary_of(&heavy, &audited), summary_of(&heavy, &alone)));
}
END_TEST

START_TEST(a_run_that_runs_out_reverts_nothing)
{
    const struct load *load = &exhausting_loads[_i];
    static const enum moment moments[] = {MOMENT_CREATE, MOMENT_RECONCILE};
    AUTO(heavy) heavy = {0};

    add_labelled_namespace(&heavy);
    add_last_policy(&heavy);
    const struct slice *pod = heavy_run(&heavy, pod_of(&heavy, load), MOMENT_CREATE).pod;
    add_policies(&heavy, load->policies, load->rules, false);
    for (size_t i = 0; i < COUNT_OF(moments); i++) {
        struct result result = heavy_run(&heavy, pod, moments[i]);
        const struct verdict *last = result_verdict(&result, text_of("last"));
        ck_assert(ran_out(&heavy, last));
        ck_assert(!verdict_has(last, REASON_REVERT));
        assert_has_last_policy(&heavy, result.pod);
    }
}
END_TEST

static struct slice *pod_with(struct heavy *heavy, const struct load *load, const char *field,
                              const char *json)
{
    struct draft draft = {.arena = &heavy->arena};
    struct slice *pod = pod_of(heavy, load);

    draft_put(&draft, slice_get(pod, "spec"), text_of(field), slice_constant(&heavy->arena, json));
    return pod;
}

/* The pod came with the volume, so the record has the list's item and nothing of the rule. */
START_TEST(a_run_that_runs_out_leaves_a_volume_safe_to_evict)
{
    const struct load load = {40, &ten_variables, .containers = 200};
    AUTO(heavy) heavy = {0};
    struct slice *pod = pod_with(&heavy, &load, "volumes", "[{\"name\":\"own\",\"emptyDir\":{}}]");

    heavy_add_policy(&heavy, "last", -1000,
                     "\"volumeInjections\":[{\"name\":\"v\",\"safeToEvict\":true,"
                     "\"volumes\":[{\"name\":\"own\",\"emptyDir\":{}}]}]");
    pod = heavy_run(&heavy, pod, MOMENT_CREATE).pod;
    ck_assert_uint_eq(count_entries(&heavy, pod, "last"), 1);
    add_policies(&heavy, load.policies, load.rules, false);
    struct result result = heavy_run(&heavy, pod, MOMENT_RECONCILE);

    ck_assert(ran_out(&heavy, result_verdict(&result, text_of("last"))));
    ck_assert(!result.outcome.changed);
}
END_TEST

/* Under `hostNetwork` each new container is checked against all the others, which is costly. */
START_TEST(containers_that_run_out_take_nothing_from_other_rules)
{
    const struct load load = {100, &sidecar, .containers = 150};
    AUTO(heavy) heavy = {0};
    struct slice *pod = pod_with(&heavy, &load, "hostNetwork", "true");

    add_last_policy(&heavy);
    add_policies(&heavy, load.policies, load.rules, false);
    struct result result = heavy_run(&heavy, pod, MOMENT_CREATE);

    ck_assert(last_ran_out(&heavy, &result, "heavy", &load));
    ck_assert_uint_lt(count_too_large(&result), load.policies);
    assert_has_last_policy(&heavy, result.pod);
    ck_assert(!heavy_run(&heavy, result.pod, MOMENT_CREATE).outcome.changed);
}
END_TEST

/* That the pod lacks their volume shows only once every other rule has run, so all run again. */
static const struct rules failing_sidecar = {
    "\"overlays\":[{\"name\":\"o\",\"pod\":{\"containers\":[",
    "{\"name\":\"@\",\"image\":\"app:1\","
    "\"volumeMounts\":[{\"name\":\"absent\",\"mountPath\":\"/absent\"}]}",
    "]}}]", 1};

static void add_failing_sidecars(struct heavy *heavy, int count)
{
    heavy_add_policies(heavy, "failing", count, members_of(heavy, &failing_sidecar, false));
}

START_TEST(sidecars_that_fail_take_no_sound_one_with_them)
{
    const struct load load = {3 * (_i + 1), &ten_variables, .containers = 200};
    AUTO(heavy) heavy = {0};

    heavy_add_policy(&heavy, "sound", 1, members_of(&heavy, &sidecar, false));
    add_failing_sidecars(&heavy, 8);
    struct result result = run_load(&heavy, &load);

    ck_assert_uint_eq(count_too_large(&result), 0);
    ck_assert_uint_eq(count_named(result.pod, text_of("sound")), 1);
    ck_assert_uint_eq(count_named(result.pod, text_of("failing-")), 0);
}
END_TEST

START_TEST(terms_that_multiply_end_with_the_budget)
{
    AUTO(heavy) heavy = {0};
    const struct load load = {40, &two_terms, .containers = 1};
    struct result result = run_load(&heavy, &load);

    ck_assert(last_ran_out(&heavy, &result, "heavy", &load));
    ck_assert_uint_lt(result.outcome.steps, 2 * (size_t)BUDGET_FOR_SPEC);
    ck_assert(!heavy_run(&heavy, result.pod, MOMENT_CREATE).outcome.changed);
}
END_TEST

START_TEST(repeats_and_trials_share_their_memory)
{
    static const struct rules arguments = {
        "\"overlays\":[{\"name\":\"o\",\"container\":{\"args\":[", "\"\"", "]}}]", 1400};
    static const struct rules command = {
        "\"overlays\":[{\"name\":\"o\",\"container\":{\"command\":[", "\"\"", "]}}]", 1400};
    AUTO(heavy) heavy = {0};
    AUTO(arena) arena = {0};

    add_policies(&heavy, 1, &arguments, false);
    add_policies(&heavy, 2, &command, true);
    add_failing_sidecars(&heavy, 3);
    struct engine engine = world_engine(&heavy.world);
    struct pod_request request = {MOMENT_CREATE, heavy_pod(&heavy, "", 240, 0),
                                  .namespace = text_of("shop")};

    ck_assert(engine_run_pod(&engine, &request, &arena).changed);
    /* Each list, in every container, takes 27 MB. */
    ck_assert_uint_le(arena_size(&arena), 60UL * 1000 * 1000);
}
END_TEST

START_TEST(a_usual_pod_is_tested_against_ten_thousand_globs)
{
    AUTO(heavy) heavy = {0};
    struct text container = arena_printf(
        &heavy.arena,
        "{\"name\":\"app-#\",\"image\":\"registry.eu-west-1.example.com/shop/web-#@sha256:%064d\"}",
        0);
    struct text pod = arena_printf(&heavy.arena, "{\"spec\":{\"containers\":[%s]}}",
                                   heavy_list(&heavy, 6, container.data));

    add_policies(&heavy, 320, &image_globs, false);
    struct result result = heavy_run(&heavy, slice_constant(&heavy.arena, pod.data), MOMENT_CREATE);

    ck_assert_uint_eq(result.outcome.verdicts.count, 0);
}
END_TEST

/* The sidecars pass Pod Security only once an enforced rule has hardened them. */
START_TEST(an_audited_sidecar_is_never_said_to_be_refused_for_want_of_a_trial)
{
    const struct load load = {_i ? 400 : 60, &ten_variables, .containers = 2};
    AUTO(heavy) heavy = {0};
    size_t changing = 0;

    heavy.world.objects =
        parsed(&heavy.arena, "- {kind: Namespace, metadata: {name: shop, labels: "
                             "{pod-security.kubernetes.io/enforce: restricted}}}");
    heavy_add_policy(&heavy, "harden", 1,
                     "\"overlays\":[{\"name\":\"o\",\"container\":{\"securityContext\":{"
                     "\"runAsNonRoot\":true,\"allowPrivilegeEscalation\":false,"
                     "\"capabilities\":{\"drop\":[\"ALL\"]},"
                     "\"seccompProfile\":{\"type\":\"RuntimeDefault\"}}}}]");
    add_policies(&heavy, 10, &sidecar, true);
    struct result result = run_load(&heavy, &load);
    VECTOR_EACH(verdict, &result.outcome.verdicts) {
        ck_assert(!verdict_has(verdict, REASON_POD_SECURITY));
        changing += verdict->policy->audit && verdict_has(verdict, REASON_CHANGED);
    }

    /* Beside 400 policies, the allowance pays for only some of the trials. */
    ck_assert_uint_eq(changing + count_too_large(&result), 10);
    ck_assert_uint_gt(changing, 0);
    ck_assert_int_eq(changing == 10, !_i);
}
END_TEST

static void add_examples(struct heavy *heavy)
{
    glob_t files;

    ck_assert_int_eq(glob(SOURCE_DIR "/examples/*.yaml", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        AUTO(buffer) yaml = {0};
        ck_assert(file_read(files.gl_pathv[i], YAML_LARGEST_FILE, &yaml, NULL));
        world_add_policy(&heavy->world, parsed(&heavy->arena, buffer_string(&yaml)));
    }
    globfree(&files);
}

static const char usual_cluster[] =
    "- {kind: Namespace, metadata: {name: shop, labels: {example.com/default-requests: 'true'}}}\n"
    "- {kind: Node, metadata: {name: a, labels: {topology.kubernetes.io/zone: z}}}\n";

static const char usual_pod[] =
    "metadata:\n"
    "  generateName: web-\n"
    "  labels: {app: web, example.com/proxy: 'true', example.com/ship-logs: 'true'}\n"
    "  annotations: {initializer.kubernetes.io/lxcfs: 'true'}\n"
    "spec:\n"
    "  nodeName: a\n"
    "  volumes: [{name: config, configMap: {name: web}}]\n"
    "  containers:\n"
    "  - name: app\n"
    "    image: private.example.com/web:1\n"
    "    ports: [{containerPort: 8080}]\n"
    "    env: [{name: TZ, value: UTC}, {name: PORT, value: '8080'}]\n"
    "    volumeMounts: [{name: config, mountPath: /etc/web}]\n"
    "    readinessProbe: {httpGet: {port: 8080}}\n"
    "  - {name: metrics, image: 'exporter:1'}\n";

START_TEST(the_examples_take_under_a_fiftieth_of_the_budget)
{
    AUTO(heavy) heavy = {0};
    size_t changing = 0;

    add_examples(&heavy);
    heavy.world.objects = parsed(&heavy.arena, usual_cluster);
    struct result created = heavy_run(
        &heavy, defaulted_pod(&heavy.arena, parsed(&heavy.arena, usual_pod)), MOMENT_CREATE);
    struct result stored =
        heavy_run(&heavy, defaulted_pod(&heavy.arena, created.pod), MOMENT_RECONCILE);
    VECTOR_EACH(verdict, &created.outcome.verdicts)
        changing += verdict_has(verdict, REASON_CHANGED);

    ck_assert_uint_ge(changing, 7);
    /* Of the spec's allowance alone, though these are the steps of all phases. */
    ck_assert_uint_lt(created.outcome.steps, BUDGET_FOR_SPEC / 50);
    ck_assert_uint_lt(stored.outcome.steps, BUDGET_FOR_SPEC / 50);
}
END_TEST

SUITE(budget)
{
    int exhausting = COUNT_OF(exhausting_loads);

    tcase_add_loop_test(tests, a_costly_run_applies_what_fits_at_a_bounded_cost, 0,
                        COUNT_OF(costly_runs));
    tcase_add_loop_test(tests, audit_policies_cost_what_they_do_alone, 0, COUNT_OF(audited_loads));
    tcase_add_loop_test(tests, ten_times_as_much_costs_about_ten_times_as_much, 0,
                        2 * COUNT_OF(tenfold_loads));
    tcase_add_loop_test(tests, a_run_that_runs_out_always_gets_as_far, 0, exhausting);
    tcase_add_loop_test(tests, what_a_run_that_ran_out_gave_is_admitted_unchanged, 0, exhausting);
    tcase_add_loop_test(tests, audit_policies_that_run_out_take_nothing_from_the_enforced, 0,
                        exhausting);
    tcase_add_loop_test(tests, a_run_that_runs_out_reverts_nothing, 0, exhausting);
    tcase_add_test(tests, what_ran_out_on_checks_is_admitted_unchanged);
    tcase_add_loop_test(tests, what_ran_out_on_overwriting_is_admitted_unchanged, 0,
                        COUNT_OF(overwritten_values));
    tcase_add_loop_test(tests, sidecars_that_fail_take_no_sound_one_with_them, 0, 4);
    tcase_add_test(tests, terms_that_multiply_end_with_the_budget);
    tcase_add_test(tests, repeats_and_trials_share_their_memory);
    tcase_add_test(tests, a_usual_pod_is_tested_against_ten_thousand_globs);
    tcase_add_test(tests, a_run_that_runs_out_leaves_a_volume_safe_to_evict);
    tcase_add_test(tests, containers_that_run_out_take_nothing_from_other_rules);
    tcase_add_loop_test(tests, an_audited_sidecar_is_never_said_to_be_refused_for_want_of_a_trial,
                        0, 2);
    tcase_add_test(tests, the_examples_take_under_a_fiftieth_of_the_budget);
}
