/* Remembers, for this process, what has been worked out from a 64-bit hash. It is lock-free, and
 * may forget an entry when threads race or memory runs out. */
#pragma once

#include <stdint.h>

/* Returns 0 if the key is unknown. Costs one cache miss. */
uint32_t key_cache_find(uint64_t key);

void key_cache_add(uint64_t key, uint32_t value);

/* The thread that was enlarging the cache may not have survived the fork. */
void key_cache_in_forked_child(void);

void key_cache_prefetch(uint64_t key);
