/* Records the stack of a crash, or of a touch of freed memory, in the site table. */
#include "incident.h"

#include "frame_records.h"
#include "stack_store.h"
#include "unwind/base/memory.h"

#include <signal.h>

bool incident_is_wanted(void)
{
    return agent_is_stressing();
}

/* SIGTRAP is how GLib aborts. */
static bool is_abort(int signal)
{
    return signal == SIGABRT || signal == SIGTRAP;
}

/* The first crash of a run counts. But a process may abort on purpose, and another then fault. */
static bool claim_crash(int signal)
{
    for (int known = agent.table->crash_signal; !known || (is_abort(known) && !is_abort(signal));)
        if (atomic_compare_exchange_strong(&agent.table->crash_signal, &known, signal))
            return true;
    return false;
}

static table_ref store(struct native_stack stack, const struct dumped_frame *managed,
                       size_t managed_count)
{
    /* The thread's own workspace may be in use. */
    struct workspace *workspace = memory_map(sizeof *workspace);
    if (!workspace)
        return 0;
    workspace_take_native(workspace, stack);
    size_t count = managed_count < MANAGED_MAX_DEPTH ? managed_count : MANAGED_MAX_DEPTH;
    for (size_t i = 0; i < count; i++) {
        workspace->managed[i].sp = managed[i].sp;
        workspace->managed[i].callee = managed[i].callee;
        workspace->named[count - 1 - i].record = frame_record_managed(&managed[i].name);
    }
    workspace->managed_count = count;
    table_ref stored = stack_store(workspace);
    memory_unmap(workspace, sizeof *workspace);
    return stored;
}

void incident_record_crash(int signal, struct native_stack stack,
                           const struct dumped_frame *managed, size_t managed_count)
{
    if (agent.table && claim_crash(signal))
        agent.table->crash_stack = store(stack, managed, managed_count);
}

bool incident_claim_touch(void)
{
    return !atomic_exchange(&agent.table->has_touch, true);
}

void incident_record_touch(struct native_stack stack, const struct dumped_frame *managed,
                           size_t managed_count)
{
    agent.table->touch_stack = store(stack, managed, managed_count);
}
