/* Paths in a container, compared by where they lead. Inline, as every review compares many. */
#pragma once

#include "base/arena.h"
#include "base/text.h"

enum path_relation {
    PATHS_APART,
    PATHS_SAME,
    FIRST_HOLDS_SECOND,
    SECOND_HOLDS_FIRST,
};

/* The next segment that leads somewhere: doubled slashes and "." don't. Absent at the end. */
static inline struct text next_segment(struct text *path)
{
    while (path->length) {
        size_t length = 0;
        while (length < path->length && path->data[length] != '/')
            length++;
        struct text segment = {path->data, length};
        *path = text_from(*path, length + (length < path->length));
        if (length && !text_is(segment, "."))
            return segment;
    }
    return NO_TEXT;
}

/* Settles most pairs at a glance: they first differ in two characters that can't be spelt away. */
static inline bool plainly_differ(struct text first, struct text second)
{
    size_t i = 0;

    while (i < first.length && i < second.length && first.data[i] == second.data[i])
        i++;
    return i < first.length && i < second.length && first.data[i] > '/' && second.data[i] > '/';
}

static inline enum path_relation relate_paths(struct text first, struct text second)
{
    if (plainly_differ(first, second))
        return PATHS_APART;
    for (;;) {
        struct text a = next_segment(&first), b = next_segment(&second);
        if (!a.data)
            return b.data ? FIRST_HOLDS_SECOND : PATHS_SAME;
        if (!b.data)
            return SECOND_HOLDS_FIRST;
        if (!text_equal(a, b))
            return PATHS_APART;
    }
}

static inline bool is_same_path(struct text a, struct text b)
{
    /* Only a slash or a dot at the end can be spelt away. */
    if (a.length && b.length) {
        char a_end = a.data[a.length - 1], b_end = b.data[b.length - 1];
        if (a_end != b_end && a_end > '/' && b_end > '/')
            return false;
    }
    return relate_paths(a, b) == PATHS_SAME;
}

/* Nearly every image links /var/run to /run, so this drops the "/var" of a path in there. */
static inline struct text follow_run_link(struct text path)
{
    struct text rest = path;

    if (plainly_differ(path, text_of("/var")) || !text_is(next_segment(&rest), "var"))
        return path;
    struct text followed = rest;
    return text_is(next_segment(&rest), "run") ? followed : path;
}

/* relate_paths() in an image that has that link. */
static inline enum path_relation relate_linked_paths(struct text first, struct text second)
{
    enum path_relation as_spelled = relate_paths(first, second);

    if (as_spelled != PATHS_APART)
        return as_spelled;
    struct text a = follow_run_link(first), b = follow_run_link(second);
    return a.length < first.length || b.length < second.length ? relate_paths(a, b) : PATHS_APART;
}

/* The other spelling of a path in /run or /var/run. Absent for any other. */
static inline struct text linked_path(struct arena *arena, struct text path)
{
    struct text followed = follow_run_link(path), rest = path;

    if (followed.length < path.length)
        return followed;
    return text_is(next_segment(&rest), "run") ? arena_printf(arena, "/var/%.*s", TEXT_ARGS(path))
                                               : NO_TEXT;
}
