#include "suite.h"

#include "pod/image.h"

#define HEX_32 "0123456789abcdef0123456789abcdef"
#define SHA256 "sha256:" HEX_32 HEX_32

static const struct {
    const char *written, *registry, *repository, *tag, *digest;
    bool is_latest;
} references[] = {
    {"nginx", "docker.io", "library/nginx", NULL, NULL, true},
    {"nginx:latest", "docker.io", "library/nginx", "latest", NULL, true},
    {"nginx:_1.27-Alpine", "docker.io", "library/nginx", "_1.27-Alpine", NULL, false},
    {"nginx@" SHA256, "docker.io", "library/nginx", NULL, SHA256, false},
    {"nginx:latest@" SHA256, "docker.io", "library/nginx", "latest", SHA256, true},
    {"bitnami/redis:7", "docker.io", "bitnami/redis", "7", NULL, false},
    {"docker.io/nginx", "docker.io", "library/nginx", NULL, NULL, true},
    {"index.docker.io/nginx", "docker.io", "library/nginx", NULL, NULL, true},
    {"example.com", "docker.io", "library/example.com", NULL, NULL, true},
    {"localhost:5000", "docker.io", "library/localhost", "5000", NULL, false},
    {"localhost/a", "localhost", "a", NULL, NULL, true},
    {"host:5000/a/b:1@" SHA256, "host:5000", "a/b", "1", SHA256, false},
    {"[fd00::1]:5000/a", "[fd00::1]:5000", "a", NULL, NULL, true},
    {"Quay.io/a__b/c---d.e_f", "Quay.io", "a__b/c---d.e_f", NULL, NULL, true},
    {"Host/a", "Host", "a", NULL, NULL, true},
    {"my_host.example/a", "my_host.example", "a", NULL, NULL, true},
};

START_TEST(a_reference_is_read_in_its_full_form)
{
    AUTO(arena) arena = {0};
    struct text written = text_of(references[_i].written);
    struct image image;

    ck_assert(image_parse(&arena, written, &image));
    assert_text_eq(image.registry, references[_i].registry);
    assert_text_eq(image.repository, references[_i].repository);
    ck_assert_pstr_eq(arena_copy(&arena, image.tag).data, references[_i].tag);
    ck_assert_pstr_eq(arena_copy(&arena, image.digest).data, references[_i].digest);
    ck_assert(image_is_well_formed(written));
    ck_assert_int_eq(image_is_latest(written), references[_i].is_latest);
}
END_TEST

static const char *const malformed[] = {
    NULL,
    "",
    "Nginx",
    "nginx ",
    "nginx:",
    "nginx:.1",
    "nginx:1:2",
    "nginx@",
    ":1",
    "/nginx",
    "nginx/",
    "a//b",
    "a..b",
    "a___b",
    "a-",
    "a.io/B",
    "-a.io/b",
    "a.io:/b",
    "a.io:x/b",
    "[]/a",
    "[[A/a",
    "my_host.example:5000/a",
    "https://a.io/b",
    "a@sha256:1",
    ("a@md5:" HEX_32),
    ("a@" SHA256 ":1"),
    ("a@sha512:" HEX_32 HEX_32),
    (HEX_32 HEX_32),
};

START_TEST(what_a_kubelet_cannot_read_is_refused)
{
    AUTO(arena) arena = {0};
    struct image image;

    ck_assert(!image_parse(&arena, text_of(malformed[_i]), &image));
    ck_assert(!image_is_well_formed(text_of(malformed[_i])));
    ck_assert(!image_is_latest(text_of(malformed[_i])));
}
END_TEST

/* How many zeros may follow. A path has 255 characters in its full form, and a tag 128. */
static const struct {
    const char *start;
    int room;
} limits[] = {{"a.io/", 255}, {"", 247}, {"a/", 253}, {"a_b.io/", 248}, {"a:", 128}};

START_TEST(paths_and_tags_have_a_longest)
{
    AUTO(arena) arena = {0};
    struct text longer = arena_printf(&arena, "%s%0*d", limits[_i].start, limits[_i].room + 1, 0);

    ck_assert(!image_is_well_formed(longer));
    ck_assert(image_is_well_formed((struct text){longer.data, longer.length - 1}));
}
END_TEST

START_TEST(a_name_has_its_registry_in_lowercase)
{
    AUTO(arena) arena = {0};
    struct image image;

    ck_assert(image_parse(&arena, text_of("Quay.IO:443/a/b:Tag@" SHA256), &image));
    assert_text_eq(image_name(&arena, &image), "quay.io:443/a/b");
}
END_TEST

static const struct {
    const char *written, *full;
    bool names_registry;
} prefixes[] = {
    {"docker.io", "docker.io", true},
    {"Index.Docker.io", "docker.io", true},
    {"index.docker.io/bitnami", "docker.io/bitnami", true},
    {"Mirror.example.com:8/hub", "mirror.example.com:8/hub", true},
    {"localhost", "localhost", true},
    {"localhost:1", "localhost:1", true},
    {"[FD00::1]", "[fd00::1]", true},
    {"[1:2]:3", "[1:2]:3", true},
    {"registry:5000", "registry:5000", true},
    {"registry:7/x", "registry:7/x", true},
    {"nginx", "docker.io/library/nginx", false},
    {"bitnami/redis", "docker.io/bitnami/redis", false},
    {"redis:7", NULL, false},
    {"python:3.12", NULL, false},
    {"nginx@" SHA256, NULL, false},
    {"Bitnami/redis", NULL, false},
    {"https://quay.io", NULL, false},
    {"*", NULL, false},
    {"", NULL, false},
    {NULL, NULL, false},
    {"quay.io/", NULL, true},
    {"quay.io/a/", NULL, true},
    {"quay.io/a:1", NULL, true},
    {"quay.io/A", NULL, true},
};

START_TEST(a_prefix_is_a_registry_or_a_path)
{
    AUTO(arena) arena = {0};
    struct text written = text_of(prefixes[_i].written);

    ck_assert_pstr_eq(image_prefix(&arena, written).data, prefixes[_i].full);
    ck_assert_int_eq(image_names_registry(written), prefixes[_i].names_registry);
}
END_TEST

SUITE(image)
{
    tcase_add_loop_test(tests, a_reference_is_read_in_its_full_form, 0, COUNT_OF(references));
    tcase_add_loop_test(tests, what_a_kubelet_cannot_read_is_refused, 0, COUNT_OF(malformed));
    tcase_add_loop_test(tests, paths_and_tags_have_a_longest, 0, COUNT_OF(limits));
    tcase_add_test(tests, a_name_has_its_registry_in_lowercase);
    tcase_add_loop_test(tests, a_prefix_is_a_registry_or_a_path, 0, COUNT_OF(prefixes));
}
