#include "suite.h"

#include "yaml/yaml.h"

struct example {
    const char *input, *expected;
};

/* Each document's JSON, a space between them, or the error. */
static const char *outcome(struct arena *arena, struct text input)
{
    struct yaml_documents documents = {0};
    AUTO(error) *error = NULL;
    AUTO(buffer) out = {0};

    if (!yaml_read(arena, "f", input, &documents, &error))
        return arena_copy(arena, text_of(error->message)).data;
    VECTOR_EACH(document, &documents) {
        buffer_add(&out, out.length ? " " : "");
        slice_write(&out, document->root);
    }
    return arena_copy(arena, buffer_text(&out)).data;
}

static struct yaml_document only_document(struct arena *arena, struct text input)
{
    struct yaml_documents documents = {0};

    ck_assert(yaml_read(arena, "f", input, &documents, NULL));
    ck_assert_uint_eq(documents.count, 1);
    return documents.items[0];
}

static const struct example files[] = {
    {"[y, Yes, ON, n, off, FALSE, yEs, 'yes']",
     "[true,true,true,false,false,false,\"yEs\",\"yes\"]"},
    {"[~, null, NULL, nULL, '']", "[null,null,null,\"nULL\",\"\"]"},
    {"[0644, 0o644, 0x1A4, 4_20, 0b11, -0x10, +1, -0]", "[420,420,420,420,3,-16,1,0]"},
    {"[08, 1e3, 1.0, .5, 1.10, 1e21, 0.1]", "[8,1000,1,0.5,1.1,1e+21,0.1]"},
    {"[18446744073709551615, -9223372036854775808]", "[18446744073709551615,-9223372036854775808]"},
    {"[12:30, 2025-01-02, 1.2.3, 0x, 1e999, -, ., 0b2, 0x1p3]",
     "[\"12:30\",\"2025-01-02\",\"1.2.3\",\"0x\",\"1e999\",\"-\",\".\",\"0b2\",\"0x1p3\"]"},
    {"[!!str 1, !!int '2', !!binary aGk=, !other 3]", "[\"1\",2,\"hi\",\"3\"]"},
    {"on: a\n0x10: b", "{\"true\":\"a\",\"16\":\"b\"}"},
    {"a: 1\nb: 2\na: 3", "{\"a\":3,\"b\":2}"},
    {"a: 1\n<<: {a: 2, b: 2}\nb: 3", "{\"a\":2,\"b\":3}"},
    {"- &x {a: 1}\n- <<: [*x, {a: 2, b: 2}]\n- '<<': *x",
     "[{\"a\":1},{\"a\":1,\"b\":2},{\"<<\":{\"a\":1}}]"},
    {"a: |\n  text", "{\"a\":\"text\\n\"}"},
    {"a: |\r\n  b\r\n---\r\nc: d\r\n", "{\"a\":\"b\\n\"} {\"c\":\"d\"}"},
    {"---\n# none\n--- # two\na: 1\n...\n---\nnull\n---\n", "{\"a\":1}"},
    {"", ""},
    {"\xEF\xBB\xBF---\na: 1", "{\"a\":1}"},
    {"{\n\t\"a\": \"\\ud83d\\ude00}\"}{\"b\": 1.0, \"b\": 2.0}", "{\"a\":\"😀}\"} {\"b\":2}"},
    {"{\"a\": [], \"b\": {}, \"c\": [true, null, -1E2, \"\\\\\"]}",
     "{\"a\":[],\"b\":{},\"c\":[true,null,-100,\"\\\\\"]}"},
    {"{\"a\": [1, ], \"b\": none}", "{\"a\":[1],\"b\":\"none\"}"},
    {"{\"a\": \"\\",
     "f:2:1: found unexpected end of stream while scanning a quoted scalar that starts on line 1"},
    {"a: &x [1]\nitems: *x\nb: 2", "{\"a\":[1],\"items\":[1],\"b\":2}"},
    {"&k a: 1\nb: *k", "{\"a\":1,\"b\":\"a\"}"},
    {"{\"a\": 1}\n---\n{b: 2}", "{\"a\":1} {\"b\":2}"},
    {"a: 1\n---\nb:\n\tc: 1", "f:4:1: a tab can't indent YAML; use spaces"},
    {"--- {a: 1}", "f:1:1: only a comment may follow \"---\" on its line"},
    {"%YAML 1.1\n---\na: 1", "f:1:1: kubectl reads no % directives; remove this line"},
    {"a: .inf", "f:1:4: .inf is not a number that JSON can hold; quote it to make a string"},
    {"a: !!int x", "f:1:4: the value is not a !!int"},
    {"~: 1", "f:1:1: a key can't be null; quote it"},
    {"a: {{ b }}", "f:1:5: a key can't be a list or a mapping; is this an unrendered template?"},
    {"<<: 1", "f:1:1: << takes a mapping, or a list of mappings"},
    {"&a [*a]", "f:1:5: the anchor &a contains itself"},
    {"a: &x 1\n---\nb: *x", "f:3:4: no anchor &x comes earlier in this document"},
    {"a: 1\nb: caf\xE9s\n", "{\"a\":1,\"b\":\"caf\xEF\xBF\xBDs\"}"},
    {"a: \x01", "f:1:4: control characters are not allowed; save the file as UTF-8 text"},
    {"# old Mac\ra: 1\r", "{\"a\":1}"},
    {"a: b\n\tc: d", "f:2:1: a tab can't indent YAML; use spaces"},
    {"a:\n  b: 1\n  \tc: 2", "f:3:3: a tab can't indent YAML; use spaces"},
    {"a: |\n\ttext", "f:2:1: a tab can't indent YAML; use spaces"},
    {"```yaml\na: 1\n```", "f:1:1: this is a Markdown fence; remove the line"},
    {"a:\xC2\xA0x\nb: 1", "f:1:3: this is a no-break space (U+00A0); use a plain one"},
    {"// why\n{\n  \"a\": 1\n}", "f:1:1: JSON has no comments, and YAML's start with #"},
    {"{\n  // why\n  \"a\": 1\n}", "f:2:3: JSON has no comments, and YAML's start with #"},
    {"a: b: c", "f:1:5: mapping values are not allowed in this context"},
};

