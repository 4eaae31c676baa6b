/* Lets a walk see, without a lock, that no JIT has announced any code. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Memory through which a JIT would announce code, and its hash while it announces none. */
struct jit_watch {
    uintptr_t start;
    size_t size;
    _Atomic uint64_t idle_hash;
};

enum {
    JIT_WATCH_LIMIT = 16
};

/* Walkers read this without the lock. Watches are only ever added: each is filled in before `count`
 * rises, and a JIT is counted before the loader's watch gets the hash that vouches for it. */
struct jit_watches {
    _Atomic bool incomplete; /* some JIT's memory cannot be watched, since it may be unloaded */
    _Atomic size_t count;
    struct jit_watch watch[JIT_WATCH_LIMIT];
};
