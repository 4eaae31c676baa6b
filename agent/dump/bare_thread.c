/* Starts a thread that libc does not know of. */
#include "bare_thread.h"

#include "agent/dump/signals/signal_mask.h"
#include "runtime/adapters/exports.h"
#include "thread_layout.h"
#include "unwind/base/memory.h"
#include "unwind/base/system_call.h"

#include <errno.h>
#include <link.h>
#include <sched.h>
#include <sys/mman.h>

enum {
    STACK_BYTES = 256 << 10,
    /* Holds glibc's reserve for the initial-exec TLS of libraries loaded later, many times over. */
    SPARE_TLS_BYTES = 64 << 10,
};

static size_t tls_bytes = SPARE_TLS_BYTES;

static int add_tls(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS)
            tls_bytes += module->dlpi_phdr[i].p_memsz + module->dlpi_phdr[i].p_align;
    return 0;
}

bool bare_thread_prepare(void)
{
    dl_iterate_phdr(add_tls, NULL);
    tls_bytes = page_round_up(tls_bytes);
    void *size; /* libc publishes it for debuggers */
    exports_count_definitions("_thread_db_sizeof_pthread", &size);
    return thread_layout_holds(tls_bytes) && (!size || *(const uint32_t *)size <= DESCRIPTOR_BYTES);
}

/* From low to high: a guard page, the stack, and then TLS and the descriptor in either order. */
static bool allocate(struct bare_thread *thread)
{
    char *pages = memory_map(page_bytes() + STACK_BYTES + tls_bytes + DESCRIPTOR_BYTES);
    if (!pages)
        return false;
    system_call(SYS_mprotect, pages, page_bytes(), PROT_NONE);
    thread->stack_top = pages + page_bytes() + STACK_BYTES;
    thread->thread_pointer = thread_layout_forge(thread->stack_top, tls_bytes);
    return true;
}

long bare_thread_start(struct bare_thread *thread, void (*function)(void))
{
    if (!thread->stack_top && !allocate(thread))
        return -ENOMEM;
    /* The flags of pthread_create, which sandboxes and emulators know. */
    const long flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                       CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
    signal_mask mask = signal_mask_swap(ALL_SIGNALS);
    long result = thread_layout_clone(flags, thread, function);
    signal_mask_swap(mask);
    return result < 0 ? result : 0;
}
