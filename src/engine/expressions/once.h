/*
 * A computed value is computed once. A rule that doubles a request would otherwise double it in
 * each round and at each admission. So in a container, a volume or a spec that it has changed, it
 * holds what it gave and gives nothing new. Only what has since been changed or removed is computed
 * again. Earlier rounds are in the journal, and earlier admissions in the footprints.
 */
#pragma once

#include "engine/run.h"

/* What a rule with expressions has done already. */
struct earlier_work {
    struct slices places;      /* that are as it left them */
    struct hash_index targets; /* that hold those, by address */
    struct hash_index paths;   /* of all that it has changed */
    bool is_untraced;          /* the record has the rule, but not its places */
};

/* Call the first ahead of the rounds, and the second for the edits of each that has ended. */
void once_read_footprints(struct run *run);
void once_read_edits(struct run *run, size_t first_edit);

/* Logs that the rule wants its earlier work as it is, whatever its expressions now give. */
void once_hold(const struct turn *turn);

/* NULL if there is none. */
const struct earlier_work *earlier_work_of(const struct run *run, const struct rule *rule);

/* The same, if the rule has had its one go at this container, volume or spec. */
const struct earlier_work *earlier_work_in(struct run *run, const struct rule *rule,
                                           enum overlay_part part, const struct slice *target);

enum progress {
    PLACE_UNTOUCHED,
    PLACE_LAPSED, /* the rule gave it a value, and it doesn't have that any more */
    PLACE_DONE,
};

enum progress progress_at(struct run *run, const struct earlier_work *work,
                          const struct slice *place);

/* The rule with holes that has joined its part to this place, or merged it into a volume here. */
const struct overlay *computed_builder_of(const struct run *run, const struct slice *place);

/* Whether the part has values from `request`, for which no record may vouch. */
static inline bool insists_on_request(const struct turn *turn, enum overlay_part part)
{
    return turn->run->moment == MOMENT_CREATE && !turn->run->is_further_round &&
           holes_read(&as_overlay(turn->rule)->holes[part], INPUT_REQUEST);
}
