/* Raises a signal whose handler allocates on a guarded alternate stack sized for the kernel's
 * signal frame plus at most 6 KiB. A preloaded tool must not overflow that stack or take it
 * over. */
#include "host.h"

#include <signal.h>

static volatile sig_atomic_t handled;

static void handler(int sig)
{
    victim_alloc();
    handled = 1;
}

int main(void)
{
    size_t size = (sysconf(_SC_MINSIGSTKSZ) + 2048 + 4095) & ~4095ul;
    stack_t ss = {.ss_sp = guarded_stack(size), .ss_size = size}, now;
    struct sigaction sa = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    if (sigaltstack(&ss, NULL) || sigaction(SIGUSR1, &sa, NULL))
        return SETUP_FAILED;
    victim_alloc();
    raise(SIGUSR1);
    sigaltstack(NULL, &now);
    if (!handled || now.ss_sp != ss.ss_sp)
        return 1;
    return report_ok();
}
