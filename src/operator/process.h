/* The process as the kernel sees it: its descriptors, memory and CPU time. */
#pragma once

#include <stddef.h>

/* Raises the soft limit on descriptors, if that is low and the hard one allows, and returns it. */
size_t process_raise_descriptor_limit(void);

/* Call it before each scrape. */
void process_update_metrics(void);
