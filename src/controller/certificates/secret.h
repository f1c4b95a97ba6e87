/*
 * The Secret through which replicas share a certificate. Any of them may write it, so none waits
 * for a leader; the API server lets one write win, and all serve what they then see in it.
 */
#pragma once

#include "controller/certificates/options.h"
#include "kube/client.h"

struct certificate_secret;

typedef void certificate_found(void *context, struct key_pair identity, struct text bundle);

/* `options` is borrowed. `found` is called with each version of the Secret that may be served. */
struct certificate_secret *certificate_secret_start(struct kube_client *client,
                                                    const struct certificates_options *options,
                                                    certificate_found *found, void *context);

void certificate_secret_free(struct certificate_secret *secret);
