/* The webhook's certificate, from mounted files or from our Secret, kept up to date. */
#pragma once

#include "controller/certificates/options.h"
#include "kube/client.h"

struct certificates;

/* Fails if a file is unusable; later the last good ones stay in use. `changed` may come at once. */
struct certificates *certificates_start(struct kube_client *client,
                                        const struct certificates_options *options,
                                        struct error **error);

/* Whether there is a certificate to serve. */
bool certificates_ready(const struct certificates *certificates);

void certificates_free(struct certificates *certificates);
