/* What follows from giving a container variables: their order, and what they may hide. */
#pragma once

#include "engine/run.h"

/* Call each once the rule has merged into `container`. `given` is the rule's `env`, or NULL. */

/* The kubelet resolves $(NAME) only to an earlier variable, so this puts those in order. */
void order_variables(const struct turn *turn, struct slice *container, const struct slice *given);

/* For Keep, which can't see whether a source in `envFrom` already sets a variable. */
void note_hidden_sources(const struct turn *turn, struct slice *container,
                         const struct slice *given);
