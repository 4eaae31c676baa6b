/* The door to the isolated library: its lock, its stack, and what happens to them at fork. */
#include "isolated_call.h"

#include "unwind/base/companion.h"
#include "unwind/base/memory.h"
#include "unwind/base/system_call.h"
#include "unwind/base/thread_blocks.h"
#include "unwind/modules/loader_counts.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

/* The deepest user is libelf inflating a section, at well under a tenth of this. */
enum {
    STACK_BYTES = 256 * 1024
};

/* A child can inherit the lock from a thread that it lacks: after _Fork or clone, or see below. A
 * walk must not hang, so it gives up on a holder after longer than any real work takes. */
enum {
    LOCK_PATIENCE_MS = 10000
};

/* No call starts while a fork is pending, so that the child's copy is sound. But fork waits for
 * malloc's locks, and the caller may be a signal handler that has interrupted malloc. So after this
 * long it goes ahead. Should the fork overtake it after all, that child has only the
 * cached rules. */
enum {
    HANDLER_PATIENCE_MS = 50,
    OTHER_PATIENCE_MS = 2000
};

enum lock_state {
    FREE,
    HELD,
    CONTENDED
};

const struct isolated_library *_Atomic isolated_library;
static char *stack_top;

/* Its exchanges order all that one task writes before the next task. They must be sequentially
 * consistent: a fork counts itself and then takes the lock, while a call does the reverse. */
static _Atomic uint32_t lock;
static atomic_bool is_working;
static atomic_bool given_up; /* on the present holder, so that nobody else waits for it */

static _Atomic uint32_t pending_forks;
static _Atomic uint32_t fork_number;
static THREAD_LOCAL uint32_t passed_fork; /* the one that this thread need not wait for */

/* Sleeps while the word has the value. Returns false if the time ran out. */
static bool wait_while(_Atomic uint32_t *word, uint32_t value, long milliseconds)
{
    struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000 * 1000};
    return system_call(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, &limit) != -ETIMEDOUT;
}

static bool lock_take(void)
{
    uint32_t state = FREE;
    if (atomic_compare_exchange_strong(&lock, &state, HELD))
        return true;
    while (atomic_exchange(&lock, CONTENDED) != FREE) {
        if (given_up)
            return false;
        if (!wait_while(&lock, CONTENDED, LOCK_PATIENCE_MS))
            given_up = true;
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

/* Waits for the call in progress. The forking thread can still make calls: fork
 * handlers allocate. */
static void before_fork(void)
{
    uint64_t mask = signals_block();
    passed_fork = ++fork_number;
    pending_forks++;
    if (lock_take())
        lock_release();
    signals_restore(mask);
}

static void after_fork_in_parent(void)
{
    pending_forks--;
    system_call(SYS_futex, &pending_forks, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static void after_fork_in_child(void)
{
    pending_forks = 0;
    if (is_working)
        given_up = true;
    else
        lock = FREE;
}

/* A signal handler runs with its own signal blocked, so an empty mask rules one out. */
static bool lock_take_between_forks(uint64_t callers_mask)
{
    while (lock_take()) {
        uint32_t pending = pending_forks, number = fork_number;
        if (!pending || passed_fork == number)
            return true;
        lock_release();
        if (!wait_while(&pending_forks, pending,
                        callers_mask ? HANDLER_PATIENCE_MS : OTHER_PATIENCE_MS)) {
            passed_fork = number;
            /* This changes nothing, but waits while the kernel is copying the address space. */
            system_call(SYS_mprotect, stack_top - page_bytes(), page_bytes(),
                        PROT_READ | PROT_WRITE);
        }
    }
    return false;
}

struct job {
    isolated_task *task;
    void *argument;
};

static void run(void *argument)
{
    const struct job *job = argument;
    isolated_library->adopt_thread();
    job->task(isolated_library, job->argument);
}

void isolated_call_in_series(struct isolated_series *series, isolated_task *task, void *argument)
{
    static THREAD_LOCAL bool inside;
    if (!isolated_library || inside)
        return;
    if (!series->has_blocked_signals)
        *series = (struct isolated_series){true, signals_block()};
    if (lock_take_between_forks(series->mask)) {
        is_working = inside = true;
        call_on_stack(run, &(struct job){task, argument}, stack_top);
        is_working = inside = false;
        lock_release();
    }
}

void isolated_series_end(struct isolated_series *series)
{
    if (series->has_blocked_signals)
        signals_restore(series->mask);
    series->has_blocked_signals = false;
}

void isolated_call(isolated_task *task, void *argument)
{
    struct isolated_series series = {0};
    isolated_call_in_series(&series, task, argument);
    isolated_series_end(&series);
}

static int note_object(struct dl_phdr_info *object, size_t size, void *library)
{
    (void)size;
    ((const struct isolated_library *)library)->note_loaded_object(object);
    return 0;
}

const char *isolated_call_start(void)
{
    loader_counts_begin_search();
    struct isolated_library *library =
        companion_load(ISOLATED_LIBRARY_FILE, ISOLATED_LIBRARY_SYMBOL, true);
    if (!library)
        return dlerror();
    loader_counts_end_search();
    dl_iterate_phdr(note_object, library);
    return isolated_call_start_with(library);
}

const char *isolated_call_start_with(const struct isolated_library *library)
{
    char *guard = memory_map(page_bytes() + STACK_BYTES);
    if (!guard || system_call(SYS_mprotect, guard, page_bytes(), PROT_NONE) != 0 ||
        !library->start(loader_counts_are_known() ? loader_counts.loads : NULL) ||
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) != 0)
        return "out of memory";
    stack_top = guard + page_bytes() + STACK_BYTES;
    isolated_library = library;
    return NULL;
}
