#include "cache/policies/generations.h"

#include "cache/policies/last_valid.h"
#include "policy/compiled.h"
#include "policy/dry_run/dry_run.h"
#include "policy/edition.h"
#include "json/draft.h"

#define GOOD(value) "{match: {}, overlays: [{name: a, pod: {hostname: " value "}}]}"
#define TYPO "{match: {}, overlays: [{name: a, pod: {hostnme: a}}]}"
#define READY(generation, members)      \
    "{observedGeneration: " #generation \
    ", conditions: [{type: Ready, observedGeneration: " #generation ", " members "}]}"

static struct arena arena;

static void free_arena(void)
{
    arena_cleanup(&arena);
}

static const struct slice *resource(int generation, const char *spec, const char *status)
{
    return parsed(&arena, arena_printf(&arena,
                                       "metadata: {name: p, uid: u, generation: %d}\n"
                                       "spec: %s\nstatus: %s",
                                       generation, spec, status)
                              .data);
}

static enum sighting see(struct generations *generations, int generation, const char *spec)
{
    return generations_see(generations, resource(generation, spec, "{}"));
}

static void refuse(struct generations *generations)
{
    dry_run_reject(generations->candidate->policy, 0, NULL);
    generations_judge(generations, 0);
}

static int64_t number_of(const struct generation *generation)
{
    return generation ? generation->policy->generation : 0;
}

static struct slice *written(struct generation *generation, const struct revision *all)
{
    AUTO(buffer) json = {0};

    ck_assert(revision_write(generation, all, NULL, &json));
    return slice_parse(&arena, arena_copy(&arena, buffer_text(&json)), NULL);
}

/* The ControllerRevision that another replica would make. */
static struct slice *stored(int generation, const char *spec, const char *status)
{
    AUTO(generations) other = {0};

    generations_see(&other, resource(generation, spec, status));
    dry_run_offline(other.candidate->policy);
    generations_judge(&other, 0);
    return written(other.in_force, NULL);
}

static struct revision *listed(const struct slice *object, struct revision *rest)
{
    struct revision *revision = revision_read(object);

    revision->next = rest;
    return revision;
}

static struct slice *with_data(struct slice *object, const char *key, const char *json)
{
    struct draft draft = {.arena = &arena};

    draft_put(&draft, slice_get(object, "data"), text_of(key), slice_constant(&arena, json));
    return object;
}

START_TEST(edits_are_judged_newest_first_until_one_is_valid)
{
    AUTO(generations) generations = {0};

    see(&generations, 1, GOOD("a"));
    see(&generations, 2, GOOD("b"));
    see(&generations, 3, GOOD("c"));
    see(&generations, 4, TYPO);
    ck_assert_int_eq(number_of(generations.candidate), 3);
    refuse(&generations);
    generations_judge(&generations, 0);
    ck_assert_int_eq(number_of(generations.in_force), 2);
    ck_assert_ptr_null(generations.candidate);
    ck_assert_int_eq(generations.latest->state, POLICY_INVALID);
    ck_assert_uint_eq(generations.all.count, 2);
}
END_TEST

START_TEST(unjudged_edits_do_not_pile_up)
{
    AUTO(generations) generations = {0};

    for (int generation = 1; generation <= 100; generation++)
        see(&generations, generation, GOOD("a"));
    ck_assert_uint_eq(generations.all.count, 8);
    ck_assert_int_eq(number_of(generations.candidate), 100);
}
END_TEST

START_TEST(a_stored_verdict_wins_over_our_refusal_but_waits_for_its_generation)
{
    AUTO(generations) generations = {0};
    AUTO(revision) *all = listed(stored(2, GOOD("b"), "{}"), NULL);

    see(&generations, 1, GOOD("a"));
    generations_recall(&generations, all);
    ck_assert_ptr_null(generations.in_force);
    see(&generations, 2, GOOD("b"));
    refuse(&generations);
    generations_recall(&generations, all);
    ck_assert_int_eq(generations.latest->state, POLICY_VALID);
    ck_assert_ptr_eq(generations.in_force, generations.latest);
    ck_assert_ptr_null(generations.candidate);
}
END_TEST

