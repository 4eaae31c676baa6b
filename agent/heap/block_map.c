/* Each megabyte of addresses, a span, has a hash table of its own, so that an entry needs few bits
 * of the address, and neighbouring blocks share cache lines and pages.
 *
 * A table grows without moving anything, by a level twice as large as the last. An address has one
 * bucket in each level, and goes to the largest that has room. A search reads whole buckets, so a
 * removed entry leaves no trace.
 *
 * An entry goes in by an exchange and is read by an atomic load, so whoever finds it also sees its
 * span's `large_bytes` and whatever its label stands for. */
#include "block_map.h"

#include "lasting_memory.h"
#include "runtime/adapters/adapter.h"
#include "unwind/base/likely.h"
#include "unwind/base/pages.h"
#include "unwind/base/registers.h"

enum {
    SPAN_BITS = 20,
    SPAN_BYTES = 1 << SPAN_BITS,
    REGION_SPANS = 1 << 13,
    REGIONS = (1 << (USER_ADDRESS_BITS - SPAN_BITS)) / REGION_SPANS,
    BUCKET_ENTRIES = 8, /* a cache line */
    MAX_LEVELS = 17,    /* twice the room for blocks of 4 bytes */
    /* An entry is a label, a size and a key, from the top down. The key is the even offset in the
     * span, plus the heap. */
    SIZE_SHIFT = SPAN_BITS,
    LABEL_SHIFT = 2 * SPAN_BITS,
    FIELD_MASK = SPAN_BYTES - 1,
    /* A block of this size or more reaches the next span, so a span has one at most. */
    LARGE = FIELD_MASK,
};

struct span {
    _Atomic size_t level_count;
    size_t large_bytes[BLOCK_HEAPS];
    void *_Atomic levels[MAX_LEVELS]; /* level n has 2^n buckets */
};

struct block_place {
    _Atomic uint64_t *slot;
    uint64_t entry;
};

static void *_Atomic regions[REGIONS]; /* each is an array of pointers to spans */

static inline struct span *find_span(uintptr_t address)
{
    uintptr_t number = address >> SPAN_BITS;
    void *_Atomic *spans = address >> USER_ADDRESS_BITS ? NULL : regions[number / REGION_SPANS];
    return spans ? spans[number % REGION_SPANS] : NULL;
}

static struct span *make_span(uintptr_t address)
{
    uintptr_t number = address >> SPAN_BITS;
    if (address >> USER_ADDRESS_BITS)
        return NULL;
    void *_Atomic *spans =
        lasting_memory_at(&regions[number / REGION_SPANS], REGION_SPANS * sizeof *spans);
    return spans ? lasting_memory_at(&spans[number % REGION_SPANS], sizeof(struct span)) : NULL;
}

static inline uint64_t key_of(enum block_heap heap, uintptr_t address)
{
    return (address & FIELD_MASK & ~(uintptr_t)1) + heap;
}

static inline size_t level_entries(size_t level)
{
    return (size_t)BUCKET_ENTRIES << level;
}

/* Each level takes other bits of the hash, so that the keys of one full bucket part ways. */
static inline _Atomic uint64_t *bucket_of(const struct span *span, size_t level, uint64_t key)
{
    _Atomic uint64_t *entries = span->levels[level];
    uint64_t hash = adapter_mix(level, key * adapter_golden_ratio);
    return entries + (hash * BUCKET_ENTRIES & (level_entries(level) - 1));
}

static inline struct block block_of(const struct span *span, uint64_t entry)
{
    size_t bytes = entry >> SIZE_SHIFT & FIELD_MASK;
    return (struct block){bytes == LARGE ? span->large_bytes[entry % BLOCK_HEAPS] : bytes,
                          (uint32_t)(entry >> LABEL_SHIFT)};
}

static inline bool insert(struct span *span, size_t levels, uint64_t entry)
{
    for (size_t level = levels; level-- > 0;) {
        _Atomic uint64_t *bucket = bucket_of(span, level, entry & FIELD_MASK);
        for (_Atomic uint64_t *slot = bucket; slot < bucket + BUCKET_ENTRIES; slot++)
            if (!*slot && atomic_compare_exchange_strong(slot, &(uint64_t){0}, entry))
                return true;
    }
    return false;
}

static bool add_level(struct span *span, size_t level)
{
    if (level == MAX_LEVELS ||
        !lasting_memory_at(&span->levels[level], level_entries(level) * sizeof(uint64_t)))
        return false;
    atomic_compare_exchange_strong(&span->level_count, &level, level + 1);
    return true;
}

bool block_map_add(enum block_heap heap, uintptr_t address, struct block block)
{
    address = data_address_of(address);
    struct span *span = find_span(address);
    if (UNLIKELY(!span) && !(span = make_span(address)))
        return false;
    if (UNLIKELY(block.bytes >= LARGE)) {
        span->large_bytes[heap] = block.bytes;
        block.bytes = LARGE;
    }
    uint64_t entry =
        (uint64_t)block.label << LABEL_SHIFT | block.bytes << SIZE_SHIFT | key_of(heap, address);
    for (;;) {
        size_t levels = span->level_count;
        if (LIKELY(insert(span, levels, entry)))
            return true;
        if (!add_level(span, levels))
            return false;
    }
}

struct block block_map_remove(enum block_heap heap, uintptr_t address)
{
    address = data_address_of(address);
    const struct span *span = find_span(address);
    uint64_t key = key_of(heap, address);
    for (size_t level = span ? span->level_count : 0; level-- > 0;) {
        _Atomic uint64_t *bucket = bucket_of(span, level, key);
        for (_Atomic uint64_t *slot = bucket; slot < bucket + BUCKET_ENTRIES; slot++) {
            uint64_t entry = *slot;
            if ((entry & FIELD_MASK) == key && entry)
                return block_of(span, atomic_exchange(slot, 0)); /* it may have a new label */
        }
    }
    return (struct block){0};
}

bool block_map_relabel(struct block_place *place, uint32_t label)
{
    uint64_t rest = place->entry & ((UINT64_C(1) << LABEL_SHIFT) - 1);
    return atomic_compare_exchange_strong(place->slot, &place->entry,
                                          (uint64_t)label << LABEL_SHIFT | rest);
}

static void visit_span(const struct span *span, uintptr_t start, block_visitor *visit,
                       void *context)
{
    for (size_t level = 0; level < span->level_count; level++) {
        _Atomic uint64_t *entries = span->levels[level];
        for (size_t i = 0; i < level_entries(level); i++) {
            struct block_place place = {&entries[i], entries[i]};
            if (place.entry)
                visit(start + key_of(0, place.entry), block_of(span, place.entry), &place, context);
        }
    }
}

void block_map_visit(block_visitor *visit, void *context)
{
    for (size_t region = 0; region < REGIONS; region++) {
        void *_Atomic *spans = regions[region];
        for (size_t i = 0; spans && i < REGION_SPANS; i++)
            if (spans[i])
                visit_span(spans[i], (region * REGION_SPANS + i) << SPAN_BITS, visit, context);
    }
}
