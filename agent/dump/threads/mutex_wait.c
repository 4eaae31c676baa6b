/* Finds who owns the pthread mutex that a thread waits for, and the cycles among such threads.
 *
 * A mutex starts with its futex word, and glibc notes the owner's id in it. A stripped libc does
 * not name all the functions that wait for one, so a mutex is told by its contents. */
#include "mutex_wait.h"

#include "agent/sites/agent.h"
#include "task.h"
#include "unwind/base/memory.h"

#include <pthread.h>

/* glibc's encoding of a mutex. */
enum {
    LOCK_CONTENDED = 2,
    KIND_ROBUST = 16,
    KIND_INHERITS_PRIORITY = 32,
    KIND_ALL_BITS = 0x3f3, /* the type, those two, priority protection, sharing and elision */
    MAX_TID = 1 << 22,
};

enum {
    /* A thread that has just been read is on its way back into its wait. */
    SETTLE_TRIES = 200,
};

/* Returns 0 unless `address` holds a locked mutex. */
static pid_t owner_of(uintptr_t address)
{
    pthread_mutex_t mutex;
    if (address % _Alignof(pthread_mutex_t) || !memory_copy(&mutex, address, sizeof mutex))
        return 0;
    const struct __pthread_mutex_s *data = &mutex.__data;
    bool tid_in_lock = data->__kind & (KIND_ROBUST | KIND_INHERITS_PRIORITY);
    bool locked = tid_in_lock ? (data->__lock & FUTEX_TID_MASK) == data->__owner
                              : data->__lock == LOCK_CONTENDED;
    bool plausible = !(data->__kind & ~KIND_ALL_BITS) && data->__nusers > 0 &&
                     data->__nusers < MAX_TID && data->__owner > 0 && data->__owner < MAX_TID;
    return locked && plausible ? data->__owner : 0;
}

static bool is_lock_wait(const struct blocked_call *call)
{
    int command = (int)call->arguments[1] & FUTEX_CMD_MASK;
    uint32_t value = (uint32_t)call->arguments[2];
    if (call->number != SYS_futex && call->number != SYS_restart_syscall)
        return false;
    if (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET)
        return value == LOCK_CONTENDED || value & FUTEX_WAITERS;
    return command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2;
}

void mutex_wait_find(const struct reading *reading, struct snapshot_stack *stack)
{
    if (!reading->is_blocked || !is_lock_wait(&reading->call))
        return;
    stack->mutex_owner = owner_of(reading->call.arguments[0]);
    stack->mutex = stack->mutex_owner ? reading->call.arguments[0] : 0;
}

static uint32_t position_of(const struct snapshot *snapshot, pid_t tid)
{
    for (size_t i = 0; tid && i < snapshot_thread_count(snapshot); i++)
        if (snapshot_threads(snapshot)[i].tid == tid)
            return (uint32_t)i + 1;
    return 0;
}

/* Whether the thread still waits, with no time limit, for the same owner. */
static bool still_waits(const struct snapshot *snapshot, const struct snapshot_thread *thread,
                        int tasks)
{
    struct snapshot_stack stack = snapshot_stack(snapshot, thread->stack);
    struct blocked_call call;
    for (int try = 0; try < SETTLE_TRIES; try++) {
        if (owner_of(stack.mutex) != stack.mutex_owner)
            return false;
        if (task_read_call(tasks, thread->tid, &call) && !agent_holds(call.pc))
            return is_lock_wait(&call) && call.arguments[0] == stack.mutex && !call.arguments[3];
        sleep_for(MILLISECOND / 2);
    }
    return true; /* the kernel does not say, but the owner has not changed in all that time */
}

/* The threads were read one after another, so a cycle among them may never have existed. */
static bool cycle_holds(const struct snapshot *snapshot, const struct snapshot_thread *first,
                        int tasks)
{
    const struct snapshot_thread *thread = first;
    do {
        if (!still_waits(snapshot, thread, tasks))
            return false;
        thread = snapshot_awaited(snapshot, thread);
    } while (thread != first);
    return true;
}

/* Marks the threads that lie on a cycle, by following each chain until it meets a visited one. */
static void mark_cycles(const struct snapshot *snapshot, uint32_t *visits, uint32_t on_cycle)
{
    const struct snapshot_thread *threads = snapshot_threads(snapshot);
    for (uint32_t start = 1; start <= snapshot_thread_count(snapshot); start++) {
        uint32_t at = start;
        for (; at && !visits[at]; at = threads[at - 1].waits_for)
            visits[at] = start;
        for (; at && visits[at] == start; at = threads[at - 1].waits_for)
            visits[at] = on_cycle;
    }
}

void mutex_wait_link(struct snapshot *snapshot, int tasks)
{
    const uint32_t on_cycle = UINT32_MAX;
    struct snapshot_thread *threads = snapshot_threads(snapshot);
    size_t count = snapshot_thread_count(snapshot);
    for (size_t i = 0; i < count; i++)
        threads[i].waits_for =
            position_of(snapshot, snapshot_stack(snapshot, threads[i].stack).mutex_owner);

    struct buffer scratch = {0};
    uint32_t *visits = buffer_extend(&scratch, (count + 1) * sizeof *visits), deadlocks = 0;
    if (!visits)
        return;
    mark_cycles(snapshot, visits, on_cycle);
    for (uint32_t first = 1; first <= count; first++) {
        if (visits[first] != on_cycle)
            continue;
        uint32_t number = cycle_holds(snapshot, &threads[first - 1], tasks) ? ++deadlocks : 0;
        for (uint32_t at = first; visits[at] == on_cycle; at = threads[at - 1].waits_for) {
            visits[at] = 0;
            threads[at - 1].deadlock = number;
        }
    }
    buffer_free(&scratch);
}
