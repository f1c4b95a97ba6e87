#include "policy/compile/recipe.h"

#include "base/escape.h"

#include <inttypes.h>

enum {
    HASH_DROPPED_BITS = 16
};

void recipe_add_set(struct buffer *recipe, const struct texts *texts)
{
    AUTO(arena) scratch = {0};
    struct texts sorted = {0};

    VECTOR_EACH(text, texts)
        VECTOR_PUSH(&scratch, &sorted, *text);
    texts_sort_uniquely(&sorted);
    buffer_add_byte(recipe, ';');
    VECTOR_EACH(text, &sorted)
        escape_json(recipe, *text);
}

void recipe_add_text(struct buffer *recipe, struct text text)
{
    buffer_add_byte(recipe, ';');
    escape_json(recipe, text);
}

/* No pod is stale for what its debug containers get. */
static unsigned lasting_types(const struct container_selector *selector)
{
    return selector->types & CONTAINERS_OF_A_NEW_POD;
}

static void add_tests(struct buffer *recipe, const struct container_selector *selector)
{
    recipe_add_set(recipe, &selector->names);
    recipe_add_set(recipe, &selector->exclude_names);
    recipe_add_set(recipe, &selector->images);
    buffer_add(recipe, selector->first.data ? ";first" : "");
}

void recipe_begin(struct buffer *recipe, const char *kind, struct fragment first,
                  struct fragment second, const struct container_selector *containers)
{
    buffer_printf(recipe, "%s;%u;", kind, lasting_types(containers));
    slice_write(recipe, first.written);
    buffer_add_byte(recipe, ';');
    slice_write(recipe, second.written);
    add_tests(recipe, containers);
}

void recipe_add_containers(struct buffer *recipe, const struct container_selector *selector)
{
    buffer_printf(recipe, ";%u", lasting_types(selector));
    add_tests(recipe, selector);
}

void recipe_add_volumes(struct buffer *recipe, const struct volume_selector *selector)
{
    recipe_add_set(recipe, &selector->types);
    recipe_add_set(recipe, &selector->names);
}

struct text recipe_hash(struct arena *arena, const struct buffer *recipe)
{
    return arena_printf(arena, "%012" PRIx64,
                        text_fingerprint(buffer_text(recipe)) >> HASH_DROPPED_BITS);
}
