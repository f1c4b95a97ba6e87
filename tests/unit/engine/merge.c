/* What cases can't show of merging: random references, their cost, and what is a correction. */
#include "engine/budget.h"
#include "engine/heavy.h"
#include "pod/parsed.h"
#include "pod/references.h"
#include "suite.h"
#include "json/dice.h"

enum {
    LETTERS = 7,
    PODS_A_SEED = 100,
};

/* Variables named by letters. The value of each starts with `mark`, and may refer to others. */
static const char *random_variables(struct arena *arena, struct dice *dice, const char *mark,
                                    bool may_repeat)
{
    AUTO(buffer) list = {0};
    unsigned used = 0;

    for (size_t left = 1 + roll(dice, 5); left; left--) {
        int letter = (int)roll(dice, LETTERS);
        if (used & 1U << letter && !may_repeat)
            continue;
        buffer_printf(&list, "%s{\"name\":\"%c\",\"value\":\"%s%zu", used ? "," : "", 'A' + letter,
                      mark, left);
        for (size_t references = roll(dice, 3); references; references--)
            buffer_printf(&list, "$(%c)", 'A' + (int)roll(dice, LETTERS));
        buffer_add(&list, "\"}");
        used |= 1U << letter;
    }
    return arena_copy(arena, buffer_text(&list)).data;
}

static const struct slice *pod_with(struct heavy *heavy, int containers, const char *variables)
{
    struct arena *arena = &heavy->arena;
    struct text container = arena_printf(arena, "{\"name\":\"app-#\",\"env\":[%s]}", variables);

    return slice_constant(arena, arena_printf(arena, "{\"spec\":{\"containers\":[%s]}}",
                                              heavy_list(heavy, containers, container.data))
                                     .data);
}

static void add_variables(struct heavy *heavy, int rank, const char *mode, const char *variables)
{
    struct text rules = arena_printf(
        &heavy->arena,
        "\"overlays\":[{\"name\":\"o\",\"onConflict\":\"%s\",\"container\":{\"env\":[%s]}}]", mode,
        variables);

    heavy_add_policy(heavy, heavy_name(heavy, "p", rank).data, -rank, rules.data);
}

static const struct slice *env_of(const struct slice *pod)
{
    return slice_get(slice_first(slice_at(pod, "spec.containers")), "env");
}

static const struct slice *resolve(const struct slice *user, struct text name)
{
    const struct slice *found = NULL;

    for (const struct slice *each = slice_first(user->parent); each != user;
         each = slice_skip_removed(each->next))
        found = text_equal(slice_get_string(each, "name"), name) ? each : found;
    return found;
}

static bool is_authors(const struct slice *variable)
{
    return text_starts_with(slice_get_string(variable, "value"), text_of("own"));
}

/* Each finds what it found before, or else one of ours. */
static bool authors_resolve_alike(const struct slice *before, const struct slice *after)
{
    SLICE_EACH(variable, after) {
        struct text value = slice_get_string(variable, "value");
        const struct slice *original =
            is_authors(variable) ? slice_find_by(before, "value", value) : NULL;
        REFERENCES_EACH(name, original ? value : NO_TEXT) {
            const struct slice *was = resolve(original, name), *is = resolve(variable, name);
            if (is ? is_authors(is) && !slice_equal(was, is) : was != NULL)
                return false;
        }
    }
    return true;
}

static bool is_stale(struct result result)
{
    VECTOR_EACH(verdict, &result.outcome.verdicts)
        if (verdict_has(verdict, REASON_NEEDS_RECREATION))
            return true;
    return false;
}

START_TEST(random_references_settle_and_leave_the_authors_alone)
{
    struct dice dice = {_i};

    for (int i = 0; i < PODS_A_SEED; i++) {
        AUTO(heavy) heavy = {0};
        AUTO(buffer) input = {0};
        const char *variables = "";
        for (int rank = (int)roll(&dice, 3); rank >= 0; rank--) {
            const char *mode = roll(&dice, 2) ? "Keep" : "Overwrite";
            const char *given = random_variables(&heavy.arena, &dice, "ours", false);
            add_variables(&heavy, rank, mode, given);
            buffer_printf(&input, "%d %s %s\n", rank, mode, given);
            variables = *variables && roll(&dice, 2) ? variables : given;
        }
        const char *own = random_variables(&heavy.arena, &dice, "own", true);
        /* The author may have written just what a rule gives. */
        own = roll(&dice, 4) ? own : arena_printf(&heavy.arena, "%s,%s", own, variables).data;
        const struct slice *pod = pod_with(&heavy, 1, own);
        const struct slice *admitted = heavy_run(&heavy, pod, MOMENT_CREATE).pod;

        buffer_printf(&input, "on %s gave ", own);
        slice_write(&input, env_of(admitted));
        ck_assert_msg(authors_resolve_alike(env_of(pod), env_of(admitted)), "disturbed: %s",
                      buffer_string(&input));
        ck_assert_msg(!heavy_run(&heavy, admitted, MOMENT_CREATE).outcome.changed, "unsettled: %s",
                      buffer_string(&input));
        ck_assert_msg(!is_stale(heavy_run(&heavy, admitted, MOMENT_RECONCILE)), "stale: %s",
                      buffer_string(&input));
    }
}
END_TEST

