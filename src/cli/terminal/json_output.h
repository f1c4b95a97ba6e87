/* JSON for -o json. */
#pragma once

#include "json/build.h"
#include "json/slice.h"

/* Both print indented JSON to standard output. Numbers stay as they were written. */
void print_json(const struct slice *value);
void print_built_json(struct json_object *value);

/* Prints a List an item at a time, so that it is never in memory whole. */
void print_json_list_item(const struct slice *item, size_t index, size_t count);

void build_set_count(struct json_object *object, const char *key, size_t count);

/* The value that `json` spells, or a string if it isn't JSON. */
struct json_object *build_parsed(struct text json);

/* Sets nothing for an empty text. */
void build_set_if_present(struct json_object *object, const char *key, struct text text);

/* An array of strings, unless there are none. */
void build_set_texts(struct json_object *object, const char *key, const struct texts *texts);
