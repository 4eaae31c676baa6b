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

/* Never 0. It changes with every load, and when an object that it covers is unloaded.
 *
 * Other threads may load objects between the two readings. With the counts kept apart and `loads`
 * read first, the result then equals no stamp from before the latest load, nor any to come. */
static inline uint64_t loader_stamp(void)
{
    uint64_t loads = *loader_counts.loads;
    return ~(loads << 32 | *loader_counts.loaded);
}

bool loader_stamp_covers(const struct link_map *object);
