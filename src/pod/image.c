#include "pod/image.h"

#include <ctype.h>

#define DIGITS "0123456789"
#define LOWERCASE "abcdefghijklmnopqrstuvwxyz"
#define UPPERCASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define HEXADECIMAL DIGITS "abcdef"

#define DOCKER_HUB "docker.io"
#define OLD_DOCKER_HUB "index.docker.io"
#define OFFICIAL_IMAGES "library/"

enum {
    LOWEST_LIKELY_PORT = 80,
    LONGEST_PATH = 255,
    LONGEST_TAG = 128,
    SHA256_DIGITS = 64,
    SHA384_DIGITS = 96,
    SHA512_DIGITS = 128,
};

static bool has_any(struct text text, const char *set)
{
    for (; text.length && *set; set++)
        if (memchr(text.data, *set, text.length))
            return true;
    return false;
}

static bool is_path_part(struct text rest)
{
    while (take_any_of(&rest, LOWERCASE DIGITS).length) {
        if (!rest.length)
            return true;
        struct text separator = take_any_of(&rest, "._-");
        if (!text_is(separator, ".") && !text_is(separator, "_") && !text_is(separator, "__") &&
            !text_is_made_of(separator, "-"))
            return false;
    }
    return false;
}

static bool is_path(struct text path)
{
    struct text part;

    if (!path.length || path.length > LONGEST_PATH)
        return false;
    while (text_split(&path, '/', &part))
        if (!is_path_part(part))
            return false;
    return true;
}

static bool take_host(struct text *rest)
{
    struct text bracket = take_any_of(rest, "["), label;

    if (bracket.length)
        return bracket.length == 1 && take_any_of(rest, HEXADECIMAL "ABCDEF:").length &&
               text_is(take_any_of(rest, "]"), "]");
    struct text name = take_any_of(rest, LOWERCASE UPPERCASE DIGITS "-.");
    while (text_split(&name, '.', &label))
        if (!label.length || label.data[0] == '-' || label.data[label.length - 1] == '-')
            return false;
    return true;
}

static bool is_registry(struct text rest)
{
    return take_host(&rest) && (!rest.length || (text_is(take_any_of(&rest, ":"), ":") &&
                                                 text_is_made_of(rest, DIGITS)));
}

static bool is_tag(struct text tag)
{
    return text_is_made_of(tag, LOWERCASE UPPERCASE DIGITS "_.-") && tag.length <= LONGEST_TAG &&
           tag.data[0] != '.' && tag.data[0] != '-';
}

static bool is_digest(struct text digits)
{
    struct text algorithm;

    text_split(&digits, ':', &algorithm);
    return text_is_made_of(digits, HEXADECIMAL) &&
           ((text_is(algorithm, "sha256") && digits.length == SHA256_DIGITS) ||
            (text_is(algorithm, "sha384") && digits.length == SHA384_DIGITS) ||
            (text_is(algorithm, "sha512") && digits.length == SHA512_DIGITS));
}

/* Without a dot or a port, a host can't be told from a user of Docker Hub. */
static bool looks_like_registry(struct text first)
{
    return has_any(first, ".:") || text_is(first, "localhost");
}

/* Leaves the registry absent if there is none. No path has a capital, so only a host can. */
static struct image split(struct text reference)
{
    struct image image = {.digest = reference};
    struct text path = NO_TEXT, first;

    text_split(&image.digest, '@', &path);
    image.tag = path;
    if (text_split(&path, '/', &first) && path.data &&
        (looks_like_registry(first) || has_any(first, UPPERCASE))) {
        image.registry = first;
        image.tag = path;
    }
    text_split(&image.tag, ':', &image.repository);
    return image;
}

static bool lacks_official_prefix(const struct image *image)
{
    return text_is(image->registry, DOCKER_HUB) && !has_any(image->repository, "/");
}

static bool has_valid_name(const struct image *image)
{
    size_t length = image->repository.length;

    if (lacks_official_prefix(image))
        length += strlen(OFFICIAL_IMAGES);
    if (!is_registry(image->registry)) {
        /* The grammar lets a host such as my_host.example pass as a part of the path. */
        if (!is_path_part(image->registry))
            return false;
        length += image->registry.length + 1;
    }
    return length <= LONGEST_PATH && is_path(image->repository);
}

static bool is_image_id(struct text text)
{
    return text.length == SHA256_DIGITS && text_is_made_of(text, HEXADECIMAL);
}

