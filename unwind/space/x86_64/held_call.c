/* Restarts a held thread's system call. The kernel decides on that after the stop, by the result.
 */
#include "unwind/space/held_call.h"

#include "unwind/space/kernel_registers.h"
#include "unwind/space/tracee.h"

#include <elf.h>
#include <sys/ptrace.h>

void held_call_interrupt(int tasks, pid_t tid, struct blocked_call *seen)
{
    (void)tasks, (void)seen;
    ptrace(PTRACE_INTERRUPT, tid, 0, 0);
}

void held_call_restart(struct thread_hold *hold, struct space *space, int tasks,
                       const struct user_regs_struct *saved, const struct blocked_call *seen)
{
    (void)space, (void)tasks, (void)seen;
    struct user_regs_struct changed = *saved;
    changed.rax = -(uint64_t)ERESTARTNOHAND;
    tracee_set(hold->tid, NT_PRSTATUS, &changed, sizeof changed);
}