START_TEST(files_read_as_in_kubectl)
{
    AUTO(arena) arena = {0};

    ck_assert_str_eq(outcome(&arena, text_of(files[_i].input)), files[_i].expected);
}
END_TEST

START_TEST(utf16_is_read_in_both_orders)
{
    AUTO(arena) arena = {0};

    ck_assert_str_eq(outcome(&arena, (struct text){"\xFF\xFE-\0 \0\x3D\xD8\0\xDE", 10}), "[\"😀\"]");
    ck_assert_str_eq(outcome(&arena, (struct text){"\xFE\xFF\0-\0 \0\xE9", 8}), "[\"é\"]");
    ck_assert_str_eq(outcome(&arena, (struct text){"\xFE\xFF\0", 3}),
                     "f:1:1: the UTF-16 text ends in half a character");
}
END_TEST

START_TEST(half_a_surrogate_pair_is_replaced)
{
    AUTO(arena) arena = {0};

    ck_assert_str_eq(outcome(&arena, (struct text){"\xFF\xFE-\0 \0\0\xDEx\0", 10}),
                     "[\"\uFFFDx\"]");
    ck_assert_str_eq(outcome(&arena, (struct text){"\xFE\xFF\0-\0 \xD8\x3D", 8}), "[\"\uFFFD\"]");
    ck_assert_str_eq(outcome(&arena, (struct text){"\xFE\xFF\0-\0 \xD8\x3D\xD8\x3D\xDE\0", 12}),
                     "[\"\uFFFD😀\"]");
}
END_TEST

static void repeat(struct buffer *out, const char *string, size_t times)
{
    while (times--)
        buffer_add(out, string);
}

static void assert_refused(struct buffer *input, const char *cause)
{
    AUTO(arena) arena = {0};
    const char *message = outcome(&arena, buffer_text(input));

    ck_assert_msg(strstr(message, cause), "%.200s", message);
    buffer_cleanup(input);
}

START_TEST(limits_hold)
{
    AUTO(buffer) input = {0};

    repeat(&input, "[", 100000);
    assert_refused(&input, "f:1:201: nested more than 200 deep");

    buffer_add(&input, "- &a0 [x]\n");
    for (int i = 1; i < 30; i++)
        buffer_printf(&input, "- &a%d [*a%d, *a%d, *a%d]\n", i, i - 1, i - 1, i - 1);
    assert_refused(&input, "aliases expand the document more than 100 times");

    buffer_add(&input, "- &a ");
    repeat(&input, "0123456789abcdef", 65536);
    repeat(&input, "\n- *a", 100);
    assert_refused(&input, "aliases expand the file by more than");

    buffer_add(&input, "- &a ");
    for (int i = 0; i < 2; i++) {
        repeat(&input, "[", 150);
        buffer_add(&input, i ? "*a" : "");
        repeat(&input, "]", 150);
        buffer_add(&input, "\n- ");
    }
    assert_refused(&input, "nested more than 200 deep");
}
END_TEST

static const struct {
    const char *head, *item_head, *item_tail, *tail;
} lists[] = {
    {"items:\n", "- a: [", "]\n", ""},
    /* The surrogate pair is no YAML, so this shows that it is read as JSON. */
    {"{\"items\": [", "{\"a\": [", "0]},", "\"\\ud83d\\ude00\"]}"},
};

static void write_list(struct buffer *out, int form, size_t items, size_t values_each)
{
    buffer_add(out, lists[form].head);
    while (items--) {
        buffer_add(out, lists[form].item_head);
        repeat(out, "[],", values_each);
        buffer_add(out, lists[form].item_tail);
    }
    buffer_add(out, lists[form].tail);
}

