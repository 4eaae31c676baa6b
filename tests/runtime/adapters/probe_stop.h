/* Marks the stack that a test wants to look at; see managed_frames.bash. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Makes an allocation of a size that nothing else has. With PROBE_FIFO, it also writes the process
 * id there and waits to be ended. */
__attribute__((noinline)) static void probe_stop(void)
{
    void *volatile block = malloc(424242);
    free(block);
    const char *path = getenv("PROBE_FIFO");
    FILE *fifo = path ? fopen(path, "w") : NULL;
    if (!fifo)
        return;
    fprintf(fifo, "%d\n", getpid());
    fclose(fifo);
    for (;;)
        pause();
}
