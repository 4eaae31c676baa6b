/* Gets and reads memory without libc, and without trusting an address. */
#include "memory.h"

#include "system_call.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>

/* The kernel hands out addresses next to those in use, so those this far below the libraries stay
 * free. Much further would leave the range that sanitizers allow. From low to high, the zone has
 * memory_map's pages, a margin, memory_growth_address and another margin. */
static const uintptr_t ZONE_DISTANCE = (uintptr_t)256 << 30, ZONE_PAGES_BYTES = (uintptr_t)64 << 30,
                       ZONE_MARGIN = (uintptr_t)1 << 30;

/* What lies below this is left to the heap of a program at a fixed address. The zone still fits
 * where addresses have 39 bits, and the libraries are just under 512 GiB. */
static const uintptr_t ZONE_FLOOR = (uintptr_t)16 << 30;

static atomic_bool is_sandboxed, only_probe, unlocks;

void *memory_growth_address(void)
{
    uintptr_t here = page_start((uintptr_t)&is_sandboxed);
    return here > ZONE_FLOOR + ZONE_PAGES_BYTES + ZONE_DISTANCE ? (void *)(here - ZONE_DISTANCE)
                                                                : NULL;
}

bool memory_zone_holds(uintptr_t address)
{
    uintptr_t growth = (uintptr_t)memory_growth_address();
    return growth && address < growth + ZONE_MARGIN &&
           address >= growth - ZONE_PAGES_BYTES - 2 * ZONE_MARGIN;
}

/* Only a hint: if it is taken, the kernel chooses. Each library has a copy of this file, so each
 * starts at an offset that is scrambled from its own address. */
static uintptr_t next_in_zone(size_t size)
{
    static _Atomic uintptr_t taken;
    const uintptr_t odd_factor = 0x9e3779b1;
    uintptr_t growth = (uintptr_t)memory_growth_address();
    size = page_round_up(size);
    uintptr_t offset = growth * odd_factor + atomic_fetch_add(&taken, size) + size;
    return growth ? growth - ZONE_MARGIN - offset % ZONE_PAGES_BYTES : 0;
}

void *memory_map(size_t size)
{
    long pages = system_call(SYS_mmap, next_in_zone(size), size, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages < 0)
        return NULL;
    if (unlocks && !is_sandboxed)
        system_call(SYS_munlock, pages, size);
    return (void *)pages;
}

void memory_stay_unlocked(void)
{
    unlocks = true;
}

void *memory_map_aligned(size_t size)
{
    char *pages = memory_map(2 * size);
    if (!pages)
        return NULL;
    size_t before = -(uintptr_t)pages % size;
    if (before)
        memory_unmap(pages, before);
    memory_unmap(pages + before + size, size - before);
    return pages + before;
}

void *memory_map_huge(size_t size)
{
    void *pages = memory_map_aligned(size);
    if (pages)
        system_call(SYS_madvise, pages, size, MADV_HUGEPAGE);
    return pages;
}

void memory_unmap(void *pages, size_t size)
{
    system_call(SYS_munmap, pages, size);
}

/* The kernel compares a futex with the value, then wakes none of its waiters. */
static long compare_in_kernel(uintptr_t word, uint32_t value)
{
    return system_call(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, word, value);
}

/* The kernel copies a new signal mask in before it looks at the (invalid) operation. No filter that
 * lets a capture run forbids this call, but valgrind and emulators object to it. */
static bool is_readable_in_sandbox(uintptr_t address)
{
    enum {
        NO_OPERATION = -1,
        MASK_BYTES = 8
    };
    return address >= MIN_PAGE_BYTES &&
           system_call(SYS_rt_sigprocmask, NO_OPERATION, address & -(uintptr_t)MASK_BYTES, 0,
                       MASK_BYTES) == -EINVAL;
}

bool memory_is_readable(uintptr_t address)
{
    if (is_sandboxed)
        return is_readable_in_sandbox(address);
    long result = compare_in_kernel(address & ~(sizeof(uint32_t) - 1), 0);
    return result == 0 || result == -EAGAIN;
}

bool memory_lacks_word(const uint32_t *word, uint32_t value)
{
    long result = compare_in_kernel((uintptr_t)word, value);
    return result == -EFAULT || result == -EAGAIN;
}

bool memory_copy_probed(void *to, uintptr_t from, size_t size)
{
    if (from + size < from)
        return false;
    for (uintptr_t at = from; at < from + size; at = min_page_start(at) + MIN_PAGE_BYTES)
        if (!memory_is_readable(at))
            return false;
    memcpy(to, (const void *)from, size);
    return true;
}

bool memory_copy(void *to, uintptr_t from, size_t size)
{
    if (!only_probe) {
        /* The thread's id, since the process's names no memory once the main thread has exited. */
        struct iovec here = {to, size}, there = {(void *)from, size};
        long copied =
            system_call(SYS_process_vm_readv, system_call(SYS_gettid), &here, 1, &there, 1, 0);
        if (copied != -ENOSYS && copied != -EPERM)
            return copied == (long)size;
        only_probe = true;
    }
    return memory_copy_probed(to, from, size);
}

void memory_enter_sandbox(void)
{
    is_sandboxed = only_probe = true;
}
