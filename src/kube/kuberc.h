/* What a user's kuberc, which holds kubectl's preferences, says of exec credential plugins. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/*
 * Fails if the kuberc forbids `*command`, or can't be understood. If a list allows the command,
 * that becomes the path that was checked, in `arena`.
 */
bool kuberc_admit_plugin(struct arena *arena, struct text *command, struct error **error);
