/*
 * The text from which a spec rule's hash is made. Pods store hashes, so a rule that a release has
 * accepted keeps its recipe for good: what is new is added only for the rules that use it.
 */
#pragma once

#include "base/buffer.h"
#include "policy/policy.h"

/* Begins a recipe. `kind` tells apart rules that do different things with the same parts. */
void recipe_begin(struct buffer *recipe, const char *kind, struct fragment first,
                  struct fragment second, const struct container_selector *containers);

/* For a list whose order and repetitions mean nothing. */
void recipe_add_set(struct buffer *recipe, const struct texts *texts);
void recipe_add_text(struct buffer *recipe, struct text text);
void recipe_add_containers(struct buffer *recipe, const struct container_selector *selector);
void recipe_add_volumes(struct buffer *recipe, const struct volume_selector *selector);

struct text recipe_hash(struct arena *arena, const struct buffer *recipe);
