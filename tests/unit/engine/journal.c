#include "engine/journal.h"

#include "../fuzz/support/reference.h"
#include "pod/mount_path.h"
#include "pod/parsed.h"
#include "json/dice.h"
#include "json/patch.h"

static const struct policy policy;
static const struct rule first = {.policy = &policy, .position = 1},
                         second = {.policy = &policy, .position = 2};

static const char small_pod[] = "metadata: {labels: {tier: web}, annotations: {tags: a}}\n"
                                "spec:\n"
                                "  hostname: old\n"
                                "  containers:\n"
                                "  - name: app\n"
                                "    image: app:1\n"
                                "    env: [{name: A, value: a}, {name: X, value: x}]\n"
                                "    ports: [{containerPort: 80}]\n"
                                "    volumeMounts: [{name: v, mountPath: /data}]\n";

struct bench {
    struct arena arena;
    struct budget budget;
    struct journal journal;
    struct slice *pod, *spec, *app, *env;
    struct text original;
    struct dice dice;
};

static void bench_cleanup(struct bench *bench)
{
    arena_cleanup(&bench->arena);
}

static struct text written_by(void (*write)(struct buffer *, const struct slice *),
                              struct bench *bench, const struct slice *value)
{
    AUTO(buffer) out = {0};

    write(&out, value);
    return arena_copy(&bench->arena, buffer_text(&out));
}

static void begin(struct bench *bench, const struct slice *pod)
{
    bench->original = written_by(slice_write, bench, pod);
    bench->pod = slice_parse(&bench->arena, bench->original, NULL);
    bench->spec = slice_get(bench->pod, "spec");
    bench->app = slice_first(slice_get(bench->spec, "containers"));
    bench->env = slice_get(bench->app, "env");
    bench->journal = (struct journal){.draft.arena = &bench->arena,
                                      .budget = &bench->budget,
                                      .pod = bench->pod,
                                      .spec = bench->spec};
    budget_renew(&bench->budget, PTRDIFF_MAX);
}

static struct fragment value_of(struct bench *bench, const char *yaml)
{
    const struct slice *value = parsed(&bench->arena, yaml);

    return (struct fragment){value, value};
}

static struct slice *set(struct bench *bench, const struct rule *rule, struct slice *object,
                         const char *key, const char *yaml)
{
    return journal_set(&bench->journal, rule, object, text_of(key), value_of(bench, yaml));
}

/* One a line: "RULE KIND PATH: OLD -> NEW". */
static const char *log_of(struct bench *bench)
{
    static const char *const kinds[] = {"keep", "agree", "set", "insert", "remove", "transform"};
    AUTO(buffer) log = {0};

    EDITS_EACH(edit, &bench->journal, 0)
        buffer_printf(&log, "%zu %s %s: %s -> %s\n", edit->rule ? edit->rule->position : 0,
                      kinds[edit->kind], journal_path(&bench->journal, edit->place).data,
                      written_by(slice_write_canonical, bench, edit->before).data,
                      written_by(slice_write_canonical, bench, edit->after.written).data);
    return arena_copy(&bench->arena, buffer_text(&log)).data;
}

START_TEST(each_edit_is_logged_with_its_rule_path_and_values)
{
    AUTO(bench) bench = {0};
    struct journal *journal = &bench.journal;

    begin(&bench, parsed(&bench.arena, small_pod));
    set(&bench, &first, bench.spec, "hostname", "new");
    set(&bench, &second, bench.spec, "subdomain", "shop");
    journal_insert(journal, &first, bench.env, slice_first(bench.env), value_of(&bench, "name: B"));
    journal_replace(journal, &second, bench.env->last, value_of(&bench, "name: X"));
    journal_remove(journal, &first, slice_first(bench.env)->next);
    journal_transform(journal, &second, slice_get(bench.app, "image"), text_of("mirror/app:1"));
    set(&bench, &first, slice_first(slice_get(bench.app, "ports")), "hostPort", "8080");
    journal_hold(journal, &first, slice_first(slice_get(bench.app, "volumeMounts")), EDIT_KEEP);
    journal_remove(journal, NULL, slice_at(bench.pod, "metadata.labels.tier"));
    ck_assert_str_eq(
        log_of(&bench),
        "1 set spec.hostname: \"old\" -> \"new\"\n"
        "2 set spec.subdomain: null -> \"shop\"\n"
        "1 insert spec.containers[app].env[B]: null -> {\"name\":\"B\"}\n"
        "2 set spec.containers[app].env[X]: {\"name\":\"X\",\"value\":\"x\"} -> {\"name\":\"X\"}\n"
        "1 remove spec.containers[app].env[A]: {\"name\":\"A\",\"value\":\"a\"} -> null\n"
        "2 transform spec.containers[app].image: \"app:1\" -> \"mirror/app:1\"\n"
        "1 set spec.containers[app].ports[80].hostPort: null -> 8080\n"
        "1 keep spec.containers[app].volumeMounts[/data]: null -> null\n"
        "0 remove metadata.labels.tier: \"web\" -> null\n");
    ck_assert_uint_eq(journal->changes, 8);
    assert_text_eq(written_by(slice_write_canonical, &bench, bench.env),
                   "[{\"name\":\"B\"},{\"name\":\"X\"}]");
}
END_TEST

