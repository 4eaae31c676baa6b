/* Tells whether a JIT's list has changed, by its descriptor alone. */
#pragma once

#include <stdint.h>

struct jit_stamp {
    uintptr_t descriptor;
    uint64_t hash; /* 0 if the list is changing, or if its changes would not show */
};

/* Costs two system calls. */
struct jit_stamp jit_stamp_read(uintptr_t descriptor);