/* All of image_parse() but for the official prefix, which takes memory. */
static bool parse_in_place(struct text reference, struct image *image)
{
    *image = split(reference);
    if (!image->registry.data || text_is(image->registry, OLD_DOCKER_HUB))
        image->registry = text_of(DOCKER_HUB);
    return !is_image_id(reference) && has_valid_name(image) &&
           (!image->tag.data || is_tag(image->tag)) &&
           (!image->digest.data || is_digest(image->digest));
}

bool image_parse(struct arena *arena, struct text reference, struct image *image)
{
    if (!parse_in_place(reference, image))
        return false;
    if (lacks_official_prefix(image))
        image->repository =
            arena_printf(arena, OFFICIAL_IMAGES "%.*s", TEXT_ARGS(image->repository));
    return true;
}

bool image_is_well_formed(struct text reference)
{
    struct image image;

    return parse_in_place(reference, &image);
}

bool image_is_latest(struct text reference)
{
    struct image image;

    return parse_in_place(reference, &image) &&
           (image.tag.data ? text_is(image.tag, "latest") : !image.digest.data);
}

/* The path may be absent. */
static struct text join(struct arena *arena, struct text registry, struct text path)
{
    size_t length = registry.length + (path.data ? 1 + path.length : 0);
    char *name = arena_allocate(arena, length + 1);

    for (size_t i = 0; i < registry.length; i++)
        name[i] = (char)tolower((unsigned char)registry.data[i]);
    if (path.data) {
        name[registry.length] = '/';
        memcpy(name + registry.length + 1, path.data, path.length);
    }
    name[length] = '\0';
    return (struct text){name, length};
}

struct text image_name(struct arena *arena, const struct image *image)
{
    return join(arena, image->registry, image->repository);
}

/* With no path after them, redis:7 and registry:5000 have the same form. */
static bool is_likelier_a_tag(struct text port)
{
    int64_t number;

    return text_to_integer(port, &number) && number < LOWEST_LIKELY_PORT;
}

bool image_names_registry(struct text written)
{
    struct text path = written, registry, host;

    if (!text_split(&path, '/', &registry) || !is_registry(registry) ||
        !looks_like_registry(registry))
        return false;
    struct text port = registry;
    text_split(&port, ':', &host);
    return path.data || has_any(host, ".[") || text_is(host, "localhost") ||
           !is_likelier_a_tag(port);
}

static struct text registry_prefix(struct arena *arena, struct text path)
{
    struct text registry;

    text_split(&path, '/', &registry);
    if (path.data && !is_path(path))
        return NO_TEXT;
    if (text_equal_in_any_case(registry, text_of(OLD_DOCKER_HUB)))
        registry = text_of(DOCKER_HUB);
    return join(arena, registry, path);
}

struct text image_prefix(struct arena *arena, struct text written)
{
    struct image image;

    if (image_names_registry(written))
        return registry_prefix(arena, written);
    if (!image_parse(arena, written, &image) || !text_is(image.registry, DOCKER_HUB) ||
        image.tag.data || image.digest.data)
        return NO_TEXT;
    return image_name(arena, &image);
}

static bool is_official_name(struct text name, struct text prefix)
{
    const struct text hub = text_of(DOCKER_HUB "/");
    const struct text official = text_of(DOCKER_HUB "/" OFFICIAL_IMAGES);

    if (!text_starts_with(name, official) || !text_starts_with(prefix, hub))
        return false;
    struct text repository = text_from(prefix, hub.length);
    return text_equal(text_from(name, official.length), repository) && !has_any(repository, "/");
}

bool image_is_under(struct text name, struct text prefix)
{
    return !prefix.length || is_official_name(name, prefix) ||
           (text_starts_with(name, prefix) &&
            (name.length == prefix.length || name.data[prefix.length] == '/'));
}

size_t image_prefix_length(struct text name, struct text prefix)
{
    return is_official_name(name, prefix) ? name.length : prefix.length;
}

struct text image_moved(struct arena *arena, const struct image *image, struct text from,
                        struct text to)
{
    struct text name = image_name(arena, image), tag = image->tag, digest = image->digest;
    struct text rest = text_from(name, image_prefix_length(name, from));

    return arena_printf(arena, "%.*s%s%.*s%s%.*s%s%.*s", TEXT_ARGS(to), from.length ? "" : "/",
                        TEXT_ARGS(rest), tag.data ? ":" : "", TEXT_ARGS(tag),
                        digest.data ? "@" : "", TEXT_ARGS(digest));
}