START_TEST(removing_what_is_absent_is_no_edit)
{
    AUTO(bench) bench = {0};

    begin(&bench, parsed(&bench.arena, small_pod));
    struct slice *hostname = slice_get(bench.spec, "hostname");
    journal_remove(&bench.journal, &first, hostname);
    journal_remove(&bench.journal, &second, hostname);
    journal_remove(&bench.journal, &second, NULL);
    ck_assert_str_eq(log_of(&bench), "1 remove spec.hostname: \"old\" -> null\n");
}
END_TEST

START_TEST(the_first_rule_to_want_a_place_wins_it_for_the_round)
{
    AUTO(bench) bench = {0};
    struct journal *journal = &bench.journal;

    begin(&bench, parsed(&bench.arena, small_pod));
    struct slice *kept = slice_first(bench.env), *removed = bench.env->last;
    struct slice *places[] = {set(&bench, &first, bench.spec, "hostname", "new"), kept, removed,
                              slice_get(kept, "value")};
    journal_hold(journal, &first, kept, EDIT_KEEP);
    journal_remove(journal, &first, removed);
    journal_hold(journal, &second, places[0], EDIT_AGREE);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        ck_assert_ptr_eq(journal_rival(journal, &second, places[i]), &first);
        ck_assert_ptr_null(journal_rival(journal, &first, places[i]));
    }
    ck_assert_ptr_null(journal_rival(journal, &second, bench.env));
    ck_assert(journal_is_rules_own(journal, &second, places[0]));
    ck_assert(!journal_is_rules_own(journal, &first, kept));

    journal->round_start = journal->edits.count;
    ck_assert_ptr_null(journal_rival(journal, &second, kept));
    journal_hold(journal, &second, kept, EDIT_AGREE);
    ck_assert_ptr_eq(journal_rival(journal, &first, kept), &second);
}
END_TEST

START_TEST(adding_a_container_wins_only_its_name)
{
    AUTO(bench) bench = {0};

    begin(&bench, parsed(&bench.arena, small_pod));
    struct slice *added = journal_insert(&bench.journal, &first, bench.app->parent, NULL,
                                         value_of(&bench, "{name: proxy, image: i}"));
    ck_assert_ptr_eq(journal_rival(&bench.journal, &second, added), &first);
    ck_assert_ptr_null(journal_rival(&bench.journal, &second, slice_get(added, "image")));
}
END_TEST

START_TEST(a_transform_wins_nothing)
{
    AUTO(bench) bench = {0};

    begin(&bench, parsed(&bench.arena, small_pod));
    struct slice *image = slice_get(bench.app, "image");
    journal_transform(&bench.journal, &first, image, text_of("mirror/app:1"));
    ck_assert_ptr_null(journal_rival(&bench.journal, &second, image));
    set(&bench, &second, bench.app, "image", "other");
    journal_transform(&bench.journal, &first, image, text_of("mirror/other"));
    ck_assert_ptr_eq(journal_rival(&bench.journal, &first, image), &second);
}
END_TEST

START_TEST(the_original_outlasts_any_edits)
{
    AUTO(bench) bench = {0};
    struct journal *journal = &bench.journal;

    begin(&bench, parsed(&bench.arena, small_pod));
    struct slice *image = slice_get(bench.app, "image");
    journal_hold(journal, &first, image, EDIT_KEEP);
    assert_text_eq(slice_string(journal_original(journal, image)), "app:1");
    journal_transform(journal, &first, image, text_of("mirror/app:1"));
    journal_hold(journal, &second, image, EDIT_AGREE);
    journal_remove(journal, &second, image);
    set(&bench, &second, bench.app, "image", "other");
    assert_text_eq(slice_string(journal_original(journal, image)), "app:1");

    set(&bench, &first, bench.spec, "subdomain", "one");
    ck_assert_ptr_null(
        journal_original(journal, set(&bench, &second, bench.spec, "subdomain", "two")));
}
END_TEST

