/*
 * A kind of rule: all that the compiler, the engine, the registration, the caches and the dry runs
 * know of it. Each kind describes itself in its own file, and engine/kinds.c lists them.
 */
#pragma once

#include "policy/field.h"

/* From engine/outcome.h and engine/run.h. This layer only passes them by. */
struct note;
struct turn;

/* A step of a spec rule. Returns why the rule is skipped, and is then taken back; or else NULL. */
typedef const struct note *rule_step(const struct turn *turn);

struct rule_kind {
    const char *list;     /* the member of a policy's spec that holds such rules */
    const char *identity; /* the member of a rule that tells it from the others there */
    text_fault *identity_fault;
    size_t size; /* of its compiled form, which starts with a `struct rule` */

    unsigned more_inputs; /* that its `when` has, beside INPUTS_OF_A_RULE */

    /* `field` is an object. `rule` has its name, id and `when`, and the rest is zeroed. */
    void (*compile)(struct field field, struct rule *rule);
    /* Adds what the rule needs besides the admission of pods. */
    void (*add_needs)(const struct rule *rule, struct needs *needs);

    /*
     * Only for a kind that compiles to a `struct overlay`, which gets a dry run: the paths from the
     * rule to what stands for the pod's spec, and for a container.
     */
    const char *pod_path, *container_path;

    /*
     * A kind that edits the spec has `apply`. The other two are for a rule that `has_containers`.
     * engine/rounds/rounds.h says when each step runs.
     */
    rule_step *add_containers, *apply, *verify;
    const char *change; /* for a rule with a hash: what `apply` has done, as a note puts it */

    /* Calls turn_want() for each label and annotation that the rule gives. */
    void (*want)(const struct turn *turn);
    /* For a kind without `apply`: whether the rule can give this one. */
    bool (*covers)(const struct rule *rule, enum key_type type, struct text key);
};

/* The rule as it is written in the spec that it was compiled from; NULL if it isn't there. */
static inline const struct slice *rule_source(const struct rule *rule, const struct slice *spec)
{
    const struct slice *source = slice_first(slice_get(spec, rule->kind->list));

    for (size_t i = 0; source && i < rule->position; i++)
        source = source->next;
    return source;
}

/* NULL if the rule is neither an overlay nor a volume injection. */
static inline const struct overlay *as_overlay(const struct rule *rule)
{
    return rule->kind->pod_path ? (const struct overlay *)rule : NULL;
}
