/* A policy goes through generations, and pods of each age are told why they lack its last rule. */
#include "base/clock.h"
#include "engine/kinds.h"
#include "engine/world.h"
#include "pod/parsed.h"
#include "policy/history.h"
#include "json/draft.h"

#define RULE "overlays: [{name: r, pod: {hostname: a}}]"
#define EDITED "overlays: [{name: r, pod: {hostname: b}}]"
#define RENAMED "overlays: [{name: s, pod: {hostname: a}}]"
#define SCHEDULER "schedulerRules: [{name: r, schedulerName: fast}]"
#define EVERY_POD "match: {}, "
#define AUDIT "mode: Audit, " EVERY_POD

#define BEFORE_RULE "created before this rule"
#define BEFORE_EDIT "created before this rule was edited"
#define IN_AUDIT "created while the policy was in Audit mode"
#define BEFORE_MATCH "created before match took it in"
#define BEFORE_PERCENT "created before match.percent took its workload in"
#define POLICY_WAITED "created while the policy was invalid or not yet in force"
#define EDIT_WAITED "created while an edit of the policy was invalid or not yet in force"
#define NOT_KNOWN "created before an edit of the policy"
#define MISSED \
    "the webhook was not reached when the pod was created, or the rule did not apply then"

enum {
    CREATED = 100,
    MOST_GENERATIONS = 4,
    MOST_PODS = 6,
};

struct generation {
    const char *spec;
    int written, seen; /* `seen` is `written` unless it is given */
    /* The Ready condition as it was then. By default, the one before is in force. */
    const char *reason;
    int judged, since;
    int number; /* by default, one more than the last */
};

