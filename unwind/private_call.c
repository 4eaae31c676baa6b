/* The door to the private library: its lock, its stack, and what happens to them at fork. */
#include "private_call.h"

#include "companion.h"
#include "memory.h"
#include "system_call.h"
#include "thread_pool.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

/* The deepest user is libelf inflating a section, at well under a tenth of this. */
enum {
    STACK_BYTES = 256 * 1024
};

/* A walk must not hang, so it gives up on a lock that does not come free.
 * - fork holds it while it waits for malloc's locks, and the waiter may be a signal handler that
 * has interrupted malloc.
 * - A child made without fork's handlers (_Fork, clone) may have it held by a thread that it lacks.
 */
enum {
    WAIT_NANOSECONDS = 50 * 1000 * 1000,
    WAITS_FOR_FORK = 2,
    WAITS_FOR_WORK = 200
};

enum lock_state {
    FREE,
    HELD,
    CONTENDED
};

const struct private_library *_Atomic private_library;
static char *stack_top;

static _Atomic uint32_t lock;
static atomic_bool held_for_fork;
static atomic_bool given_up; /* on the present holder, so that nobody else waits for it */
static THREAD_LOCAL bool forking;

static bool lock_take(void)
{
    uint32_t state = FREE;
    if (atomic_compare_exchange_strong(&lock, &state, HELD))
        return true;
    for (int waits = 0; atomic_exchange(&lock, CONTENDED) != FREE;) {
        if (given_up || waits >= (held_for_fork ? WAITS_FOR_FORK : WAITS_FOR_WORK)) {
            given_up = true;
            return false;
        }
        struct timespec limit = {0, WAIT_NANOSECONDS};
        waits += system_call(SYS_futex, &lock, FUTEX_WAIT_PRIVATE, CONTENDED, &limit) == -ETIMEDOUT;
    }
    return true;
}

static void lock_release(void)
{
    atomic_store_explicit(&given_up, false, memory_order_relaxed);
    if (atomic_exchange(&lock, FREE) == CONTENDED)
        system_call(SYS_futex, &lock, FUTEX_WAKE_PRIVATE, 1);
}

/* SIGSYS stays open: a sandbox may emulate our system calls with it, and blocked it would kill. */
static uint64_t signals_block(void)
{
    uint64_t all = ~((uint64_t)1 << (SIGSYS - 1)), old = 0;
    system_call(SYS_rt_sigprocmask, SIG_BLOCK, &all, &old, sizeof all);
    return old;
}

static void signals_restore(uint64_t mask)
{
    system_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, 0, sizeof mask);
}

/* Between these two, the forking thread can still make calls: other fork handlers allocate. */
static void before_fork(void)
{
    uint64_t mask = signals_block();
    if (lock_take())
        held_for_fork = forking = true;
    signals_restore(mask);
}

static void after_fork(void)
{
    uint64_t mask = signals_block();
    if (forking) {
        held_for_fork = forking = false;
        lock_release();
    }
    signals_restore(mask);
}

struct call {
    private_task *task;
    void *argument;
};

static void run(void *argument)
{
    const struct call *call = argument;
    private_library->adopt_thread();
    call->task(private_library, call->argument);
}

void private_call(private_task *task, void *argument)
{
    static THREAD_LOCAL bool inside;
    if (!private_library || inside)
        return;
    uint64_t mask = signals_block();
    if (forking || lock_take()) {
        inside = true;
        call_on_stack(run, &(struct call){task, argument}, stack_top);
        inside = false;
        if (!forking)
            lock_release();
    }
    signals_restore(mask);
}

static int note_object(struct dl_phdr_info *object, size_t size, void *library)
{
    (void)size;
    ((const struct private_library *)library)->note_loaded_object(object);
    return 0;
}

const char *private_call_start(void)
{
    struct private_library *library =
        companion_load(PRIVATE_LIBRARY_FILE, PRIVATE_LIBRARY_SYMBOL, true);
    if (!library)
        return dlerror();
    dl_iterate_phdr(note_object, library);

    char *guard = memory_map(PAGE_BYTES + STACK_BYTES);
    if (!guard || system_call(SYS_mprotect, guard, PAGE_BYTES, PROT_NONE) != 0 ||
        !library->start() || pthread_atfork(before_fork, after_fork, after_fork) != 0)
        return "out of memory";
    stack_top = guard + PAGE_BYTES + STACK_BYTES;
    private_library = library;
    return NULL;
}
