/*
 * What would get a pod refused, or keep it from starting. Each check looks at the pod as the rule
 * has left it, and returns why the rule must be skipped, or NULL.
 */
#pragma once

#include "engine/run.h"

#define APPARMOR_ANNOTATION_PREFIX "container.apparmor.security.beta.kubernetes.io/"
#define SECCOMP_ANNOTATION_PREFIX "container.seccomp.security.alpha.kubernetes.io/"
#define REQUIRED_AFFINITY "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution"

/* Whether the rule gives requests, limits, or containers that may have or get them. */
bool gives_amounts(const struct overlay *overlay);

/* What the checks of this rule are likely to ask about, for `struct needs`. */
unsigned checks_facts(const struct overlay *overlay);

enum {
    BYTES_CHECKED_IN_A_STEP = 2
};

/*
 * The containers to check, init containers first. Getting one pays for reading them and the spec
 * once, so a check charges only for what it does beyond that.
 */
struct scope {
    struct slices containers;
};

struct scope whole_scope(struct run *run);

/* Once the pod has passed, only the containers concerned by the edits from this one on. */
struct scope edits_scope(struct run *run, size_t first_edit);

/* All the checks of this paragraph, on the spec and the containers. */
const struct note *pod_conflict(struct run *run, struct scope scope);
const struct note *resource_count_conflict(struct run *run, struct scope scope);
const struct note *security_conflict(struct run *run, struct scope scope);
const struct note *standards_conflict(struct run *run, struct scope scope);
const struct note *resources_conflict(struct run *run, struct scope scope);
const struct note *settings_conflict(struct run *run, struct scope scope);
const struct note *placement_conflict(struct run *run);
const struct note *label_keys_conflict(struct run *run);

/* For a label or annotation that is about to be written. */
const struct note *want_conflict(struct run *run, const struct want *want);

/* A part of resources_conflict(). `defaults` is what run_limit_defaults() gives. */
const struct note *limit_ranges_conflict(struct run *run, struct scope scope,
                                         const struct slice *defaults);

/* Whether a rule has removed one, so that the pod's totals have changed. */
bool has_lost_container(const struct run *run);

/* The container or the spec whose resources the edit gives, or NULL. */
const struct slice *resources_owner(const struct run *run, const struct edit *edit);

/* The namespace's, as an array. NULL if they can't be read, and the checks then do without. */
const struct slice *run_limit_ranges(struct run *run);

/* limit_range_defaults() of those, or NULL if there are none. */
const struct slice *run_limit_defaults(struct run *run, const struct slice *first);

/* For comparing `amount`, which may be NULL, with that of this many containers. False if spent. */
bool pay_for_amounts(struct run *run, const struct slice *amount, size_t count);

/* `name` is a value of `runtimeClassName`, or NULL. */
struct fact run_runtime_class(struct run *run, const struct slice *name);

/* The node selector and tolerations that the pod's runtime class brings. NULL if none is known. */
const struct slice *class_scheduling(struct run *run);

/* A SettingConflict that reads `container app: WHAT "NAME"`. */
const struct note *container_conflict(struct run *run, const struct slice *container,
                                      const char *what, struct text name);

/* For a container that the rule added: what the `restricted` level demands, if it applies. */
const struct note *unhardened_conflict(struct run *run, const struct slice *container);

/* If the namespace enforces this level or a stricter one, or can't be read. `format` says what. */
const struct note *pod_security_conflict(struct run *run, enum pod_security forbidden_from,
                                         const char *format, ...) PRINTF_LIKE(3, 4);

/* The annotation that named the profile of a container, or of the spec, before it had a field. */
const struct slice *profile_annotation(struct run *run, const char *prefix,
                                       const struct slice *owner);

static inline const struct slice *required_node_terms(const struct run *run)
{
    return slice_at(run->spec, REQUIRED_AFFINITY ".nodeSelectorTerms");
}

static inline bool os_is_windows(const struct run *run)
{
    return text_is(slice_string_at(run->spec, "os.name"), "windows");
}

static inline bool is_false(const struct slice *value)
{
    return slice_is(value, SLICE_BOOLEAN) && !slice_is_true(value);
}

static inline bool has_string(const struct slice *list, struct text string)
{
    SLICE_EACH(item, list)
        if (text_equal(slice_string(item), string))
            return true;
    return false;
}

/* Whether a rule has added it, or put it in the place of one that an earlier rule had added. */
static inline bool is_new_container(const struct slice *container)
{
    return draft_changed(slice_get(container, "name"));
}
