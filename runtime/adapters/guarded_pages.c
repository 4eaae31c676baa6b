/* Hands out runs of pages from one mapping, in sizes that are powers of two. */
#include "guarded_pages.h"

#include "objects.h"
#include "unwind/base/memory.h"
#include "unwind/base/system_call.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
    /* A trap is never used again. It takes no memory, but its addresses run out: after 2 GiB with
     * the smallest pages. */
    ALL_PAGES = 1 << 19,
    /* The pages that are no traps. Each of up to 8,192 may split the mapping twice, and a process
     * can have 65,530 mappings. */
    MAX_OPEN_BYTES = 32 << 20,
    ORDERS = 9,
    MAX_BLOCK_BYTES = MIN_PAGE_BYTES << (ORDERS - 1), /* 1 MiB */
};

/* What is known of the block that starts at a page. */
struct run {
    uint32_t bytes;
    uint32_t next_free; /* as in `first_free` */
    uint8_t order;
    _Atomic bool is_in_use;
    /* For each page of a trap: how many more faults are its own. Threads may fault at one time, but
     * a jump into it would for ever. */
    _Atomic uint8_t faults_left;
};

struct guarded_range guarded_range;
static struct run *runs;
static _Atomic uint32_t next_page, open_pages, pages_in_use;
static uint32_t first_free[ORDERS]; /* a page's number plus 1, or 0 */
static atomic_flag lists_are_busy;

/* Under a limit on address space, the mapping would take what the program may need. */
static bool map_once(void)
{
    static atomic_flag has_tried;
    struct rlimit limit;
    if (guarded_range.size || atomic_flag_test_and_set(&has_tried) ||
        getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY)
        return guarded_range.size != 0;
    const size_t size = (size_t)ALL_PAGES * page_bytes();
    runs = memory_map(ALL_PAGES * sizeof *runs);
    void *pages = runs ? memory_map(size) : NULL;
    if (!pages)
        return false;
    system_call(SYS_madvise, pages, size, MADV_NOHUGEPAGE);
    guarded_range.start = (uintptr_t)pages;
    guarded_range.size = size;
    return true;
}

static struct run *run_of(const void *block)
{
    return &runs[((uintptr_t)block - guarded_range.start) / page_bytes()];
}

static struct run *reuse(unsigned order)
{
    if (atomic_flag_test_and_set(&lists_are_busy))
        return NULL;
    struct run *run = first_free[order] ? &runs[first_free[order] - 1] : NULL;
    if (run)
        first_free[order] = run->next_free;
    atomic_flag_clear(&lists_are_busy);
    return run;
}

static struct run *open_new(unsigned order)
{
    uint32_t count = 1U << order;
    if (open_pages + count > MAX_OPEN_BYTES / page_bytes() || next_page + count > ALL_PAGES)
        return NULL;
    uint32_t first = atomic_fetch_add(&next_page, count);
    if (first + count > ALL_PAGES)
        return NULL;
    open_pages += count;
    runs[first].order = (uint8_t)order;
    return &runs[first];
}

bool guarded_pages_are_plentiful(void)
{
    return pages_in_use < MAX_OPEN_BYTES / page_bytes() / 2 && next_page < ALL_PAGES / 2;
}

void *guarded_block_new(size_t bytes)
{
    if (bytes > MAX_BLOCK_BYTES || !map_once())
        return NULL;
    unsigned order = 0;
    while (bytes > page_bytes() << order)
        order++;
    struct run *run = reuse(order) ?: open_new(order);
    if (!run)
        return NULL;
    run->bytes = (uint32_t)bytes;
    run->is_in_use = true;
    pages_in_use += 1U << order;
    return (void *)(guarded_range.start + (size_t)(run - runs) * page_bytes());
}

size_t guarded_block_size(const void *block)
{
    return run_of(block)->bytes;
}

bool guarded_block_resize(void *block, size_t bytes)
{
    struct run *run = run_of(block);
    if (!run->is_in_use || bytes > page_bytes() << run->order)
        return false;
    run->bytes = (uint32_t)bytes;
    return true;
}

static struct run *retire(void *block)
{
    struct run *run = run_of(block);
    if ((uintptr_t)block % page_bytes() || !atomic_exchange(&run->is_in_use, false)) {
        static const char complaint[] = "free(): double free or invalid pointer\n";
        system_call(SYS_write, 2, complaint, sizeof complaint - 1);
        abort();
    }
    pages_in_use -= 1U << run->order;
    return run;
}

/* If another thread is at the lists, the run is not used again. */
static void offer(struct run *run)
{
    if (atomic_flag_test_and_set(&lists_are_busy))
        return;
    run->next_free = first_free[run->order];
    first_free[run->order] = (uint32_t)(run - runs) + 1;
    atomic_flag_clear(&lists_are_busy);
}

void guarded_block_free(void *block)
{
    offer(retire(block));
}

void guarded_block_trap(void *block)
{
    struct run *run = retire(block);
    size_t size = page_bytes() << run->order;
    for (size_t page = 0; page < size / page_bytes(); page++)
        run[page].faults_left = UINT8_MAX;
    if (!object_host.arm_trap() || system_call(SYS_mprotect, block, size, PROT_NONE) != 0) {
        memset(block, ADAPTER_POISON_BYTE, run->bytes);
        return;
    }
    system_call(SYS_madvise, block, size, MADV_DONTNEED);
    open_pages -= 1U << run->order;
}

bool guarded_page_reopen(const void *address)
{
    void *page = (void *)page_start((uintptr_t)address);
    if (!run_of(page)->faults_left)
        return false;
    run_of(page)->faults_left--;
    if (system_call(SYS_mprotect, page, page_bytes(), PROT_READ | PROT_WRITE) != 0)
        return false;
    memset(page, ADAPTER_POISON_BYTE, page_bytes());
    return true;
}
