#include "suite.h"

#include "base/random.h"
#include "base/rope.h"

#define MOUNT "{\"name\":\"common\",\"mountPath\":\"/var/lib/common\",\"readOnly\":true},"

enum {
    ROPES = 300
};

static void assert_rope_eq(const struct rope_pool *pool, const struct rope *rope,
                           struct text expected)
{
    AUTO(buffer) text = {0};

    rope_write(&text, pool, rope);
    ck_assert(text_equal(buffer_text(&text), expected));
    ck_assert(rope_is(rope, expected));
}

static struct rope *unpinned(struct rope_pool *pool, struct text text)
{
    struct rope *rope = rope_intern(pool, text);

    rope_unpin(rope);
    return rope;
}

static void assert_empty(const struct rope_pool *pool)
{
    ck_assert(!pool->ropes.buckets && !pool->pieces.buckets && !pool->slots.items && !pool->recent);
    ck_assert_uint_eq(pool->bytes + pool->first_free_slot, 0);
}

START_TEST(equal_texts_are_one_rope_until_its_last_release)
{
    struct rope_pool pool = {0};
    struct rope *first = unpinned(&pool, text_of(MOUNT));

    ck_assert_ptr_eq(unpinned(&pool, text_of(MOUNT)), first);
    ck_assert(!rope_is(first, text_of(MOUNT " ")));
    rope_release(&pool, first);
    assert_rope_eq(&pool, first, text_of(MOUNT));
    rope_release(&pool, first);
    assert_empty(&pool);
}

START_TEST(what_many_texts_have_in_common_takes_little_room)
{
    AUTO(arena) arena = {0};
    struct rope_pool pool = {0};
    struct rope *ropes[ROPES];
    size_t length = 0;

    for (int i = 0; i < ROPES; i++) {
        struct text text = arena_printf(&arena, "[" MOUNT "{\"n\":%d}," MOUNT MOUNT "{}]", i);
        ropes[i] = unpinned(&pool, text);
        length += text.length;
    }
    ck_assert_uint_lt(pool.bytes, length / 5);
    for (int i = 0; i < ROPES; i++)
        rope_release(&pool, ropes[i]);
    assert_empty(&pool);
}

START_TEST(a_text_that_is_rewritten_again_and_again_makes_nothing_common)
{
    AUTO(arena) arena = {0};
    struct rope_pool pool = {0};
    struct rope *rope = unpinned(&pool, NO_TEXT);

    for (int i = 0; i < ROPES; i++) {
        struct rope *next = unpinned(&pool, arena_printf(&arena, MOUNT "%d", i));
        rope_release(&pool, rope);
        rope = next;
    }
    ck_assert_uint_eq(pool.pieces.count, 0);
    rope_release(&pool, rope);
}

START_TEST(a_text_is_shed_only_if_it_is_costly_and_unpinned_and_comes_back)
{
    const struct text text = text_of(MOUNT);
    struct rope_pool pool = {0};
    struct rope *rope = rope_intern(&pool, text);

    rope_shed_above(&pool, rope, 0);
    rope_unpin(rope);
    unpinned(&pool, text);
    rope_shed_above(&pool, rope, text.length * 2 / 3);
    assert_rope_eq(&pool, rope, text);

    rope_release(&pool, rope);
    rope_shed_above(&pool, rope, text.length * 2 / 3);
    ck_assert(rope_is_shed(rope) && rope_is(rope, text));
    ck_assert_uint_eq(pool.bytes, 0);
    ck_assert_ptr_eq(unpinned(&pool, text), rope);
    assert_rope_eq(&pool, rope, text);
    rope_release(&pool, rope);
    rope_release(&pool, rope);
    assert_empty(&pool);
}

static size_t random_below(size_t limit)
{
    return (size_t)(random_fraction() * (double)limit);
}

/* With more common pieces than one byte can number, and some too long for one to measure. */
static struct text random_text(struct arena *arena)
{
    AUTO(buffer) text = {0};

    for (size_t pieces = random_below(20); pieces; pieces--) {
        size_t number = random_below(200);
        buffer_printf(&text, "{%*zu%c},", (int)number, number, (char)number);
    }
    return arena_copy(arena, buffer_text(&text));
}

START_TEST(any_text_comes_back_whatever_comes_and_goes)
{
    AUTO(arena) arena = {0};
    struct rope_pool pool = {0};
    struct rope *ropes[ROPES] = {0};
    struct text texts[ROPES];

    for (int step = 0; step < 10 * ROPES; step++) {
        size_t i = step < ROPES ? (size_t)step : random_below(ROPES);
        if (ropes[i]) {
            assert_rope_eq(&pool, ropes[i], texts[i]);
            rope_release(&pool, ropes[i]);
        }
        ropes[i] = unpinned(&pool, texts[i] = random_text(&arena));
    }
    struct rope *last = unpinned(&pool, NO_TEXT);
    for (int i = 0; i < ROPES; i++)
        rope_release(&pool, ropes[i]);
    ck_assert_uint_eq(pool.bytes + pool.pieces.count, 0);
    rope_release(&pool, last);
}

SUITE(rope)
{
    tcase_add_test(tests, equal_texts_are_one_rope_until_its_last_release);
    tcase_add_test(tests, what_many_texts_have_in_common_takes_little_room);
    tcase_add_test(tests, a_text_that_is_rewritten_again_and_again_makes_nothing_common);
    tcase_add_test(tests, a_text_is_shed_only_if_it_is_costly_and_unpinned_and_comes_back);
    tcase_add_test(tests, any_text_comes_back_whatever_comes_and_goes);
}
