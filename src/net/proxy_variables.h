/* HTTPS_PROXY, NO_PROXY and their kin, as kubectl reads them. libcurl's own reading differs. */
#pragma once

#include "base/text.h"

struct proxy_variable {
    const char *name, *value; /* both NULL if the server is to be reached directly */
};

/* The variable that names the proxy for a server. `host` has no brackets. */
struct proxy_variable proxy_variable_for(bool encrypted, struct text host, struct text port);
