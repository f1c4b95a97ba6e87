#include "net/child.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/system.h"

#include <errno.h>
#include <event2/event.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* The exit is polled for, since SIGCHLD belongs to the whole process. Each poll reads the pipe. */
#define POLL_SECONDS 0.01

enum {
    READ_SIZE = 4096
};

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS's headers lack it */

struct child {
    pid_t pid; /* 0 once it has been waited for */
    int pipe;
    struct timer *poll;
    struct buffer output, failure;
    size_t most_output;
    double deadline;
    child_done *done;
    void *context;
};

struct words {
    VECTOR_FIELDS(char *);
};

static void set_variable(struct arena *arena, struct words *environment, const char *assignment)
{
    size_t name_length = strcspn(assignment, "=");

    VECTOR_EACH(existing, environment)
        if (strncmp(*existing, assignment, name_length + 1) == 0) {
            *existing = (char *)assignment;
            return;
        }
    VECTOR_PUSH(arena, environment, (char *)assignment);
}

static char **make_environment(struct arena *arena, const struct texts *variables)
{
    struct words environment = {0};

    for (char **inherited = environ; inherited && *inherited; inherited++)
        VECTOR_PUSH(arena, &environment, *inherited);
    VECTOR_EACH(variable, variables)
        set_variable(arena, &environment, variable->data);
    VECTOR_PUSH(arena, &environment, NULL);
    return environment.items;
}

static char **make_arguments(struct arena *arena, const struct texts *command)
{
    struct words arguments = {0};

    VECTOR_EACH(word, command)
        VECTOR_PUSH(arena, &arguments, (char *)word->data);
    VECTOR_PUSH(arena, &arguments, NULL);
    return arguments.items;
}

/* Returns 0 or an error number. */
static int spawn(const struct child_options *options, int output, pid_t *pid)
{
    AUTO(arena) arena = {0};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t signals;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!options->shares_input)
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!options->shares_errors)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    system_withhold_descriptors(&actions);
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    int result = posix_spawnp(pid, options->command.items[0].data, &actions, &attributes,
                              make_arguments(&arena, &options->command),
                              make_environment(&arena, &options->variables));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return result;
}

static void read_output(struct child *child)
{
    while (child->output.length <= child->most_output) {
        ssize_t got = read(child->pipe, buffer_reserve(&child->output, READ_SIZE), READ_SIZE);
        if (got <= 0)
            return;
        child->output.length += (size_t)got;
    }
}

static void on_poll(void *context)
{
    struct child *child = context;
    int status = 0;

    if (waitpid(child->pid, &status, WNOHANG) != 0)
        child->pid = 0;
    read_output(child);
    if (child->output.length > child->most_output)
        buffer_printf(&child->failure, "printed more than %zu bytes", child->most_output);
    else if (child->pid && clock_monotonic() < child->deadline) {
        timer_start(child->poll, POLL_SECONDS);
        return;
    } else if (child->pid)
        buffer_add(&child->failure, "did not finish in time");
    else if (WIFSIGNALED(status))
        buffer_printf(&child->failure, "was ended by signal %d", WTERMSIG(status));
    else if (WEXITSTATUS(status))
        buffer_printf(&child->failure, "exited with status %d", WEXITSTATUS(status));
    child->done(child->context, buffer_text(&child->output),
                child->failure.length ? buffer_string(&child->failure) : NULL);
}

struct child *child_start(struct event_base *loop, const struct child_options *options,
                          child_done *done, void *context, struct error **error)
{
    int ends[2];
    pid_t pid;

    if (pipe(ends) < 0) {
        error_format(error, "cannot be started: %s", strerror(errno));
        return NULL;
    }
    evutil_make_socket_closeonexec(ends[0]);
    evutil_make_socket_closeonexec(ends[1]);
    int result = spawn(options, ends[1], &pid);
    close(ends[1]);
    if (result) {
        close(ends[0]);
        error_format(error, "cannot be started: %s", strerror(result));
        return NULL;
    }
    struct child *child = NEW(child);
    *child = (struct child){
        .pid = pid,
        .pipe = ends[0],
        .poll = timer_new(loop, on_poll, child),
        .most_output = options->most_output,
        .deadline = clock_monotonic() + options->timeout,
        .done = done,
        .context = context,
    };
    evutil_make_socket_nonblocking(child->pipe);
    timer_start(child->poll, POLL_SECONDS);
    return child;
}

void child_free(struct child *child)
{
    if (!child)
        return;
    if (child->pid) {
        kill(child->pid, SIGKILL);
        waitpid(child->pid, NULL, 0);
    }
    close(child->pipe);
    timer_free(child->poll);
    buffer_cleanup(&child->output);
    buffer_cleanup(&child->failure);
    free(child);
}