static const struct {
    const char *name;
    struct generation generations[MOST_GENERATIONS];
    struct {
        int created;
        const char *cause;
    } pods[MOST_PODS];
} lives[] = {
    {"one generation",
     {{EVERY_POD RULE, .written = 100}},
     {{99, BEFORE_RULE}, {100, BEFORE_RULE}, {101, MISSED}}},
    {"a scheduler rule that is renamed",
     {{EVERY_POD SCHEDULER, .written = 100},
      {EVERY_POD "schedulerRules: [{name: s, schedulerName: fast}]", .written = 200}},
     {{99, BEFORE_RULE}, {150, MISSED}}},
    {"a scheduler rule that is edited",
     {{EVERY_POD SCHEDULER, .written = 100},
      {EVERY_POD "schedulerRules: [{name: r, schedulerName: faster}]", .written = 200}},
     {{99, BEFORE_RULE}, {150, BEFORE_EDIT}}},
    {"still in Audit",
     {{AUDIT RULE, .written = 100}},
     {{99, BEFORE_RULE}, {100, IN_AUDIT}, {900, IN_AUDIT}}},
    {"enforced after Audit",
     {{AUDIT RULE, .written = 100}, {EVERY_POD RULE, .written = 200}},
     {{99, BEFORE_RULE}, {150, IN_AUDIT}, {200, IN_AUDIT}, {201, MISSED}}},
    {"a spell of Audit",
     {{EVERY_POD RULE, .written = 100},
      {AUDIT RULE, .written = 200},
      {EVERY_POD RULE, .written = 300}},
     {{150, MISSED}, {200, IN_AUDIT}, {250, IN_AUDIT}, {350, MISSED}}},
    {"a rule that came during Audit",
     {{AUDIT, .written = 100}, {AUDIT RULE, .written = 200}, {EVERY_POD RULE, .written = 300}},
     {{150, BEFORE_RULE}, {250, IN_AUDIT}}},
    {"an edit, and then a rename",
     {{EVERY_POD EDITED, .written = 100},
      {EVERY_POD RULE, .written = 200},
      {EVERY_POD RENAMED, .written = 300}},
     {{99, BEFORE_RULE}, {150, BEFORE_EDIT}, {250, MISSED}}},
    {"edits that have nothing to do with the pod",
     {{"match: {namespaces: [shop]}, " RULE, .written = 100},
      {"match: {namespaces: [shop, bank]}, " RULE, .written = 200},
      {"match: {namespaces: [shop, bank]}, priority: 1, labels: [{key: a}], " RULE,
       .written = 300}},
     {{99, BEFORE_RULE}, {150, MISSED}, {200, MISSED}, {250, MISSED}}},
    {"a wider match",
     {{"match: {namespaces: [bank]}, " RULE, .written = 100},
      {"match: {namespaces: [shop]}, " RULE, .written = 200},
      {EVERY_POD RULE, .written = 300}},
     {{99, BEFORE_RULE}, {150, BEFORE_MATCH}, {200, BEFORE_MATCH}, {250, MISSED}}},
    {"an exclusion that is lifted",
     {{"match: {exclude: [{workloadKinds: [Pod]}]}, " RULE, .written = 100},
      {"match: {exclude: [{serviceAccounts: [ci]}]}, " RULE, .written = 200},
      {EVERY_POD RULE, .written = 300}},
     {{150, BEFORE_MATCH}, {250, "created before match was edited"}, {350, MISSED}}},
    /* The pod's number is 34. */
    {"a growing canary",
     {{"match: {percent: 34}, " RULE, .written = 100},
      {"match: {percent: 35}, " RULE, .written = 200},
      {EVERY_POD RULE, .written = 300}},
     {{150, BEFORE_PERCENT}, {250, MISSED}}},
    {"applied while no operator ran",
     {{EVERY_POD RULE, .written = 100, 200}},
     {{100, BEFORE_RULE}, {150, POLICY_WAITED}, {201, MISSED}}},
    {"edited while no operator ran",
     {{EVERY_POD, .written = 100}, {EVERY_POD RULE, .written = 200, 300}},
     {{150, BEFORE_RULE}, {250, EDIT_WAITED}, {301, MISSED}}},
    {"invalid at first",
     {{EVERY_POD RULE, .written = 200, 200, "Invalid", 1, 101, 2}},
     {{99, BEFORE_RULE}, {101, POLICY_WAITED}, {150, POLICY_WAITED}, {201, MISSED}}},
    {"a new rule with a typo, which is then mended",
     {{EVERY_POD, .written = 100}, {EVERY_POD RULE, .written = 300, 300, "Invalid", 2, 200, 3}},
     {{150, BEFORE_RULE}, {250, EDIT_WAITED}, {301, MISSED}}},
    {"a typo that is taken back",
     {{EVERY_POD RULE, .written = 100},
      {EVERY_POD RULE, .written = 300, 300, "Invalid", 2, 200, 3}},
     {{250, MISSED}}},
    {"an edit that leaves no time in managedFields",
     {{EVERY_POD EDITED, .written = 100},
      {"priority: 1, " EVERY_POD EDITED, .written = 200},
      {EVERY_POD RULE, .written = 200, 300}},
     {{250, BEFORE_EDIT}, {301, MISSED}}},
    {"found in force, unedited",
     {{EVERY_POD RULE, .written = 100, 900, "Enforcing", 1, 100}},
     {{99, BEFORE_RULE}, {150, MISSED}}},
    {"found in force, edited, and then edited again",
     {{EVERY_POD RULE, .written = 200, 900, "Enforcing", 5, 100, 5},
      {"priority: 1, " EVERY_POD RULE, .written = 950}},
     {{99, BEFORE_RULE}, {150, NOT_KNOWN}, {250, MISSED}}},
};

static struct slice *resource_of(struct arena *arena, const struct generation *generation)
{
    int number = generation->number;
    struct text status = arena_printf(
        arena,
        "{conditions: [{type: Ready, reason: %s, observedGeneration: %d, lastTransitionTime: "
        "'%s'}]}",
        generation->reason ?: "Enforcing", generation->judged ?: number - 1,
        timestamp_seconds(generation->since).string);

    return parsed(arena,
                  arena_printf(arena,
                               "metadata:\n"
                               "  {name: p, generation: %d, creationTimestamp: '%s',\n"
                               "   managedFields: [{time: '%s', fieldsV1: {'f:spec': {}}},\n"
                               "     {time: '2030-01-01T00:00:00Z', fieldsV1: {'f:status': {}}}]}\n"
                               "spec: {%s}\nstatus: %s",
                               number, timestamp_seconds(CREATED).string,
                               timestamp_seconds(generation->written).string, generation->spec,
                               number > 1 || generation->reason ? status.data : "{}")
                      .data);
}

