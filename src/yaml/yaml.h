/* Reads YAML and JSON files as kubectl does, and writes YAML that reads back the same. */
#pragma once

#include "base/vector.h"
#include "json/slice.h"

/*
 * These admit the dump of a large cluster. A document, or each of a list's `items`, must also keep
 * to the slicer's limits on nesting and values.
 */
enum {
    YAML_LARGEST_FILE = 256 * 1024 * 1024,
    YAML_MOST_VALUES = 10 * 1000 * 1000,
    /* What all of a file's aliases may stand for. */
    YAML_MOST_ALIASED_VALUES = 2 * 1000 * 1000,
    YAML_MOST_ALIASED_TEXT = 64 * 1024 * 1024,
};

/* Both count from 1, and columns count characters. */
struct yaml_position {
    unsigned line, column;
};

struct yaml_document {
    struct slice *root;
    const struct yaml_node *source; /* for the functions below */
    /* As written: the comments ahead of it, and itself. Absent for JSON, and for a part. */
    struct text heading, body;
};

struct yaml_documents {
    VECTOR_FIELDS(struct yaml_document);
    /* The first byte that wasn't UTF-8, or line 0. As in kubectl, each is read as U+FFFD. */
    struct yaml_position invalid_utf8;
};

/*
 * Appends the documents of a file's `bytes`, leaving out empty ones. The results live in `arena`
 * and borrow nothing. An error starts with "NAME:LINE:COLUMN: ".
 */
bool yaml_read(struct arena *arena, const char *name, struct text bytes,
               struct yaml_documents *documents, struct error **error);

/* Appends each of a list's `items`, as it was read, as a document of its own. */
void yaml_split(struct arena *arena, const struct yaml_document *list,
                struct yaml_documents *elements);

/*
 * Where a field such as spec.labels[0].key or metadata.labels["a.b/c"] was written. For one that
 * is absent, the nearest that encloses it.
 */
struct yaml_position yaml_locate(const struct yaml_document *document, struct text path);

/* A copy of `value`, which is at `path`, as a document of its own. */
struct yaml_document yaml_part(struct arena *arena, const struct yaml_document *document,
                               struct text path, const struct slice *value);

/* A member that has no effect, since its object has the same key again further on. */
struct yaml_lost_member {
    struct text key;
    struct yaml_position position;
};

struct yaml_lost_members {
    VECTOR_FIELDS(struct yaml_lost_member);
};

/* Those at every depth. */
struct yaml_lost_members yaml_lost_members(struct arena *arena,
                                           const struct yaml_document *document);

/* Appends one document, with any edits and with no "---". */
void yaml_write(struct buffer *out, const struct slice *value);

/*
 * Appends a document for another program to read, with no "---". One that `is_edited` keeps only
 * the comments ahead of it. Any other is as it was written, since readers differ on what 010 or
 * `on` is.
 */
void yaml_write_back(struct buffer *out, const struct yaml_document *document, bool is_edited);
