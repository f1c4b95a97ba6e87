/*
 * The engine edits a pod that has the server's defaults, and render shows the pod without them.
 * These carry the result over from the one to the other, the `manifest`.
 */
#pragma once

#include "pod/arrival.h"
#include "json/draft.h"

/* Makes the edits of `edited`, which arriving_pod() had made of `manifest` in `surroundings`. */
void carry_over_edits(struct draft *draft, struct slice *manifest, const struct slice *edited,
                      const struct surroundings *surroundings);

/*
 * Writes out the defaults that `edited` keeps but that the server wouldn't give to `manifest`, such
 * as the pull policy of an image that a rule has replaced. `surroundings` are those of `edited`.
 */
void carry_over_defaults(struct draft *draft, struct slice *manifest, const struct slice *edited,
                         const struct surroundings *surroundings);

/*
 * The same for the spec alone, so that LimitRanger's annotation may come out otherwise. `wanted` is
 * what arriving_pod() makes of `edited`.
 */
void carry_over_spec_defaults(struct draft *draft, struct slice *manifest,
                              const struct slice *wanted, const struct surroundings *surroundings);
