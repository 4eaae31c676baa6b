/* Interrupts a thread at every instruction. A program cannot set the processor's own flag for that,
 * so a breakpoint is put wherever the next instruction may lie. */
#include "single_step.h"

#include "unwind/base/cursor.h"
#include "unwind/base/pages.h"
#include "unwind/base/registers.h"

#include <stdlib.h>
#include <sys/mman.h>

static const uint32_t BRK = 0xd4200000;

static void (*on_step)(int, siginfo_t *, void *);
static volatile bool is_stepping;
static struct breakpoint {
    uint32_t *place, original;
} breakpoints[2];

static void replace(uint32_t *place, uint32_t instruction)
{
    *place = instruction;
    __builtin___clear_cache((char *)place, (char *)(place + 1));
}

static uint32_t *relative(uint32_t *place, uint32_t field, size_t bits)
{
    return place + (int64_t)sign_extend(field & ((1U << bits) - 1), bits);
}

/* Where the instruction goes if it branches. */
static uint32_t *target_of(uint32_t *place, const mcontext_t *machine)
{
    uint32_t instruction = *place;
    if ((instruction & 0x7c000000) == 0x14000000) /* b, bl */
        return relative(place, instruction, 26);
    if ((instruction & 0xff000000) == 0x54000000 || (instruction & 0x7e000000) == 0x34000000)
        return relative(place, instruction >> 5, 19); /* b.cond, cbz, cbnz */
    if ((instruction & 0x7e000000) == 0x36000000)     /* tbz, tbnz */
        return relative(place, instruction >> 5, 14);
    if ((instruction & 0xff9ffc1f) == 0xd61f0000) /* br, blr, ret */
        return (uint32_t *)code_address_of(machine->regs[instruction >> 5 & 31]);
    return place + 1;
}

static void set_breakpoints(const mcontext_t *machine)
{
    uint32_t *place = (uint32_t *)machine->pc, *next[] = {place + 1, target_of(place, machine)};
    for (size_t i = 0; i < 2; i++) {
        if (mprotect((void *)page_start((uintptr_t)next[i]), page_bytes(),
                     PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
            abort();
        breakpoints[i] = (struct breakpoint){next[i], *next[i]};
    }
    for (size_t i = 0; i < 2; i++)
        replace(next[i], BRK);
}

static void on_trap(int number, siginfo_t *info, void *context)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    if (!breakpoints[0].place)
        machine->pc += sizeof BRK; /* the first one, which stays */
    for (size_t i = 0; i < 2 && breakpoints[i].place; i++) {
        replace(breakpoints[i].place, breakpoints[i].original);
        breakpoints[i].place = NULL;
    }
    on_step(number, info, context);
    if (is_stepping)
        set_breakpoints(machine);
}

void single_step_start(void (*handler)(int, siginfo_t *, void *))
{
    on_step = handler;
    is_stepping = true;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    __asm__ volatile("brk 0");
}

void single_step_stop(void)
{
    is_stepping = false;
}
