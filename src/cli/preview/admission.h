/* Takes a manifest through the webhook's calls, with no cluster. */
#pragma once

#include "cli/input/inventory.h"
#include "cli/input/manifests.h"
#include "cli/options/settings.h"

struct admission {
    const struct settings *settings;
    struct engine engine;
    struct inventory *inventory;
};

/* It borrows all three. The engine's facts come from `inventory`. */
struct admission admission_under(const struct settings *settings, const struct ruleset *rules,
                                 struct inventory *inventory);

/* One call of the webhook. */
struct admission_step {
    enum moment moment;
    struct outcome outcome;
};

struct admitted_pod {
    const struct slice *before;
    struct slice *after;           /* `before` with our edits, and without the server's defaults */
    const struct slice *validated; /* with those too, as the server validates it */
    VECTOR(struct admission_step) steps; /* none if the operator leaves the namespace alone */
};

/* The manifest's own, or else the one that -n gives. */
struct text manifest_namespace(const struct slice *object, const struct settings *settings);

/* Makes the manifests stand in for a cluster. They must have the Node that --node names. */
bool admission_take_inventory(const struct admission *admission, const struct manifests *manifests,
                              struct error **error);

/* What the webhook is asked about such an object's pod, with --node as its node. */
struct pod_request creation_request(const struct admission *admission, const struct slice *object,
                                    struct arena *arena);

/* `object` is a pod or a workload, and has passed manifest_check(). */
struct admitted_pod admit(const struct admission *admission, const struct slice *object,
                          struct arena *arena);

/*
 * The creation of one of the object's pods, numbered as by workload_pod(), as the server validates
 * it: with the defaults for our additions too. Only `steps` and `validated` are to be read.
 */
struct admitted_pod admit_numbered_pod(const struct admission *admission,
                                       const struct slice *object, unsigned number,
                                       struct arena *arena);

/*
 * The same for the first pod, with an `after` for a template to take over. That lacks what only
 * tells of this pod's admission: our record, and LimitRanger's annotation.
 */
struct admitted_pod admit_for_template(const struct admission *admission,
                                       const struct slice *object, struct arena *arena);

/* The creation of the next pod of a workload that is stored, and so has been admitted already. */
struct outcome admit_next_pod(const struct admission *admission, const struct slice *workload,
                              struct arena *arena);
