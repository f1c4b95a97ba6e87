/* A request as HTTP, and the words for a refusal. */
#pragma once

#include "kube/client.h"

struct message {
    const char *method;
    const char *accept, *content_type; /* whole header lines; the second is NULL without a body */
    const char *verb;                  /* as RBAC and our metrics name it */
    struct buffer target;              /* the path and query */
    struct buffer body;
};

/* Fails for a name or namespace that would address something else. Clean `message` up anyway. */
bool message_compose(struct message *message, const struct kube_request *request,
                     struct error **error);

void message_cleanup(struct message *message);

/* The message of a Status, or failing that the code. `body` may be NULL. */
const char *message_refusal(struct arena *arena, int status, const struct slice *body);
