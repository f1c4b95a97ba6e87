/* Private to the YAML files: a document as it was written, with the place of each value. */
#pragma once

#include "yaml/yaml.h"

struct yaml_item {
    struct text key; /* absent in an array */
    struct yaml_position position;
    const struct yaml_node *value; /* aliases share one */
};

/* How much a value comes to, with its aliases expanded. */
struct yaml_size {
    size_t values, text;
};

#define ONE_VALUE ((struct yaml_size){1, 0})

struct yaml_node {
    enum slice_type type;
    struct text text; /* a string's contents, or another scalar's JSON */
    struct {
        struct yaml_item *items;
        size_t count;
    } items;
    struct yaml_position position;
    struct yaml_size size;
    unsigned height; /* levels of collections, this one included */
    unsigned lost;   /* its own members that a later one overrides; they follow the `count` items */
};

/* The state of reading one file. */
struct yaml_reader {
    struct arena *arena;
    const char *name;
    struct yaml_size size, aliased;
    size_t object_values; /* so far, in the document or in the list's item */
    bool in_list;
    /* Those of the collections that are still open, outermost first. On the heap. */
    VECTOR(struct yaml_item) open_items;
    struct error **error;
};

static inline void yaml_reader_cleanup(struct yaml_reader *reader)
{
    free(reader->open_items.items);
}

/* Sets the reader's error, and is false. */
bool yaml_fail(struct yaml_reader *reader, struct yaml_position position, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Counts `size` against the limits on values. */
bool yaml_charge(struct yaml_reader *reader, struct yaml_position position, struct yaml_size size);

/* The position after `text`, which starts at `start`. */
struct yaml_position yaml_advance(struct yaml_position start, struct text text);

/* To be called before each item's value. `depth` collections enclose that. */
void yaml_start_item(struct yaml_reader *reader, struct text key, unsigned depth);

/*
 * Moves the open items from `first` on to their collection. An object keeps one for each key: the
 * last, in the place of the first.
 */
void yaml_close(struct yaml_reader *reader, struct yaml_node *collection, size_t first);

/* The member `items` of a document that is a list, or NULL. */
const struct yaml_item *yaml_list_items(const struct yaml_node *root);

/* Parses what stands between two "---" lines, from line `line` on. `*root` is NULL if nothing. */
bool yaml_parse(struct yaml_reader *reader, struct text text, unsigned line,
                const struct yaml_node **root);

/*
 * Takes a JSON object off the start of `rest`, which is terminated, and moves `position` past it.
 * `*root` is NULL, with nothing taken, if there is none. It fails only past a limit.
 */
bool yaml_take_json(struct yaml_reader *reader, struct text *rest, struct yaml_position *position,
                    const struct yaml_node **root);

/*
 * Gives `node` the type and text of an unquoted scalar, by YAML 1.1 as kubectl applies it. The text
 * may borrow from `plain`. False for .inf and .nan, which JSON can't hold.
 */
bool yaml_resolve(struct arena *arena, struct text plain, struct yaml_node *node);

/*
 * The common typo that explains a syntax error at `*position` in a document that starts on
 * `first_line`, or NULL. It moves the position to the typo.
 */
const char *yaml_likely_typo(struct text document, unsigned first_line,
                             struct yaml_position *position);
