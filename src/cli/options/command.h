/* A subcommand. Each is a file that defines one of these, listed here and in cli/main.c. */
#pragma once

#include "cli/options/options.h"

enum exit_status {
    EXIT_STATUS_OK = 0,
    EXIT_STATUS_INVALID = 1, /* an invalid policy, or a test that fails */
    EXIT_STATUS_USAGE = 2,   /* bad usage, or input that can't be read */
};

struct command {
    const char *name;
    const char *summary;  /* one line */
    const char *synopsis; /* what follows the name: "-p POLICIES [flags]" */
    const char *details;  /* optional lines for --help, each ended by a newline */
    const char *argument; /* the word that it takes, as "a POLICY"; NULL if it takes none */
    bool argument_is_optional;
    bool argument_repeats;
    bool argument_is_path;               /* for completion */
    const char *const *argument_choices; /* likewise; ended by NULL */
    const struct option *options;
    size_t settings_size;
    /* main() prints the error, if one is set, as one line. */
    enum exit_status (*run)(const struct invocation *invocation, struct error **error);
};

extern const struct command run_command;
extern const struct command validate_command;
extern const struct command render_command;
extern const struct command test_command;
extern const struct command plan_command;
extern const struct command explain_command;
extern const struct command status_command;
extern const struct command eval_command;
extern const struct command completion_command;