static struct policy *latest(const struct world *world)
{
    return world->policies.count ? world->policies.items[world->policies.count - 1] : NULL;
}

/* The history is stored and read back each time, as for a restart. */
static void bring_into_force(struct world *world, const struct slice *resource, int now)
{
    AUTO(arena) arena = {0};
    const struct policy *previous = latest(world);

    world_add_policy(world, resource);
    history_continue(latest(world), previous, resource, now);
    AUTO(json_object) *stored = history_build(latest(world));
    history_read(latest(world), slice_parse(&arena, build_json(stored), NULL));
}

static void edit(struct world *world, struct generation generation)
{
    AUTO(arena) arena = {0};

    if (!generation.number)
        generation.number = latest(world) ? (int)latest(world)->generation + 1 : 1;
    bring_into_force(world, resource_of(&arena, &generation),
                     generation.seen ?: generation.written);
}

/* A scheduler rule's note says more before its cause. */
static void assert_cause(struct world *world, int created, const char *record, const char *cause)
{
    AUTO(arena) arena = {0};
    struct engine engine = world_engine(world);
    struct text yaml = arena_printf(&arena,
                                    "metadata: {name: solo, creationTimestamp: '%s', annotations: "
                                    "{" RECORD_ANNOTATION ": '%s'}}\n"
                                    "spec: {containers: [{name: app, image: 'app:1'}]}",
                                    timestamp_seconds(created).string, record);
    struct pod_request request = {
        .moment = MOMENT_RECONCILE, .pod = parsed(&arena, yaml.data), .namespace = text_of("shop")};
    struct outcome outcome = engine_run_pod(&engine, &request, &arena);
    const struct verdict *verdict = outcome_find(&outcome, &world->rules, text_of("p"));

    ck_assert(verdict && verdict->notes.count);
    struct text detail = verdict->notes.items[0].detail;
    ck_assert_msg(text_ends_with(detail, text_of(cause)), "a pod of %d is told \"%s\", not \"%s\"",
                  created, detail.data, cause);
}

START_TEST(a_pod_is_told_the_cause_for_its_age)
{
    AUTO(world) world = {0};

    for (size_t i = 0; i < MOST_GENERATIONS && lives[_i].generations[i].spec; i++)
        edit(&world, lives[_i].generations[i]);
    for (size_t i = 0; i < MOST_PODS && lives[_i].pods[i].cause; i++)
        assert_cause(&world, lives[_i].pods[i].created, "", lives[_i].pods[i].cause);
}
END_TEST

START_TEST(another_rule_in_the_record_shows_that_the_webhook_was_reached)
{
    AUTO(world) world = {0};

    edit(&world, (struct generation){.spec = EVERY_POD RULE, .written = CREATED});
    assert_cause(&world, 150, "{\"v\":1,\"policies\":{\"q\":{\"rules\":{\"overlays[x]\":\"0\"}}}}",
                 "has changed since");
}
END_TEST

START_TEST(a_planned_change_is_younger_than_any_pod)
{
    AUTO(arena) arena = {0};
    AUTO(world) world = {0};

    bring_into_force(&world, parsed(&arena, "{metadata: {name: p}, spec: {" AUDIT RULE "}}"), 100);
    assert_cause(&world, 150, "", BEFORE_RULE);
}
END_TEST

START_TEST(what_is_kept_is_bounded_and_the_rest_is_not_guessed)
{
    AUTO(arena) arena = {0};
    AUTO(world) world = {0};
    AUTO(buffer) long_list = {0};

    for (int i = 0; i < 200; i++)
        buffer_printf(&long_list, "%0100d-*, ", i);
    for (int i = 1; i <= 50; i++) {
        struct text spec = arena_printf(&arena, "match: {namespaces: [shop, %sn%d]}, " RULE,
                                        buffer_string(&long_list), i);
        edit(&world, (struct generation){.spec = spec.data, .written = 100 * i});
    }
    AUTO(json_object) *stored = history_build(latest(&world));
    ck_assert_uint_lt(build_json(stored).length, 80000);
    assert_cause(&world, 99, "", BEFORE_RULE);
    assert_cause(&world, 150, "", NOT_KNOWN);
    assert_cause(&world, 3050, "", "created before match was edited");
    assert_cause(&world, 4950, "", MISSED);
}
END_TEST

