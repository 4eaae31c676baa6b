/* Runs 32 makecontext coroutines on guarded 4 KiB stacks, each allocating between switches. A
 * preloaded tool must not overflow these stacks or assume that the stack pointer lies in the
 * thread's own stack. */
#include "host.h"

#include <ucontext.h>

enum {
    COUNT = 32,
    ROUNDS = 10,
    STACK = 4096
};
static ucontext_t scheduler, task[COUNT];
static int steps;

static void task_body(int id)
{
    for (int i = 0; i < ROUNDS; i++) {
        victim_alloc();
        steps++;
        swapcontext(&task[id], &scheduler);
    }
}

static void create_task(int id)
{
    getcontext(&task[id]);
    task[id].uc_stack.ss_sp = guarded_stack(STACK);
    task[id].uc_stack.ss_size = STACK;
    task[id].uc_link = &scheduler;
    makecontext(&task[id], (void (*)(void))task_body, 1, id);
}

int main(void)
{
    victim_alloc();
    for (int id = 0; id < COUNT; id++)
        create_task(id);
    for (int turn = 0; turn < COUNT * (ROUNDS + 1); turn++)
        swapcontext(&scheduler, &task[turn % COUNT]);
    if (steps != COUNT * ROUNDS)
        return 1;
    return report_ok();
}
