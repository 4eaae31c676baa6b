/* Enters seccomp's strict mode, which kills on any system call but read, write and exit, and then
 * allocates from a new stack. A preloaded tool must let that allocation pass. */
#include "host.h"

#include <linux/seccomp.h>
#include <sys/syscall.h>

int main(void)
{
    static const char done[] = "seccomp_strict ok\n";
    victim_alloc();
    if (syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 0, NULL) != 0)
        return report_refusal("seccomp's strict mode");
    victim_alloc();
    syscall(SYS_exit, write(STDOUT_FILENO, done, sizeof done - 1) < 0);
}