#define STANDBY "match: {podSelector: {matchLabels: {role: standby}}}, "
#define OWNED "ownerReferences: [{kind: StatefulSet, name: db, controller: true}]"

/* A pod has got the rule as a standby, in the first generation, and has since been promoted. */
static const struct {
    const char *owner, *second_generation;
    bool has_leftover;
} promotions[] = {
    {OWNED, "priority: 1, " STANDBY RULE, false},
    {"ownerReferences: []", STANDBY RULE, true},
    {OWNED, STANDBY EDITED, true},
    {OWNED, "match: {podSelector: {matchLabels: {role: other}}}, " RULE, true},
};

START_TEST(a_relabelled_pod_has_no_leftover_if_the_next_would_get_the_same)
{
    AUTO(arena) arena = {0};
    AUTO(world) world = {0};
    struct engine engine = world_engine(&world);
    struct text yaml = arena_printf(&arena,
                                    "metadata: {name: db-0, creationTimestamp: '%s', %s,"
                                    " labels: {role: standby}}\n"
                                    "spec: {containers: [{name: app, image: 'app:1'}]}",
                                    timestamp_seconds(150).string, promotions[_i].owner);
    struct pod_request request = {
        .moment = MOMENT_CREATE, .pod = parsed(&arena, yaml.data), .namespace = text_of("shop")};

    edit(&world, (struct generation){.spec = STANDBY RULE, .written = CREATED});
    ck_assert(engine_run_pod(&engine, &request, &arena).changed);
    draft_replace(&(struct draft){.arena = &arena}, slice_at(request.pod, "metadata.labels.role"),
                  DRAFT_STRING(text_of("primary")));
    request.pod = slice_copy(&arena, request.pod);
    request.moment = MOMENT_RECONCILE;
    edit(&world, (struct generation){.spec = promotions[_i].second_generation, .written = 200});
    struct outcome outcome = engine_run_pod(&engine, &request, &arena);
    const struct verdict *verdict = outcome_find(&outcome, &world.rules, text_of("p"));

    ck_assert_int_eq(verdict && verdict_has_reason(verdict, REASON_LEFTOVER),
                     promotions[_i].has_leftover);
}
END_TEST

static const char *const garbled[] = {
    "7",
    "[1]",
    "{periods: 1, rules: a}",
    "{periods: [1, {onset: [], match: '['}, {onset: a, match: '{\"percent\":\"a\"}'}], rules: [1]}",
};

START_TEST(a_garbled_history_is_as_good_as_none)
{
    AUTO(arena) arena = {0};
    AUTO(world) world = {0};

    edit(&world, (struct generation){.spec = EVERY_POD RULE, .written = CREATED});
    history_read(latest(&world), parsed(&arena, garbled[_i]));
    assert_cause(&world, 150, "", BEFORE_RULE);
    edit(&world, (struct generation){.spec = EVERY_POD RULE, .written = 200});
    assert_cause(&world, 250, "", MISSED);
}
END_TEST

SUITE(engine_cause)
{
    tcase_add_loop_test(tests, a_pod_is_told_the_cause_for_its_age, 0, COUNT_OF(lives));
    tcase_add_test(tests, another_rule_in_the_record_shows_that_the_webhook_was_reached);
    tcase_add_test(tests, a_planned_change_is_younger_than_any_pod);
    tcase_add_test(tests, what_is_kept_is_bounded_and_the_rest_is_not_guessed);
    tcase_add_loop_test(tests, a_relabelled_pod_has_no_leftover_if_the_next_would_get_the_same, 0,
                        COUNT_OF(promotions));
    tcase_add_loop_test(tests, a_garbled_history_is_as_good_as_none, 0, COUNT_OF(garbled));
}