START_TEST(a_number_that_is_used_again_is_another_generation)
{
    AUTO(generations) generations = {0};
    AUTO(revision) *all =
        listed(stored(2, GOOD("lost"), "{}"), listed(stored(1, GOOD("a"), "{}"), NULL));

    see(&generations, 2, GOOD("lost"));
    generations_recall(&generations, all);
    ck_assert_int_eq(
        see(&generations, 2,
            "{mode: Enforce, match: {}, overlays: [{name: a, pod: {hostname: lost}}]}"),
        SIGHTING_SAME);
    ck_assert_int_eq(see(&generations, 2, TYPO), SIGHTING_RESTORED);
    generations_recall(&generations, all);
    ck_assert_int_eq(number_of(generations.in_force), 1);
    ck_assert_int_eq(revision_fate(all, all, generations.latest->policy), REVISION_ORPHANED);
    ck_assert_int_eq(revision_fate(all->next, all, generations.latest->policy), REVISION_KEPT);

    see(&generations, 1, GOOD("other"));
    generations_drop_lost(&generations);
    ck_assert_ptr_nonnull(generations.in_force);
    refuse(&generations);
    generations_drop_lost(&generations);
    ck_assert_ptr_null(generations.in_force);
}
END_TEST

START_TEST(a_policy_with_a_copied_uid_takes_no_others_revision)
{
    AUTO(generations) copy = {0};
    AUTO(revision) *all = listed(stored(1, GOOD("a"), "{}"), NULL);

    generations_see(&copy,
                    parsed(&arena, "{metadata: {name: q, uid: u, generation: 2}, spec: " TYPO "}"));
    generations_recall(&copy, all);
    ck_assert_ptr_null(copy.in_force);
}
END_TEST

START_TEST(what_only_the_server_knows_is_stored)
{
    AUTO(generations) first = {0}, second = {0};

    see(&first, 1, GOOD("a, volumes: [{name: v, future: {size: '0.5'}}]"));
    dry_run_accept(first.candidate->policy, 0,
                   parsed(&arena, "template: {spec: {hostname: a, "
                                  "volumes: [{name: v, future: {size: 500m, mode: Fast}}]}}"));
    generations_judge(&first, 0);
    AUTO(revision) *all = listed(written(first.in_force, NULL), NULL);
    const struct generation *own = first.in_force;
    generations_recall(&first, all);
    ck_assert_ptr_eq(first.in_force, own);

    see(&second, 2, TYPO);
    generations_recall(&second, all);
    ck_assert(slice_equal(
        overlay_in(second.in_force->policy, 0)->pod.normal,
        parsed(&arena, "{hostname: a, volumes: [{name: v, future: {size: 500m, mode: Fast}}]}")));
}
END_TEST

static const struct {
    const char *key, *json;
    enum revision_form form;
} alterations[] = {
    {"version", "2", REVISION_FOREIGN},
    {"version", "\"1\"", REVISION_GARBLED},
    {"policy", "[]", REVISION_GARBLED},
    {"policy", "{\"metadata\":{\"name\":\"q\",\"uid\":\"u\",\"generation\":1},\"spec\":{}}",
     REVISION_GARBLED},
    {"policy",
     "{\"metadata\":{\"name\":\"p\",\"uid\":\"u\",\"generation\":1},\"spec\":{\"later\":1}}",
     REVISION_FOREIGN},
    {"normalForms", "{\"overlays[a]\":{\"pod\":{\"hostname\":[1]}}}", REVISION_READABLE},
    {"history", "7", REVISION_READABLE},
};

START_TEST(an_altered_revision_does_no_harm)
{
    AUTO(generations) generations = {0};
    AUTO(revision) *all = listed(
        with_data(stored(1, GOOD("a"), "{}"), alterations[_i].key, alterations[_i].json), NULL);

    ck_assert_int_eq(all->form, alterations[_i].form);
    see(&generations, 1, GOOD("a"));
    generations_recall(&generations, all);
    ck_assert_int_eq(generations.in_force != NULL, all->form == REVISION_READABLE);
    if (generations.candidate)
        generations_judge(&generations, 0);
    const struct policy *policy = generations.in_force->policy;
    ck_assert(slice_equal(overlay_in(policy, 0)->pod.normal, parsed(&arena, "hostname: a")));
    ck_assert_int_eq(revisions_cover(all, policy), all->form == REVISION_READABLE);
    ck_assert_int_eq(revision_fate(all, all, policy),
                     all->form == REVISION_GARBLED ? REVISION_NEEDLESS : REVISION_KEPT);
    ck_assert(
        !text_is(slice_string_at(written(generations.in_force, all), "metadata.name"), all->name));
}
END_TEST

