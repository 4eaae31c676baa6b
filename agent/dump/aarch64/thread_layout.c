/* A thread's descriptor lies just below its thread pointer. Two words for the loader and then its
 * TLS lie above. The guards of stacks and pointers are global, so compiled code needs none of it.
 */
#include "agent/dump/thread_layout.h"

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>

bool thread_layout_holds(size_t tls_bytes)
{
    uintptr_t pointer = (uintptr_t)__builtin_thread_pointer();
    return pthread_self() < pointer && pointer - pthread_self() <= DESCRIPTOR_BYTES &&
           (uintptr_t)&errno - pointer < tls_bytes;
}

void *thread_layout_forge(char *pages, size_t tls_bytes)
{
    (void)tls_bytes;
    return pages + DESCRIPTOR_BYTES;
}

/* The thread pointer comes before the id that is cleared, unlike on x86-64. */
long thread_layout_clone(long flags, struct bare_thread *thread, void (*function)(void))
{
    register long result __asm__("x0") = flags;
    register void *stack __asm__("x1") = thread->stack_top;
    register void *parent_tid __asm__("x2") = &thread->tid;
    register void *tls __asm__("x3") = thread->thread_pointer;
    register void *child_tid __asm__("x4") = &thread->tid;
    register void (*start)(void) __asm__("x5") = function;
    register long number __asm__("x8") = SYS_clone;
    __asm__ volatile("svc #0\n"
                     "cbnz x0, 1f\n"
                     "mov x29, #0\n"
                     "blr x5\n"
                     "mov x8, %[exit]\n"
                     "mov x0, #0\n"
                     "svc #0\n"
                     "1:"
                     : "+r"(result)
                     : "r"(stack), "r"(parent_tid), "r"(tls), "r"(child_tid), "r"(start),
                       "r"(number), [exit] "i"(SYS_exit)
                     : "memory");
    return result;
}
