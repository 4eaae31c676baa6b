/* Calls a function on a roomy private stack through inline assembly, so the caller's unwind
 * table points past the top of that stack into a guard page. A preloaded tool must check every
 * stack address before reading it, also for frames it has seen before. */
#include "host.h"

enum {
    STACK = 256 * 1024
};

/* Calls FN with the stack pointer at TOP, or on the current stack if TOP is null. */
OWN_FRAME static void call_on_stack(void (*fn)(void), char *top)
{
    __asm__ volatile("mov %%rsp, %%rbx\n\t"
                     "test %1, %1\n\t"
                     "cmovnz %1, %%rsp\n\t"
                     "and $-16, %%rsp\n\t"
                     "call *%0\n\t"
                     "mov %%rbx, %%rsp"
                     : "+D"(fn), "+S"(top)
                     :
                     : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "memory", "cc");
}

int main(void)
{
    call_on_stack(victim_alloc, NULL);
    call_on_stack(victim_alloc, guarded_stack(STACK) + STACK);
    return report_ok();
}
