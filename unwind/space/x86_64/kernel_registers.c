/* A stopped thread's registers, in the form that ptrace and core files share. */
#include "unwind/space/kernel_registers.h"

#include <elf.h>
#include <errno.h>

const uint16_t kernel_registers_machine = EM_X86_64;
const unsigned kernel_registers_thread_note = 0;

void kernel_registers_read(const struct user_regs_struct *saved, struct thread_view *view)
{
    view->registers =
        (struct registers){{saved->rax, saved->rdx, saved->rcx, saved->rbx, saved->rsi, saved->rdi,
                            saved->rbp, saved->rsp, saved->r8, saved->r9, saved->r10, saved->r11,
                            saved->r12, saved->r13, saved->r14, saved->r15, saved->rip},
                           REGISTERS_ALL};
    view->thread_pointer = saved->fs_base;

    uint64_t error = -saved->rax;
    view->is_blocked = (long)saved->orig_rax >= 0 &&
                       (error == EINTR || (error >= ERESTARTSYS && error <= ERESTART_RESTARTBLOCK));
    view->call = call_from_registers(&view->registers, (long)saved->orig_rax, saved->rip);
}

void kernel_registers_complete(struct space *space, struct thread_view *view)
{
    (void)space, (void)view;
}

bool kernel_registers_show_failure(const struct user_regs_struct *saved)
{
    return -saved->rax == EINTR;
}