START_TEST(an_upgrades_hold_outlasts_a_typo_and_its_undoing)
{
    AUTO(generations) generations = {0};
    AUTO(revision) *all = listed(stored(1, GOOD("a"), "{}"),
                                 listed(stored(1, GOOD("a"), READY(1, "reason: Enforcing")), NULL));

    see(&generations, 2, TYPO);
    generations_recall(&generations, all);
    ck_assert(generations.in_force->policy->predates_edition);
    see(&generations, 3, GOOD("a"));
    generations_judge(&generations, 0);
    ck_assert(generations.in_force->policy->predates_edition);
    see(&generations, 4, GOOD("b"));
    generations_judge(&generations, 0);
    ck_assert(!generations.in_force->policy->predates_edition);
}
END_TEST

static const struct {
    const char *spec, *status;
    bool has_revisions;
    int in_force;
    bool was_invalid;
    const char *problem; /* of the newer generation */
} readings[] = {
    {GOOD("b"), "{}", true, 2, false, NULL},
    {GOOD("b"), READY(2, "edition: 2, reason: CannotCheck"), true, 1, false, NULL},
    {GOOD("b"), READY(2, "edition: 2, reason: CannotCheck"), false, 2, false, NULL},
    {GOOD("b"), READY(2, "edition: 2, reason: Invalid, message: bad"), false, 0, false, "bad"},
    {GOOD("b"), READY(2, "reason: Invalid, message: bad; generation 1 stays in force"), true, 1,
     false, "bad"},
    /* The first release switched it off, so only an upgrade has put it back in force. */
    {GOOD("b"), READY(2, "reason: Invalid, message: bad"), true, 1, true, "bad"},
};

START_TEST(a_reader_finds_what_is_in_force)
{
    struct slices revisions = {0};

    if (readings[_i].has_revisions) {
        VECTOR_PUSH(&arena, &revisions, parsed(&arena, "metadata: {name: web-5d4f}"));
        VECTOR_PUSH(&arena, &revisions, stored(1, GOOD("a"), "{}"));
    }
    struct last_valid found =
        last_valid_find(resource(2, readings[_i].spec, readings[_i].status), &revisions, 0);
    AUTO(policy) *in_force = found.in_force, *newer = found.newer;
    ck_assert_int_eq(in_force ? in_force->generation : 0, readings[_i].in_force);
    ck_assert_int_eq(in_force && in_force->was_invalid, readings[_i].was_invalid);
    ck_assert_int_eq(newer != NULL, readings[_i].in_force != 2);
    ck_assert_pstr_eq(newer && newer->problems.count ? newer->problems.items[0].cause.data : NULL,
                      readings[_i].problem);
}
END_TEST

SUITE(generations)
{
    tcase_add_checked_fixture(tests, NULL, free_arena);
    tcase_add_test(tests, edits_are_judged_newest_first_until_one_is_valid);
    tcase_add_test(tests, unjudged_edits_do_not_pile_up);
    tcase_add_test(tests, a_stored_verdict_wins_over_our_refusal_but_waits_for_its_generation);
    tcase_add_test(tests, a_number_that_is_used_again_is_another_generation);
    tcase_add_test(tests, a_policy_with_a_copied_uid_takes_no_others_revision);
    tcase_add_test(tests, what_only_the_server_knows_is_stored);
    tcase_add_loop_test(tests, an_altered_revision_does_no_harm, 0, COUNT_OF(alterations));
    tcase_add_test(tests, an_upgrades_hold_outlasts_a_typo_and_its_undoing);
    tcase_add_loop_test(tests, a_reader_finds_what_is_in_force, 0, COUNT_OF(readings));
}
