/* Preloaded: prints the stack as stackshake names it when SIGTRAP arrives, and exits. */
#include <signal.h>
#include <unistd.h>

void mixed_stack_print(void);

/* The signal comes from raise(), so the handler may call anything. */
static void on_trap(int signal)
{
    (void)signal;
    mixed_stack_print();
    _exit(0);
}

__attribute__((constructor)) static void install(void)
{
    sigaction(SIGTRAP, &(struct sigaction){.sa_handler = on_trap}, NULL);
}
