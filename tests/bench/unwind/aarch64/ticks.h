/* The processor's own clock, read after all that came before and before all that follows. */
#pragma once

#include <stdint.h>

static inline uint64_t ticks(void)
{
    uint64_t now;
    __asm__ volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(now) : : "memory");
    return now;
}
