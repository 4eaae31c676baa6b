/* Goes on with the steps that call_in_single_steps has begun. A program cannot ask the processor
 * for them, so each place that can come next gets a breakpoint. */
#pragma once

#include "decoder.h"
#include "unwind/base/pages.h"
#include "unwind/base/registers.h"

#include <sys/mman.h>

extern const char single_steps_end[];

static const uint32_t BREAKPOINT = 0xd4200000;

static inline uint32_t exchange_instruction(uint32_t *place, uint32_t word)
{
    mprotect((void *)page_start((uintptr_t)place), 1, PROT_READ | PROT_WRITE | PROT_EXEC);
    uint32_t before = *place;
    *place = word;
    __builtin___clear_cache((char *)place, (char *)(place + 1));
    return before;
}

/* For the handler of SIGTRAP. Returns whether the thread is inside the callee. */
static inline bool single_steps_go_on(ucontext_t *context)
{
    static uint32_t *places[2], words[2];
    static size_t count;
    mcontext_t *registers = &context->uc_mcontext;
    bool is_at_call = !count;
    if (is_at_call)
        registers->pc += sizeof BREAKPOINT; /* the one in call_in_single_steps */
    for (; count; count--)
        exchange_instruction(places[count - 1], words[count - 1]);
    if (registers->pc == (uintptr_t)single_steps_end)
        return false;

    uint32_t *at = (uint32_t *)registers->pc;
    struct instruction next = instruction_decode(*at, registers->pc);
    bool is_through_register = *at >> 25 == 0x6b; /* br, blr and ret */
    bool is_direct = next.kind == INSTRUCTION_JUMP || next.kind == INSTRUCTION_CALL;
    if (is_through_register)
        places[count++] = (uint32_t *)registers->regs[*at >> 5 & 31];
    if (is_direct || next.kind == INSTRUCTION_BRANCH)
        places[count++] = (uint32_t *)next.target;
    if (!is_direct && !is_through_register)
        places[count++] = at + 1;
    for (size_t i = 0; i < count; i++)
        words[i] = exchange_instruction(places[i], BREAKPOINT);
    return !is_at_call;
}
