#include "base/rope.h"

#include <assert.h>
#include <limits.h>

enum {
    /* A label or a short member. A piece also ends with each object or array. */
    USUAL_PIECE = 24,
    /* A common piece takes some 70 bytes more than its text, which fewer copies don't repay. */
    COPIES_OF_A_COMMON_PIECE = 5,
    RECENT_PIECES = 16 * 1024,
    /* 120 bits, with which a map's entry just fits in 48 bytes of the heap. */
    DIGEST_LENGTH = MAP_DIGEST_LENGTH - 1,
    SEVEN_BITS = 0x7F,
};

/*
 * A rope is an entry of `ropes`, with this as its value. The code has a number for each piece: an
 * odd one is for a slot, and an even one for the length of the text that follows it.
 */
struct strand {
    uint32_t holders, pins;
    uint32_t length : 31; /* of `code` */
    uint32_t is_shed : 1;
    char code[];
};

struct piece_slot {
    struct map_entry *piece;
    size_t uses; /* in a free slot, the next free one plus one */
};

/* About how many ropes have a piece in their own code. A newcomer takes over the place. */
struct recent_piece {
    uint16_t tag : 13, copies : 3;
};

static struct strand *strand_of(const struct rope *rope)
{
    return ((const struct map_entry *)rope)->value;
}

static void add_number(struct buffer *code, size_t number)
{
    for (; number > SEVEN_BITS; number >>= CHAR_BIT - 1)
        buffer_add_byte(code, (char)(number | (SEVEN_BITS + 1)));
    buffer_add_byte(code, (char)number);
}

static size_t take_number(struct text *code)
{
    size_t number = 0;

    for (int shift = 0;; shift += CHAR_BIT - 1) {
        const unsigned char byte = (unsigned char)code->data[0];

        *code = text_from(*code, 1);
        number |= (size_t)(byte & SEVEN_BITS) << shift;
        if (byte <= SEVEN_BITS)
            return number;
    }
}

/* Where a piece ends depends on little but the text, so like texts are cut alike. */
static struct text cut_piece(struct text *text)
{
    struct text piece = {text->data, 0};

    for (char last = 0, byte; piece.length < text->length; last = byte) {
        byte = text->data[piece.length++];
        if ((byte == ',' || byte == '{') &&
            (piece.length >= USUAL_PIECE || last == '}' || last == ']'))
            break;
    }
    *text = text_from(*text, piece.length);
    return piece;
}

static struct recent_piece *recent_piece_of(struct rope_pool *pool, struct text piece)
{
    const uint32_t hash = map_hash(piece);
    const struct recent_piece first = {.tag = hash / RECENT_PIECES};
    struct recent_piece *recent = &pool->recent[hash % RECENT_PIECES];

    if (recent->tag != first.tag)
        *recent = first;
    return recent;
}

static struct map_entry *add_common_piece(struct rope_pool *pool, struct text text)
{
    struct map_entry *piece = map_insert(&pool->pieces, text);

    if (!pool->first_free_slot) {
        VECTOR_PUSH(NULL, &pool->slots, (struct piece_slot){0});
        pool->first_free_slot = pool->slots.count;
    }
    piece->count = pool->first_free_slot - 1;
    pool->first_free_slot = pool->slots.items[piece->count].uses;
    pool->slots.items[piece->count] = (struct piece_slot){piece, 0};
    pool->bytes += text.length;
    return piece;
}

static void release_common_piece(struct rope_pool *pool, size_t index)
{
    struct piece_slot *slot = &pool->slots.items[index];

    if (--slot->uses)
        return;
    pool->bytes -= slot->piece->key_length;
    map_remove(&pool->pieces, slot->piece);
    *slot = (struct piece_slot){NULL, pool->first_free_slot};
    pool->first_free_slot = index + 1;
}

/* NULL if the rope is to have a copy of its own. */
static const struct map_entry *common_piece(struct rope_pool *pool, struct text text)
{
    const struct map_entry *piece = map_find(&pool->pieces, text);

    if (piece)
        return piece;
    struct recent_piece *recent = recent_piece_of(pool, text);
    if (recent->copies == COPIES_OF_A_COMMON_PIECE - 1)
        return add_common_piece(pool, text);
    recent->copies++;
    return NULL;
}

