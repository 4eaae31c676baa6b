/* Starts a thread that libc does not know of. */
#include "agent/dump/bare_thread.h"

#include "agent/dump/signals/signal_mask.h"
#include "runtime/adapters/exports.h"
#include "unwind/base/memory.h"
#include "unwind/base/system_call.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

enum {
    STACK_BYTES = 256 << 10,
    /* Holds glibc's reserve for the initial-exec TLS of libraries loaded later, many times over. */
    SPARE_TLS_BYTES = 64 << 10,
    /* Holds glibc's thread descriptor, which follows the thread pointer. */
    DESCRIPTOR_BYTES = 8 << 10,
};

/* The start of that descriptor, as far as compiled code relies on it. */
struct descriptor_head {
    void *pointer;
    void *dynamic_tls;
    void *self;
    int multiple_threads, scope_flag;
    uintptr_t system_info;
    uintptr_t stack_guard, pointer_guard;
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

/* Compares what `allocate` will forge with the calling thread, which libc has made. */
static bool layout_holds(void)
{
    const struct descriptor_head *own = __builtin_thread_pointer();
    void *size; /* libc publishes it for debuggers */
    exports_count_definitions("_thread_db_sizeof_pthread", &size);
    return own->pointer == own && own->self == own && (void *)pthread_self() == own &&
           (uintptr_t)own - (uintptr_t)&errno <= tls_bytes &&
           (!size || *(const uint32_t *)size <= DESCRIPTOR_BYTES);
}

bool bare_thread_prepare(void)
{
    dl_iterate_phdr(add_tls, NULL);
    tls_bytes = page_round_up(tls_bytes);
    return layout_holds();
}

/* From low to high: a guard page, the stack, TLS and the descriptor. */
static bool allocate(struct bare_thread *thread)
{
    char *pages = memory_map(page_bytes() + STACK_BYTES + tls_bytes + DESCRIPTOR_BYTES);
    if (!pages)
        return false;
    system_call(SYS_mprotect, pages, page_bytes(), PROT_NONE);
    thread->stack_top = pages + page_bytes() + STACK_BYTES;
    thread->thread_pointer = pages + page_bytes() + STACK_BYTES + tls_bytes;

    struct descriptor_head *head = thread->thread_pointer;
    const struct descriptor_head *own = __builtin_thread_pointer();
    *head = (struct descriptor_head){.pointer = head,
                                     .self = head,
                                     .multiple_threads = 1,
                                     .stack_guard = own->stack_guard,
                                     .pointer_guard = own->pointer_guard};
    return true;
}

static long clone_and_run(struct bare_thread *thread, void (*function)(void))
{
    /* The flags of pthread_create, which sandboxes and emulators know. */
    const long flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                       CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
    long result = SYS_clone;
    register void *child_tid __asm__("r10") = &thread->tid;
    register void *tls __asm__("r8") = thread->thread_pointer;
    __asm__ volatile("syscall\n"
                     "test %%rax, %%rax\n"
                     "jnz 1f\n"
                     "xor %%ebp, %%ebp\n"
                     "call *%%rbx\n"
                     "mov %[exit], %%eax\n"
                     "xor %%edi, %%edi\n"
                     "syscall\n"
                     "1:"
                     : "+a"(result)
                     : "D"(flags), "S"(thread->stack_top), "d"(&thread->tid), "r"(child_tid),
                       "r"(tls), "b"(function), [exit] "i"(SYS_exit)
                     : "rcx", "r11", "memory");
    return result;
}

long bare_thread_start(struct bare_thread *thread, void (*function)(void))
{
    if (!thread->stack_top && !allocate(thread))
        return -ENOMEM;
    signal_mask mask = signal_mask_swap(ALL_SIGNALS);
    long result = clone_and_run(thread, function);
    signal_mask_swap(mask);
    return result < 0 ? result : 0;
}
