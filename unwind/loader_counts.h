/* Two counts that the loader keeps to itself, and that show whether it has done anything.
 * dl_iterate_phdr would tell as much, but under the loader's lock. */
#pragma once

#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Until both have been found, they point at zeros. */
struct loader_counts {
    const _Atomic uint64_t *loads;  /* objects ever mapped, in any namespace */
    const _Atomic uint32_t *loaded; /* objects in the program's namespace now */
};

extern __attribute__((visibility("hidden"))) struct loader_counts loader_counts;

/* The search needs a load to tell the counts from other words. Call these before and after one. */
void loader_counts_begin_search(void);
void loader_counts_end_search(void);

static inline bool loader_counts_are_known(void)
{
    return *loader_counts.loads != 0;
}

/* Never 0. It rises with every load, and when an object that it covers is unloaded. */
static inline uint32_t loader_stamp(void)
{
    return 1 + 2 * (uint32_t)*loader_counts.loads - *loader_counts.loaded;
}

bool loader_stamp_covers(const struct link_map *object);
