/* Blocks every signal and collects SIGTERM, SIGQUIT and all the real-time signals with
 * sigtimedwait, as servers do. A preloaded tool must not own a thread that takes any of them
 * first. */
#include "host.h"

#include <signal.h>

static void round_trip(const sigset_t *all, int sig)
{
    kill(getpid(), sig);
    victim_alloc();
    usleep(2000);
    if (sigtimedwait(all, NULL, &(struct timespec){1, 0}) != sig) {
        printf("signal %d went missing\n", sig);
        exit(1);
    }
}

int main(void)
{
    sigset_t all;
    victim_alloc();
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    round_trip(&all, SIGTERM);
    round_trip(&all, SIGQUIT);
    for (int sig = SIGRTMIN; sig <= SIGRTMAX; sig++)
        round_trip(&all, sig);
    return report_ok();
}
