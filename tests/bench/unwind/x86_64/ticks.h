/* The processor's own clock, read after all that came before and before all that follows. */
#pragma once

#include <stdint.h>
#include <x86intrin.h>

static inline uint64_t ticks(void)
{
    _mm_lfence();
    uint64_t now = __rdtsc();
    _mm_lfence();
    return now;
}