START_TEST(a_rollback_takes_back_values_winners_and_sizes)
{
    AUTO(bench) bench = {0};
    struct journal *journal = &bench.journal;

    begin(&bench, parsed(&bench.arena, small_pod));
    struct slice *annotations = slice_at(bench.pod, "metadata.annotations");
    struct slice *tags = set(&bench, &first, annotations, "tags", "abc"), *x = bench.env->last;
    struct text json = written_by(slice_write, &bench, bench.pod);
    const struct journal mark = *journal;

    journal->round_start = journal->edits.count;
    journal_remove(journal, &second, tags);
    journal_remove(journal, &second, x);
    set(&bench, &second, annotations, "owner", "shop");
    set(&bench, &second, slice_at(bench.pod, "metadata.labels"), "not-an-annotation", "v");
    ck_assert_int_eq(journal->annotation_growth, strlen("ownershop") - strlen("tagsa"));
    journal_rollback(journal, &mark);

    assert_text_eq(written_by(slice_write, &bench, bench.pod), json.data);
    ck_assert_str_eq(log_of(&bench), "1 set metadata.annotations.tags: \"a\" -> \"abc\"\n");
    ck_assert_ptr_eq(journal_rival(journal, &second, tags), &first);
    ck_assert_ptr_null(journal_rival(journal, &first, x));
    ck_assert_uint_eq(journal->changes, 1);
    ck_assert_int_eq(journal->annotation_growth, 2);
    ck_assert_int_eq(journal->draft.growth, 2);
}
END_TEST

enum {
    KEYS = 24, /* few, so that they repeat */
};

static const struct list_kind {
    const char *name, *key_name;
    enum schema_id schema;
} list_kinds[] = {
    {"env", "name", SCHEMA_Container_env},
    {"volumeMounts", "mountPath", SCHEMA_Container_volumeMounts},
};

/* Paths lie inside one another, and each has several spellings. */
static struct text key_numbered(struct bench *bench, const struct list_kind *kind, size_t number)
{
    static const char *const slashes[] = {"/", "//", "/./"};

    if (kind->schema == SCHEMA_Container_env)
        return arena_printf(&bench->arena, "V%zu", number);
    const char *slash = slashes[roll(&bench->dice, COUNT_OF(slashes))];
    return number < 4 ? arena_printf(&bench->arena, "/%zu%s", number, slash)
                      : arena_printf(&bench->arena, "/%zu%s%zu", number % 4, slash, number);
}

/* No two are alike, so a patch of the wrong one shows. */
static struct fragment entry_with(struct bench *bench, const struct list_kind *kind,
                                  struct text key)
{
    struct text json = arena_printf(&bench->arena, "{\"%s\":\"%.*s\",\"n\":%zu}", kind->key_name,
                                    TEXT_ARGS(key), roll(&bench->dice, 1000000));
    const struct slice *entry = slice_constant(&bench->arena, json.data);

    return (struct fragment){entry, entry};
}

static struct fragment random_entry(struct bench *bench, const struct list_kind *kind)
{
    return entry_with(bench, kind, key_numbered(bench, kind, roll(&bench->dice, KEYS)));
}

static void edit_at_random(struct bench *bench, const struct list_kind *kind)
{
    struct slice *list = slice_get(bench->app, kind->name), *entry = roll_item(&bench->dice, list);
    size_t choice = entry ? roll(&bench->dice, 8) : 0;

    if (choice < 3)
        journal_insert(&bench->journal, &first, list, choice ? entry : NULL,
                       random_entry(bench, kind));
    else if (choice < 5)
        journal_remove(&bench->journal, &first, entry);
    else if (choice == 7)
        journal_move(&bench->journal, &second, entry, roll_item(&bench->dice, list));
    else if (choice == 5)
        journal_replace(&bench->journal, &first, entry,
                        entry_with(bench, kind, slice_get_string(entry, kind->key_name)));
    else
        journal_set(&bench->journal, &second, entry, text_of("n"),
                    journal_string(&bench->journal, text_of("edited")));
}

typedef void bench_check(struct bench *bench, const struct list_kind *kind);

