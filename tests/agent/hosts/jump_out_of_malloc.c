/* Leaves malloc through siglongjmp, over and over, and then allocates from higher up the stack. A
 * preloaded tool must not think that it is still inside the abandoned call. */
#include "host.h"

#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/time.h>

enum {
    ROUNDS = 40,
    ROOM = 64 * 1024, /* keeps later calls from overwriting the abandoned frames */
    DELAY_US = 500,
};

static sigjmp_buf way_out;

static void on_alarm(int signal)
{
    siglongjmp(way_out, signal);
}

/* glibc refuses this size before it takes a lock, so the call can be abandoned. */
OWN_FRAME static void allocate_in_vain(void)
{
    volatile char *room = __builtin_alloca(ROOM);
    room[0] = 0;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = DELAY_US}, NULL);
    for (volatile size_t size = SIZE_MAX;;) {
        void *volatile block = malloc(size);
        free(block);
    }
}

int main(void)
{
    signal(SIGALRM, on_alarm);
    for (volatile int round = 0; round < ROUNDS; round++)
        if (!sigsetjmp(way_out, 1))
            allocate_in_vain();
    victim_alloc();
    return report_ok();
}
