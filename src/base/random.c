#include "base/random.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h> /* macOS declares getentropy() here */
#include <unistd.h>

void random_fill(void *memory, size_t size)
{
    if (getentropy(memory, size) != 0) {
        perror("podmutator: getentropy");
        abort();
    }
}

double random_fraction(void)
{
    uint32_t bits = 0;

    random_fill(&bits, sizeof(bits));
    return bits / (UINT32_MAX + 1.0);
}
