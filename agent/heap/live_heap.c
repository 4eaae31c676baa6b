/* Counts blocks in and out of their tallies, and notices each new peak. */
#include "live_heap.h"

#include "agent/sites/agent.h"
#include "tallies.h"
#include "unwind/base/likely.h"
#include "unwind/base/system_call.h"

enum {
    /* A thread tells the total of its bytes in steps of this size. The moment that is taken for the
     * peak falls short of the true one by two steps for each other thread at most, and a margin. */
    DRIFT_BYTES = 32 << 10,
    /* Every thread reads the peak, so it rises in steps too: of this part of it, up to a limit. */
    MARGIN_SHARE = 256,
    MARGIN_BYTES = 16 << 10,
};

/* Both come through fork, as the blocks do. */
static _Alignas(64) _Atomic int64_t total;
static _Alignas(64) _Atomic table_ref knows_all_blocks; /* the process whose tallies hold them */

static inline table_ref process_of(const struct tallier *tallier)
{
    return site_table_ref(agent.table, tallier->process);
}

static inline int64_t with_margin(int64_t bytes)
{
    return bytes + (bytes / MARGIN_SHARE < MARGIN_BYTES ? bytes / MARGIN_SHARE : MARGIN_BYTES);
}

static inline void change_tally(struct tallier *tallier, uint32_t number, int64_t bytes,
                                int32_t blocks)
{
    const struct label *label = tallies_label(number);
    if (label->tallier != tallier->number) {
        if (label->process != process_of(tallier) || !(number = tallies_find(tallier, label->site)))
            return;
        label = tallies_label(number);
    }
    struct table_tally *tally = site_table_at(agent.table, label->tally);
    uint64_t peak = peak_bytes_of(tallier->process->peak);
    if (tally->peak != peak) {
        tally->bytes_at_peak = tally->bytes;
        atomic_signal_fence(memory_order_release); /* the process may die here */
        tally->peak = peak;
        atomic_signal_fence(memory_order_release);
    }
    tally->bytes += bytes;
    tally->blocks += (uint32_t)blocks;
}

static void adopt(uintptr_t address, struct block block, struct block_place *place, void *context)
{
    (void)address;
    struct tallier *tallier = context;
    const struct label *label = tallies_label(block.label);
    uint32_t own = label->process == process_of(tallier)
                       ? 0
                       : tallies_find(tallier, label->site | TALLY_INHERITED);
    if (own && block_map_relabel(place, own))
        change_tally(tallier, own, (int64_t)block.bytes, 1);
}

/* The child of a fork needs tallies of what it has inherited only if it becomes the run's largest
 * process. Few do, so fork itself costs nothing. Returns whether it has just made them. */
static bool compete_for_largest(struct tallier *tallier, int64_t bytes)
{
    _Atomic int64_t *largest = &agent.table->heap.largest_peak;
    int64_t known = *largest;
    if (bytes <= with_margin(known))
        return false;
    while (known < bytes && !atomic_compare_exchange_weak(largest, &known, bytes))
        continue;
    if (knows_all_blocks == process_of(tallier) ||
        atomic_exchange(&knows_all_blocks, process_of(tallier)) == process_of(tallier))
        return false;
    block_map_visit(adopt, tallier);
    return true;
}

static inline bool passes_peak(int64_t bytes, uint64_t word)
{
    int64_t peak = (int64_t)peak_bytes_of(word);
    return bytes > peak && (bytes > with_margin(peak) || !tallies_are_shared());
}

/* The total is read after the peak, and a thread that lowers the total changes the peak's upper
 * bits before its tally. So a stale total never marks a moment at which the bytes are gone. */
__attribute__((noinline)) static void raise_peak(struct tallier *tallier)
{
    bool has_new_tallies = compete_for_largest(tallier, total + tallier->drift);
    for (uint64_t word = tallier->process->peak;;) {
        int64_t bytes = total + tallier->drift, peak = (int64_t)peak_bytes_of(word);
        if (bytes <= peak && !has_new_tallies)
            return;
        uint64_t rise = bytes > peak ? (uint64_t)(bytes - peak) : 1;
        if (atomic_compare_exchange_weak(&tallier->process->peak, &word, word + rise))
            return;
    }
}

static inline void enter(struct tallier *tallier, enum block_heap heap, const void *address,
                         struct block block)
{
    if (UNLIKELY(!block_map_add(heap, (uintptr_t)address, block))) {
        agent.table->heap.is_inexact = true;
        return;
    }
    change_tally(tallier, block.label, (int64_t)block.bytes, 1);
    tallier->drift += (int64_t)block.bytes;
    if (UNLIKELY(tallier->drift > DRIFT_BYTES)) {
        total += tallier->drift;
        tallier->drift = 0;
    }
    if (passes_peak(total + tallier->drift, tallier->process->peak))
        raise_peak(tallier);
}

void live_heap_add(enum block_heap heap, const void *address, size_t bytes, table_ref site)
{
    struct tallier *tallier = address ? tallies_own() : NULL;
    uint32_t label = tallier ? tallies_find(tallier, site) : 0;
    if (label)
        enter(tallier, heap, address, (struct block){bytes, label});
}

struct block live_heap_remove(enum block_heap heap, const void *address)
{
    struct block block = block_map_remove(heap, (uintptr_t)address);
    struct tallier *tallier = block.label ? tallies_own() : NULL;
    if (!tallier)
        return block;
    tallier->drift -= (int64_t)block.bytes;
    if (UNLIKELY(tallier->drift < -DRIFT_BYTES)) {
        total += tallier->drift;
        tallier->drift = 0;
        tallier->process->peak += UINT64_C(1) << PEAK_BITS;
    }
    change_tally(tallier, block.label, -(int64_t)block.bytes, -1);
    return block;
}

void live_heap_put_back(enum block_heap heap, const void *address, struct block block)
{
    struct tallier *tallier = block.label ? tallies_own() : NULL;
    if (tallier)
        enter(tallier, heap, address, block);
}

table_ref live_heap_own_site(struct block block)
{
    const struct label *label = tallies_label(block.label);
    bool is_own = site_table_at(agent.table, label->process) == tallies_process();
    return is_own && !(label->site & TALLY_INHERITED) ? label->site : 0;
}

void live_heap_note_exec(bool is_under_way)
{
    struct table_process *process = tallies_process();
    if (process && process->pid == system_call(SYS_getpid))
        process->has_execed = is_under_way;
}
