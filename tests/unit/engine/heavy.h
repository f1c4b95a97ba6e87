/* Policies and pods too large to write out, and runs of the engine on them. */
#pragma once

#include "engine/world.h"

enum {
    MOST_LABELS_IN_A_POLICY = 64,
    MOST_ANNOTATION_BYTES = 256 * 1024,
    MOST_OBJECT_BYTES = 1536 * 1024,
};

#define FULL_RECORD "the record would pass 1024 entries"
#define FULL_ANNOTATIONS "the annotations would pass 256 KiB"
#define FULL_OBJECT "the object would pass 1.5 MiB"

/* Start from `AUTO(heavy) heavy = {0}`. All that the functions below return lives in it. */
struct heavy {
    struct arena arena;
    struct world world;
    bool explain;
};

void heavy_cleanup(struct heavy *heavy);

/* `count` items with commas between them, in each of which `#` stands for its number, from 0. */
const char *heavy_list(struct heavy *heavy, int count, const char *item);

/* `members` are those of its spec, as JSON, and `@` in them stands for its name. */
void heavy_add_policy(struct heavy *heavy, const char *name, int priority, const char *members);

/* The name of the policy that runs `rank`th, from 0. An order by name would be the reverse. */
struct text heavy_name(struct heavy *heavy, const char *prefix, int rank);

/* Policies of falling priority, from 0. */
void heavy_add_policies(struct heavy *heavy, const char *prefix, int count, const char *members);

/* Its containers are "app-0" and so on, and `metadata` is JSON members. */
struct slice *heavy_pod(struct heavy *heavy, const char *metadata, int containers, int variables);

/* Metadata whose record says that a deleted policy has left this many labels. */
const char *heavy_recorded_labels(struct heavy *heavy, int count);

/* Metadata whose annotations are `room` bytes short of Kubernetes' limit. */
const char *heavy_annotations(struct heavy *heavy, int room);

struct result {
    struct outcome outcome;
    struct slice *pod; /* a copy, with the edits */
};

struct result heavy_run(struct heavy *heavy, const struct slice *pod, enum moment moment);

const struct verdict *result_verdict(const struct result *result, struct text policy);

bool verdict_has(const struct verdict *verdict, enum reason reason);

/* The verdict's first note of TooLarge, as "RULE: detail", or an absent text. */
struct text heavy_refusal(struct heavy *heavy, const struct verdict *verdict);
