/* Where the calling thread's own stack lies. Everything from a stack pointer in that range up to
 * its top is readable for as long as the thread lives. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct stack_range {
    uintptr_t low, top;
};

static inline bool stack_range_has(struct stack_range range, uintptr_t address)
{
    return address - range.low < range.top - range.low;
}

/* Measures the main thread's stack. Call it once, before the other function. */
void thread_stack_start(void);

/* Async-signal-safe. Only a thread's first call does any work, and it opens no file. */
struct stack_range thread_stack(void);
