/* Tells glibc's descriptor of a thread, whose address is its pthread_t, by its contents. */
#pragma once

#include "unwind/space/space.h"

enum {
    DESCRIPTOR_ALIGNMENT = 64,
};

/* Its first and third words point to itself. */
static inline bool thread_descriptor_is_at(struct space *space, uintptr_t start)
{
    uintptr_t words[3];
    return space->read(space, words, start, sizeof words) && words[0] == start && words[2] == start;
}
