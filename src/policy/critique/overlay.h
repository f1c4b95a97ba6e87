/* A volume injection or an overlay, judged without a server. */
#pragma once

#include "policy/field.h"
#include "policy/validity/objection.h"

/*
 * Puts into `found`, which is empty, what a dry run would find and what can't do as was meant.
 * `rule` is the overlay's source.
 */
void critique_overlay(struct objections *found, struct field rule, const struct overlay *overlay);

/* `field` is a containerSelector. */
void critique_containers(struct objections *found, struct field field,
                         const struct container_selector *selector);
