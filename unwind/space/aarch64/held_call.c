/* Restarts a held thread's system call.
 *
 * The kernel has decided against that before the stop, and the result has overwritten the first
 * argument. So the argument is found elsewhere, and the thread makes the call once more under
 * trace. On its way out of that one, the kernel has yet to decide, and goes by the result. */
#include "unwind/space/held_call.h"

#include "unwind/space/kernel_registers.h"
#include "unwind/space/task_files.h"
#include "unwind/space/tracee.h"

#include <elf.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/resource.h>

enum {
    /* Few looks are overtaken, or find that the thread has changed processors. */
    MOST_LOOKS = 16,
    /* The instructions that set a call's number and its six arguments. */
    SETUP_INSTRUCTIONS = 7,
    /* A signal's frame and the record above it, unless it has very long vectors. */
    SIGNAL_FRAME_BYTES = sizeof(ucontext_t) + SIGNAL_CONTEXT_OFFSET + 2 * sizeof(uintptr_t),
};

static long own_switches(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw + usage.ru_nivcsw;
}

static bool move_to(int processor)
{
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET((size_t)processor, &only);
    return sched_setaffinity(0, sizeof only, &only) == 0;
}

/* The thread must not enter a call between the look and the request. One that sleeps takes longer
 * to wake than that. One that runs is kept from it, by taking its processor. */
void held_call_interrupt(int tasks, pid_t tid, struct blocked_call *seen)
{
    cpu_set_t allowed;
    bool may_move = sched_getaffinity(0, sizeof allowed, &allowed) == 0, has_moved = false;
    for (int look = 1; look <= MOST_LOOKS; look++) {
        long switches = own_switches();
        if (!task_read_call(tasks, tid, seen)) {
            *seen = (struct blocked_call){.number = CALL_UNKNOWN};
            int processor = task_read_processor(tasks, tid);
            if (may_move && processor != sched_getcpu()) {
                has_moved |= may_move = move_to(processor);
                continue;
            }
        }
        if (own_switches() == switches)
            break;
    }
    ptrace(PTRACE_INTERRUPT, tid, 0, 0);
    if (has_moved)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

/* Before 2.41, glibc mostly moves the argument to x0 from a register that calls keep. Only moves of
 * constants and registers may follow. Returns that register, or 0. */
static unsigned register_with_copy(struct space *space, uintptr_t instruction)
{
    const uint32_t number = 31, move = 0xaa0003e0, move_mask = 0xffe0ffe0, wide = 1U << 31;
    const uint32_t constant = 0x52800000, constant_mask = 0x7f800000;
    uint32_t code[SETUP_INSTRUCTIONS], kept = REGISTERS_CALLEE_SAVED;
    if (!space->read(space, code, instruction - sizeof code, sizeof code))
        return 0;
    for (size_t i = SETUP_INSTRUCTIONS; i--;) {
        unsigned target = code[i] & number, source = code[i] >> 16 & number;
        if (target == 0)
            return (code[i] & move_mask) == move && kept >> source & 1 ? source : 0;
        if (((code[i] | wide) & move_mask) != move && (code[i] & constant_mask) != constant)
            return 0;
        kept &= ~(1U << target);
    }
    return 0;
}

/* A thread that has just come back from a handler of its own looks the same, but its EINTR is due.
 * The handler's frame then still lies below the stack pointer. */
static bool has_left_handler(struct space *space, const struct user_regs_struct *saved)
{
    uintptr_t context = saved->sp - SIGNAL_FRAME_BYTES + SIGNAL_CONTEXT_OFFSET;
    uintptr_t restored[REGISTER_COUNT];
    return space->read(space, restored, context + register_offset_in_context(0), sizeof restored) &&
           memcmp(restored, saved, sizeof restored) == 0;
}

static bool find_first_argument(struct space *space, const struct user_regs_struct *saved,
                                const struct blocked_call *seen, uintptr_t *argument)
{
    struct thread_view view;
    kernel_registers_read(saved, &view);
    struct blocked_call call =
        call_from_registers(&view.registers, (int)saved->regs[REGISTER_OF_CALL_NUMBER], saved->pc);
    unsigned copy = register_with_copy(space, saved->pc - CALL_INSTRUCTION_BYTES);
    *argument = copy ? saved->regs[copy] : seen->arguments[0];
    if (call_differs_only_in_first(&call, seen))
        return *argument == seen->arguments[0];
    return copy && !has_left_handler(space, saved);
}

static bool is_caught(int tasks, pid_t tid, int signal)
{
    return signal && task_read_number(tasks, tid, "\nSigCgt:", 16) >> (signal - 1) & 1;
}

/* Lets the thread take the hold's signal, and go on until it enters or leaves a call or stops. */
static bool run(struct thread_hold *hold, siginfo_t *report)
{
    bool has_stopped = ptrace(PTRACE_SYSCALL, hold->tid, 0, (long)hold->signal) == 0 &&
                       tracee_await(hold->tid, TRACEE_PATIENCE_MS, report) &&
                       report->si_code == CLD_TRAPPED;
    hold->signal = has_stopped ? tracee_due_signal(report) : 0;
    return has_stopped;
}

/* Returns false, with the thread as it was, if a signal comes first that the call must fail for. */
static bool enter_again(struct thread_hold *hold, int tasks, const struct user_regs_struct *failed,
                        uintptr_t argument)
{
    struct user_regs_struct rewound = *failed;
    rewound.regs[0] = argument;
    rewound.pc -= CALL_INSTRUCTION_BYTES;
    siginfo_t report;
    while (!is_caught(tasks, hold->tid, hold->signal)) {
        if (!tracee_set(hold->tid, NT_PRSTATUS, &rewound, sizeof rewound) || !run(hold, &report))
            return false;
        if (report.si_status == TRACEE_AT_CALL)
            return true;
        if (tracee_is_in_group_stop(&report))
            break;
    }
    tracee_set(hold->tid, NT_PRSTATUS, failed, sizeof *failed);
    return false;
}

void held_call_restart(struct thread_hold *hold, struct space *space, int tasks,
                       const struct user_regs_struct *saved, const struct blocked_call *seen)
{
    uintptr_t argument;
    if (!find_first_argument(space, saved, seen, &argument) ||
        !enter_again(hold, tasks, saved, argument))
        return;

    /* The request makes the call return at once. */
    ptrace(PTRACE_INTERRUPT, hold->tid, 0, 0);
    siginfo_t report;
    struct user_regs_struct leaving;
    if (run(hold, &report) && report.si_status == TRACEE_AT_CALL &&
        tracee_get(hold->tid, NT_PRSTATUS, &leaving, sizeof leaving) &&
        kernel_registers_show_failure(&leaving)) {
        leaving.regs[0] = -(uint64_t)ERESTARTNOHAND;
        tracee_set(hold->tid, NT_PRSTATUS, &leaving, sizeof leaving);
    }
}