START_TEST(the_limit_on_values_holds_for_each_item_of_a_list)
{
    AUTO(arena) arena = {0};
    AUTO(buffer) input = {0};

    write_list(&input, _i, 1, SLICE_MOST_VALUES);
    assert_refused(&input, "the object has more than 500000 values");

    write_list(&input, _i, 2, SLICE_MOST_VALUES / 2);
    struct slice *items = slice_get(only_document(&arena, buffer_text(&input)).root, "items");
    ck_assert_uint_ge(slice_count(slice_get(slice_first(items)->next, "a")), SLICE_MOST_VALUES / 2);
}
END_TEST

static const char PLACES_YAML[] = "---\n"
                                  "spec:\n"
                                  "  labels:\n"
                                  "  - {é: 1, key: a}\n"
                                  "  map:\n"
                                  "    a: 1\n"
                                  "    a.b/c: 2\n";
static const char PLACES_JSON[] = "\n{\n"
                                  "  \"spec\": {\"labels\": [\n"
                                  "    {\"é\": \"\\\"\", \"key\": 1}]}}";

static const struct {
    const char *input, *path;
    unsigned line, column;
} places[] = {
    {PLACES_YAML, "", 2, 1},
    {PLACES_YAML, "spec.labels[0].key", 4, 12},
    {PLACES_YAML, "spec.labels[0].absent", 4, 5},
    {PLACES_YAML, "spec.labels[1].key", 3, 3},
    {PLACES_YAML, "spec.map[\"a.b/c\"]", 7, 5},
    {PLACES_YAML, "spec.map.a.b/c", 7, 5},
    {PLACES_YAML, "spec.map.a", 6, 5},
    {PLACES_JSON, "spec.labels", 3, 12},
    {PLACES_JSON, "spec.labels[0].key", 4, 17},
};

START_TEST(fields_are_located)
{
    AUTO(arena) arena = {0};
    struct yaml_document document = only_document(&arena, text_of(places[_i].input));
    struct yaml_position position = yaml_locate(&document, text_of(places[_i].path));

    ck_assert_uint_eq(position.line, places[_i].line);
    ck_assert_uint_eq(position.column, places[_i].column);
}
END_TEST

START_TEST(split_elements_keep_their_places)
{
    AUTO(arena) arena = {0};
    struct yaml_document list = only_document(&arena, text_of("items:\n- a: 1\n- b: 2\n  c: 3"));
    struct yaml_documents items = {0};

    yaml_split(&arena, &list, &items);
    ck_assert_uint_eq(items.count, 2);
    ck_assert_int_eq(slice_integer(slice_get(items.items[1].root, "c"), 0), 3);
    ck_assert_uint_eq(yaml_locate(&items.items[1], text_of("c")).line, 4);
}
END_TEST

static const struct example written[] = {
    {"[\"yes\",\"0644\",\"1e3\",\"\",\"~\",\".inf\",\"12:30\",\"128Mi\",1.5,true,null]",
     "- \"yes\"\n- \"0644\"\n- \"1e3\"\n- \"\"\n- \"~\"\n- \".inf\"\n- \"12:30\"\n- 128Mi\n- 1.5\n"
     "- true\n- null\n"},
    {"{\"on\":{},\"<<\":[],\"a\":[{\"b\":\"c: d\"}]}", "\"on\": {}\n\"<<\": []\na:\n- b: 'c: d'\n"},
    {"{\"a\":\"1\\n---\\n\",\"b\":\"\\tx\\ny\"}", "a: |\n  1\n  ---\nb: \"\\tx\\ny\"\n"},
    {"[\"1e999\",\"0xFFFFFFFFFFFFFFFFF\",\"1.2.3\",\"a\\u2028b\\n\"]",
     "- \"1e999\"\n- \"0xFFFFFFFFFFFFFFFFF\"\n- 1.2.3\n- \"a\\Lb\\n\"\n"},
    {"[\"\\u001b[31m\",\"a\\u0000b\"]", "- \"\\e[31m\"\n- \"a\\0b\"\n"},
};

START_TEST(written_yaml_reads_back)
{
    AUTO(arena) arena = {0};
    AUTO(buffer) out = {0};
    const struct slice *value = slice_parse(&arena, text_of(written[_i].input), NULL);

    yaml_write(&out, value);
    ck_assert_str_eq(buffer_string(&out), written[_i].expected);
    ck_assert(slice_equal(only_document(&arena, buffer_text(&out)).root, value));
}
END_TEST

SUITE(yaml)
{
    tcase_add_loop_test(tests, files_read_as_in_kubectl, 0, COUNT_OF(files));
    tcase_add_test(tests, utf16_is_read_in_both_orders);
    tcase_add_test(tests, half_a_surrogate_pair_is_replaced);
    tcase_add_test(tests, limits_hold);
    tcase_add_loop_test(tests, the_limit_on_values_holds_for_each_item_of_a_list, 0,
                        COUNT_OF(lists));
    tcase_add_loop_test(tests, fields_are_located, 0, COUNT_OF(places));
    tcase_add_test(tests, split_elements_keep_their_places);
    tcase_add_loop_test(tests, written_yaml_reads_back, 0, COUNT_OF(written));
}
