/* Remembers, for this process, what has been worked out from a 64-bit hash. It is lock-free, and
 * may forget an entry when threads race or memory runs out. Each kind of answer has its own. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    KEY_CACHE_FIRST_BITS = 10
};

/* `checked_value` repeats half of the key, so that a reader can tell a torn entry. */
struct key_cache_entry {
    _Atomic uint64_t key;
    _Atomic uint64_t checked_value;
};

/* Starts as all zeros. */
struct key_cache {
    /* The address of the entries plus the logarithm of their number: one word, so that both change
     * at once. It is null while `first` serves. */
    _Alignas(64) char *_Atomic enlarged;
    _Alignas(64) _Atomic size_t count;
    _Alignas(64) struct key_cache_entry first[1 << KEY_CACHE_FIRST_BITS];
};

/* Finds the value that was added for `key`. A lookup costs one miss of the processor's cache. */
bool key_cache_find(struct key_cache *cache, uint64_t key, uint32_t *value);

void key_cache_add(struct key_cache *cache, uint64_t key, uint32_t value);

void key_cache_prefetch(struct key_cache *cache, uint64_t key);

/* The thread that was enlarging a cache may not have survived the fork. */
void key_cache_in_forked_child(void);
