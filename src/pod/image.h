/* References to images, in the OCI distribution grammar: [HOST[:PORT]/]PATH[:TAG][@DIGEST]. */
#pragma once

#include "base/arena.h"

/*
 * The full form: "nginx" has the registry docker.io and the repository library/nginx. The tag and
 * the digest lack their ':' and '@', and are absent unless written.
 */
struct image {
    struct text registry, repository, tag, digest;
};

/* False for what a kubelet can't read. The parts may point into `reference`. */
bool image_parse(struct arena *arena, struct text reference, struct image *image);

/* As in "docker.io/library/nginx". The registry is in lowercase, so that names can be compared. */
struct text image_name(struct arena *arena, const struct image *image);

/*
 * The full form of a rewrite's `from` or `to`: a registry, a registry and a path, or a repository
 * of Docker Hub in its short form. Only the last gains "library/". Absent for anything else, such
 * as text with a tag, a digest, a scheme or a trailing slash.
 */
struct text image_prefix(struct arena *arena, struct text written);

/*
 * Whether such a text starts with a registry. Where a lone word has a number after its colon, one
 * below 80 is taken for a tag (redis:7), and any other for a port (registry:5000).
 */
bool image_names_registry(struct text written);

/*
 * Whether the reference is well formed, and has the tag "latest" or else neither a tag nor a
 * digest. Only then is the default pull policy Always. The API server admits a malformed one too.
 */
bool image_is_latest(struct text reference);

/* Whether a kubelet can read it, tag and digest included. */
bool image_is_well_formed(struct text reference);

/* Whether the full name starts with the prefix, at a path boundary. An empty one has them all. */
bool image_is_under(struct text name, struct text prefix);

/* How much of such a name the prefix covers. docker.io/nginx is docker.io/library/nginx. */
size_t image_prefix_length(struct text name, struct text prefix);

/* The reference with `to` in place of `from`, a prefix that its full name is under. */
struct text image_moved(struct arena *arena, const struct image *image, struct text from,
                        struct text to);
