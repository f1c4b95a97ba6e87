#include "json/written.h"

#include "../fuzz/support/reference.h"
#include "base/names.h"
#include "json/dice.h"
#include "json/draft.h"
#include "json/patch.h"

START_TEST(edits_become_one_patch)
{
    AUTO(arena) arena = {0};
    struct draft draft = {.arena = &arena};
    struct slice *root = parsed(&arena, "{\"list\":[{\"n\":1.50}],\"gone\":1,\"map\":null}");
    struct slice *list = slice_get(root, "list"), *element = slice_first(list);

    draft_insert(&draft, list, element, parsed(&arena, "{\"new\": 0}"));
    draft_put(&draft, element, text_of("a/b"), DRAFT_STRING(text_of("\"")));
    draft_remove(&draft, root, text_of("gone"));
    draft_ensure(&draft, draft_ensure(&draft, root, "map", SLICE_OBJECT), "in", SLICE_ARRAY);
    draft_ensure(&draft, root, "brief", SLICE_ARRAY);
    draft_remove(&draft, root, text_of("brief"));
    assert_written(patch_write, root,
                   "[{\"op\":\"add\",\"path\":\"/list/0\",\"value\":{\"new\": 0}},"
                   "{\"op\":\"add\",\"path\":\"/list/1/a~1b\",\"value\":\"\\\"\"},"
                   "{\"op\":\"remove\",\"path\":\"/gone\"},"
                   "{\"op\":\"add\",\"path\":\"/map\",\"value\":{\"in\":[]}}]");
    assert_written(patch_write_merge, root,
                   "{\"list\":[{\"new\": 0},{\"n\":1.50,\"a/b\":\"\\\"\"}],"
                   "\"gone\":null,\"map\":{\"in\":[]}}");
}
END_TEST

START_TEST(rollback_leaves_no_trace)
{
    AUTO(arena) arena = {0};
    struct draft draft = {.arena = &arena};
    struct slice *root = parsed(&arena, "{\"list\":[1, 2],\"x\":1}");

    draft_append(&draft, slice_get(root, "list"), parsed(&arena, "3"));
    size_t mark = draft_mark(&draft);
    draft_append(&draft, slice_get(root, "list"), parsed(&arena, "4"));
    draft_replace(&draft, slice_first(slice_get(root, "list")), parsed(&arena, "0"));
    draft_remove(&draft, root, text_of("x"));
    draft_rollback(&draft, mark);
    assert_written(slice_write, root, "{\"list\":[1,2,3],\"x\":1}");
    draft_rollback(&draft, 0);
    ck_assert(!draft_changed(root));
    assert_written(slice_write, root, "{\"list\":[1, 2],\"x\":1}");
}
END_TEST

START_TEST(a_value_that_is_rolled_back_leaves_its_room_to_the_next)
{
    AUTO(arena) arena = {0};
    struct draft draft = {.arena = &arena};
    struct slice *root = parsed(&arena, "{\"x\":[1]}");
    const struct slice *value = parsed(&arena, "[{\"a\":[1,2,3]},{\"b\":{\"c\":4}}]");
    size_t size = 0;

    for (int i = 0; i < 1000; i++) {
        draft_put(&draft, root, text_of("x"), value);
        ck_assert(slice_equal(slice_get(root, "x"), value));
        draft_rollback(&draft, 0);
        size = size ?: arena_size(&arena);
    }
    ck_assert_uint_eq(arena_size(&arena), size);
    assert_written(slice_write, root, "{\"x\":[1]}");
}
END_TEST

START_TEST(a_key_has_one_operation)
{
    AUTO(arena) arena = {0};
    struct draft draft = {.arena = &arena};
    struct slice *root = parsed(&arena, "{\"back\":1,\"gone\":2,\"list\":[3,4]}");

    draft_remove(&draft, root, text_of("back"));
    draft_put(&draft, root, text_of("back"), parsed(&arena, "5"));
    draft_put(&draft, root, text_of("gone"), parsed(&arena, "6"));
    draft_remove(&draft, root, text_of("gone"));
    draft_put(&draft, root, text_of("~"), parsed(&arena, "7"));
    draft_put(&draft, root, text_of("~"), parsed(&arena, "8"));
    draft_replace(&draft, slice_get(root, "list")->last, parsed(&arena, "9"));
    assert_written(patch_write, root,
                   "[{\"op\":\"add\",\"path\":\"/back\",\"value\":5},"
                   "{\"op\":\"remove\",\"path\":\"/gone\"},"
                   "{\"op\":\"replace\",\"path\":\"/list/1\",\"value\":9},"
                   "{\"op\":\"add\",\"path\":\"/~0\",\"value\":8}]");
}
END_TEST

