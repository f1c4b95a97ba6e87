/*
 * The parser of images, compared with a regular expression of the OCI distribution grammar.
 *
 * Both take the same references, and the parser's parts give the full form again.
 */
#include "support/target.h"

#include "pod/image.h"

#include <regex.h>
#include <strings.h>

#define LABEL "[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?"
#define REGISTRY "(" LABEL "(\\." LABEL ")*|\\[[a-fA-F0-9:]+])(:[0-9]+)?"
#define PART "[a-z0-9]+((\\.|_|__|-+)[a-z0-9]+)*"
#define PATH PART "(/" PART ")*"
#define TAG "[a-zA-Z0-9_][a-zA-Z0-9_.-]{0,127}"
#define DIGEST "sha(256:[a-f0-9]{64}|384:[a-f0-9]{96}|512:[a-f0-9]{128})"

enum {
    LONGEST_PATH = 255,
    LONGEST_INPUT = 700,
};

/* Each use compiles its pattern once. */
#define MATCHES(string, pattern)                   \
    ({                                             \
        static regex_t compiled;                   \
        matches(&compiled, "^" pattern, (string)); \
    })

static bool matches(regex_t *compiled, const char *pattern, const char *string)
{
    if (!compiled->re_nsub) {
        int failure = regcomp(compiled, pattern, REG_EXTENDED | REG_NOSUB);
        assert(!failure);
    }
    return regexec(compiled, string, 0, NULL, 0) == 0;
}

static const char *after_slash(const char *string)
{
    return strchr(string, '/') + 1;
}

static const char *in_full(struct arena *arena, const char *written)
{
    if (MATCHES(written, "(index\\.)?docker\\.io/"))
        written = after_slash(written);
    else if (MATCHES(written, "(localhost|[^/]*[.:A-Z][^/]*)/"))
        return written;
    return arena_printf(arena, "docker.io/%s%s", strchr(written, '/') ? "" : "library/", written)
        .data;
}

/* NULL if it is no reference. */
static const char *expected_form(struct arena *arena, struct text written)
{
    const char *string = arena_copy(arena, written).data;
    const char *full = in_full(arena, string);

    if (strlen(string) != written.length || MATCHES(string, "([a-f0-9]{64})$") ||
        !MATCHES(full, "(" REGISTRY "/)?" PATH "(:" TAG ")?(@" DIGEST ")?$"))
        return NULL;
    const char *path = MATCHES(full, REGISTRY "/") ? after_slash(full) : full;
    return strcspn(path, ":@") <= LONGEST_PATH ? full : NULL;
}

static struct text written_out(struct arena *arena, const struct image *image)
{
    return arena_printf(arena, "%.*s/%.*s%s%.*s%s%.*s", TEXT_ARGS(image->registry),
                        TEXT_ARGS(image->repository), image->tag.data ? ":" : "",
                        TEXT_ARGS(image->tag), image->digest.data ? "@" : "",
                        TEXT_ARGS(image->digest));
}

static void assert_parts_give(struct arena *arena, const struct image *image, const char *full)
{
    struct text name = image_name(arena, image);
    struct image again;
    bool parsed = image_parse(arena, text_of(full), &again);

    assert(text_is(written_out(arena, image), full));
    assert(parsed && text_is(written_out(arena, &again), full));
    assert(image->registry.length == strcspn(full, "/"));
    assert(image->repository.length == strcspn(after_slash(full), ":@"));
    assert(name.length == image->registry.length + 1 + image->repository.length);
    assert(strncasecmp(name.data, full, name.length) == 0 && !MATCHES(name.data, "(.*[A-Z])"));
}

static void check_prefix(struct arena *arena, struct text written)
{
    struct text prefix = image_prefix(arena, written);
    struct image image;

    if (!prefix.data)
        return;
    assert(MATCHES(prefix.data, REGISTRY "(/" PATH ")?$") && !MATCHES(prefix.data, "(.*[A-Z])"));
    assert(image_names_registry(prefix) && text_equal(image_prefix(arena, prefix), prefix));
    if (!image_names_registry(written)) {
        bool parsed = image_parse(arena, written, &image);
        assert(parsed && text_equal(image_name(arena, &image), prefix));
    }
}

FUZZ(written)
{
    AUTO(arena) arena = {0};
    struct image image;

    /* The regular expressions are slow, and every limit is below this. */
    written = text_truncate(written, LONGEST_INPUT);
    const char *full = expected_form(&arena, written);
    assert(image_parse(&arena, written, &image) == (full != NULL));
    assert(image_is_well_formed(written) == (full != NULL));
    assert(image_is_latest(written) ==
           (full && MATCHES(after_slash(full), "([^:@]*$|[^:@]*:latest($|@))")));
    if (full)
        assert_parts_give(&arena, &image, full);
    check_prefix(&arena, written);
}