static void encode(struct buffer *code, struct rope_pool *pool, struct text text)
{
    while (text.length) {
        const struct text piece = cut_piece(&text);
        const struct map_entry *common = common_piece(pool, piece);

        add_number(code, common ? common->count * 2 + 1 : piece.length * 2);
        if (common)
            pool->slots.items[common->count].uses++;
        else
            buffer_add_text(code, piece);
    }
}

/* Returns a piece's own text. For a common piece that is absent, and `*slot` is set. */
static struct text take_piece(struct text *code, size_t *slot)
{
    const size_t number = take_number(code);
    const struct text own = {number % 2 ? NULL : code->data, number % 2 ? 0 : number / 2};

    *slot = number / 2;
    *code = text_from(*code, own.length);
    return own;
}

static void release_pieces(struct rope_pool *pool, const struct strand *strand)
{
    size_t slot = 0;

    for (struct text code = {strand->code, strand->length}; code.length;) {
        const struct text own = take_piece(&code, &slot);
        struct recent_piece *recent = own.data ? recent_piece_of(pool, own) : NULL;

        if (!recent)
            release_common_piece(pool, slot);
        else if (recent->copies)
            recent->copies--;
    }
    pool->bytes -= strand->length;
}

/* An absent code is that of a rope which has shed its text. */
static void set_code(struct rope_pool *pool, struct map_entry *entry, struct text code)
{
    AUTO_FREE struct strand *old = entry->value;
    struct strand *strand = entry->value = xmalloc(sizeof(*strand) + code.length);

    *strand = (struct strand){old ? old->holders : 0, old ? old->pins : 0, (uint32_t)code.length,
                              !code.data};
    if (code.length)
        memcpy(strand->code, code.data, code.length);
    pool->bytes += code.length;
}

static struct text digest_text(const struct map_digest *digest)
{
    return (struct text){digest->bytes, DIGEST_LENGTH};
}

struct rope *rope_intern(struct rope_pool *pool, struct text text)
{
    const struct map_digest digest = map_digest(text);
    struct map_entry *entry = map_insert(&pool->ropes, digest_text(&digest));
    struct rope *rope = (struct rope *)entry;
    AUTO(buffer) code = {0};

    if (!pool->recent)
        pool->recent = xcalloc(RECENT_PIECES, sizeof(*pool->recent));
    if (!entry->value || rope_is_shed(rope)) {
        encode(&code, pool, text);
        set_code(pool, entry, buffer_text(&code));
    }
    strand_of(rope)->holders++;
    strand_of(rope)->pins++;
    return rope;
}

static void pool_cleanup(struct rope_pool *pool)
{
    map_cleanup(&pool->ropes);
    map_cleanup(&pool->pieces);
    free(pool->slots.items);
    free(pool->recent);
    *pool = (struct rope_pool){0};
}

void rope_release(struct rope_pool *pool, struct rope *rope)
{
    struct strand *strand = strand_of(rope);

    if (--strand->holders)
        return;
    release_pieces(pool, strand);
    free(strand);
    map_remove(&pool->ropes, (struct map_entry *)rope);
    if (!pool->ropes.count)
        pool_cleanup(pool);
}

void rope_unpin(struct rope *rope)
{
    strand_of(rope)->pins--;
}

void rope_shed_above(struct rope_pool *pool, struct rope *rope, size_t bytes)
{
    const struct strand *strand = strand_of(rope);

    if (strand->pins || strand->length / strand->holders <= bytes)
        return;
    release_pieces(pool, strand);
    set_code(pool, (struct map_entry *)rope, NO_TEXT);
}

bool rope_is_shed(const struct rope *rope)
{
    return strand_of(rope)->is_shed;
}

bool rope_is(const struct rope *rope, struct text text)
{
    const struct map_digest digest = map_digest(text);

    return text_equal(map_key((const struct map_entry *)rope), digest_text(&digest));
}

void rope_write(struct buffer *out, const struct rope_pool *pool, const struct rope *rope)
{
    const struct strand *strand = strand_of(rope);
    size_t slot = 0;

    assert(!strand->is_shed);
    for (struct text code = {strand->code, strand->length}; code.length;) {
        const struct text own = take_piece(&code, &slot);

        buffer_add_text(out, own.data ? own : map_key(pool->slots.items[slot].piece));
    }
}