/* Each of the pod's variables uses the head of a chain that five policies give, from its head on.
 */
static size_t steps_to_order(int containers, int variables)
{
    AUTO(heavy) heavy = {0};
    const char *own = heavy_list(&heavy, variables, "{\"name\":\"V#\",\"value\":\"$(C0)\"}");

    for (int rank = 0; rank < 5; rank++)
        add_variables(
            &heavy, rank, "Keep",
            arena_printf(&heavy.arena, "{\"name\":\"C%d\",\"value\":\"$(C%d)\"}", rank, rank + 1)
                .data);
    struct result result = heavy_run(&heavy, pod_with(&heavy, containers, own), MOMENT_CREATE);
    assert_text_eq(slice_get_string(slice_first(env_of(result.pod)), "name"), "C4");
    return result.outcome.steps;
}

START_TEST(ordering_is_linear_and_fits_a_large_pod)
{
    size_t steps = steps_to_order(10, 100);

    ck_assert_uint_lt(steps_to_order(10, 1000), 11 * steps);
    ck_assert_uint_lt(steps_to_order(200, 100), 21 * steps);
}
END_TEST

#define AMD64 "tolerations: [{key: arch, value: amd64}]"
#define ARM64 "pod: {tolerations: [{key: arch, value: arm64}]}"
#define OWN_CLAIM "resourceClaims: [{name: own, resourceClaimName: c}]"

/* Running pods that lack part of a rule, and whether the first release thought them complete. */
static const struct {
    const char *spec, *overlay;
    bool is_correction;
} stale_pods[] = {
    {AMD64, ARM64, true},
    {AMD64, ARM64 ", onConflict: Overwrite", false},
    {AMD64, ARM64 ", container: {tty: true}", false},
    {"tolerations: [{key: arch, effect: NoExecute}]", ARM64, false},
    {"schedulingGates: [{name: own}]", "pod: {schedulingGates: [{name: new}]}", true},
    {"readinessGates: [{conditionType: a}]", "pod: {readinessGates: [{conditionType: b}]}", true},
    {"hostname: h", "pod: {readinessGates: [{conditionType: a}, {conditionType: b}]}", false},
    {"hostAliases: [{ip: '::1', hostnames: [a]}]",
     "pod: {hostAliases: [{ip: '::1', hostnames: [b]}]}", true},
    {"hostAliases: [{ip: '::1'}]", "pod: {hostAliases: [{ip: '::2'}]}, onConflict: Overwrite",
     false},
    {OWN_CLAIM,
     "pod: {resourceClaims: [{name: new}]}, container: {resources: {claims: [{name: new}]}}", true},
    {"hostname: h", "container: {env: [{name: A}]}", false},
};

START_TEST(what_the_first_release_would_not_have_given_is_a_correction)
{
    AUTO(heavy) heavy = {0};
    struct arena *arena = &heavy.arena;
    struct text policy =
        arena_printf(arena, "{metadata: {name: p}, spec: {match: {}, overlays: [{name: r, %s}]}}",
                     stale_pods[_i].overlay);
    struct text pod = arena_printf(
        arena, "{spec: {%s, containers: [{name: app, env: [{name: B, value: $(A)}]}]}}",
        stale_pods[_i].spec);

    world_add_policy(&heavy.world, parsed(arena, policy.data));
    struct result result = heavy_run(&heavy, parsed(arena, pod.data), MOMENT_RECONCILE);
    const struct note *note = result_verdict(&result, text_of("p"))->notes.items;
    ck_assert_int_eq(note->reason, REASON_NEEDS_RECREATION);
    ck_assert_int_eq(note->is_correction, stale_pods[_i].is_correction);
}
END_TEST

SUITE(merge)
{
    tcase_add_loop_test(tests, random_references_settle_and_leave_the_authors_alone, 0, 5);
    tcase_add_test(tests, ordering_is_linear_and_fits_a_large_pod);
    tcase_add_loop_test(tests, what_the_first_release_would_not_have_given_is_a_correction, 0,
                        COUNT_OF(stale_pods));
}
