/* Finds the cycles among threads that wait for each other's locks.
 *
 * The threads were read one after another, so a cycle among them may never have existed. It counts
 * only if a second reading of its locks agrees, while all of its threads sleep. */
#include "deadlocks.h"

#include "agent/dump/signals/waiting.h"
#include "lock_wait.h"
#include "unwind/space/space.h"

enum {
    /* A thread that has just been read is on its way back into its wait, and needs a processor. */
    SETTLE_TRIES = 2000,
    /* Where the kernel does not say what a thread waits for, the owners must last this many. */
    BLIND_TRIES = 200,
};

#define SETTLE_PAUSE (MILLISECOND / 2)

struct cycle {
    const struct snapshot *snapshot;
    const struct adapter *const *adapters;
    const struct snapshot_thread *first;
    struct buffer views; /* one for each thread */
};

#define FOR_EACH_MEMBER(thread, cycle)                                                             \
    for (const struct snapshot_thread *(thread) = (cycle)->first; thread;                          \
         (thread) = next_member(cycle, thread))

static const struct snapshot_thread *next_member(const struct cycle *cycle,
                                                 const struct snapshot_thread *thread)
{
    const struct snapshot_thread *next = snapshot_awaited(cycle->snapshot, thread);
    return next == cycle->first ? NULL : next;
}

static bool has_same_owner(const struct cycle *cycle, const struct snapshot_thread *thread,
                           const struct blocked_call *call)
{
    struct snapshot_stack stack = snapshot_stack(cycle->snapshot, thread->stack);
    struct dumped_thread dumped = {thread->tid, thread->thread_pointer, .call = call};
    struct thread_traits traits;
    lock_wait_describe(&dumped, cycle->adapters, &traits);
    const struct lock_wait *wait = &traits.wait;
    return wait->kind && !wait->has_time_limit && wait->address == stack.lock &&
           wait->owner == stack.owner && wait->owner_pointer == stack.owner_pointer;
}

enum verdict {
    CYCLE_HOLDS,
    CYCLE_IS_BROKEN,
    CYCLE_IS_UNSETTLED,
    CYCLE_IS_UNSEEN,
};

static enum verdict judge(struct cycle *cycle)
{
    buffer_cut(&cycle->views, 0);
    FOR_EACH_MEMBER (thread, cycle) {
        struct thread_view view = {0};
        current_space->look_at_thread(current_space, thread->handle, &view);
        buffer_add(&cycle->views, &view, sizeof view);
    }
    if (cycle->views.failed)
        return CYCLE_IS_BROKEN;

    bool is_settled = true, is_unseen = true;
    const struct thread_view *view = (const struct thread_view *)cycle->views.bytes;
    FOR_EACH_MEMBER (thread, cycle) {
        bool waits = view->is_blocked && has_same_owner(cycle, thread, &view->call);
        if (!waits && !has_same_owner(cycle, thread, &thread->call))
            return CYCLE_IS_BROKEN;
        is_settled &= waits;
        is_unseen &= (!view->is_blocked || thread_view_hides_call(view)) && view->state != 'R';
        view++;
    }
    view = (const struct thread_view *)cycle->views.bytes;
    FOR_EACH_MEMBER (thread, cycle)
        is_settled = is_settled && space_thread_has_slept(thread->handle, view++);
    return is_settled ? CYCLE_HOLDS : is_unseen ? CYCLE_IS_UNSEEN : CYCLE_IS_UNSETTLED;
}

static bool cycle_holds(struct cycle *cycle)
{
    for (int try = 0, blind_tries = 0; try < SETTLE_TRIES; try++) {
        enum verdict verdict = judge(cycle);
        blind_tries += verdict == CYCLE_IS_UNSEEN;
        if (verdict == CYCLE_HOLDS || verdict == CYCLE_IS_BROKEN || blind_tries == BLIND_TRIES)
            return verdict != CYCLE_IS_BROKEN;
        sleep_for(SETTLE_PAUSE);
    }
    return false;
}

static uint32_t position_of_owner(const struct snapshot *snapshot, struct snapshot_stack stack)
{
    const struct snapshot_thread *threads = snapshot_threads(snapshot);
    for (size_t i = 0; (stack.owner || stack.owner_pointer) && i < snapshot_thread_count(snapshot);
         i++)
        if (stack.owner ? threads[i].tid == stack.owner
                        : threads[i].thread_pointer == stack.owner_pointer)
            return (uint32_t)i + 1;
    return 0;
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

void deadlocks_find(struct snapshot *snapshot, const struct adapter *const *adapters)
{
    const uint32_t on_cycle = UINT32_MAX;
    struct snapshot_thread *threads = snapshot_threads(snapshot);
    size_t count = snapshot_thread_count(snapshot);
    for (size_t i = 0; i < count; i++)
        threads[i].waits_for =
            position_of_owner(snapshot, snapshot_stack(snapshot, threads[i].stack));

    struct buffer scratch = {0};
    uint32_t *visits = buffer_extend(&scratch, (count + 1) * sizeof *visits), deadlocks = 0;
    if (!visits)
        return;
    mark_cycles(snapshot, visits, on_cycle);
    struct cycle cycle = {.snapshot = snapshot, .adapters = adapters};
    for (uint32_t first = 1; first <= count; first++) {
        if (visits[first] != on_cycle)
            continue;
        cycle.first = &threads[first - 1];
        uint32_t number = cycle_holds(&cycle) ? ++deadlocks : 0;
        for (uint32_t at = first; visits[at] == on_cycle; at = threads[at - 1].waits_for) {
            visits[at] = 0;
            threads[at - 1].deadlock = number;
        }
    }
    buffer_free(&cycle.views);
    buffer_free(&scratch);
}
