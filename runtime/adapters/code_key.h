/* Keys for compiled functions that a runtime frees, so that one which takes another's address does
 * not take its name too. */
#pragma once

#include "adapter.h"

#include <stdatomic.h>

enum {
    /* Addresses share counters. That costs no more than naming a frame once again. */
    CODE_KEY_COUNTERS = 1 << 16,
};

extern __attribute__((visibility("hidden"))) _Atomic uint32_t code_key_frees[CODE_KEY_COUNTERS];

static inline _Atomic uint32_t *code_key_counter(uintptr_t code)
{
    return &code_key_frees[code / _Alignof(max_align_t) % CODE_KEY_COUNTERS];
}

/* Call it before the function at `code` is freed. */
static inline void code_key_retire(uintptr_t code)
{
    atomic_fetch_add_explicit(code_key_counter(code), 1, memory_order_relaxed);
}

/* The key of the place that is `offset` bytes into the instructions of the function at `code`. A
 * walk makes one for each frame, so it is mixed no more than it takes to tell places apart. */
static inline uint64_t code_key(uintptr_t code, uint32_t offset)
{
    uint64_t frees = atomic_load_explicit(code_key_counter(code), memory_order_relaxed);
    return (frees << 32 | offset) * adapter_golden_ratio + code;
}
