/* One option, and how what a user wrote for it becomes its member of the settings. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

/* Each names the C type of the member that it fills. */
enum option_type {
    OPTION_STRING,   /* const char *; NULL if empty or not given */
    OPTION_ADDRESS,  /* the same, and a file may give `off`, which YAML reads as a boolean */
    OPTION_BOOLEAN,  /* bool; --name, or --name=false */
    OPTION_CHOICE,   /* int: the index in `choices` */
    OPTION_INTEGER,  /* int, not negative */
    OPTION_NUMBER,   /* double, not negative */
    OPTION_DURATION, /* double, in seconds */
    OPTION_RELEASE,  /* int: the minor release of Kubernetes, given as 1.34 or v1.34.3 */
    OPTION_REPEATED, /* struct texts, terminated: one for each use of the flag */
    OPTION_LIST,     /* the same, but each use may give several, separated by commas */
};

/* A table of these ends with {0}. */
struct option {
    const char *name;
    char letter;
    enum option_type type;
    size_t offset;              /* of its member in the settings */
    size_t given_offset;        /* if not 0, of a bool there that its flag sets */
    const char *placeholder;    /* for --help. A "FILE" or a "PATH" is completed as one. */
    const char *fallback;       /* the default, as a user would write it */
    const char *const *choices; /* ended by NULL */
    /* Optional: judges a value, or one item of a list. */
    bool (*check)(struct text value, struct error **error);
    const char *help;
};

struct invocation {
    void *settings;         /* zeroed, and as large as the table presumes */
    struct texts arguments; /* the words that aren't options; terminated */
    bool wants_help;        /* if so, nothing else is filled in */
    struct arena arena;     /* holds the strings and lists */
};

/* Replaces the value, or adds to a list. */
bool option_assign(const struct option *option, struct text value, struct invocation *invocation,
                   struct error **error);

/* Empties a list, so that a source replaces what a weaker one gave. */
void option_reset(const struct option *option, struct invocation *invocation);

bool option_is_list(const struct option *option);

/* Appends names that end with NULL, such as an option's choices. */
void option_join(struct buffer *out, const char *const *names, const char *separator);
