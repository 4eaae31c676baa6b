/* A thread's descriptor starts at its thread pointer, and its TLS lies below. */
#include "agent/dump/thread_layout.h"

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>

/* The start of that descriptor, as far as compiled code relies on it. */
struct descriptor_head {
    void *pointer;
    void *dynamic_tls;
    void *self;
    int multiple_threads, scope_flag;
    uintptr_t system_info;
    uintptr_t stack_guard, pointer_guard;
};

bool thread_layout_holds(size_t tls_bytes)
{
    const struct descriptor_head *own = __builtin_thread_pointer();
    return own->pointer == own && own->self == own && (void *)pthread_self() == own &&
           (uintptr_t)own - (uintptr_t)&errno <= tls_bytes;
}

void *thread_layout_forge(char *pages, size_t tls_bytes)
{
    struct descriptor_head *head = (void *)(pages + tls_bytes);
    const struct descriptor_head *own = __builtin_thread_pointer();
    *head = (struct descriptor_head){.pointer = head,
                                     .self = head,
                                     .multiple_threads = 1,
                                     .stack_guard = own->stack_guard,
                                     .pointer_guard = own->pointer_guard};
    return head;
}

long thread_layout_clone(long flags, struct bare_thread *thread, void (*function)(void))
{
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
