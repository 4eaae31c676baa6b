/* What the scenes need of the processor. */
#pragma once

#include <stddef.h>
#include <sys/syscall.h>

#define BREAKPOINT "int3"
#define SYS_behind_pause SYS_pause

/* Makes a frame record, and calls its argument. */
#define CODE_OF_A_CALL_WITH_FRAME "\x55\x48\x89\xe5\xff\xd7"

/* Calls function(argument) from a frame that cannot be left by what /proc shows. Here any with a
 * frame pointer will do, and alloca gives it one. */
__attribute__((noipa, unused)) static void *call_behind_register(void *(*function)(void *),
                                                                 void *argument)
{
    volatile size_t size = 1;
    volatile char *pad = __builtin_alloca(size);
    void *result = function(argument);
    pad[0] = 0;
    return result;
}