/* Some of the edits are runs of their own, which are then taken back. */
static void edit_and_check(struct bench *bench, const struct list_kind *kind, int edits,
                           bench_check *check)
{
    for (int i = 0; i < edits; i++) {
        if (roll(&bench->dice, 8)) {
            edit_at_random(bench, kind);
        } else {
            const struct journal mark = bench->journal;
            struct text json = written_by(slice_write, bench, bench->pod);
            edit_and_check(bench, kind, edits / 6, check);
            journal_rollback(&bench->journal, &mark);
            assert_text_eq(written_by(slice_write, bench, bench->pod), json.data);
        }
        check(bench, kind);
    }
}

/* Some lists start too short to be indexed, and grow. */
static void run_at_random(struct bench *bench, int seed, bench_check *check)
{
    const struct list_kind *kind = &list_kinds[seed % COUNT_OF(list_kinds)];

    bench->dice = (struct dice){seed};
    begin(bench, parsed(&bench->arena, small_pod));
    for (int i = 0; i < 12 + seed; i++)
        draft_append(&bench->journal.draft, slice_get(bench->app, kind->name),
                     random_entry(bench, kind).written);
    begin(bench, bench->pod);
    edit_and_check(bench, kind, 60, check);
}

static void check_patch(struct bench *bench, const struct list_kind *kind UNUSED)
{
    assert_patch_gives(bench->original, written_by(patch_write, bench, bench->pod), bench->pod);
}

START_TEST(the_patch_of_random_edits_gives_the_edited_pod)
{
    AUTO(bench) bench = {0};

    run_at_random(&bench, _i, check_patch);
}
END_TEST

static bool has(struct slices entries, const struct slice *entry)
{
    VECTOR_EACH(each, &entries)
        if (*each == entry)
            return true;
    return false;
}

static bool finds_as_a_scan(struct bench *bench, struct slice *list, const struct list_kind *kind,
                            struct text key)
{
    struct slices found =
        list_find(&bench->arena, &bench->budget, list, &schemas[kind->schema], key);
    size_t count = 0;

    SLICE_EACH(entry, list)
        if (relate_paths(slice_get_string(entry, kind->key_name), key) == PATHS_SAME &&
            (count == found.count || found.items[count++] != entry))
            return false;
    return count == found.count;
}

static bool finds_nested(struct bench *bench, struct slice *mounts, struct text path)
{
    struct slices found = list_find_nested(&bench->arena, &bench->budget, mounts, path);

    SLICE_EACH(mount, mounts)
        if (relate_paths(slice_get_string(mount, "mountPath"), path) > PATHS_SAME &&
            !has(found, mount))
            return false;
    VECTOR_EACH(mount, &found)
        if ((*mount)->parent != mounts || slice_is_gone(*mount))
            return false;
    return true;
}

static void check_look_ups(struct bench *bench, const struct list_kind *kind)
{
    struct slice *list = slice_get(bench->app, kind->name);

    for (size_t number = 0; number < KEYS; number++) {
        struct text key = key_numbered(bench, kind, number);
        if (!finds_as_a_scan(bench, list, kind, key) ||
            (kind->schema == SCHEMA_Container_volumeMounts && !finds_nested(bench, list, key)))
            ck_abort_msg("%s is misread in %s", key.data,
                         written_by(slice_write, bench, list).data);
    }
}

START_TEST(look_ups_agree_with_a_scan_through_random_edits)
{
    AUTO(bench) bench = {0};

    run_at_random(&bench, _i, check_look_ups);
    ck_assert(bench.env->index || slice_get(bench.app, "volumeMounts")->index);
}
END_TEST

SUITE(journal)
{
    tcase_add_test(tests, each_edit_is_logged_with_its_rule_path_and_values);
    tcase_add_test(tests, removing_what_is_absent_is_no_edit);
    tcase_add_test(tests, the_first_rule_to_want_a_place_wins_it_for_the_round);
    tcase_add_test(tests, adding_a_container_wins_only_its_name);
    tcase_add_test(tests, a_transform_wins_nothing);
    tcase_add_test(tests, the_original_outlasts_any_edits);
    tcase_add_test(tests, a_rollback_takes_back_values_winners_and_sizes);
    tcase_add_loop_test(tests, the_patch_of_random_edits_gives_the_edited_pod, 0, 10);
    tcase_add_loop_test(tests, look_ups_agree_with_a_scan_through_random_edits, 0, 16);
}
