/* Interrupts a thread at every instruction, by the trap flag. */
#include "single_step.h"

#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

enum {
    TRAP_FLAG = 0x100
};

static void (*on_step)(int, siginfo_t *, void *);
static volatile bool is_stepping;

static void on_trap(int number, siginfo_t *info, void *context)
{
    greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
    *flags = is_stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
    on_step(number, info, context);
}

void single_step_start(void (*handler)(int, siginfo_t *, void *))
{
    on_step = handler;
    is_stepping = true;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    __asm__ volatile("int3");
}

void single_step_stop(void)
{
    is_stepping = false;
}
