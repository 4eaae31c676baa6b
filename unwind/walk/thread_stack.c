/* Where the calling thread's own stack lies. pthread_getattr_np would tell, but it allocates, locks
 * and may read /proc. */
#include "thread_stack.h"

#include "unwind/base/memory.h"
#include "unwind/base/registers.h"
#include "unwind/base/system_call.h"
#include "unwind/base/thread_blocks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>

extern void *__libc_stack_end;

/* The kernel maps nothing within RLIMIT_STACK of the main stack. This stands in for no limit. */
enum {
    LARGEST_MAIN_STACK = 1 << 30
};

/* glibc's descriptor of a thread is about 2 KiB. If less, its TLS follows. */
enum {
    DESCRIPTOR_BYTES = 2048
};

static struct stack_range main_stack;
static THREAD_LOCAL struct stack_range own_stack;

void thread_stack_start(void)
{
    struct rlimit limit = {0};
    system_call(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &limit);
    main_stack.top = min_page_start((uintptr_t)__libc_stack_end) + MIN_PAGE_BYTES;
    main_stack.low = main_stack.top -
                     (limit.rlim_cur < LARGEST_MAIN_STACK ? limit.rlim_cur : LARGEST_MAIN_STACK);
}

/* The descriptor sits at the top of the block that holds the stack, and records that block's
 * address and size side by side. Their offset is private, but no other pair of words describes a
 * range that ends just above the descriptor, or its TLS. Were it missed, walks would only be
 * slower. */
static struct stack_range find_own_stack(void)
{
    const uintptr_t *words = (const uintptr_t *)pthread_self();
    uintptr_t descriptor = (uintptr_t)words;
    if (!memory_is_readable(descriptor + DESCRIPTOR_BYTES - 1))
        return main_stack;
    for (size_t i = 0; i + 1 < DESCRIPTOR_BYTES / sizeof *words; i++) {
        uintptr_t low = words[i], size = words[i + 1];
        if (low >= MIN_PAGE_BYTES && low < descriptor && size < low &&
            low + size - (descriptor + DESCRIPTOR_BYTES) <
                2 * MIN_PAGE_BYTES + MOST_BYTES_ABOVE_DESCRIPTOR)
            return (struct stack_range){low, descriptor};
    }
    return main_stack;
}

struct stack_range thread_stack(void)
{
    if (!own_stack.top) {
        struct stack_range found = find_own_stack();
        own_stack.low = found.low;
        atomic_signal_fence(memory_order_release);
        own_stack.top = found.top;
    }
    return own_stack;
}
