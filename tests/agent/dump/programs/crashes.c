/* Ways to die. Those named "unchecked..." need a malloc that `stackshake oom` fails. */
#include "scene.h"

#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>

static int *volatile nowhere;
static volatile int depth;

FRAME static void faults(void)
{
    *nowhere = 1;
}

FRAME static void aborts(void)
{
    abort();
}

FRAME static void traps(void)
{
    __asm__ volatile(BREAKPOINT);
}

FRAME static void overflows(void)
{
    volatile char pad[256];
    pad[0] = 0;
    if (++depth)
        overflows();
    pad[1] = pad[0];
}

static void *overflow_on_thread(void *unused)
{
    overflows();
    return unused;
}

static void overflows_on_a_thread(void)
{
    pthread_join(start_thread("deep", overflow_on_thread, NULL), NULL);
}

static sigjmp_buf recovery;

static void recover(int number)
{
    siglongjmp(recovery, 1);
}

static void handles_its_fault(void)
{
    signal(SIGSEGV, recover);
    if (!sigsetjmp(recovery, 1))
        faults();
}

FRAME static bool allocation_fails(void)
{
    void *volatile block = malloc(4242);
    bool failed = !block;
    free(block);
    return failed;
}

static void abort_instead(int number, siginfo_t *info, void *context)
{
    abort();
}

static void raise_again(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void unchecked_with_a_plain_handler(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = raise_again, .sa_flags = SA_NODEFER},
              NULL);
    if (allocation_fails())
        faults();
}

static void unchecked_with_a_handler(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = abort_instead, .sa_flags = SA_SIGINFO},
              NULL);
    if (allocation_fails())
        faults();
}

static void unchecked_recursion(void)
{
    if (allocation_fails())
        overflows_on_a_thread();
}

static void unchecked_wait(void)
{
    if (allocation_fails())
        wait_for_ever();
}

SCENES(SCENE(faults), SCENE(aborts), SCENE(traps), SCENE(overflows), SCENE(overflows_on_a_thread),
       SCENE(handles_its_fault), SCENE(unchecked_with_a_handler),
       SCENE(unchecked_with_a_plain_handler), SCENE(unchecked_recursion), SCENE(unchecked_wait))
