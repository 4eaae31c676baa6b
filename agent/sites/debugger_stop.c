/* Hands the process to a debugger. */
#include "debugger_stop.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool is_traced(void)
{
    char status[512] = ""; /* the field is among the first few */
    int file = open("/proc/thread-self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool has_text = read(file, status, sizeof status - 1) > 0;
    close(file);
    return has_text && !strstr(status, "\nTracerPid:\t0\n");
}

void debugger_stop(void)
{
    int saved_errno = errno;
    if (is_traced()) {
        dprintf(STDERR_FILENO, "stackshake: stopped just before an injection\n");
        raise(SIGTRAP);
    } else {
        dprintf(STDERR_FILENO,
                "stackshake: stopped just before an injection; attach with 'gdb -p %1$d', "
                "or go on with 'kill -CONT %1$d'\n",
                getpid());
        raise(SIGSTOP);
    }
    errno = saved_errno;
}