START_TEST(editing_a_copy_leaves_its_source_alone)
{
    AUTO(arena) arena = {0};
    struct draft draft = {.arena = &arena};
    struct slice *root = parsed(&arena, "{}"), *source = parsed(&arena, "{\"in\": [1]}");
    struct slice *copy = draft_put(&draft, root, text_of("copy"), source);

    draft_append(&draft, slice_get(copy, "in"), parsed(&arena, "2"));
    assert_written(slice_write, root, "{\"copy\":{\"in\":[1,2]}}");
    assert_written(slice_write_canonical, source, "{\"in\":[1]}");
}
END_TEST

START_TEST(an_index_counts_only_the_entries_that_remain)
{
    AUTO(arena) arena = {0};
    struct draft draft = {.arena = &arena};
    struct slice *list = parsed(&arena, "[0,1,2,{\"n\":3},4]");
    struct slice *one = slice_first(list)->next, *two = one->next, *three = two->next;

    draft_remove_item(&draft, slice_first(list));
    draft_remove_item(&draft, draft_insert(&draft, list, one, parsed(&arena, "5")));
    draft_insert(&draft, list, two, parsed(&arena, "6"));
    draft_replace(&draft, two, parsed(&arena, "7"));
    draft_remove_item(&draft, two);
    draft_remove(&draft, three, text_of("n"));
    draft_remove_item(&draft, list->last);
    assert_written(slice_write, list, "[1,6,{}]");
    assert_written(patch_write, list,
                   "[{\"op\":\"remove\",\"path\":\"/0\"},"
                   "{\"op\":\"add\",\"path\":\"/1\",\"value\":6},"
                   "{\"op\":\"remove\",\"path\":\"/2\"},"
                   "{\"op\":\"remove\",\"path\":\"/2/n\"},"
                   "{\"op\":\"remove\",\"path\":\"/3\"}]");
}
END_TEST

static void write_with_whole_lists(struct buffer *out, const struct slice *root)
{
    patch_write_with_whole_lists(out, root, NAMES("a", "", "0", "-", "x/y"));
}

START_TEST(a_whole_list_repeats_the_other_entries_as_they_were_written)
{
    AUTO(arena) arena = {0};
    struct draft draft = {.arena = &arena};
#define ODD_ENTRY "{\"n\": 12345678901234567890.10, \"n\":null,\"\\u0041\":\"\\u003c\\/\"}"
    struct slice *root = parsed(&arena, "{\"a\":[0," ODD_ENTRY ",null],\"b\":[0]}");

    SLICE_EACH(list, root) {
        draft_remove_item(&draft, slice_first(list));
        draft_append(&draft, list, parsed(&arena, "1"));
    }
    assert_written(write_with_whole_lists, root,
                   "[{\"op\":\"add\",\"path\":\"/a\",\"value\":[" ODD_ENTRY ",null,1]},"
                   "{\"op\":\"remove\",\"path\":\"/b/0\"},"
                   "{\"op\":\"add\",\"path\":\"/b/0\",\"value\":1}]");
}
END_TEST

static const struct {
    int own_bytes;
    size_t additions, operations;
} list_edits[] = {{1, 1, 1}, {100, 2, 1}, {200, 2, 2}, {200, 3, 1}, {2000, 99, 1}, {2100, 99, 99}};

START_TEST(a_list_is_set_whole_only_if_it_is_short_and_gains_enough)
{
    AUTO(arena) arena = {0};
    AUTO(buffer) patch = {0};
    struct draft draft = {.arena = &arena};
    struct slice *root = parsed(
        &arena, arena_printf(&arena, "{\"a\":[\"%*s\"]}", list_edits[_i].own_bytes, "").data);

    for (size_t i = 0; i < list_edits[_i].additions; i++)
        draft_append(&draft, slice_get(root, "a"), parsed(&arena, "1"));
    write_with_whole_lists(&patch, root);
    ck_assert_uint_eq(slice_count(parsed(&arena, buffer_string(&patch))),
                      list_edits[_i].operations);
}
END_TEST

struct editor {
    struct draft draft;
    struct dice dice;
    struct slice *root;
    int numbers; /* no two are alike, so an operation at the wrong index shows */
};

static const char *const keys[] = {"a", "b", "", "0", "-", "x/y", "~1"};

