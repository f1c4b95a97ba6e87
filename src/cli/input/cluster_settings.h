/* How the cluster's operator is run, for the commands that read a cluster. */
#pragma once

#include "cli/input/live.h"
#include "cli/options/settings.h"

/*
 * Replaces those members of `settings->operator` that no flag gave. They live in `arena`. Without
 * an operator the defaults stay, and so they do if the server won't tell. It fails only if there is
 * no reply, or the credentials are refused.
 */
bool cluster_settings_read(struct live *live, struct settings *settings, struct arena *arena,
                           struct error **error);

/* Says on standard error if the server wouldn't tell. A tenant isn't told where we looked. */
void cluster_settings_note(const struct settings *settings, bool is_for_tenant);
