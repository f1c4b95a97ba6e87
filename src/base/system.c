#include "base/system.h"

#include "base/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

clockid_t system_steady_clock(void)
{
#if HAVE_DECL_CLOCK_BOOTTIME
    return CLOCK_BOOTTIME;
#else
    return CLOCK_MONOTONIC; /* which on macOS goes on while the machine sleeps */
#endif
}

#if HAVE_MALLOC_TRIM && HAVE_MALLOPT
#include <malloc.h>

void system_trim_heap(void)
{
    malloc_trim(0);
}

void system_keep_heap(int most_bytes, int largest_block)
{
    mallopt(M_TRIM_THRESHOLD, most_bytes);
    mallopt(M_MMAP_THRESHOLD, largest_block);
}
#else
void system_trim_heap(void)
{
}

void system_keep_heap(UNUSED int most_bytes, UNUSED int largest_block)
{
}
#endif

#if HAVE_POSIX_SPAWN_FILE_ACTIONS_ADDCLOSEFROM_NP
void system_withhold_descriptors(posix_spawn_file_actions_t *actions)
{
    posix_spawn_file_actions_addclosefrom_np(actions, STDERR_FILENO + 1);
}
#else
/* An action to close one would make the spawn fail, if libcurl's resolver closed it meanwhile. */
void system_withhold_descriptors(UNUSED posix_spawn_file_actions_t *actions)
{
    DIR *open_ones = opendir("/dev/fd");

    if (!open_ones)
        return;
    for (const struct dirent *entry; (entry = readdir(open_ones));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor > STDERR_FILENO)
            fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    closedir(open_ones);
}
#endif

void system_limit_unacknowledged(UNUSED int descriptor, UNUSED unsigned seconds)
{
#if HAVE_DECL_TCP_USER_TIMEOUT
    const unsigned milliseconds = seconds * 1000;

    setsockopt(descriptor, IPPROTO_TCP, TCP_USER_TIMEOUT, &milliseconds, sizeof(milliseconds));
#elif HAVE_DECL_TCP_RXT_CONNDROPTIME
    setsockopt(descriptor, IPPROTO_TCP, TCP_RXT_CONNDROPTIME, &seconds, sizeof(seconds));
#endif
}

bool system_peer_has_closed(int descriptor)
{
#ifdef POLLRDHUP
    const short closed = POLLRDHUP;
#else
    const short closed = POLLHUP; /* which macOS reports as soon as one direction has closed */
#endif

    return poll(&(struct pollfd){.fd = descriptor, .events = closed}, 1, 0) > 0;
}
