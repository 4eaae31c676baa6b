/* Calls a function on a roomy private stack through inline assembly, so the caller's unwind
 * table points past the top of that stack into a guard page. A preloaded tool must check every
 * stack address before reading it, also for frames it has seen before. */
#include "host.h"
#include "host_code.h"

enum {
    STACK = 256 * 1024
};

OWN_FRAME static void call_on_stack(void (*fn)(void), char *top)
{
    CALL_ON_STACK(fn, top);
}

int main(void)
{
    call_on_stack(victim_alloc, NULL);
    call_on_stack(victim_alloc, guarded_stack(STACK) + STACK);
    return report_ok();
}
