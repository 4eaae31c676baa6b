/* Records a crash's stack in the site table. */
#include "incident.h"

#include "frame_records.h"
#include "memory.h"
#include "stack_store.h"

bool incident_is_wanted(void)
{
    return agent_is_stressing();
}

void incident_record_crash(int signal, struct native_stack stack,
                           const struct dumped_frame *managed, size_t managed_count)
{
    int none = 0;
    if (!agent.table || !atomic_compare_exchange_strong(&agent.table->crash_signal, &none, signal))
        return;
    /* The thread's own workspace may be in use. */
    struct workspace *workspace = memory_map(sizeof *workspace);
    if (!workspace)
        return;
    workspace_take_native(workspace, stack);
    for (size_t i = 0; i < managed_count && i < MANAGED_MAX_DEPTH; i++) {
        workspace->managed[i].sp = managed[i].sp;
        workspace->managed_records[i] = frame_record_managed(&managed[i].name);
        workspace->managed_count++;
    }
    agent.table->crash_stack = stack_store(workspace);
    memory_unmap(workspace, sizeof *workspace);
}
