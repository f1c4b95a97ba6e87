/* What each operating system or C library does in its own way, or not at all. */
#pragma once

#include <spawn.h>
#include <stdbool.h>
#include <time.h>

/* It never steps back, and it counts the time for which the machine was suspended. */
clockid_t system_steady_clock(void);

/* Gives the heap's free pages back to the kernel, which glibc's free() doesn't always do. */
void system_trim_heap(void);

/* Has free() keep that much for later use, in blocks of up to `largest_block` bytes. */
void system_keep_heap(int most_bytes, int largest_block);

/* Keeps all our descriptors but the standard three from a child. Add it after the other actions. */
void system_withhold_descriptors(posix_spawn_file_actions_t *actions);

/* Ends a TCP connection once what we sent has gone unacknowledged for that long. */
void system_limit_unacknowledged(int descriptor, unsigned seconds);

/* Whether the other end of a socket will send no more, even if some of what it sent is unread. */
bool system_peer_has_closed(int descriptor);
