/* A stopped thread's registers, in the form that ptrace and core files share. */
#include "unwind/space/kernel_registers.h"

#include <elf.h>
#include <errno.h>
#include <sys/syscall.h>

/* The kernel's own results for a call that it will restart. Programs never see them. */
enum {
    ERESTARTSYS = 512,
    ERESTARTNOHAND = 514,
    ERESTART_RESTARTBLOCK = 516,
};

enum {
    CALL_EPOLL_PWAIT2 = 441 /* newer than some headers */
};

const uint16_t kernel_registers_machine = EM_X86_64;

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
    view->call = (struct blocked_call){(long)saved->orig_rax, .sp = saved->rsp, .pc = saved->rip};
    for (size_t i = 0; i < CALL_ARGUMENTS; i++)
        view->call.arguments[i] = view->registers.value[register_of_argument(i)];
}

/* signal(7) lists most. The calls that take a descriptor fail only on a socket with a timeout. None
 * has had any effect when it gives EINTR, unlike close. */
static bool fails_after_a_stop(long number)
{
    static const short calls[] = {
        SYS_epoll_wait, SYS_epoll_pwait,  CALL_EPOLL_PWAIT2,  SYS_rt_sigtimedwait, SYS_semop,
        SYS_semtimedop, SYS_io_getevents, SYS_io_uring_enter, SYS_accept,          SYS_accept4,
        SYS_connect,    SYS_read,         SYS_readv,          SYS_recvfrom,        SYS_recvmsg,
        SYS_recvmmsg,   SYS_write,        SYS_writev,         SYS_sendto,          SYS_sendmsg,
        SYS_sendmmsg,   SYS_sendfile,     SYS_splice,
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (calls[i] == number)
            return true;
    return false;
}

bool kernel_registers_restart_call(struct user_regs_struct *saved)
{
    if (-saved->rax != EINTR || !fails_after_a_stop((long)saved->orig_rax))
        return false;
    saved->rax = -(uint64_t)ERESTARTNOHAND;
    return true;
}
