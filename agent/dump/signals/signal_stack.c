/* Gives each thread an alternate signal stack. */
#include "signal_stack.h"

#include "runtime/adapters/interpose.h"
#include "unwind/base/memory.h"
#include "unwind/base/system_call.h"
#include "unwind/base/thread_blocks.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum {
    /* The program's SA_ONSTACK handlers run here too. Only the pages that are used cost memory. */
    STACK_BYTES = 256 << 10,
    /* Threads that have been created and have not run yet. Any more get no stack. */
    MAX_STARTING = 1024,
};

typedef void *thread_function(void *);

/* pthread_create is left by a tail call, so that no stack has a frame of the agent. An entry whose
 * thread was never created therefore stays in use. */
static struct starting {
    thread_function *_Atomic function; /* null if the entry is free */
    void *argument;
} starting[MAX_STARTING];

static _Atomic bool enabled;
static struct thread_blocks stacks = {.block_size = STACK_BYTES + 2 * MAX_PAGE_BYTES};
static THREAD_LOCAL struct thread_claim claim;
static THREAD_LOCAL void *own_stack;

__attribute__((noinline)) static void install(void)
{
    stack_t old = {0};
    if (!enabled || system_call(SYS_sigaltstack, 0, &old) != 0 || !(old.ss_flags & SS_DISABLE))
        return;
    char *block = thread_blocks_claim(&stacks, &claim);
    if (!block)
        return;
    char *guard = (char *)page_round_up((uintptr_t)block);
    system_call(SYS_mprotect, guard, page_bytes(), PROT_NONE);
    own_stack = guard + page_bytes();
    system_call(SYS_sigaltstack, (&(stack_t){.ss_sp = own_stack, .ss_size = STACK_BYTES}));
}

static void *start_thread(void *entry)
{
    struct starting *start = entry;
    void *argument = start->argument;
    thread_function *function = atomic_exchange(&start->function, NULL);
    install();
    return function(argument);
}

__attribute__((noinline)) static struct starting *reserve(thread_function *function, void *argument)
{
    for (struct starting *start = starting; start < starting + MAX_STARTING; start++) {
        thread_function *none = NULL;
        if (!start->function && atomic_compare_exchange_strong(&start->function, &none, function)) {
            start->argument = argument;
            return start;
        }
    }
    return NULL;
}

INTERPOSE_LIBC(int, pthread_create,
               (pthread_t * thread, const pthread_attr_t *attributes, thread_function *function,
                void *argument))
{
    struct starting *start = enabled ? reserve(function, argument) : NULL;
    if (start)
        return REAL(pthread_create)(thread, attributes, start_thread, start);
    return REAL(pthread_create)(thread, attributes, function, argument);
}

INTERPOSE_LIBC(int, sigaltstack, (const stack_t *stack, stack_t *old))
{
    int result = REAL(sigaltstack)(stack, old);
    if (result == 0 && old && own_stack && old->ss_sp == own_stack)
        *old = (stack_t){.ss_flags = SS_DISABLE};
    return result;
}

void signal_stack_start(void)
{
    enabled = true;
    install();
}

void signal_stack_stop(void)
{
    enabled = false;
}
