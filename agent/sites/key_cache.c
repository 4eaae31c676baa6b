/* An open-addressed table that is replaced by a larger one as it fills. */
#include "key_cache.h"

#include "unwind/base/memory.h"
#include "unwind/base/system_call.h"

#include <sys/mman.h>

enum {
    HUGE_PAGE_BITS = 17, /* 2 MiB of entries */
    /* At most 5/8 of the entries are used, so longer runs all but never occur. */
    MAX_PROBES = 128,
};

static const uint64_t CHECK_MASK = 0xffffffff00000000;

static atomic_flag enlarging; /* some cache; the others can wait */

struct entries {
    struct key_cache_entry *at;
    unsigned bits;
};

static struct entries current_entries(struct key_cache *cache)
{
    char *word = atomic_load_explicit(&cache->enlarged, memory_order_acquire);
    if (!word)
        return (struct entries){cache->first, KEY_CACHE_FIRST_BITS};
    unsigned bits = (uintptr_t)word % 64;
    return (struct entries){(struct key_cache_entry *)(word - bits), bits};
}

/* The high bits choose, so that the order survives enlarging and the copy runs through memory in
 * sequence. */
static inline size_t first_probe(struct entries entries, uint64_t key)
{
    return key >> (64 - entries.bits);
}

/* The entry that holds `key`, or an empty one for it, or null. */
static inline struct key_cache_entry *probe(struct entries entries, uint64_t key)
{
    size_t start = first_probe(entries, key), mask = ((size_t)1 << entries.bits) - 1;
    for (size_t i = 0; i < MAX_PROBES; i++) {
        struct key_cache_entry *entry = &entries.at[(start + i) & mask];
        uint64_t found = atomic_load_explicit(&entry->key, memory_order_relaxed);
        if (found == key || found == 0)
            return entry;
    }
    return NULL;
}

void key_cache_prefetch(struct key_cache *cache, uint64_t key)
{
    struct entries entries = current_entries(cache);
    __builtin_prefetch(&entries.at[first_probe(entries, key)]);
}

/* The value is acquired, and `store` releases it, so what it stands for can be read. The key needs
 * no order: it only guides the probe. */
bool key_cache_find(struct key_cache *cache, uint64_t key, uint32_t *value)
{
    struct key_cache_entry *entry = probe(current_entries(cache), key);
    uint64_t checked =
        entry ? atomic_load_explicit(&entry->checked_value, memory_order_acquire) : 0;
    *value = (uint32_t)checked;
    return checked && !((checked ^ key << 32) & CHECK_MASK);
}

static void store(struct entries entries, uint64_t key, uint64_t checked_value)
{
    struct key_cache_entry *entry = probe(entries, key);
    if (!entry)
        return;
    atomic_store_explicit(&entry->key, key, memory_order_relaxed);
    atomic_store_explicit(&entry->checked_value, checked_value, memory_order_release);
}

static void enlarge(struct key_cache *cache, struct entries old)
{
    size_t old_count = (size_t)1 << old.bits;
    struct entries larger = {memory_map(2 * old_count * sizeof *old.at), old.bits + 1};
    if (!larger.at)
        return;
    /* The probes are random, so with small pages each would miss the TLB too. */
    if (larger.bits >= HUGE_PAGE_BITS)
        system_call(SYS_madvise, larger.at, 2 * old_count * sizeof *old.at, MADV_HUGEPAGE);
    for (size_t i = 0; i < old_count; i++)
        if (old.at[i].key)
            store(larger, old.at[i].key, old.at[i].checked_value);
    cache->enlarged = (char *)larger.at + larger.bits;

    /* Other threads may still be reading, so only the memory goes, and they find zeros. */
    if (old.at != cache->first)
        system_call(SYS_madvise, old.at, old_count * sizeof *old.at, MADV_DONTNEED);
}

void key_cache_add(struct key_cache *cache, uint64_t key, uint32_t value)
{
    store(current_entries(cache), key, key << 32 | value);
    if (++cache->count * 8 > (size_t)5 << current_entries(cache).bits &&
        !atomic_flag_test_and_set(&enlarging)) {
        enlarge(cache, current_entries(cache));
        atomic_flag_clear(&enlarging);
    }
}

void key_cache_in_forked_child(void)
{
    atomic_flag_clear(&enlarging);
}
