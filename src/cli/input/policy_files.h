/* The policies that -p names. Start from `AUTO(policy_files) files = {0}`. */
#pragma once

#include "cli/input/manifests.h"
#include "cli/input/places.h"
#include "policy/ruleset.h"

/* clang-format off */
#define POLICIES_OPTION \
    {.name = "policies", .letter = 'p', .type = OPTION_REPEATED, SETTING(policies), \
     .placeholder = "PATH", .check = manifests_check_path, \
     .help = "A file or folder of policies, or - for standard input. May be repeated."}
/* clang-format on */

struct policy_file {
    struct manifest manifest;
    const struct slice *resource; /* the manifest's, with the namespace that a tenant's is given */
    struct policy *policy;
    bool is_judged; /* by an API server */
    enum place place;
};

struct policy_files {
    VECTOR_FIELDS(struct policy_file);
    bool unreadable;
    struct arena arena;
};

/*
 * Compiles each policy of -p, and passes over other objects. Prints what can't be read. A tenant's
 * policy that names no namespace gets that of -n, or else of `client`, which may be NULL.
 */
void policy_files_read(struct policy_files *files, const struct settings *settings,
                       const struct kube_client *client);

/* The same for one object from elsewhere, with `namespace` for a tenant's that names none. */
void policy_files_add(struct policy_files *files, const struct manifest *manifest,
                      const char *namespace);

/*
 * Adds what policy/critique/critique.h finds to each policy. Prints all problems and warnings to
 * standard error, each policy's in the order of their lines.
 */
enum exit_status policy_files_check(struct policy_files *files, const struct settings *settings);

/* Gives each valid policy its place, after those that have taken theirs. Warns of too many. */
void policy_files_place(struct policy_files *files, const struct settings *settings,
                        struct places *places);

/* Both, for a cluster that has no other policy. */
enum exit_status policy_files_check_and_place(struct policy_files *files,
                                              const struct settings *settings);

/* Those with a place, as applying them would: the last of a name stays. All must be valid. */
void policy_files_install(const struct policy_files *files, struct ruleset *rules);

void policy_files_cleanup(struct policy_files *files);