static void write_random(struct editor *editor, struct buffer *out, int depth)
{
    enum slice_type type = depth ? SLICE_STRING + roll(&editor->dice, 3) : SLICE_NUMBER;
    size_t count = roll(&editor->dice, COUNT_OF(keys));

    if (type < SLICE_ARRAY) {
        buffer_printf(out, type == SLICE_STRING ? "\"%d\"" : "%d", ++editor->numbers);
        return;
    }
    buffer_add(out, type == SLICE_ARRAY ? "[" : "{");
    for (size_t i = 0; i < count; i++) {
        buffer_add(out, i ? ", " : "");
        if (type == SLICE_OBJECT)
            buffer_printf(out, "\"%s\":", keys[i]);
        write_random(editor, out, depth - 1);
    }
    buffer_add(out, type == SLICE_ARRAY ? "]" : "}");
}

static struct slice *random_values(struct editor *editor, int count, int depth)
{
    AUTO(buffer) json = {0};

    for (int i = 0; i < count; i++) {
        buffer_add(&json, i ? "," : "[");
        write_random(editor, &json, depth);
    }
    buffer_add(&json, "]");
    return slice_parse(editor->draft.arena, arena_copy(editor->draft.arena, buffer_text(&json)),
                       NULL);
}

static struct slice *random_collection(struct editor *editor)
{
    struct slice *collection = editor->root, *item;

    while (slice_is_collection(item = roll_item(&editor->dice, collection)) &&
           roll(&editor->dice, 5))
        collection = item;
    return collection;
}

static void edit_at_random(struct editor *editor)
{
    struct slice *collection = random_collection(editor);
    struct slice *item = roll_item(&editor->dice, collection);
    const struct slice *value = slice_first(random_values(editor, 1, 2));
    struct text key = text_of(keys[roll(&editor->dice, COUNT_OF(keys))]);
    size_t choice = roll(&editor->dice, 5), count = slice_count(collection);

    if (item && choice < 2) {
        draft_remove_item(&editor->draft, item);
        count--;
    } else if (item && choice == 2) {
        draft_replace(&editor->draft, item, value);
    } else if (collection->type == SLICE_ARRAY) {
        draft_insert(&editor->draft, collection, item, value);
        count++;
    } else if (choice == 3) {
        draft_reserve(&editor->draft, collection, key);
    } else {
        count += !slice_member(collection, key);
        draft_put(&editor->draft, collection, key, value);
    }
    ck_assert_uint_eq(slice_count(collection), count);
}

static struct text written_by(void (*write)(struct buffer *, const struct slice *),
                              struct editor *editor)
{
    AUTO(buffer) out = {0};

    write(&out, editor->root);
    return arena_copy(editor->draft.arena, buffer_text(&out));
}

/* Some of the edits are runs of their own, which are then taken back. */
static void edit_and_check(struct editor *editor, struct text original, int edits)
{
    for (int i = 0; i < edits; i++) {
        edit_at_random(editor);
        struct text patch = written_by(patch_write, editor);
        assert_patch_gives(original, patch, editor->root);
        assert_patch_gives(original, written_by(write_with_whole_lists, editor), editor->root);
        if (roll(&editor->dice, 8))
            continue;
        struct text json = written_by(slice_write, editor);
        size_t mark = draft_mark(&editor->draft);
        edit_and_check(editor, original, edits / 4);
        draft_rollback(&editor->draft, mark);
        assert_written(slice_write, editor->root, json.data);
        assert_written(patch_write, editor->root, patch.data);
    }
}

START_TEST(the_patch_of_random_edits_gives_the_edited_document)
{
    AUTO(arena) arena = {0};
    struct editor editor = {.draft.arena = &arena, .dice = {_i}};

    editor.root = random_values(&editor, 6, 3);
    struct text original = editor.root->raw;
    edit_and_check(&editor, original, 32);
    draft_rollback(&editor.draft, 0);
    assert_written(slice_write, editor.root, original.data);
    assert_written(patch_write, editor.root, "[]");
}
END_TEST

SUITE(draft)
{
    tcase_add_test(tests, edits_become_one_patch);
    tcase_add_test(tests, rollback_leaves_no_trace);
    tcase_add_test(tests, a_value_that_is_rolled_back_leaves_its_room_to_the_next);
    tcase_add_test(tests, a_key_has_one_operation);
    tcase_add_test(tests, editing_a_copy_leaves_its_source_alone);
    tcase_add_test(tests, an_index_counts_only_the_entries_that_remain);
    tcase_add_test(tests, a_whole_list_repeats_the_other_entries_as_they_were_written);
    tcase_add_loop_test(tests, a_list_is_set_whole_only_if_it_is_short_and_gains_enough, 0,
                        COUNT_OF(list_edits));
    tcase_add_loop_test(tests, the_patch_of_random_edits_gives_the_edited_document, 0, 20);
}
