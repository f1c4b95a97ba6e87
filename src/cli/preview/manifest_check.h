/*
 * Mistakes that a server would refuse, in an object's kind and in what preview/flaws.h covers.
 * Both checks print every problem and warning to standard error, and are false if there was a
 * problem.
 */
#pragma once

#include "cli/preview/admission.h"

/* What a server finds as it decodes the object. */
bool manifest_check(const struct manifest *manifest);

/* Reads those that -f names, and gives each that check. */
bool manifests_read_and_check(struct arena *arena, const struct settings *settings,
                              struct manifests *manifests);

/* What it finds after admission, in manifests that have passed the first check. */
bool manifests_check_values(const struct manifests *manifests, const struct admission *admission);
