/*
 * JSON texts, stored so that what they have in common takes room once. Equal texts are one rope.
 * A rope is cut into short pieces, and names each that many ropes have by a number.
 *
 * A rope can shed its text. It is then still known by its digest, and gets the text back when that
 * is next interned.
 */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "base/vector.h"

/* Zeroed is empty, and it holds no memory while it is. */
struct rope_pool {
    struct map ropes;  /* by digest */
    struct map pieces; /* the common ones; each `count` is an index of `slots` */
    VECTOR(struct piece_slot) slots;
    size_t first_free_slot;      /* plus one; 0 for none */
    struct recent_piece *recent; /* those that may become common */
    size_t bytes;                /* that the texts take, without the ropes' own overhead */
};

struct rope;

/* A reference, which is pinned. Equal texts give the same address. */
struct rope *rope_intern(struct rope_pool *pool, struct text text);

/* Takes a reference that isn't pinned. */
void rope_release(struct rope_pool *pool, struct rope *rope);

void rope_unpin(struct rope *rope);

/* Sheds the text, if it isn't pinned and takes more bytes than that for each reference. */
void rope_shed_above(struct rope_pool *pool, struct rope *rope, size_t bytes);

bool rope_is_shed(const struct rope *rope);

/* Whether this is its text, also if it has shed it. */
bool rope_is(const struct rope *rope, struct text text);

/* Takes one that isn't shed. */
void rope_write(struct buffer *out, const struct rope_pool *pool, const struct rope *rope);
